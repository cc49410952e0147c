// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Saving and loading arenas, in the working directory. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "scenario.h"

#define TAG 0x1122334455667788
#define FILE_NAME "saved"
#define HEADER_SIZE 256

/* With this many, a table is halfway through growing. */
#define MID_GROWTH 1027

/* The committed file of version 1 has these two structures. */
struct item {
	struct item *next;
	const char *name;
};

struct root {
	struct ashlar_strtab *names;
	struct item *newest;
};

static struct root *root;

/* Of every length that the hash has a path for. */
static size_t spell(char *text, uint32_t id)
{
	return sprintf(text, "%0*u", id % 64 ? 1 : (int)(id / 64 * 7 % 100),
		       id);
}

static void add_names(uint32_t count)
{
	char text[128];

	while (count--) {
		uint32_t id = ashlar_strtab_count(root->names);
		const char *name =
			ashlar_intern(root->names, text, spell(text, id));
		struct item *item;

		expect(name && ashlar_interned_id(name) == id);
		if (id % 100)
			continue;
		item = ASHLAR_NEW(arena, struct item);
		*item = (struct item){ root->newest, name };
		*ashlar_interned_data(name) = item;
		root->newest = item;
	}
}

static void check_names(uint32_t count)
{
	const struct item *item = root->newest;
	char text[128];

	expect(ashlar_strtab_count(root->names) == count);
	while (count--) {
		size_t len = spell(text, count);
		const char *name = ashlar_strtab_find(root->names, text, len);

		expect(name && name == ashlar_strtab_name(root->names, count));
		expect(ashlar_interned_len(name) == len && !strcmp(name, text));
		expect(*ashlar_interned_data(name) ==
		       (count % 100 ? NULL : item));
		if (!(count % 100)) {
			expect(item->name == name);
			item = item->next;
		}
	}
	expect(!item);
}

static void build(uint32_t count)
{
	create(ASHLAR_ARENA_SAVABLE);
	root = ASHLAR_NEW(arena, struct root);
	root->names = ashlar_strtab_create(arena);
	add_names(count);
}

static int save(void)
{
	return ashlar_arena_save(arena, FILE_NAME, TAG, root);
}

static void drop(void)
{
	ashlar_arena_destroy(arena);
	arena = NULL;
}

static void load(unsigned int flags)
{
	drop();
	arena = ashlar_arena_load(FILE_NAME, TAG, flags, (void **)&root);
	if (!arena)
		err(1, "load");
}

/* Returns the errno of a load that must fail, and change nothing. */
static int refusal(const char *path, uint64_t tag, unsigned int flags)
{
	void *untouched = &untouched;

	expect(!ashlar_arena_load(path, tag, flags, &untouched));
	expect(untouched == &untouched);
	return errno;
}

static int files_here(void)
{
	struct dirent **list;
	int count = scandir(".", &list, NULL, NULL);

	for (int i = 0; i < count; i++)
		free(list[i]);
	free(list);
	return count - 2;
}

static void write_file(void)
{
	build(MID_GROWTH);
	expect(!save());
}

static void extend_file(void)
{
	size_t used;

	load(ASHLAR_LOAD_VERIFY);
	check_names(MID_GROWTH);
	add_names(10);
	/* That was private. */
	load(ASHLAR_LOAD_VERIFY);
	check_names(MID_GROWTH);
	add_names(20000);
	used = ashlar_arena_used(arena);
	expect(!save());
	check_names(MID_GROWTH + 20000);
	load(ASHLAR_LOAD_VERIFY);
	check_names(MID_GROWTH + 20000);
	expect(ashlar_arena_used(arena) == used && files_here() == 1);
}

static void empty(void)
{
	create(ASHLAR_ARENA_SAVABLE);
	expect(!ashlar_arena_used(arena) && !save());
	root = (void *)1;
	load(ASHLAR_LOAD_VERIFY);
	expect(!root && !ashlar_arena_used(arena));
	memset(take(MIB), 1, MIB);
}

static void several(void)
{
	struct root *roots[40];
	char name[16];

	for (int i = 0; i < 40; i++) {
		build(i);
		sprintf(name, "%d", i);
		expect(!ashlar_arena_save(arena, name, i, root));
	}
	drop();
	/* Two of them have the same address once in 20,000 runs. */
	for (int i = 0, clashes = 0; i < 40; i++) {
		sprintf(name, "%d", i);
		arena = ashlar_arena_load(name, i, 0, (void **)&roots[i]);
		expect(arena || (errno == EADDRINUSE && !clashes++));
		root = arena ? roots[i] : NULL;
		if (root) {
			add_names(500);
			check_names(i + 500);
		}
	}
}

static void taken(void)
{
	size_t page = getpagesize();
	char *last;

	write_file();
	expect(refusal(FILE_NAME, TAG, 0) == EADDRINUSE);
	check_names(MID_GROWTH);
	last = (char *)(((uintptr_t)take(0) - 16) & -page);
	drop();

	expect(mmap(last, page, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == last);
	*last = 7;
	expect(refusal(FILE_NAME, TAG, 0) == EADDRINUSE && *last == 7);
	munmap(last, page);
	load(0);

	/* Growth stops at a neighbour, too. */
	last += 16 * page;
	expect(mmap(last, page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		    0) == last);
	expect(!ashlar_arena_alloc(arena, 17 * page, 0) && errno == ENOMEM);
	expect((char *)take(14 * page) < last);
}

/* As with 39-bit addresses, the usual zone is not to be had. */
static void narrow(void)
{
	void *zone = (void *)0x300000000000;

	write_file();
	drop();
	expect(mmap(zone, 0x200000000000, PROT_NONE,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == zone);
	expect(refusal(FILE_NAME, TAG, 0) == EADDRINUSE);
	write_file();
	expect((uintptr_t)arena < 1UL << 39);
}

static void flip(int fd, off_t at)
{
	char byte;

	expect(pread(fd, &byte, 1, at) == 1);
	byte ^= 1 << at % 7;
	expect(pwrite(fd, &byte, 1, at) == 1);
}

static void bad_files(void)
{
	off_t size;
	int fd;

	build(20);
	expect(!save());
	drop();
	expect(refusal(FILE_NAME, TAG + 1, 0) == ESTALE);
	expect(refusal(FILE_NAME, TAG, 2) == EINVAL);
	expect(refusal("missing", TAG, 0) == ENOENT);
	expect(refusal(".", TAG, 0) == EISDIR);
	expect(refusal("/proc/self/exe", TAG, 0) == ENOEXEC);
	expect(!mkfifo("fifo", 0600) && refusal("fifo", TAG, 0) == ENOEXEC);

	fd = open(FILE_NAME, O_RDWR);
	size = lseek(fd, 0, SEEK_END);
	for (off_t at = 0; at < size; at++) {
		flip(fd, at);
		/* The magic and the version come first. */
		expect(refusal(FILE_NAME, TAG, 0) ==
		       (at < 16 ? ENOEXEC : EBADMSG));
		flip(fd, at);
	}
	load(ASHLAR_LOAD_VERIFY);
	drop();
	for (off_t at = size + 1; at >= 0; at -= at > 300 ? 97 : 1)
		expect(!ftruncate(fd, at) &&
		       refusal(FILE_NAME, TAG, 0) == EBADMSG);
}

/* Only a full check finds damage that leaves the file's time as it was. */
static void silent_damage(void)
{
	struct stat file;
	int fd;

	write_file();
	drop();
	fd = open(FILE_NAME, O_RDWR);
	expect(!fstat(fd, &file));
	flip(fd, file.st_size - 1);
	expect(refusal(FILE_NAME, TAG, 0) == EBADMSG);
	expect(!futimens(fd,
			 (struct timespec[]){ file.st_atim, file.st_mtim }));
	expect(refusal(FILE_NAME, TAG, ASHLAR_LOAD_VERIFY) == EBADMSG);
	load(0);
}

static void refused_saves(void)
{
	struct ashlar_mark mark;
	struct stat file;
	char buffer[512];

	create(0);
	expect(save() == -EINVAL);
	for (unsigned int other = 1; other <= 2; other++)
		expect(!ashlar_arena_create("a", ASHLAR_ARENA_SAVABLE | other,
					    ASHLAR_GFP) &&
		       errno == EINVAL);
	expect(!ashlar_arena_create_in(buffer, sizeof(buffer),
				       ASHLAR_ARENA_SAVABLE));

	build(10);
	mark = ashlar_arena_mark(arena);
	expect(!ashlar_arena_add_cleanup(arena, free, NULL));
	expect(save() == -EBUSY);
	ashlar_arena_rewind(arena, mark);
	expect(ashlar_arena_save(arena, FILE_NAME, TAG, &mark) == -EINVAL);
	expect(ashlar_arena_save(arena, "no/such", TAG, root) == -ENOENT);
	expect(ashlar_arena_save(arena, "", TAG, root) == -ENOENT);
	expect(ashlar_arena_save(arena, ".", TAG, root) == -EISDIR);
	expect(!mkfifo("fifo", 0600));
	expect(ashlar_arena_save(arena, "fifo", TAG, root) == -EINVAL);
	expect(files_here() == 1);

	umask(027);
	expect(!save() && !stat(FILE_NAME, &file) && file.st_mode == 0100640);
	expect(!chmod(FILE_NAME, 0604));
	expect(!save() && !stat(FILE_NAME, &file) && file.st_mode == 0100604);
}

/* From now on, this system call meets with @action. */
static void sabotage(int call, unsigned int action)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
			 offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, action),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = { sizeof(code) / sizeof(*code), code };

	expect(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	expect(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program));
}

/* Each step of a save meets a full disk, and then a crash. */
static void interrupted(void)
{
	static const int calls[] = { SYS_pwrite64, SYS_fsync, SYS_close };
	struct rlimit small = { 4 * KIB, 4 * KIB };
	int status;

	write_file();
	for (int i = 0; i < 6; i++) {
		add_names(10);
		if (!fork()) {
			sabotage(calls[i % 3],
				 i < 3 ? SECCOMP_RET_ERRNO | ENOSPC :
					 SECCOMP_RET_KILL_PROCESS);
			_exit(save() != -ENOSPC);
		}
		wait(&status);
		expect(i < 3 ? !status && files_here() == 1 :
			       WTERMSIG(status) == SIGSYS);
		load(ASHLAR_LOAD_VERIFY);
		check_names(MID_GROWTH);
	}
	expect(!setrlimit(RLIMIT_FSIZE, &small) && save() == -EFBIG);
}

/* A file that has not reached the disk never gets the name. */
static void first_save_is_flushed(void)
{
	build(10);
	sabotage(SYS_fsync, SECCOMP_RET_ERRNO | EIO);
	expect(save() == -EIO && !files_here());
}

#define SECRET 0xa5

static void *secret(size_t size)
{
	return memset(take(size), SECRET, size);
}

/* Nothing is ever written to what is taken after the secrets have been freed. */
static void expect_no_secret(void)
{
	FILE *file;
	int c;

	ashlar_arena_alloc(arena, 1, 4096);
	take(3 * MIB);
	expect(!save());
	file = fopen(FILE_NAME, "r");
	fseek(file, HEADER_SIZE, SEEK_SET);
	while ((c = getc_unlocked(file)) != EOF)
		expect(!c);
	fclose(file);
}

static void no_stale_bytes(void)
{
	struct ashlar_mark mark;
	char *p;

	create(0);
	secret(4 * MIB);
	create(ASHLAR_ARENA_SAVABLE);
	mark = ashlar_arena_mark(arena);
	secret(2 * MIB + 3);
	ashlar_arena_rewind(arena, mark);
	expect(!ashlar_arena_resize(arena, secret(100), 100, 0));
	p = secret(100);
	take(1);
	expect(ashlar_arena_realloc(arena, p, 100, 0, 0) == p);
	p = secret(100);
	take(1);
	memset(ashlar_arena_realloc(arena, p, 100, 200, 0), 0, 200);
	expect_no_secret();

	/* Nor those of the file that it came from. */
	ashlar_arena_reset(arena);
	secret(MIB + 5);
	expect(!save());
	load(0);
	ashlar_arena_reset(arena);
	expect_no_secret();
}

static void memory(void)
{
	size_t before;
	char *p;

	build(100);
	p = take(100);
	expect(ashlar_arena_realloc(arena, p, 100, 32 * MIB, 0) == p);
	memset(p, 1, 32 * MIB);
	expect(!save());
	drop();

	before = resident();
	load(0);
	check_names(100);
	expect(p[20 * MIB] == 1 && resident() < before + 8 * MIB);
	before = status_of("RssAnon:");
	ashlar_arena_reset(arena);
	expect(status_of("RssAnon:") < before + MIB);

	expect(!ashlar_arena_set_limit(arena, MIB));
	take(MIB - 16);
	expect(!ashlar_arena_alloc(arena, 32, 0) && errno == ENOMEM);
	expect(!ashlar_arena_set_limit(arena, 0));
	take(8 * MIB);
	for (int round = 0; round < 17; round++) {
		ashlar_arena_reset(arena);
		memset(take(5000), 1, 5000);
	}
	expect(ashlar_arena_reserved(arena) < 16 * KIB);
	take(MIB);
	ashlar_arena_reset(arena);
	expect(ashlar_arena_trim(arena) >= MIB);
}

/* For ASHLAR_LIMIT=16M, after "memory". The file does not count, but growth does. */
static void limited(void)
{
	for (int round = 0; round < 3; round++) {
		load(0);
		take(12 * MIB);
		expect(!ashlar_arena_alloc(arena, 8 * MIB, 0) &&
		       errno == ENOMEM);
	}
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "write", write_file },
		{ "extend", extend_file },
		{ "empty", empty },
		{ "several", several },
		{ "taken", taken },
		{ "narrow", narrow },
		{ "bad-files", bad_files },
		{ "silent-damage", silent_damage },
		{ "flushed", first_save_is_flushed },
		{ "refused", refused_saves },
		{ "interrupted", interrupted },
		{ "stale", no_stale_bytes },
		{ "memory", memory },
		{ "limited", limited },
		{},
	};

	return run_scenario(scenarios, argc, argv);
}
