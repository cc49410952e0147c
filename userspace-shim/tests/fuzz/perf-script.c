// SPDX-License-Identifier: GPL-2.0 OR MIT
/* A line of "perf script" text, as a sample's header and as a frame. */
#include "../../examples/collapse/perf-script.h"
#include "fuzz.h"

/* Under ASan, copying shows that every byte may be read. */
static void check_text(struct text text)
{
	if (text.len)
		free(exact_copy(text.bytes, text.len));
}

static void check_folding(const struct frame *frame, bool java, bool annotate)
{
	char *folded = malloc(folded_size(frame));
	size_t length = fold_frame(folded, frame, java, annotate) - folded;

	assert(length <= folded_size(frame));
	assert(!length || *folded == ';');
	assert(!memchr(folded, '\n', length));
	free(folded);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const uint8_t *end = memchr(data, '\n', size);
	size_t len = end ? (size_t)(end - data) : size;
	struct text line = { exact_copy(data, len), len };
	struct header header;
	struct frame frame;

	is_record(line);
	if (parse_header(line, &header)) {
		check_text(header.command);
		check_text(header.pid);
		check_text(header.tid);
		check_text(header.event);
	}
	if (parse_frame(line, &frame))
		for (int style = 0; style < 4; style++)
			check_folding(&frame, style & 1, style & 2);
	free((void *)line.bytes);
	return 0;
}
