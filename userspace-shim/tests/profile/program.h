/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef PROGRAM_H
#define PROGRAM_H

/* Calls library_hit() @count times. */
void library_work(long count) __attribute__((weak));

extern int __llvm_profile_runtime;

unsigned long __llvm_profile_get_size_for_buffer(void);
int __llvm_profile_write_buffer(char *buffer);
int __llvm_profile_write_file(void);
int __llvm_profile_dump(void);
void __llvm_profile_reset_counters(void);
void __llvm_profile_set_filename(const char *pattern);

#endif /* PROGRAM_H */
