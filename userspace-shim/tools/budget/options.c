// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The values of --memory and --history. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "../common/text.h"
#include "budget.h"

#define SMALLEST_BUDGET 0x1p20
#define LARGEST_BUDGET 0x1p50

/* "auto" leaves this part for what is not counted: code, page tables and pipes. */
#define UNCOUNTED_SHARE 10

static uint64_t what_is_free(void)
{
	uint64_t room = watch_room().bytes;

	if (!room)
		die("--memory auto: /proc/meminfo does not say what is free; give a size");
	return room - room / UNCOUNTED_SHARE;
}

/* The power of two that "G", "GB" or "GiB" stands for, or -1. */
static int parse_unit(const char *text)
{
	static const char letters[] = "KMGT";
	const char *letter;

	if (!*text || !strcasecmp(text, "B"))
		return 0;
	letter = strchr(letters, toupper((uint8_t)*text++));
	if (!letter ||
	    (*text && strcasecmp(text, "B") && strcasecmp(text, "iB")))
		return -1;
	return 10 * (letter - letters + 1);
}

uint64_t budget_parse(const char *text)
{
	char *end;
	double bytes = strtod(text, &end);
	int unit = parse_unit(end + strspn(end, " "));

	if (!strcasecmp(text, "auto"))
		return what_is_free();
	if (end == text || end != text + strspn(text, "0123456789.") ||
	    unit < 0)
		die("--memory takes a size such as 8G or 512M, or \"auto\", not \"%s\"",
		    text);
	bytes = ldexp(bytes, unit);
	if (bytes < SMALLEST_BUDGET)
		die("--memory %s is less than 1M, in which nothing can run%s",
		    text, unit || !bytes ? "" : "; add a unit, as in 8G");
	if (bytes > LARGEST_BUDGET)
		die("--memory %s is more than the limit of 1024T", text);
	return bytes;
}

void budget_check(const struct budget_options *options)
{
	if (options->history && !options->bytes)
		die("--history needs --memory");
	if (options->history && !*options->history)
		die("--history needs the name of a file");
}
