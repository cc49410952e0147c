// SPDX-License-Identifier: GPL-2.0 OR MIT
/* ashlar stat --stacks --json. Stacks refer to frames, and those to binaries. */
#include <inttypes.h>

#include "../common/text.h"
#include "profile.h"

static void put_number(FILE *out, const char *key, uint64_t value)
{
	fprintf(out, ", \"%s\": %" PRIu64, key, value);
}

static void put_binary(FILE *out, const struct binary *binary)
{
	fputs("{\"path\": ", out);
	text_json(out, binary->path);
	fprintf(out, ", \"build_id\": \"%s\", \"trouble\": ", binary->build_id);
	if (binary->trouble)
		text_json(out, binary->trouble);
	else
		fputs("null", out);
	fputc('}', out);
}

static void put_frame(FILE *out, const struct location *location)
{
	if (location->binary)
		fprintf(out, "{\"binary\": %u", set_index(location->binary));
	else
		fputs("{\"binary\": null", out);
	fprintf(out, ", \"address\": %" PRIu64 ", \"lines\": [",
		location->address);
	for (uint32_t i = 0; i < location->nr_lines; i++) {
		fputs(i ? ", {\"function\": " : "{\"function\": ", out);
		text_json_name(out, location->lines[i].function);
		fputs(", \"file\": ", out);
		text_json(out, location->lines[i].file);
		fprintf(out, ", \"line\": %u}", location->lines[i].number);
	}
	fputs("]}", out);
}

static void put_stacks(FILE *out, const struct tree *tree)
{
	const char *comma = "";

	for (uint32_t i = 1; i < tree->count; i++) {
		if (!tree->nodes[i].bytes)
			continue;
		fprintf(out, "%s{\"bytes\": %" PRIu64 ", \"frames\": [", comma,
			tree->nodes[i].bytes);
		for (uint32_t n = i; n; n = tree->nodes[n].parent)
			fprintf(out, n == i ? "%u" : ", %u",
				tree->nodes[n].label);
		fputs("]}", out);
		comma = ", ";
	}
}

void write_json(FILE *out, const struct profile *profile)
{
	fprintf(out, "{\"at\": \"%s\"", moments[profile->at].option);
	put_number(out, "bytes", profile->bytes);
	put_number(out, "processes", profile->nr_processes);
	put_number(out, "interval", profile->interval);
	put_number(out, "samples", profile->nr_samples);
	put_number(out, "dropped", profile->losses.dropped);
	fputs(", \"notes\": [", out);
	for (uint32_t i = 0; i < profile->notes.count; i++) {
		fputs(i ? ", " : "", out);
		text_json(out, profile->notes.entries[i]);
	}
	fputs("], \"binaries\": [", out);
	for (uint32_t i = 0; i < profile->binaries.count; i++) {
		fputs(i ? ", " : "", out);
		put_binary(out, profile->binaries.entries[i]);
	}
	fputs("], \"frames\": [", out);
	for (uint32_t i = 0; i < profile->locations.count; i++) {
		fputs(i ? ", " : "", out);
		put_frame(out, profile->locations.entries[i]);
	}
	fputs("], \"stacks\": [", out);
	put_stacks(out, &profile->tree);
	fputs("]}\n", out);
}
