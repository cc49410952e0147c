/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A parameter "name" is the environment variable ASHLAR_NAME. */
#ifndef ASHLAR_SHIM_LINUX_MODULEPARAM_H
#define ASHLAR_SHIM_LINUX_MODULEPARAM_H

#include <linux/types.h>

struct kernel_param {
	const char *name;
	const struct kernel_param_ops *ops;
	void *arg;
};

struct kernel_param_ops {
	int (*set)(const char *value, const struct kernel_param *param);
	int (*get)(char *buffer, const struct kernel_param *param);
};

/* Calls ->set() if the variable is there, and warns if that fails. */
void param_load(const char *name, const struct kernel_param_ops *ops,
		void *arg);

/* 101 is the first priority that is not the toolchain's own. */
#define module_param_cb(name, ops, arg, permissions)                        \
	static __attribute__((__constructor__(101))) void load_##name(void) \
	{                                                                   \
		param_load(#name, ops, arg);                                \
	}                                                                   \
	struct kernel_param

#define MODULE_PARM_DESC(name, description) struct kernel_param

#endif /* ASHLAR_SHIM_LINUX_MODULEPARAM_H */
