// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The release's number, in its three forms. */
#include <ashlar/version.h>
#include <linux/kernel.h>

#include "support.h"

static void string_and_numbers_agree(struct kunit *test)
{
	char dotted[32];

	snprintf(dotted, sizeof(dotted), "%d.%d.%d", ASHLAR_VERSION_MAJOR,
		 ASHLAR_VERSION_MINOR, ASHLAR_VERSION_PATCH);
	KUNIT_EXPECT_STREQ(test, ASHLAR_VERSION, dotted);
}

static void library_and_headers_agree(struct kunit *test)
{
	KUNIT_EXPECT_STREQ(test, ashlar_version(), ASHLAR_VERSION);
}

static struct kunit_case version_cases[] = {
	KUNIT_CASE(string_and_numbers_agree),
	KUNIT_CASE(library_and_headers_agree),
	{}
};

SUPPORT_SUITE("ashlar-version", version_cases);
