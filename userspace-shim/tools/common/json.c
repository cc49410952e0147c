// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The one JSON writer of the tools. */
#include <inttypes.h>
#include <math.h>

#include "json.h"
#include "text.h"

static void start_value(struct json *json, const char *key)
{
	if (json->has_value)
		fputs(", ", json->out);
	json->has_value = true;
	if (!key)
		return;
	text_json_name(json->out, key);
	fputs(": ", json->out);
}

static void open_brackets(struct json *json, const char *key, bool is_array)
{
	start_value(json, key);
	fputc(is_array ? '[' : '{', json->out);
	json->arrays = json->arrays << 1 | is_array;
	json->depth++;
	json->has_value = false;
}

void json_object(struct json *json, const char *key)
{
	open_brackets(json, key, false);
}

void json_array(struct json *json, const char *key)
{
	open_brackets(json, key, true);
}

void json_end(struct json *json)
{
	fputc(json->arrays & 1 ? ']' : '}', json->out);
	json->arrays >>= 1;
	json->has_value = --json->depth;
	if (!json->depth)
		fputc('\n', json->out);
}

void json_string(struct json *json, const char *key, const char *text)
{
	start_value(json, key);
	if (text)
		text_json(json->out, text);
	else
		fputs("null", json->out);
}

void json_name(struct json *json, const char *key, const char *name)
{
	start_value(json, key);
	text_json_name(json->out, name);
}

void json_words(struct json *json, const char *key, char *const *words)
{
	json_array(json, key);
	while (*words)
		json_string(json, NULL, *words++);
	json_end(json);
}

void json_number(struct json *json, const char *key, uint64_t value)
{
	start_value(json, key);
	fprintf(json->out, "%" PRIu64, value);
}

void json_real(struct json *json, const char *key, double value)
{
	start_value(json, key);
	if (isfinite(value))
		fprintf(json->out, "%.9g", value);
	else
		fputs("null", json->out);
}

void json_bool(struct json *json, const char *key, bool value)
{
	start_value(json, key);
	fputs(value ? "true" : "false", json->out);
}
