"""Opens the tests in the given folder in Chromium. Fails on a failed test, on any console message and on a large .wasm."""

import gzip
import queue
import sys
from pathlib import Path

from browser import QuietHandler, chromium, serving

LARGEST_COMPRESSED_BYTES: int = 1_500_000
TIMEOUT_SECONDS: int = 180
# The tests' own doing: they lose contexts, drop old ones and read pixels.
EXPECTED_MESSAGES: list[str] = ["CONTEXT_LOST_WEBGL", "Too many active WebGL contexts", "GPU stall due to ReadPixels"]

reports: queue.Queue[str] = queue.Queue()


class ReportHandler(QuietHandler):
    def do_POST(self) -> None:
        report = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.send_response(204)
        self.end_headers()
        reports.put(report)


site = Path(sys.argv[1])
log = site / "chromium.log"
with serving(site, handler=ReportHandler) as address, chromium([f"{address}/tests.html"], log):
    try:
        lines = reports.get(timeout=TIMEOUT_SECONDS).splitlines()
    except queue.Empty:
        lines = ["FAILED: the page sent no report"]

for line in log.read_text(errors="replace").splitlines():
    if "CONSOLE" in line and not any(expected in line for expected in EXPECTED_MESSAGES):
        lines.append(f"FAILED: {line}")

wasm = (site / "web_bg.wasm").read_bytes()
compressed = len(gzip.compress(wasm))
verdict = "ok" if compressed < LARGEST_COMPRESSED_BYTES else "FAILED"
lines.append(f"{verdict} size: {len(wasm):,} bytes, and {compressed:,} under gzip")

print("\n".join(lines))
sys.exit(any(not line.startswith("ok") for line in lines))
