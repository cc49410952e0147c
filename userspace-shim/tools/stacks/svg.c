// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * ashlar stat --svg: a flame graph, which hangs from its root. It is for looking at,
 * so what is too thin to see is merged; the other forms keep every frame.
 */
#include <stdlib.h>
#include <string.h>

#include "../common/svg.h"
#include "../common/text.h"
#include "profile.h"

/* In pixels. */
#define GRAPH_WIDTH (SVG_WIDTH - 2 * SVG_MARGIN)
#define PADDING 3
#define TITLE_ROWS 3

/* The callees that are narrower than a short word share one box. */
#define NARROWEST 24

struct box {
	uint32_t node;
	uint32_t row;
	uint64_t start, bytes;
	uint32_t merged; /* how many callees of @node it stands for, or 0 */
};

struct graph {
	const struct profile *profile;
	struct tree tree; /* whose bytes include the children's */
	bool *named; /* for each string: the symbolizer gave it */
	struct box *boxes;
	uint32_t nr_boxes, nr_rows;
};

static const char *name_of(const struct graph *graph, uint32_t node)
{
	return graph->profile->strings.entries[graph->tree.nodes[node].label];
}

static double pixels(const struct graph *graph, uint64_t bytes)
{
	return (double)bytes / graph->profile->bytes * GRAPH_WIDTH;
}

static uint32_t parent_of(const struct graph *graph, const struct box *box)
{
	return box->merged ? box->node : graph->tree.nodes[box->node].parent;
}

/* Parents come before their children, and larger children first. */
static int in_drawing_order(const void *left, const void *right, void *context)
{
	const struct box *a = left, *b = right;
	const struct graph *graph = context;

	if (parent_of(graph, a) != parent_of(graph, b))
		return parent_of(graph, a) < parent_of(graph, b) ? -1 : 1;
	if (a->merged || b->merged)
		return !!a->merged - !!b->merged;
	if (a->bytes != b->bytes)
		return a->bytes > b->bytes ? -1 : 1;
	return strcmp(name_of(graph, a->node), name_of(graph, b->node));
}

static void choose_boxes(struct graph *graph)
{
	struct box *rest = zeroed_array(graph->tree.count, sizeof(*rest));
	struct node *nodes = graph->tree.nodes;

	graph->boxes =
		resize_array(NULL, 2 * graph->tree.count, sizeof(struct box));
	for (uint32_t i = graph->tree.count; i--;) {
		struct box *siblings = &rest[nodes[i].parent];

		if (i)
			nodes[nodes[i].parent].bytes += nodes[i].bytes;
		if (i && pixels(graph, nodes[i].bytes) < NARROWEST) {
			siblings->node = nodes[i].parent;
			siblings->bytes += nodes[i].bytes;
			siblings->merged += !!nodes[i].bytes;
			continue;
		}
		if (i)
			graph->boxes[graph->nr_boxes++] =
				(struct box){ i, .bytes = nodes[i].bytes };
		if (rest[i].merged && pixels(graph, rest[i].bytes) >= PADDING)
			graph->boxes[graph->nr_boxes++] = rest[i];
	}
	free(rest);
	qsort_r(graph->boxes, graph->nr_boxes, sizeof(struct box),
		in_drawing_order, graph);
}

static void place_boxes(struct graph *graph)
{
	/* For each node, the place of its next child. */
	struct box *next = zeroed_array(graph->tree.count, sizeof(*next));

	for (uint32_t i = 0; i < graph->nr_boxes; i++) {
		struct box *box = &graph->boxes[i];
		struct box *place = &next[parent_of(graph, box)];

		box->row = place->row;
		box->start = place->start;
		place->start += box->bytes;
		if (box->row >= graph->nr_rows)
			graph->nr_rows = box->row + 1;
		if (!box->merged)
			next[box->node] = (struct box){ .row = box->row + 1,
							.start = box->start };
	}
	free(next);
}

static void find_named(struct graph *graph)
{
	const struct profile *profile = graph->profile;

	graph->named = zeroed_array(profile->strings.count, sizeof(bool));
	for (uint32_t i = 0; i < profile->locations.count; i++) {
		const struct location *location = profile->locations.entries[i];

		for (uint32_t n = 0; n < location->nr_lines; n++)
			graph->named[set_index(location->lines[n].function)] |=
				location->named;
	}
}

/* A name that does not fit loses its scopes first. */
static void put_label(FILE *out, const char *name, bool named, size_t room)
{
	char *label = named ? short_name(name) :
			      text_format("%s", basename(name));
	const char *shown = label, *scope;

	while (svg_length(shown) > room && (scope = strstr(shown, "::")))
		shown = scope + 2;
	svg_text(out, shown, room);
	free(label);
}

/* Warm, and the same for a name in every graph; grey for what has no name. */
static unsigned int colour_of(const char *name, bool named)
{
	uint32_t hash = 0;

	while (*name)
		hash = (hash ^ (unsigned char)*name++) * 0x9e3779b1;
	if (!named)
		return 0xc8ccd4 + (hash >> 28) * 0x010101;
	return 0xf58c50 + (hash >> 16) % 90 * 0x100 + (hash >> 26);
}

static void put_box(FILE *out, const struct graph *graph, const struct box *box)
{
	char *count = text_format("%u smaller", box->merged);
	const char *name = box->merged ? count : name_of(graph, box->node);
	bool named = !box->merged && graph->named[set_index(name)];
	double x = SVG_MARGIN + pixels(graph, box->start);
	double width = pixels(graph, box->bytes);
	unsigned int y = (TITLE_ROWS + box->row) * SVG_ROW;
	int room = (width - 2 * PADDING) / SVG_CHARACTER;

	fputs("<g><title>", out);
	svg_text(out, name, SIZE_MAX);
	fprintf(out, " (%s, %.1f%%)</title>", text_bytes(box->bytes).text,
		100.0 * width / GRAPH_WIDTH);
	fprintf(out,
		"<rect x=\"%.1f\" y=\"%u\" width=\"%.1f\" height=\"%d\" fill=\"#%06x\"/>",
		x, y, width, SVG_ROW - 1,
		box->merged ? 0xf0e6d8 : colour_of(name, named));
	if (room >= 4) {
		fprintf(out, "<text x=\"%.1f\" y=\"%u\">", x + PADDING,
			y + SVG_BASELINE);
		put_label(out, name, named, room);
		fputs("</text>", out);
	}
	fputs("</g>\n", out);
	free(count);
}

static void put_graph(FILE *out, const struct graph *graph)
{
	const struct profile *profile = graph->profile;
	unsigned int row = TITLE_ROWS + graph->nr_rows + 1;
	char *figures = profile_title(profile);
	char *title = profile->subject ?
			      text_format("%s. %s", profile->subject, figures) :
			      text_format("%s", figures);

	svg_open(out, (row + profile->notes.count) * SVG_ROW, title);
	for (uint32_t i = 0; i < graph->nr_boxes; i++)
		put_box(out, graph, &graph->boxes[i]);
	for (uint32_t i = 0; i < profile->notes.count; i++)
		svg_label(out, SVG_MARGIN, (row + i) * SVG_ROW, "",
			  profile->notes.entries[i]);
	svg_close(out);
	free(title);
	free(figures);
}

void write_svg(FILE *out, const struct profile *profile)
{
	struct graph graph = { .profile = profile };

	profile_by_function(profile, &graph.tree, true);
	find_named(&graph);
	choose_boxes(&graph);
	place_boxes(&graph);
	put_graph(out, &graph);
	tree_free(&graph.tree);
	free(graph.named);
	free(graph.boxes);
}
