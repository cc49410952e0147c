/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * What is used of clang's profile runtime, of which each executable and each
 * shared library has a hidden copy. The references are weak, so the library
 * links with any release of it, and with none.
 */
#ifndef ASHLAR_PROFILE_RUNTIME_H
#define ASHLAR_PROFILE_RUNTIME_H

#include <stdint.h>
#include <stdio.h>

#define __optional __attribute__((__weak__, __visibility__("hidden")))

/* While this is in the environment, the runtime does not empty its file. */
#define LLVM_STARTED "__LLVM_PROFILE_RT_INIT_ONCE"

/* @count items of @size bytes; zeroes if @bytes is NULL. */
struct llvm_chunk {
	const void *bytes;
	size_t size;
	size_t count;
	int is_padding;
};

struct llvm_writer {
	uint32_t (*write)(struct llvm_writer *writer, struct llvm_chunk *chunks,
			  uint32_t count);
	void *context;
};

/* Defining it keeps the runtime from starting, and from writing at exit. */
extern int __llvm_profile_runtime __optional;
/* The name given at compile time, or "". */
extern const char __llvm_profile_filename[] __optional;
extern void (*VPMergeHook)(void *values, void *function) __optional;

uint64_t __llvm_profile_get_magic(void) __optional;
uint64_t __llvm_profile_get_version(void) __optional;
char *__llvm_profile_begin_data(void) __optional;
char *__llvm_profile_end_data(void) __optional;
char *__llvm_profile_begin_counters(void) __optional;
char *__llvm_profile_end_counters(void) __optional;
char *__llvm_profile_begin_bitmap(void) __optional;
char *__llvm_profile_end_bitmap(void) __optional;

void __llvm_profile_initialize_file(void) __optional;
char *__llvm_profile_get_filename(void) __optional;
void __llvm_profile_recursive_mkdir(char *path) __optional;
void __llvm_profile_set_file_object(FILE *file, int merge) __optional;
void __llvm_profile_reset_counters(void) __optional;
int __llvm_profile_check_compatibility(const char *profile,
				       uint64_t size) __optional;
int __llvm_profile_merge_from_buffer(const char *profile,
				     uint64_t size) __optional;

uint64_t lprofGetLoadModuleSignature(void) __optional;
void *lprofGetVPDataReader(void) __optional;
void lprofMergeValueProfData(void *values, void *function) __optional;
int lprofWriteData(struct llvm_writer *writer, void *value_reader,
		   int skip_names) __optional;

/* The runtime calls these two, and hooks.c supplies them. */
unsigned int lprofProfileDumped(void) __optional;
void lprofSetProfileDumped(unsigned int value) __optional;

#endif /* ASHLAR_PROFILE_RUNTIME_H */
