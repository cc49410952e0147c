# SPDX-License-Identifier: GPL-2.0 OR MIT

# The native tests of the allocator itself.
COVERAGE_TESTS := $(patsubst %,userspace-shim/tests/test-%.sh, \
	kunit misuse debug-build systems settings)

.PHONY: coverage
coverage: ## the lines of the core and of the shim's kernel that the tests run
	@scripts/need gcc libc6-dev $$(sed -n 's/^# Needs://p' $(COVERAGE_TESTS))
	@O=$(O) scripts/coverage $(COVERAGE_TESTS)
