// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The frame and the text of an SVG picture. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "svg.h"
#include "text.h"

/* As many characters of a title as fit the width. */
#define TITLE_ROOM 138

size_t svg_length(const char *text)
{
	size_t count = 0;

	for (; *text; text++)
		count += (*text & 0xc0) != 0x80;
	return count;
}

void svg_text(FILE *out, const char *raw, size_t room)
{
	char *text = text_visible(raw);
	bool cut = svg_length(text) > room;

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

void svg_label(FILE *out, double x, double y, const char *style,
	       const char *text)
{
	fprintf(out, "<text x=\"%.1f\" y=\"%.1f\"%s>", x, y + SVG_BASELINE,
		style);
	svg_text(out, text, SIZE_MAX);
	fputs("</text>\n", out);
}

void svg_open(FILE *out, unsigned int height, const char *title)
{
	fprintf(out,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" viewBox=\"0 0 %d %u\" font-family=\"monospace\" font-size=\"11\">\n",
		SVG_WIDTH, height, SVG_WIDTH, height);
	fputs("<style>g rect{stroke:#fff;stroke-width:.3}g:hover rect{stroke:#000;stroke-width:1}</style>\n"
	      "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n",
	      out);
	fprintf(out,
		"<text x=\"%d\" y=\"%d\" font-size=\"14\" font-weight=\"bold\">",
		SVG_MARGIN, SVG_ROW + SVG_BASELINE);
	svg_text(out, title, TITLE_ROOM);
	fputs("</text>\n", out);
}

void svg_close(FILE *out)
{
	fputs("</svg>\n", out);
}
