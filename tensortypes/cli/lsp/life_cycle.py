"""What the protocol allows before `initialize` and after `shutdown`, which pygls leaves open."""

from dataclasses import dataclass
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.protocol import LanguageServerProtocol
from pygls.protocol.json_rpc import RPCMessage, RPCNotification, RPCRequest


@dataclass(frozen=True, slots=True)
class _MalformedRequest:
    id: int | str
    method: str
    jsonrpc: str
    params: None = None


class LifeCycle(LanguageServerProtocol):
    """Every request gets an answer, so that no editor is left waiting."""

    initialized = False
    shut_down = False

    def structure_message(self, data: dict[str, Any]) -> Any:
        if "jsonrpc" in data and "method" in data:
            # Parameters are optional, but pygls needs the key for a method that it does not know.
            data.setdefault("params", None)
        try:
            return super().structure_message(data)
        except JsonRpcException:
            if "id" not in data or "method" not in data:
                raise
            return _MalformedRequest(data["id"], data["method"], data["jsonrpc"])

    def handle_message(self, message: RPCMessage) -> None:
        if isinstance(message, RPCRequest):
            if refusal := self._refusal(message):
                self._send_response(message.id, error=refusal)
                return
            self.initialized = True
            self.shut_down = message.method == types.SHUTDOWN
            super().handle_message(message)
        elif (self.initialized and not self.shut_down) or _is_exit(message):
            super().handle_message(message)

    def _refusal(self, request: RPCRequest) -> types.ResponseError | None:
        codes = types.ErrorCodes
        if self.shut_down:
            return types.ResponseError(codes.InvalidRequest, "the server was shut down")
        if not self.initialized and request.method != types.INITIALIZE:
            return types.ResponseError(codes.ServerNotInitialized, "send initialize first")
        if self.initialized and request.method == types.INITIALIZE:
            return types.ResponseError(codes.InvalidRequest, "the server is already initialized")
        if isinstance(request, _MalformedRequest):
            return types.ResponseError(codes.InvalidParams, f"wrong params for {request.method}")
        return None


def _is_exit(message: RPCMessage) -> bool:
    return isinstance(message, RPCNotification) and message.method == types.EXIT
