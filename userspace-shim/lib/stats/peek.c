// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The kernel makes the copy, so a bad address is an error and never a signal. */
#include <errno.h>
#include <linux/sizes.h>

#include "../../shim/kernel/os/os.h"
#include "../../shim/kernel/os/syscall.h"
#include "peek.h"

static size_t kernel_copy(void *to, uintptr_t from, size_t size)
{
	struct iovec part = { (void *)from, size };

	return os_read_own(to, size, &part, 1);
}

/* This call reads its argument first, and only then refuses its unknown request. */
static bool is_readable(uintptr_t address)
{
	return address >= SZ_4K &&
	       raw_syscall(SYS_rt_sigprocmask, -1, address & ~7UL, 0, 8, 0,
			   0) == -EINVAL;
}

static __attribute__((__no_sanitize_address__)) size_t
checked_copy(char *to, uintptr_t from, size_t size)
{
	for (size_t done = 0; done < size; done++, from++) {
		if ((!done || from % SZ_4K == 0) && !is_readable(from))
			return done;
		to[done] = *(const volatile char *)from;
	}
	return size;
}

size_t peek_memory(void *to, uintptr_t from, size_t size)
{
	size_t done = kernel_copy(to, from, size);
	char probe = 0;

	if (done || kernel_copy(&probe, (uintptr_t)&probe, 1))
		return done;
	/* Emulators and some sandboxes refuse process_vm_readv() altogether. */
	return checked_copy(to, from, size);
}
