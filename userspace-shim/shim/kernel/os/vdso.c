// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Reads the kernel's clocks through the vDSO. libc's clock_gettime() will not
 * do: libfaketime wraps it with code that allocates, and may stop its time.
 */
#include <elf.h>
#include <errno.h>
#include <stdbool.h>
#include <sys/auxv.h>

#include "../../include/linux/compiler.h"
#include "syscall.h"
#include "vdso.h"

#if defined(__x86_64__) || defined(__riscv)
#define VDSO_CLOCK_NAME "__vdso_clock_gettime"
#else
#define VDSO_CLOCK_NAME "__kernel_clock_gettime"
#endif

typedef int clock_reader(clockid_t clock, struct timespec *now);

unsigned long os_vdso(void)
{
	int saved = errno;
	unsigned long address = getauxval(AT_SYSINFO_EHDR);

	errno = saved;
	return address;
}

static int clock_by_syscall(clockid_t clock, struct timespec *now)
{
	return raw_syscall(SYS_clock_gettime, clock, (long)now, 0, 0, 0, 0);
}

/* A call to strcmp() would be one more symbol for every process to bind. */
static bool is_vdso_clock_name(const char *name)
{
	for (size_t i = 0; i < sizeof(VDSO_CLOCK_NAME); i++)
		if (name[i] != VDSO_CLOCK_NAME[i])
			return false;
	return true;
}

/* The vDSO is mapped whole, with its table of sections. */
static clock_reader *find_clock_reader(void)
{
	const void *image = (const void *)os_vdso();
	const Elf64_Ehdr *header = image;
	const Elf64_Shdr *sections, *table;

	if (!image)
		return clock_by_syscall;
	sections = image + header->e_shoff;
	for (table = sections; table < sections + header->e_shnum; table++) {
		const Elf64_Sym *symbol = image + table->sh_offset;
		const char *names;

		if (table->sh_type != SHT_DYNSYM)
			continue;
		names = image + sections[table->sh_link].sh_offset;
		for (size_t n = table->sh_size / sizeof(*symbol); n--; symbol++)
			if (is_vdso_clock_name(names + symbol->st_name))
				return image + table->sh_offset +
				       (symbol->st_value - table->sh_addr);
	}
	return clock_by_syscall;
}

int vdso_clock_gettime(clockid_t clock, struct timespec *now)
{
	static clock_reader *cached;
	clock_reader *reader = READ_ONCE(cached);

	if (unlikely(!reader)) {
		reader = find_clock_reader();
		WRITE_ONCE(cached, reader);
	}
	return reader(clock, now);
}
