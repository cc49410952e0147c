# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Workloads that have been cliffs, which every sweep runs."""

from .running import IDLE_SECONDS, workload

WORDS = {
    "scratch": "size=16..472 blocks=20 touch=1 scratch=64K rounds=300000",
    "buffers": "size=40K..400K blocks=2 touch=1 threads=2 rounds=1000000",
    # The pause lets free huge pages go cold.
    "refault": "blocks=0 pause=3500 then size=1000 blocks=400000 pin=1000 rounds=12",
    # The second phase keeps calling while the freed half ages.
    "stripes": "size=64K heap=1G free=half then size=16..256K blocks=100 rounds=25 pause=200",
    "stacks": "size=256K blocks=4000 touch=12K at=tail free=none",
    "tables": "size=1M blocks=1000 call=calloc touch=1 free=none",
    "side-map": "size=1G call=calloc stride=2M free=none",
    "threads": "size=16..4K blocks=25600 threads=256 life=parked free=none",
    "consumers": "size=500 blocks=6700 threads=128 handoff=from-main rounds=100",
    "trim": "size=256 blocks=1M keep=1000 trim=end",
    "trim-thread": "size=16..512 heap=64M free=random threads=1 life=parked trim=end",
    "survivors": " then ".join(
        f"size={size} heap=128M keep=100" for size in (48, 64, 80, 96, 128, 160, 192, 256)
    ),
    "idle": f"size=1000 blocks=100000 free=none then size=200K blocks=600 idle={IDLE_SECONDS}",
    "regrow": "size=64M call=realloc from=1M step=1M free=none",
}

NAMED = [workload(name, "named", words) for name, words in WORDS.items()]
