// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Linked with --wrap. DIE_AT=N kills the process in its Nth change to a file,
 * halfway through if that is a long write. PAGE_SIZE=N is another machine,
 * and RAW_VERSION=N another release of LLVM, until the counters are set up.
 */
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include "../../lib/profile/raw.h"
#include "faults.h"

static bool is_due(void)
{
	static int changes;

	return getenv("DIE_AT") && ++changes == atoi(getenv("DIE_AT"));
}

ssize_t __wrap_pwrite(int fd, const void *bytes, size_t len, off_t offset)
{
	if (is_due()) {
		if (len > sizeof(struct raw_header))
			__real_pwrite(fd, bytes, len / 2, offset);
		raise(SIGKILL);
	}
	return __real_pwrite(fd, bytes, len, offset);
}

int __wrap_ftruncate(int fd, off_t len)
{
	if (is_due())
		raise(SIGKILL);
	return __real_ftruncate(fd, len);
}

int __wrap_getpagesize(void)
{
	return getenv("PAGE_SIZE") ? atoi(getenv("PAGE_SIZE")) :
				     __real_getpagesize();
}

static bool started;

static void __attribute__((constructor(102))) start(void)
{
	started = true;
}

uint64_t __wrap___llvm_profile_get_version(void)
{
	return getenv("RAW_VERSION") && !started ?
		       atoi(getenv("RAW_VERSION")) :
		       __real___llvm_profile_get_version();
}
