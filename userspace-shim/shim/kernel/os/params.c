// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Reads module parameters from the environment. */
#include <linux/moduleparam.h>
#include <errno.h>
#include <stdlib.h>

#include "os.h"

void param_load(const char *name, const struct kernel_param_ops *ops, void *arg)
{
	struct kernel_param param = { .name = name, .ops = ops, .arg = arg };
	char variable[32] = "ASHLAR_", *end = variable + sizeof("ASHLAR_") - 1;
	const char *value;
	int error;

	/* This avoids toupper(), which follows the locale. */
	for (; *name && end < variable + sizeof(variable) - 1; name++)
		*end++ = *name >= 'a' && *name <= 'z' ? *name - 'a' + 'A' :
							*name;

	value = secure_getenv(variable);
	if (!value || !*value)
		return;
	os_remember_stderr();
	error = ops->set(value, &param);
	if (error)
		os_warn("ignoring %s=%.200s: %s", variable, value,
			error == -ERANGE ? "out of range" :
					   "not a valid value");
}
