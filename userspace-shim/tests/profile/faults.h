/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef FAULTS_H
#define FAULTS_H

ssize_t __real_pwrite(int fd, const void *bytes, size_t len, off_t offset);
int __real_ftruncate(int fd, off_t len);
int __real_getpagesize(void);
uint64_t __real___llvm_profile_get_version(void);

#endif /* FAULTS_H */
