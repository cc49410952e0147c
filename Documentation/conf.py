# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Sphinx settings. "make htmldocs" names the kernel tree that has kernel-doc."""

import os
import sys
from pathlib import Path

kernel: Path = Path(os.environ["KERNEL_SOURCE"])
sys.path.insert(0, str(kernel / "Documentation/sphinx"))

project: str = "Ashlar"
copyright: str = "The Ashlar authors"
highlight_language: str = "none"

extensions: list[str] = ["kerneldoc"]
kerneldoc_bin: str = str(kernel / "scripts/kernel-doc")
kerneldoc_srctree: str = str(Path(__file__).resolve().parent.parent)
c_id_attributes: list[str] = ["ASHLAR_API"]

# Tables that the benchmarks write, which other pages include.
exclude_patterns: list[str] = ["benchmarks/*.txt"]

html_theme_options: dict[str, str] = {"page_width": "1100px"}
