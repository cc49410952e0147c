# SPDX-License-Identifier: GPL-2.0 OR MIT
# The first part of the generator: reads the sources, and every header of ours that
# they include. Its input has a group and a path on each line.
#
# text[path, n]   a line as it is
# code[path, n]   the same, with its comments and literals blanked out
# dropped[path, n]   set for an #include that the amalgamation does not repeat there
# conditional[path, n]   set for a line within an #if
# header[], source[]   the paths, in the order in which they are written
# system_header[]   what is included unconditionally from outside

function fail(message) {
	print "amalgamation: " message >"/dev/stderr"
	failed = 1
	exit 1
}

function exists(path,    line, status) {
	if (path in length_of)
		return 1
	status = (getline line <path)
	close(path)
	return status >= 0
}

function without_dots(path) {
	while (sub(/[^\/.]+\/\.\.\//, "", path))
		continue
	return path
}

# The path of the header that an #include names, or "" if it is the system's.
function resolve(directive, includer,    name, folder, count, i) {
	match(directive, /["<][^">]+/)
	name = substr(directive, RSTART + 1, RLENGTH - 1)
	if (substr(directive, RSTART, 1) == "\"") {
		sub(/[^\/]*$/, "", includer)
		return without_dots(includer name)
	}
	count = split("module/include/ userspace-shim/shim/include/ module/", folder, " ")
	for (i = 1; i <= count; i++)
		if (exists(folder[i] name))
			return folder[i] name
	return ""
}

# Every character keeps its column. in_comment carries over to the next line.
function blanked(line,    result, size) {
	for (result = ""; line != ""; line = substr(line, size + 1)) {
		if (in_comment) {
			in_comment = !match(line, /\*\//)
			size = in_comment ? length(line) : RSTART + 1
		} else if (!match(line, /\/\*|\/\/|"([^"\\]|\\.)*"|'([^'\\]|\\.)*'/)) {
			return result line
		} else {
			result = result substr(line, 1, RSTART - 1)
			line = substr(line, RSTART)
			size = line ~ /^\/\// ? length(line) : RLENGTH
			in_comment = line ~ /^\/\*/
		}
		result = result sprintf("%" size "s", "")
	}
	return result
}

function read_lines(path,    n, line, status) {
	in_comment = 0
	while ((status = (getline line <path)) > 0) {
		sub(/\r$/, "", line)
		text[path, ++n] = line
		code[path, n] = blanked(line)
	}
	if (status < 0)
		fail("cannot read " path)
	close(path)
	length_of[path] = n
}

# Reads a file, and lists its headers ahead of it.
function load(path,    n, depth, included) {
	if (path in length_of)
		return
	read_lines(path)
	# A header's guard is no condition.
	depth = path ~ /\.h$/ ? -1 : 0
	for (n = 1; n <= length_of[path]; n++) {
		depth += (code[path, n] ~ /^#if/) - (code[path, n] ~ /^#endif/)
		if (depth > 0)
			conditional[path, n] = 1
		# What a public header includes on a condition is for the kernel.
		if (code[path, n] !~ /^#include / || (depth > 0 && path ~ /^module\/include/))
			continue
		included = resolve(text[path, n], path)
		if (included != "")
			load(included)
		else if (depth > 0)
			continue
		else if (!seen_system[text[path, n]]++)
			system_header[++system_headers] = text[path, n]
		dropped[path, n] = 1
	}
	if (path ~ /\.h$/)
		header[++headers] = path
}

{
	source[++sources] = $2
	group_of[$2] = $1
	load($2)
}
