#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Needs: gcc-powerpc64le-linux-gnu g++-powerpc64le-linux-gnu qemu-user
# ppc64le under qemu-user, for "make check-ports".
exec "$(dirname "$0")/emulated.sh" ppc64le powerpc64le-linux-gnu qemu-ppc64le
