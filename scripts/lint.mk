# SPDX-License-Identifier: GPL-2.0 OR MIT

.PHONY: lint
lint: ## checkpatch, clang-format, shellcheck, sparse and compiler warnings
	@scripts/lint
