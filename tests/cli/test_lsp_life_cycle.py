"""The language server's start and end, with messages that no client library would send."""

import json
import subprocess
import sys

import pytest

from tests.cli.samples import DTYPE_BUG

pytest.importorskip("pygls")

URI = "untitled:model"
START = {"processId": None, "rootUri": None, "capabilities": {}}
OPEN = {"textDocument": {"uri": URI, "languageId": "python", "version": 1, "text": DTYPE_BUG}}
HOVER = {"textDocument": {"uri": URI}, "position": {"line": 4, "character": 31}}


class Server(subprocess.Popen):
    def notify(self, method, **fields):
        body = json.dumps({"jsonrpc": "2.0", "method": method, **fields}).encode()
        self.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.stdin.flush()

    def ask(self, method, **fields):
        """The next message, which must be the answer."""
        self.notify(method, id=method, **fields)
        length = int(self.stdout.readline().split(b":")[1])
        while self.stdout.readline().strip():
            pass
        answer = json.loads(self.stdout.read(length))
        assert answer["id"] == method
        return answer

    def ending(self):
        return self.wait(60), self.stderr.read().decode()


@pytest.fixture
def server(write):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with Server([sys.executable, "-m", "tensortypes", "lsp"], **pipes) as process:
        yield process
        process.kill()


def test_only_what_comes_between_initialize_and_shutdown_is_served(server):
    server.notify("textDocument/didOpen", params=OPEN)
    assert server.ask("textDocument/hover", params=HOVER)["error"]["code"] == -32002
    assert server.ask("shutdown")["error"]["code"] == -32002

    abilities = server.ask("initialize", params=START)["result"]["capabilities"]
    assert abilities["workspace"]["workspaceFolders"]["changeNotifications"]
    server.notify("initialized", params={})
    assert server.ask("initialize", params=START)["error"]["code"] == -32600
    assert server.ask("textDocument/hover", params=HOVER)["result"] is None

    assert server.ask("shutdown")["result"] is None
    server.notify("textDocument/didOpen", params=OPEN)
    assert server.ask("textDocument/hover", params=HOVER)["error"]["code"] == -32600
    assert server.ask("shutdown")["error"]["code"] == -32600
    server.notify("exit")
    assert server.ending() == (0, "")
    assert server.stdout.read() == b""


def test_a_wrong_request_is_answered_and_the_server_goes_on(server):
    assert server.ask("initialize", params={})["error"]["code"] == -32602
    assert "result" in server.ask("initialize", params=START)
    assert server.ask("textDocument/hover", params={})["error"]["code"] == -32602
    assert server.ask("no/suchMethod")["error"]["code"] == -32601
    assert server.ask("shutdown", params={})["result"] is None
    server.notify("exit", params={})
    assert server.ending()[0] == 0


@pytest.mark.parametrize("initialized", [False, True])
def test_exit_without_shutdown_gives_status_1(server, initialized):
    if initialized:
        server.ask("initialize", params=START)
    server.notify("exit")
    assert server.ending() == (1, "")


def test_the_server_ends_with_its_editor(server):
    server.ask("initialize", params=START)
    server.stdout.close()
    server.notify("shutdown", id=2)
    server.stdin.close()
    assert server.ending()[0] == 0
