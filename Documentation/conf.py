# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Sphinx settings. "make htmldocs" names the kernel tree that has kernel-doc."""

import os
import re
import sys
from pathlib import Path

from sphinx.application import Sphinx

kernel: Path = Path(os.environ["KERNEL_SOURCE"])
sys.path.insert(0, str(kernel / "Documentation/sphinx"))

project: str = "Ashlar"
copyright: str = "The Ashlar authors"
highlight_language: str = "none"

extensions: list[str] = ["kerneldoc"]
kerneldoc_bin: str = str(kernel / "scripts/kernel-doc")
kerneldoc_srctree: str = str(Path(__file__).resolve().parent.parent)
c_id_attributes: list[str] = ["ASHLAR_API"]

html_theme_options: dict[str, str] = {"page_width": "1100px"}


def link_pages(_app: Sphinx, _page: str, source: list[str]) -> None:
    """Pages link to each other's files, which works outside Sphinx too."""
    source[0] = re.sub(r"`([^`<]+<[\w./-]+)\.rst>`__", r":doc:`\1>`", source[0])


def setup(app: Sphinx) -> None:
    app.connect("source-read", link_pages)
