// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * ashlar stat --svg: a flame graph. It hangs from its root, since a compiler's is
 * several screens high and a viewer opens at the top. It has no script.
 */
#include <stdlib.h>
#include <string.h>

#include "../common/text.h"
#include "profile.h"

/* In pixels. */
#define WIDTH 1200
#define MARGIN 10
#define GRAPH_WIDTH (WIDTH - 2 * MARGIN)
#define ROW 16
#define BASELINE 11
#define PADDING 3
#define CHARACTER 6.7 /* in a monospace font of 11 */
#define TITLE_ROWS 3

/* Narrower boxes are left out, which bounds the file for any number of stacks. */
#define NARROWEST 0.5

struct box {
	uint32_t node;
	uint32_t row;
	uint64_t start, bytes;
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

/* Parents come before their children, and larger children first. */
static int in_drawing_order(const void *left, const void *right, void *context)
{
	const struct box *a = left, *b = right;
	const struct graph *graph = context;
	const struct node *nodes = graph->tree.nodes;

	if (nodes[a->node].parent != nodes[b->node].parent)
		return nodes[a->node].parent < nodes[b->node].parent ? -1 : 1;
	if (a->bytes != b->bytes)
		return a->bytes > b->bytes ? -1 : 1;
	return strcmp(name_of(graph, a->node), name_of(graph, b->node));
}

static void choose_boxes(struct graph *graph)
{
	struct node *nodes = graph->tree.nodes;

	graph->boxes =
		resize_array(NULL, graph->tree.count, sizeof(struct box));
	for (uint32_t i = graph->tree.count - 1; i; i--) {
		nodes[nodes[i].parent].bytes += nodes[i].bytes;
		if (pixels(graph, nodes[i].bytes) >= NARROWEST)
			graph->boxes[graph->nr_boxes++] =
				(struct box){ i, .bytes = nodes[i].bytes };
	}
	qsort_r(graph->boxes, graph->nr_boxes, sizeof(struct box),
		in_drawing_order, graph);
}

static void place_boxes(struct graph *graph)
{
	/* For each node, the place of its next child. */
	struct box *next = zeroed_array(graph->tree.count, sizeof(*next));

	for (uint32_t i = 0; i < graph->nr_boxes; i++) {
		struct box *box = &graph->boxes[i];
		struct box *place = &next[graph->tree.nodes[box->node].parent];

		box->row = place->row;
		box->start = place->start;
		place->start += box->bytes;
		next[box->node] = *box;
		if (++next[box->node].row > graph->nr_rows)
			graph->nr_rows = box->row + 1;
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

static size_t count_characters(const char *text)
{
	size_t count = 0;

	for (; *text; text++)
		count += (*text & 0xc0) != 0x80;
	return count;
}

/* Cuts the end off what does not fit. */
static void put_text(FILE *out, const char *raw, size_t room)
{
	char *text = text_visible(raw);
	bool cut = count_characters(text) > room;

	for (const char *at = text; *at; at++) {
		if (cut && (*at & 0xc0) != 0x80 && !--room) {
			fputs("&#8230;", out);
			break;
		}
		/* XML has no U+FFFE or U+FFFF. */
		if (!strncmp(at, "\xef\xbf", 2) && (at[2] & 0xfe) == 0xbe) {
			fputs("&#65533;", out);
			at += 2;
		} else if (*at == '<') {
			fputs("&lt;", out);
		} else if (*at == '>') {
			fputs("&gt;", out);
		} else if (*at == '&') {
			fputs("&amp;", out);
		} else {
			fputc(*at, out);
		}
	}
	free(text);
}

/* A name that does not fit loses its scopes first. */
static void put_label(FILE *out, const char *name, bool named, size_t room)
{
	char *label = named ? short_name(name) : text_format("%s", name);
	const char *shown = label, *scope;

	while (count_characters(shown) > room && (scope = strstr(shown, "::")))
		shown = scope + 2;
	put_text(out, shown, room);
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
	const char *name = name_of(graph, box->node);
	bool named = graph->named[set_index(name)];
	double x = MARGIN + pixels(graph, box->start);
	double width = pixels(graph, box->bytes);
	unsigned int y = (TITLE_ROWS + box->row) * ROW;
	int room = (width - 2 * PADDING) / CHARACTER;

	fputs("<g><title>", out);
	put_text(out, name, SIZE_MAX);
	fprintf(out, " (%s, %.1f%%)</title>", text_bytes(box->bytes).text,
		100.0 * width / GRAPH_WIDTH);
	fprintf(out,
		"<rect x=\"%.1f\" y=\"%u\" width=\"%.1f\" height=\"%d\" fill=\"#%06x\"/>",
		x, y, width, ROW - 1, colour_of(name, named));
	if (room >= 4) {
		fprintf(out, "<text x=\"%.1f\" y=\"%u\">", x + PADDING,
			y + BASELINE);
		put_label(out, name, named, room);
		fputs("</text>", out);
	}
	fputs("</g>\n", out);
}

static void put_line(FILE *out, unsigned int row, const char *style,
		     const char *text)
{
	fprintf(out, "<text x=\"%d\" y=\"%u\"%s>", MARGIN, row * ROW + BASELINE,
		style);
	put_text(out, text, SIZE_MAX);
	fputs("</text>\n", out);
}

static void put_graph(FILE *out, const struct graph *graph)
{
	const struct set *notes = &graph->profile->notes;
	unsigned int row = TITLE_ROWS + graph->nr_rows + 1;
	unsigned int height = (row + notes->count) * ROW;
	char *title = profile_title(graph->profile);

	fprintf(out,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" viewBox=\"0 0 %d %u\" font-family=\"monospace\" font-size=\"11\">\n",
		WIDTH, height, WIDTH, height);
	fputs("<style>g rect{stroke:#fff;stroke-width:.3}g:hover rect{stroke:#000;stroke-width:1}</style>\n"
	      "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n",
	      out);
	put_line(out, 1, " font-size=\"14\" font-weight=\"bold\"", title);
	for (uint32_t i = 0; i < graph->nr_boxes; i++)
		put_box(out, graph, &graph->boxes[i]);
	for (uint32_t i = 0; i < notes->count; i++)
		put_line(out, row + i, "", notes->entries[i]);
	fputs("</svg>\n", out);
	free(title);
}

void write_svg(FILE *out, const struct profile *profile)
{
	struct graph graph = { .profile = profile };

	profile_by_function(profile, &graph.tree);
	find_named(&graph);
	choose_boxes(&graph);
	place_boxes(&graph);
	put_graph(out, &graph);
	tree_free(&graph.tree);
	free(graph.named);
	free(graph.boxes);
}
