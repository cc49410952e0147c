# SPDX-License-Identifier: GPL-2.0 OR MIT
# The last part of the generator: writes the prelude, the headers and then the
# sources. On the way it does what separate objects and objcopy do for the archives:
#
# - What sources share, but programs do not call, becomes static.
# - A source's own name that is already taken gets a number, and its macros end with it.
# - Functions and structures get the attributes that prelude.h explains.

# Chooses new_name[] for the names of a source that clash with earlier ones.
function choose_names(path,    name, count, i, mine) {
	split("", new_name)
	count = split(own[path], name, ",") - 1
	for (i = 1; i <= count; i++) {
		if (mine[name[i]]++)
			continue
		if (name[i] in shared || name[i] in uses)
			new_name[name[i]] = last_word(name[i]) "_" (++uses[name[i]] + 1)
		else if (!((path, name[i]) in macro))
			uses[name[i]] = 0
	}
}

# The line with new_name[] applied to all but members, comments and literals.
function renamed(path, n,    line, rest, result, before, word, key) {
	line = text[path, n]
	rest = code[path, n]
	for (result = ""; match(rest, /[A-Za-z0-9_]+/); line = substr(line, length(before word) + 1)) {
		before = substr(rest, 1, RSTART - 1)
		key = word ~ /^(struct|union|enum)$/ && before == " " ? "tag " : ""
		word = substr(rest, RSTART, RLENGTH)
		rest = substr(rest, RSTART + RLENGTH)
		key = key word
		result = result substr(line, 1, length(before))
		if (!(key in new_name) || before ~ /(\.|->)$/ ||
		    ((path, n) in in_members && key ~ /^[a-z0-9_]+$/ && rest ~ /^([;,)[]| :)/))
			result = result word
		else
			result = result new_name[key]
	}
	return result line
}

# The first line of a declaration, with its new linkage and attributes.
function declaration(path, n, line,    name, has_body) {
	name = declares[path, n]
	has_body = (path, n) in is_function
	if (line !~ /^(static|typedef) / && name in defined && !(name in exported)) {
		sub(/^extern /, "", line)
		line = "static " line
	} else if (line ~ /^DEFINE_PER_CPU/ ||
		   (has_body && name in exported && !(name in public))) {
		line = "ASHLAR_HIDDEN " line
	}
	if (group_of[path] ~ /malloc|new/) {
		if (name in public)
			line = (has_body ? "ASHLAR_KEPT ASHLAR_APART " : "ASHLAR_KEPT ") line
		if (has_body && line !~ /inline/)
			line = "ASHLAR_ALIGNED " line
	}
	return has_body ? "ASHLAR_CODE " line : line
}

function write_file(path,    n, line, name, count, i) {
	printf "\n/* ======== %s ======== */\n", path
	choose_names(path)
	for (n = 1; n <= length_of[path]; n++) {
		if ((path, n) in dropped || text[path, n] ~ /SPDX-License-Identifier/)
			continue
		line = renamed(path, n)
		if ((path, n) in declares)
			line = declaration(path, n, line)
		if (code[path, n] ~ /^[a-z \t]*(struct|union)( [a-z0-9_]+)? [{] *$/)
			sub(/struct|union/, "& ASHLAR_MAY_ALIAS", line)
		# Here the system's header is the only one of its name.
		if (line ~ /^#/)
			sub(/include_next/, "include", line)
		print line
	}
	count = split(own[path], name, ",") - 1
	for (i = 1; i <= count; i++)
		if ((path, name[i]) in macro)
			print "#undef " (name[i] in new_name ? new_name[name[i]] : name[i])
}

function write_source(path,    switch_off) {
	if (group_of[path] != "core")
		switch_off = group_of[path] == "stats" ? "ASHLAR_NO_STATS" : "ASHLAR_NO_MALLOC"
	if (switch_off)
		print "\n#ifndef " switch_off
	write_file(path)
	if (switch_off)
		print "#endif /* " switch_off " */"
}

# A private name that has to stay external must not meet one of the program's.
function write_prefixes(    i, n, name) {
	for (i = 1; i <= sources; i++)
		for (n = 1; n <= length_of[source[i]]; n++) {
			name = (source[i], n) in declares ? declares[source[i], n] : ""
			if (name in defined && name in exported && !(name in public) &&
			    name !~ /^ashlar_/ && !prefixed[name]++)
				print "#define " name " ashlar_" name
		}
}

function copy(path,    n) {
	read_lines(path)
	for (n = 1; n <= length_of[path]; n++)
		print text[path, n]
}

END {
	if (failed)
		exit 1
	if (!sources)
		fail("no sources were named")
	for (i = 1; i <= headers; i++)
		scan(header[i])
	for (i = 1; i <= sources; i++)
		scan(source[i])

	copy(prelude)
	print ""
	copy("userspace-shim/shim/target.h")
	# These come first, so that none of our macros can disturb them.
	for (i = 1; i <= system_headers; i++)
		print system_header[i]
	write_prefixes()
	for (i = 1; i <= headers; i++)
		if (header[i] != "userspace-shim/shim/target.h")
			write_file(header[i])
	for (i = 1; i <= sources; i++)
		write_source(source[i])
	print "#endif /* __cplusplus */"
}
