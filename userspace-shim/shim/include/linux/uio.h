/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The kernel's type for a range of bytes. */
#ifndef ASHLAR_SHIM_LINUX_UIO_H
#define ASHLAR_SHIM_LINUX_UIO_H

#include <linux/types.h>

struct kvec {
	void *iov_base;
	size_t iov_len;
};

#endif /* ASHLAR_SHIM_LINUX_UIO_H */
