#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Needs: gcc-aarch64-linux-gnu g++-aarch64-linux-gnu qemu-user
# arm64 under qemu-user.
exec "$(dirname "$0")/emulated.sh" arm64 aarch64-linux-gnu qemu-aarch64 -cpu cortex-a72
