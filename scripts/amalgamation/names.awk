# SPDX-License-Identifier: GPL-2.0 OR MIT
# The second part of the generator: finds the names that each file declares outside
# its functions. It relies on the kernel's coding style, in which those declarations,
# and no others, start in the first column. A tag is recorded as "tag NAME".
#
# declares[path, n]   the first name of the declaration that starts on that line
# is_function[path, n]   set if that is a function with its body
# in_members[path, n]   set for the lines between the braces of a structure
# own[path]   the names that only this source sees, separated by commas
# shared[name]   set if a header has the name, or it has external linkage
# defined[name]   set if a source defines it with external linkage
# exported[name]   set if its linkage has to stay external
# public[name]   set if it is for the program to call

function add_name(path, name, is_local) {
	if (is_local && path ~ /\.c$/)
		own[path] = own[path] name ","
	else
		shared[name] = 1
}

# Removes the attributes, and what else follows or surrounds the names.
function bare(head,    start, depth, i, c) {
	while (match(head, /(__attribute__|__aligned|__printf|__asm__|__alias|__typeof__) *\(/)) {
		start = RSTART
		depth = 1
		for (i = RSTART + RLENGTH; depth && i <= length(head); i++) {
			c = substr(head, i, 1)
			depth += (c == "(") - (c == ")")
		}
		head = substr(head, 1, start - 1) substr(head, i)
	}
	sub(/[=;].*/, "", head)
	gsub(/\[[^]]*\]/, "", head)
	return head
}

function last_word(words) {
	sub(/[^A-Za-z0-9_]+$/, "", words)
	sub(/.*[^A-Za-z0-9_]/, "", words)
	return words
}

# Fills name[] from the head of a declaration, and returns how many it has.
function names_in(head, name,    count, i) {
	head = bare(head)
	if (head ~ /^(static )?[A-Za-z_]+\(/) {
		# Of the macros, those that define a variable take its name last.
		name[1] = last_word(head)
		return head ~ /^(static |DEFINE_|LIST_HEAD)/
	}
	if (match(head, /^[^(]*[ *]\(\*?[A-Za-z0-9_]+\)\(/) || match(head, /^[^(]*\(/)) {
		name[1] = last_word(substr(head, 1, RLENGTH))
		return 1
	}
	# Words such as __read_mostly come after the name.
	sub(/( +__[a-z_]+)+ *$/, "", head)
	count = split(head, name, ",")
	for (i = 1; i <= count; i++)
		name[i] = last_word(name[i])
	return count
}

# Dead code may call what is compiled only on a condition, but not if that is static.
function note_definition(name, is_conditional) {
	defined[name] = 1
	if (is_conditional && name ~ /^ashlar_/)
		exported[name] = 1
}

# Each scan_ function starts at line n, and returns the last line that it has used.
function scan_type(path, n,    head, word, name, count) {
	head = code[path, n]
	if (match(head, /(struct|union|enum) [A-Za-z0-9_]+/))
		add_name(path, "tag " last_word(substr(head, RSTART, RLENGTH)), 1)
	while (code[path, ++n] !~ /^[}]/) {
		if (n > length_of[path])
			fail(path ": cannot find the end of \"" head "\"")
		if (head !~ /enum/)
			in_members[path, n] = 1
		else if (split(code[path, n], word, /[^A-Za-z0-9_]+/) > 1 &&
			 code[path, n] ~ /^\t[A-Za-z_]/)
			add_name(path, word[2], 1)
	}
	if (head ~ /^(static|typedef) /)
		for (count = names_in(code[path, n], name); count; count--)
			add_name(path, name[count], 1)
	return n
}

function scan_declaration(path, n,    first, head, name, count, is_local, i) {
	first = n
	head = code[path, n]
	while (head !~ /[=;]/ && code[path, n + 1] !~ /^[{#]/ && n < length_of[path])
		head = head " " code[path, ++n]
	count = names_in(head, name)
	if (!count)
		return n
	declares[path, first] = name[1]
	if (code[path, n + 1] ~ /^[{]/)
		is_function[path, first] = 1
	is_local = head ~ /^(static|typedef) /
	for (i = 1; i <= count; i++) {
		add_name(path, name[i], is_local)
		if (is_local)
			continue
		if (path ~ /\.c$/ && head !~ /^extern / &&
		    ((path, first) in is_function || bare(head) !~ /^[^(]*\([^*]/ ||
		     head ~ /^(DEFINE_[A-Z]*LOCK|LIST_HEAD)/))
			note_definition(name[i], (path, first) in conditional ||
						 group_of[path] != "core")
		if (head ~ /ASHLAR_API|CXX_OPERATOR/)
			public[name[i]] = exported[name[i]] = 1
		if (head ~ /__weak|LINKED_IF_ANY|__asm__|__visibility__/)
			exported[name[i]] = 1
	}
	return n
}

function scan_directive(path, n,    name) {
	if (match(code[path, n], /^#define [A-Za-z0-9_]+/)) {
		name = substr(code[path, n], 9, RLENGTH - 8)
		add_name(path, name, 1)
		macro[path, name] = 1
	}
	while (code[path, n] ~ /\\$/)
		n++
	return n
}

function scan(path,    n, line) {
	for (n = 1; n <= length_of[path]; n++) {
		line = code[path, n]
		if (line ~ /^#/)
			n = scan_directive(path, n)
		else if (line ~ /^[a-z ]*(struct|union|enum)( [A-Za-z0-9_]+)? [{] *$/)
			n = scan_type(path, n)
		else if (line ~ /^[A-Za-z_]/ && line !~ /^[a-z_]+: *$|^ASHLAR_[A-Z]+_DECLS/ &&
			 line !~ /^(struct|union) [a-z0-9_]+;/)
			n = scan_declaration(path, n)
	}
}
