"""A Chromium that only runs the scripts it is given, for measuring what a visitor's browser would do.

Playwright has Chromium report every websocket message to it, which costs more than painting the message.
"""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psutil
import requests
from websockets.sync.client import ClientConnection, connect

from benchmarks.serving import QUIET, chromium_path, free_port, wait_for_port

HELPERS = """
const sleep = ms => new Promise(resolve => setTimeout(resolve, ms));
const until = async (find, ms = 10) => { while (!find()) await sleep(ms); return find(); };
const named = (selector, text) => [...document.querySelectorAll(selector)]
  .find(one => one.offsetParent && (one.ariaLabel ?? one.textContent).includes(text));
"""


class PlainTab:
    def __init__(self, process: psutil.Process, socket: ClientConnection) -> None:
        self._process, self._socket = process, socket

    def call(self, method: str, **parameters: Any) -> dict[str, Any]:
        self._socket.send(json.dumps({"id": 1, "method": method, "params": parameters}))
        while "id" not in (answer := json.loads(self._socket.recv(600))):
            pass
        return dict(answer["result"])

    def run(self, script: str) -> Any:
        """What the body of an async function returns. It may use `sleep`, `until` and `named`."""
        expression = f"(async () => {{ {HELPERS} {script} }})()"
        found = self.call("Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True)
        if "exceptionDetails" in found:
            raise RuntimeError(found["exceptionDetails"])
        return found["result"].get("value")

    def cpu_seconds(self) -> float:
        """Of all of Chromium's processes, so far."""
        processes = [self._process, *self._process.children(recursive=True)]
        return float(sum(sum(process.cpu_times()[:2]) for process in processes))


@contextmanager
def plain_tab(width: int, height: int) -> Iterator[PlainTab]:
    port, as_root = free_port(), hasattr(os, "geteuid") and os.geteuid() == 0
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        options = ["--headless", "--no-first-run", "--disable-sync", *QUIET, *["--no-sandbox"] * as_root]
        command = [chromium_path(), *options, f"--remote-debugging-port={port}", f"--user-data-dir={profile}"]
        with subprocess.Popen([*command, "about:blank"], stderr=subprocess.DEVNULL) as process:
            try:
                wait_for_port(port, process)
                tab = requests.put(f"http://127.0.0.1:{port}/json/new", timeout=60).json()
                with connect(tab["webSocketDebuggerUrl"], proxy=None, max_size=None) as socket:
                    plain = PlainTab(psutil.Process(process.pid), socket)
                    size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
                    plain.call("Emulation.setDeviceMetricsOverride", **size)
                    yield plain
            finally:
                process.terminate()
