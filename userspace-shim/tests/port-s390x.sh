#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Needs: gcc-s390x-linux-gnu g++-s390x-linux-gnu qemu-user
# s390x under qemu-user, for "make check-ports".
exec "$(dirname "$0")/emulated.sh" s390x s390x-linux-gnu qemu-s390x
