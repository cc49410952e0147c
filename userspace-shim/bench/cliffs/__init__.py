# SPDX-License-Identifier: GPL-2.0 OR MIT
"""make bench-cliffs: looks for programs that are much slower or larger than on glibc."""
