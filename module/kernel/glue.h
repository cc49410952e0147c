/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The parts of the module that main.c starts and stops. */
#ifndef ASHLAR_KERNEL_GLUE_H
#define ASHLAR_KERNEL_GLUE_H

void ashlar_debugfs_init(void);
void ashlar_debugfs_exit(void);

int ashlar_shrinker_init(void);
void ashlar_shrinker_exit(void);

int ashlar_stacks_init(void);
void ashlar_stacks_exit(void);
extern const struct file_operations *const ashlar_stacks_fops;

void ashlar_home_exit(void);

#endif /* ASHLAR_KERNEL_GLUE_H */
