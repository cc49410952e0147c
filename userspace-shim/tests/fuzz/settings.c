// SPDX-License-Identifier: GPL-2.0 OR MIT
/* ASHLAR_LIMIT, _HUGEPAGES and _BACKGROUND: case and blanks change nothing. */
#include <core/base/limit.h>
#include <ctype.h>
#include <errno.h>
#include <linux/moduleparam.h>
#include <stdio.h>

#include "fuzz.h"

static const struct kernel_param_ops *settings[8];
static size_t nr_settings;

/* In place of the shim's, so that each setting hands over its parser. */
void param_load(const char *name, const struct kernel_param_ops *ops, void *arg)
{
	/* Its value is a path, where it would create files. */
	if (!strcmp(name, "stats"))
		return;
	assert(nr_settings < sizeof(settings) / sizeof(*settings));
	settings[nr_settings++] = ops;
}

/* In floating point, where nothing overflows. */
static void check_size(const char *text, size_t bytes)
{
	static const char units[] = "kmgt";
	const char *unit = strpbrk(text, "kmgtKMGT");
	double exact = strtod(text, NULL);

	if (unit)
		exact *= 1024UL << 10 * (strchr(units, tolower(*unit)) - units);
	assert(bytes >= exact * (1 - 1e-14));
	assert(bytes <= exact * (1 + 1e-14) + 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size), *retyped;
	size_t bytes = 0, same = 0;

	assert(asprintf(&retyped, " %s\r\n", text) > 0);
	for (char *letter = retyped; *letter; letter++)
		*letter = toupper((unsigned char)*letter);

	assert(nr_settings >= 3);
	for (size_t i = 0; i < nr_settings; i++) {
		int error = settings[i]->set(text, NULL);

		assert(!error || error == -EINVAL || error == -ERANGE);
		assert(settings[i]->set(retyped, NULL) == error);
	}
	if (!ashlar_parse_size(text, &bytes))
		check_size(text, bytes);
	ashlar_parse_size(retyped, &same);
	assert(bytes == same);

	free(retyped);
	free(text);
	return 0;
}
