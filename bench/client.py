"""A minimal MCP client: raw JSON-RPC on stdio, so that no SDK's time is in the figures."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import IO, Any

SERVER = Path(__file__).parents[1] / "server.py"


class Client:
    def __init__(self, requests: IO[bytes], replies: IO[bytes], pid: int) -> None:
        self.pid = pid
        self._requests, self._replies = requests, replies
        self._last_id = 0

    def send(self, **message: object) -> None:
        self._requests.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._requests.flush()

    def request(self, method: str, **params: object) -> Any:
        self._last_id += 1
        self.send(id=self._last_id, method=method, params=params)
        for line in self._replies:
            reply = json.loads(line)
            if "error" in reply:
                raise RuntimeError(f"{method} failed: {reply['error']}")
            if "result" in reply and reply["id"] == self._last_id:
                return reply["result"]
        raise RuntimeError(f"the server ended during {method}")

    def call(self, tool: str, **arguments: object) -> Any:
        """The tool's reply, decoded. A failure raises."""
        result = self.request("tools/call", name=tool, arguments=arguments)
        text = result["content"][0]["text"]
        if result.get("isError"):
            raise RuntimeError(f"{tool} failed: {text}")
        return json.loads(text)


def our_command(home: Path, *words: str) -> list[str]:
    return [sys.executable, str(SERVER), "--demo-home", str(home), *words]


def environment(**variables: str) -> dict[str, str]:
    """With these `APPLE_MAIL_*` variables and no others."""
    return {k: v for k, v in os.environ.items() if not k.startswith("APPLE_MAIL_")} | variables


def serving(home: Path, **variables: str) -> AbstractContextManager[Client]:
    """Our server, on the Mail store in `home`."""
    return connected(our_command(home), environment(**variables))


@contextmanager
def connected(command: list[str], environ: dict[str, str]) -> Iterator[Client]:
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=environ,
    ) as server:
        assert server.stdin and server.stdout
        client = Client(server.stdin, server.stdout, server.pid)
        client.request(
            "initialize",
            protocolVersion="2025-11-25",
            capabilities={},
            clientInfo={"name": "bench", "version": "1"},
        )
        client.send(method="notifications/initialized")
        try:
            yield client
        finally:
            server.stdin.close()
            server.stdout.read()
