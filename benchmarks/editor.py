"""How soon the language server gives hints after an edit, against a fresh `tensortypes check`.

Run with `python -m benchmarks.editor`. The two are timed in turns, and the medians compared.
An editor that can be told to refresh its hints, as VS Code and Neovim can, gets those of the edited
definition first. Any other waits for the whole file.
"""

import asyncio
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient

COMMAND = (sys.executable, "-m", "tensortypes")
EXAMPLES = Path(__file__).parents[1] / "examples"
LINES = 500
ROUNDS = 11
TARGET = 1 / 3
EDITED = "B, T, C = x.shape"


def long_model() -> str:
    """The example models in one file, with renamed copies until it is long enough."""
    texts = [(EXAMPLES / f"{name}.py").read_text() for name in ("gpt", "vit", "unet")]
    parts: list[str] = []
    while sum(part.count("\n") for part in parts) < LINES:
        text = texts[len(parts) % len(texts)].partition("if __name__")[0]
        own = "|".join(re.findall(r"^(?:class|def) (\w+)", text, re.MULTILINE))
        parts.append(re.sub(rf"(?<![.\w])({own})\b", rf"\g<1>{len(parts)}", text))
    return "".join(parts)


async def measure(path: Path, text: str, refreshes: bool) -> dict[str, list[float]]:
    client = LanguageClient("benchmark", "1")
    published: asyncio.Queue[types.PublishDiagnosticsParams] = asyncio.Queue()
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda sent: published.put_nowait(sent))
    client.feature(types.WORKSPACE_INLAY_HINT_REFRESH)(lambda _: None)
    await client.start_io(*COMMAND, "lsp")
    hinting = types.InlayHintWorkspaceClientCapabilities(refresh_support=refreshes)
    abilities = types.ClientCapabilities(types.WorkspaceClientCapabilities(inlay_hint=hinting))
    await client.initialize_async(types.InitializeParams(abilities))
    client.initialized(types.InitializedParams())
    uri = path.as_uri()
    item = types.TextDocumentItem(uri, "python", 0, text)
    client.text_document_did_open(types.DidOpenTextDocumentParams(item))
    whole_file = types.Range(types.Position(0, 0), types.Position(text.count("\n") + 1, 0))
    request = types.InlayHintParams(types.TextDocumentIdentifier(uri), whole_file)
    await client.text_document_inlay_hint_async(request)

    async def hints_after(number: int, ending: str) -> float:
        edited = text.replace(EDITED, f"{EDITED}\n        probe = x.new_ones({number}){ending}", 1)
        document = types.VersionedTextDocumentIdentifier(version=number, uri=uri)
        change = types.TextDocumentContentChangeWholeDocument(edited)
        start = time.perf_counter()
        client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        hints = await client.text_document_inlay_hint_async(request) or []
        elapsed = time.perf_counter() - start
        if not hints or (not ending and not any(f'"{number}"' in hint.label for hint in hints)):
            sys.exit("the hints do not reflect the edit")
        # Diagnostics follow, and must not slow the next measurement.
        while (await published.get()).version != number:
            pass
        return elapsed

    times: dict[str, list[float]] = {"check": [], "hints": [], "hints, half-typed": []}
    for number in range(1000, 1000 + 2 * ROUNDS, 2):
        start = time.perf_counter()
        subprocess.run([*COMMAND, "check", "--no-cache", path], check=True, capture_output=True)
        times["check"].append(time.perf_counter() - start)
        times["hints"].append(await hints_after(number, ""))
        times["hints, half-typed"].append(await hints_after(number + 1, ".view(B, "))
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()  # type: ignore[no-untyped-call]
    return times


def report(title: str, times: dict[str, list[float]]) -> float:
    medians = {name: statistics.median(values) for name, values in times.items()}
    print(title)
    for name, median in medians.items():
        print(f"  {name:<18}{median * 1000:7.0f} ms{median / medians['check']:7.2f} of check")
    return medians["hints"] / medians["check"]


def main() -> int:
    text = long_model()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.py")
        path.write_text(text)
        quick, whole = (asyncio.run(measure(path, text, refreshes)) for refreshes in (True, False))
    print(f"A model of {len(text.splitlines())} lines, median of {ROUNDS} rounds")
    ratio = report("An editor that refreshes", quick)
    report("One that does not", whole)
    print(
        f"Target, first hints under {TARGET:.2f} of check: {'met' if ratio < TARGET else 'missed'}"
    )
    return 0 if ratio < TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
