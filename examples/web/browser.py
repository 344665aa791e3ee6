"""Serves a folder on localhost, and opens its pages in headless Chromium."""

import os
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

# Chromium draws with its own software renderer, and asks no other host for anything.
CHROMIUM: list[str] = [
    "chromium",
    "--headless",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--enable-logging=stderr",
]


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *arguments: object) -> None:
        pass


@contextmanager
def serving(folder: Path, port: int = 0, handler: type[QuietHandler] = QuietHandler) -> Iterator[str]:
    """Gives the folder's address. Port 0 takes any that is free."""
    with ThreadingHTTPServer(("127.0.0.1", port), partial(handler, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@contextmanager
def chromium(arguments: list[str], log: Path) -> Iterator[subprocess.Popen[bytes]]:
    """Runs the browser on a fresh profile. Its log has the pages' consoles."""
    # Chromium's sandbox refuses to run as root.
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile, log.open("wb") as output:
        command = [*CHROMIUM, *as_root, f"--user-data-dir={profile}", *arguments]
        with subprocess.Popen(command, stdout=output, stderr=output) as process:
            try:
                yield process
            finally:
                process.terminate()
