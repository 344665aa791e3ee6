"""Serves the built page on localhost, or photographs it in headless Chromium."""

import argparse
import shutil
import sys
import tempfile
import threading
from pathlib import Path

from browser import chromium, serving

TIMEOUT_SECONDS: int = 120


def photograph(site: Path, picture: Path, time: float, size: str) -> None:
    with serving(site) as address, tempfile.TemporaryDirectory() as folder:
        taken = Path(folder) / "page.png"
        log = Path(folder) / "log"
        window = f"--window-size={size.replace('x', ',')}"
        with chromium([f"--screenshot={taken}", window, "--virtual-time-budget=10000", f"{address}/?time={time}"], log) as process:
            process.wait(TIMEOUT_SECONDS)
        if not taken.exists():
            sys.exit(f"error: Chromium took no picture:\n{log.read_text(errors='replace')}")
        shutil.copyfile(taken, picture)


def main() -> None:
    parser = argparse.ArgumentParser(prog="examples/web/run", description=__doc__)
    parser.add_argument("site", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--screenshot", type=Path, metavar="F.png", help="write one picture instead of serving")
    parser.add_argument("--time", type=float, default=0.0, metavar="SECONDS", help="the time of the picture")
    parser.add_argument("--size", default="1280x720", metavar="WxH", help="the size of the picture")
    flags = parser.parse_args()

    if flags.screenshot:
        return photograph(flags.site, flags.screenshot, flags.time, flags.size)
    with serving(flags.site, flags.port) as address:
        print(f"Open {address}, and press Ctrl+C to stop.", flush=True)
        threading.Event().wait()


try:
    main()
except KeyboardInterrupt:
    pass
except OSError as error:
    sys.exit(f"error: {error}")
