# SPDX-License-Identifier: GPL-2.0 OR MIT
# shellcheck shell=bash
# Sourced, after cache.sh, by the scripts that unpack Debian's packages into the
# cache. Packages of another suite or architecture come from the machine's own
# mirror, through package lists in the cache, so nothing in /etc changes.
# shellcheck disable=SC2154 # cache.sh sets $cache and $scripts.

apt_options=(-o APT::Sandbox::User="$(id -un)")
lists=

# The address of the machine's mirror of Debian 12's SUITE.
mirror_of() {
	# shellcheck disable=SC2016 # apt expands these.
	apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' \
		'Created-By: Packages' 'Component: main' |
		awk -v suite="$1" '$2 == suite && !found++ { print $1 } END { exit !found }' ||
		die "apt's sources name no mirror of $1"
}

# use_suite SUITE ARCHITECTURE: the functions below then look there alone.
use_suite() {
	local keyring=/usr/share/keyrings/debian-archive-keyring.gpg mirror

	mirror=$(mirror_of "bookworm$([[ $1 != *-security ]] || echo -security)")
	lists=$cache/apt-$1-$2
	mkdir -p "$lists/partial" "$lists.d"
	[ -s "$lists.d/sources.list" ] ||
		echo "deb [signed-by=$keyring] $mirror $1 main" >"$lists.d/sources.list"
	apt_options=(-o APT::Sandbox::User="$(id -un)"
		-o Dir::Etc::SourceList="$lists.d/sources.list" -o Dir::Etc::SourceParts=/nonexistent
		-o Dir::State::Lists="$lists" -o Dir::State::status=/dev/null -o Dir::Cache="$lists.d"
		-o APT::Architecture="$2" -o APT::Architectures="$2")
	# A suite moves on, so its lists last a day. Without a network the old ones do.
	if [ -z "$(find "$lists.d" -name updated -mtime 0)" ] && update_lists; then
		touch "$lists.d/updated"
	fi
}

update_lists() {
	local apt=(apt-get "${apt_options[@]}" -qq update)

	if [ -n "$lists" ]; then
		apt=(flock "$lists.d" "${apt[@]}" --error-on=any)
	elif [ "$(id -u)" != 0 ]; then
		apt=(sudo "${apt[@]}")
	fi
	"${apt[@]}" >&2
}

# dependencies PACKAGE PATTERN: those of its direct dependencies that start so.
dependencies() {
	LC_ALL=C apt-cache "${apt_options[@]}" depends "$1" 2>/dev/null |
		grep -oP "Depends: \\K$2.*"
}

# all_dependencies PACKAGE: itself, and all that it needs on an empty system.
all_dependencies() {
	LC_ALL=C apt-get "${apt_options[@]}" --simulate --no-install-recommends install "$1" |
		grep -oP '^Inst \K\S+'
}

# unpack_packages PACKAGE...: into the working directory.
unpack_packages() {
	local package

	if ! apt-get "${apt_options[@]}" -qq download "$@"; then
		update_lists
		apt-get "${apt_options[@]}" -qq download "$@" || die "cannot download $1; try again"
	fi
	for package in *.deb; do
		dpkg-deb --fsys-tarfile "$package" | tar -x --no-same-owner
	done
	rm ./*.deb
}
