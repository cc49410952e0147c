# SPDX-License-Identifier: GPL-2.0 OR MIT
"""An editor's session with clangd: open a file, edit it, close it, and wait."""

import json
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .running import IDLE_SECONDS, Process

GOOGLETEST = Path("/usr/src/googletest/googletest")
SOURCE = GOOGLETEST / "src/gtest-port.cc"
EDITS = 2


def prepare(home: Path) -> list[str]:
    """Indexing is off: it would run for as long as the session happened to last."""
    config = home / ".config/clangd/config.yaml"
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text("Index:\n  StandardLibrary: No\n")
    return ["clangd-19", "--background-index=false", "--log=error"]


class Client:
    def __init__(self, server: Process) -> None:
        assert server.stdin and server.stdout
        self.requests, self.replies = server.stdin, server.stdout

    def send(self, method: str, params: object, **more: object) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.requests.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.requests.flush()

    def receive(self) -> Any:
        header = self.replies.readline()
        if not header:
            raise EOFError
        self.replies.readline()
        return json.loads(self.replies.read(int(header.split(b":")[1])))

    def ask(self, method: str, params: object) -> None:
        self.send(method, params, id=method)
        while (reply := self.receive()).get("id") != method:
            pass
        if "error" in reply:
            raise RuntimeError(f"clangd refused {method}: {reply['error']}")

    def await_diagnostics(self) -> None:
        while (message := self.receive()).get("method") != "textDocument/publishDiagnostics":
            pass
        for diagnostic in message["params"]["diagnostics"]:
            if diagnostic["severity"] == 1:
                raise RuntimeError(f"clangd cannot parse {SOURCE}: {diagnostic['message']}")


def edit_and_idle(server: Process, sleeping: Callable[[], None]) -> str:
    client = Client(server)
    text = SOURCE.read_text()
    document = {"uri": SOURCE.as_uri()}
    options = {"fallbackFlags": [f"-I{GOOGLETEST}", f"-I{GOOGLETEST}/include"]}
    client.ask("initialize", {"capabilities": {}, "initializationOptions": options})
    client.send("initialized", {})
    opened = {**document, "languageId": "cpp", "version": 0, "text": text}
    client.send("textDocument/didOpen", {"textDocument": opened})
    client.await_diagnostics()
    for version in range(1, EDITS + 1):
        text += f"std::vector<std::string> added_{version};\n"
        change = {
            "textDocument": {"uri": SOURCE.as_uri(), "version": version},
            "contentChanges": [{"text": text}],
            "wantDiagnostics": True,
        }
        client.send("textDocument/didChange", change)
        client.await_diagnostics()
        client.ask("textDocument/documentSymbol", {"textDocument": document})
    client.send("textDocument/didClose", {"textDocument": document})
    client.await_diagnostics()

    sleeping()
    time.sleep(IDLE_SECONDS)
    resident = re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())
    if not resident:
        raise EOFError
    client.ask("shutdown", None)
    client.send("exit", None)
    return f"idle: {resident[1]} KiB\n"
