// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Rust's older symbols pass for C++. So a demangler leaves their escapes, such as
 * "$LT$", and the hash that ends each.
 */
#include <stdlib.h>
#include <string.h>

#include "profile.h"

#define HASH_DIGITS 16

/* Returns the length of the escape at @text, or 0. */
static size_t take_escape(const char *text, char *character)
{
	static const char *const escapes[] = {
		"<$LT$", ">$GT$", "&$RF$", "*$BP$",
		"($LP$", ")$RP$", ",$C$",  "@$SP$",
	};
	unsigned long code;
	char *end;

	for (size_t i = 0; i < sizeof(escapes) / sizeof(*escapes); i++) {
		*character = *escapes[i];
		if (!strncmp(text, escapes[i] + 1, strlen(escapes[i] + 1)))
			return strlen(escapes[i] + 1);
	}
	if (strncmp(text, "$u", 2))
		return 0;
	code = strtoul(text + 2, &end, 16);
	*character = code;
	return *end == '$' && code >= ' ' && code < 0x7f ? end + 1 - text : 0;
}

static char *find_hash(char *name)
{
	for (char *at = name; (at = strstr(at, "::h")); at++)
		if (strspn(at + 3, "0123456789abcdef") == HASH_DIGITS &&
		    strchr(" .", at[3 + HASH_DIGITS]))
			return at;
	return NULL;
}

void tidy_rust_name(char *name)
{
	char *hash = find_hash(name), *to = name, character;
	size_t length;

	if (!hash)
		return;
	*hash = '\0';
	for (const char *from = name; *from; from += length) {
		/* A part that starts with an escape gets an underscore before it. */
		if (!strncmp(from, "_$", 2) && (to == name || to[-1] == ':'))
			from++;
		length = take_escape(from, &character);
		if (length) {
			*to++ = character;
		} else if (!strncmp(from, "..", 2)) {
			to = mempcpy(to, "::", 2);
			length = 2;
		} else {
			*to++ = *from;
			length = 1;
		}
	}
	*to = '\0';
}
