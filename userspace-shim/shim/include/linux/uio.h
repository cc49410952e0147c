/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ASHLAR_SHIM_LINUX_UIO_H
#define ASHLAR_SHIM_LINUX_UIO_H

#include <linux/types.h>

/* A range of bytes. */
struct kvec {
	void *iov_base;
	size_t iov_len;
};

#endif /* ASHLAR_SHIM_LINUX_UIO_H */
