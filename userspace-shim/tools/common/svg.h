/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the pictures share. They have no script, and their text is monospaced. */
#ifndef ASHLAR_TOOLS_COMMON_SVG_H
#define ASHLAR_TOOLS_COMMON_SVG_H

#include <stdio.h>

/* In pixels. */
#define SVG_WIDTH 1200
#define SVG_MARGIN 10
#define SVG_ROW 16
#define SVG_BASELINE 11
#define SVG_CHARACTER 6.7

/* Starts the picture, with its @title in the second row. */
void svg_open(FILE *out, unsigned int height, const char *title);
void svg_close(FILE *out);

/* Writes users' @text as the content of an element, cut to @room characters. */
void svg_text(FILE *out, const char *text, size_t room);

/* A text element whose row starts at @y. @style is more attributes, or empty. */
void svg_label(FILE *out, double x, double y, const char *style,
	       const char *text);

size_t svg_length(const char *text);

#endif /* ASHLAR_TOOLS_COMMON_SVG_H */
