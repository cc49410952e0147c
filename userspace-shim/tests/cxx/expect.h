/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef EXPECT_H
#define EXPECT_H

#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition) expect(condition, #condition, __LINE__)

static inline void expect(int holds, const char *text, int line)
{
	if (holds)
		return;
	fprintf(stderr, "line %d: expected %s\n", line, text);
	_Exit(1);
}

#endif /* EXPECT_H */
