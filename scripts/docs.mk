# SPDX-License-Identifier: GPL-2.0 OR MIT

.PHONY: htmldocs
htmldocs: ## the manual, into build/html
	@scripts/need python3-sphinx perl
	@KERNEL_SOURCE=$$(scripts/kernel-source) PYTHONDONTWRITEBYTECODE=1 \
		sphinx-build -q -E -W --keep-going -D version=$(VERSION) \
		-d $(O)/doctrees Documentation $(O)/html
	@echo '  HTML    $(O:$(CURDIR)/%=%)/html/index.html'

.PHONY: embed-tables
embed-tables: export TABLES := $(TABLES)
embed-tables: ## copy the benchmarks' latest tables into the manual
	@python3 scripts/embed-tables.py "$$TABLES" Documentation/benchmarks
