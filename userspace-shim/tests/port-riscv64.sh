#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Needs: gcc-riscv64-linux-gnu g++-riscv64-linux-gnu qemu-user
# riscv64 under qemu-user, for "make check-ports".
exec "$(dirname "$0")/emulated.sh" riscv64 riscv64-linux-gnu qemu-riscv64
