/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A module's declarations, which mean nothing in user space. */
#ifndef ASHLAR_SHIM_LINUX_MODULE_H
#define ASHLAR_SHIM_LINUX_MODULE_H

#define MODULE_DESCRIPTION(text) struct module
#define MODULE_INFO(tag, text) struct module
#define MODULE_LICENSE(text) struct module

#endif /* ASHLAR_SHIM_LINUX_MODULE_H */
