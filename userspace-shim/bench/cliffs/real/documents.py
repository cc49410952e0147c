# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Passes documents through JSON, pickle and zlib, and compiles a large module."""

import argparse
import json
import pickle
import zlib
from pathlib import Path
from random import Random

random = Random(1)
source = Path(argparse.__file__).read_text()
recent: dict[int, bytes] = {}
for _ in range(4):
    documents = [
        {"id": n, "body": source[: int(20_000 ** random.random())], "links": list(range(n % 150))}
        for n in range(3000)
    ]
    for document in json.loads(json.dumps(documents))[::4]:
        recent[random.randrange(2000)] = zlib.compress(pickle.dumps(document), 1)
    compile(source, "argparse", "exec")
print(len(recent))
