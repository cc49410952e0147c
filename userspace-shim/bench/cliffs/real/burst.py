# SPDX-License-Identifier: GPL-2.0 OR MIT
"""A server that answers one large request, and then sleeps for the seconds given."""

import re
import sys
import time
from pathlib import Path


def answer() -> int:
    rows = [str(n) * (120 + n % 400) for n in range(100_000)]
    pages = ["\n".join(rows[at : at + 100]).encode() for at in range(0, len(rows), 200)]
    return sum(map(len, pages))


sizes = [answer() for _ in range(3)]
print("sleeping", flush=True)
time.sleep(int(sys.argv[1]))
print("idle:", re.findall(r"RssAnon:\s*(\d+)", Path("/proc/self/status").read_text())[0], "KiB")
