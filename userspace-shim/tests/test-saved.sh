#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Saved arenas.
# Needs: acl clang-19 libclang-rt-19-dev
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "$0")/lib.sh"

sources=$top/userspace-shim/tests/arena
saved=$tmp/saved

# compile NAME COMPILER [FLAG...]
compile() {
	"${@:2}" -O1 -Wall -Wextra -Werror -D_GNU_SOURCE -I"$top/module/include" \
		-o "$tmp/$1" "$sources/saved.c" "$O/libashlar.a" -pthread
}
compile saved cc || exit

while read -r name description; do
	scenario "$description" "$saved" "$name"
done <<-END
	empty an empty arena is saved, and grows after loading
	several forty files are loaded at once, and each grows
	taken a taken address is reported, and left as it is
	bad-files each truncated, damaged or foreign file gets its error
	silent-damage a file is checked whole if it was written to, or on request
	flushed a first save waits for the disk
	refused what cannot be saved is refused, and permissions are kept
	interrupted after a full disk or a crash the old file is whole
	stale no freed byte reaches the file
END

# hand_over WRITER READER
hand_over() {
	"$tmp/$1" write
	"$tmp/$2" extend
}
scenario "another process finds the names, adds to them and saves again" \
	hand_over saved saved

# keeps_rights SETUP_COMMAND...
keeps_rights() {
	local before

	"$saved" write
	"$@" saved
	before=$(getfacl -n saved)
	"$saved" write
	equal "$(getfacl -n saved)" "$before"
}

private_in_a_shared_directory() {
	setfacl -d -m u:4242:rw .
	keeps_rights setfacl -b
}

# The saving user may replace the file, but is not in its group.
outside_the_group() {
	chmod 755 "$tmp"
	chmod 777 .
	"$saved" write
	chown 4242:4243 saved
	chmod 664 saved
	setpriv --reuid 4242 --regid 4244 --clear-groups "$saved" write
	equal "$(stat -c '%a %g' saved)" '644 4244'
}

scenario "saving keeps an access control list" keeps_rights setfacl -m u:4242:rw,g::-
scenario "and adds none from the directory" private_in_a_shared_directory
if [ "$(id -u)" = 0 ]; then
	scenario "saving keeps the owner and the group" keeps_rights chown 4242:4243
	scenario "a group that cannot be kept gives its rights to no other" outside_the_group
fi

memory() {
	"$saved" memory
	ASHLAR_LIMIT=16M "$saved" limited
}
scenario "loading takes only the pages touched, and limits hold" memory

narrow() {
	"$saved" narrow
	"$saved" extend
	limited -v 200000 hand_over saved saved
}
scenario "it works within 39 bits, and under ulimit -v" narrow

with_asan() {
	compile asan "$1" -fsanitize=address
	hand_over asan saved
	hand_over saved asan
}
scenario "files pass to and from gcc's ASan" with_asan gcc
scenario "and clang's" with_asan clang-19

# Written by "saved write". Never make it again: users have files like it.
version_1() {
	base64 -d "$sources/version-1.gz.base64" | gzip -d >saved
	"$saved" extend
}
scenario "a file of version 1 opens, with a table that is halfway through growing" \
	version_1
