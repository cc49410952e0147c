// SPDX-License-Identifier: GPL-2.0 OR MIT
/* ashlar stat --stacks --json. Stacks refer to frames, and those to binaries. */
#include "../common/json.h"
#include "profile.h"

static void put_binary(struct json *json, const struct binary *binary)
{
	json_object(json, NULL);
	json_string(json, "path", binary->path);
	json_string(json, "build_id", binary->build_id);
	json_string(json, "trouble", binary->trouble);
	json_end(json);
}

static void put_frame(struct json *json, const struct location *location)
{
	json_object(json, NULL);
	if (location->binary)
		json_number(json, "binary", set_index(location->binary));
	else
		json_string(json, "binary", NULL);
	json_number(json, "address", location->address);
	json_array(json, "lines");
	for (uint32_t i = 0; i < location->nr_lines; i++) {
		json_object(json, NULL);
		json_name(json, "function", location->lines[i].function);
		json_string(json, "file", location->lines[i].file);
		json_number(json, "line", location->lines[i].number);
		json_end(json);
	}
	json_end(json);
	json_end(json);
}

static void put_stack(struct json *json, const struct tree *tree, uint32_t leaf)
{
	json_object(json, NULL);
	json_number(json, "bytes", tree->nodes[leaf].bytes);
	json_array(json, "frames");
	for (uint32_t n = leaf; n; n = tree->nodes[n].parent)
		json_number(json, NULL, tree->nodes[n].label);
	json_end(json);
	json_end(json);
}

void write_json(FILE *out, const struct profile *profile)
{
	struct json json = { .out = out };

	json_object(&json, NULL);
	json_string(&json, "at", moments[profile->at].option);
	json_number(&json, "bytes", profile->bytes);
	json_number(&json, "processes", profile->nr_processes);
	json_number(&json, "interval", profile->interval);
	json_number(&json, "samples", profile->nr_samples);
	json_number(&json, "dropped", profile->losses.dropped);
	json_array(&json, "notes");
	for (uint32_t i = 0; i < profile->notes.count; i++)
		json_string(&json, NULL, profile->notes.entries[i]);
	json_end(&json);
	json_array(&json, "binaries");
	for (uint32_t i = 0; i < profile->binaries.count; i++)
		put_binary(&json, profile->binaries.entries[i]);
	json_end(&json);
	json_array(&json, "frames");
	for (uint32_t i = 0; i < profile->locations.count; i++)
		put_frame(&json, profile->locations.entries[i]);
	json_end(&json);
	json_array(&json, "stacks");
	for (uint32_t i = 1; i < profile->tree.count; i++)
		if (profile->tree.nodes[i].bytes)
			put_stack(&json, &profile->tree, i);
	json_end(&json);
	json_end(&json);
}
