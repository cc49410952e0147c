/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Writing a JSON document, as one line. Each value takes its @key, which is NULL
 * in an array and for the document itself.
 */
#ifndef ASHLAR_TOOLS_COMMON_JSON_H
#define ASHLAR_TOOLS_COMMON_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Only @out needs a value. */
struct json {
	FILE *out;
	unsigned int depth;
	uint64_t arrays; /* a bit for each depth at which an array is open */
	bool has_value; /* the innermost object or array is not empty */
};

void json_object(struct json *json, const char *key);
void json_array(struct json *json, const char *key);
/* Closes the innermost object or array, and after the outermost ends the line. */
void json_end(struct json *json);

/* A @text of NULL is null. A byte that is not UTF-8 becomes U+FFFD. */
void json_string(struct json *json, const char *key, const char *text);
/* The same for names, which must stay distinct; see text_json_name(). */
void json_name(struct json *json, const char *key, const char *name);
/* An array of the @words before a NULL. */
void json_words(struct json *json, const char *key, char *const *words);

void json_number(struct json *json, const char *key, uint64_t value);
/* What is not finite is null. */
void json_real(struct json *json, const char *key, double value);
void json_bool(struct json *json, const char *key, bool value);

#endif /* ASHLAR_TOOLS_COMMON_JSON_H */
