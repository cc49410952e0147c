# SPDX-License-Identifier: GPL-2.0 OR MIT
# The architectures whose cross compilers would make "make check" too slow.

.PHONY: check-ports
check-ports: ## riscv64, ppc64le and s390x under qemu-user; not part of check
	$(call run_tests,$(wildcard userspace-shim/tests/port-*.sh))
