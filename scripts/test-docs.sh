#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Needs: python3-sphinx perl
# shellcheck source=scripts/testlib.sh
. "$(dirname "$0")/testlib.sh"

# Every function that the library exports has its entry in the reference.
reference_is_whole() {
	local name

	nm -D --defined-only "$O/libashlar.so" | grep -o 'ashlar_[a-z_]*' >"$tmp/names"
	while read -r name; do
		grep -q "id=\"c.$name\"" "$O/html/reference/api.html" || equal missing "$name"
	done <"$tmp/names"
}

# A block after ".. from: PATH" must be a piece of that file, which other tests run.
examples_are_current() {
	python3 - <<-'END'
		import pathlib, re, textwrap

		pages = "".join(p.read_text() for p in pathlib.Path("Documentation").glob("*/*.rst"))
		blocks = re.findall(r"^\.\. from: (.*)\n\n.*\n\n((?:   .*\n|\n)+)", pages, re.M)
		assert len(blocks) == pages.count("\n.. from: ") > 0
		for path, block in blocks:
		    assert textwrap.dedent(block).strip() in open(path).read().expandtabs(), path
	END
}

readme_links_lead_somewhere() {
	grep -oP '\]\(\K[^)#]+' README.md | xargs ls -d
}

tables_are_embedded() {
	mkdir "$tmp/tables" "$tmp/pages"
	printf '.. begin: %s\n\nold\n\n.. end: %s\n' a a b b >"$tmp/pages/page.rst"
	fails python3 scripts/embed-tables.py "$tmp/tables" "$tmp/pages"
	printf '%s\n' 'new \1' | tee "$tmp/tables/a.svg" >"$tmp/tables/a.txt"
	python3 scripts/embed-tables.py "$tmp/tables" "$tmp/pages"
	equal "$(grep -v '^\.\.\|^$' "$tmp/pages/page.rst")" $'new \\1\nold'
	cmp "$tmp"/{tables,pages}/a.svg
}

check "the examples in the manual are those in the checkout" examples_are_current
check "each link in the README leads to a file" readme_links_lead_somewhere
check "a new table takes the old one's place, and others stay" tables_are_embedded
check "the manual builds without a warning" make -s O="$O" htmldocs
check "the reference has every exported function" reference_is_whole
