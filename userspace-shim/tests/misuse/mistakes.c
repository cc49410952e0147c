// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Usage: mistakes NAME SIZE
 *
 * Makes one mistake, after printing the address that a report should name.
 * Blocks come from malloc(), or with -DUSE_API from ashlar_alloc(), which a
 * memory checker does not replace.
 */
#include <ashlar/ashlar.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifdef USE_API
#define malloc(size) ashlar_alloc(size, ASHLAR_GFP)
#define realloc(p, size) ashlar_realloc(p, size, ASHLAR_GFP)
#define free(p) ashlar_free(p)
#endif

/* More than any bin keeps, so that objects go back to their slabs. */
#define MANY 1000

static size_t size;
static struct ashlar_cache *cache;
static void *many[MANY];

static void *blame(void *address)
{
	printf("%p\n", address);
	return address;
}

/* A checker's report names this function. */
static void touch(volatile char *p)
{
	*p = 'x';
}

static char *block(void)
{
	return memset(malloc(size), 'x', size);
}

static void *free_block(void *p)
{
	free(p);
	return NULL;
}

static void free_in_thread(void *p)
{
	pthread_t thread;

	pthread_create(&thread, NULL, free_block, p);
	pthread_join(thread, NULL);
}

static void construct(void *object)
{
	memset(object, 'x', size);
}

static char *object(void (*ctor)(void *))
{
	cache = cache ?: ashlar_cache_create("things", size, 0, ctor);
	return ashlar_cache_alloc(cache, ASHLAR_GFP);
}

/* The first slabs hold one block each, and would go back to the pages with it. */
static void fill_first_slabs(void)
{
	for (int i = 0; size <= 32768 && i < 8; i++)
		block();
}

static void double_free(void)
{
	char *p = blame(block());

	free(p);
	free(p);
}

static void double_free_after_one(void)
{
	char *p = blame(block()), *other = block();

	free(p);
	free(other);
	free(p);
}

static void double_free_after_many(void)
{
	fill_first_slabs();
	for (int i = 0; i < MANY; i++)
		many[i] = malloc(size);
	for (int i = 0; i < MANY; i += 2)
		free(many[i]);
	free(blame(many[0]));
}

static void double_free_of_other_thread(void)
{
	char *p;

	fill_first_slabs();
	p = blame(block());
	block();
	free_in_thread(p);
	free(p);
}

/* At a page or more the block has its slab to itself, and that goes with it. */
static void double_free_after_trim(void)
{
	char *p = blame(block());

	free(p);
	ashlar_trim();
	free(p);
}

static void double_free_in_other_thread(void)
{
	char *p = blame(block());

	/* A first thread allocates, and could be given the block. */
	free_in_thread(NULL);
	free(p);
	free_in_thread(p);
}

static void realloc_after_free(void)
{
	char *p = blame(block());

	free(p);
	many[0] = realloc(p, 2 * size);
}

static void misaligned(void)
{
	free(blame(block() + 1));
}

static void interior(void)
{
	free(blame(block() + 16));
}

static void deep_interior(void)
{
	free(blame(block() + size / 2));
}

static void foreign_stack(void)
{
	char local[64];

	free(blame(local));
}

static void foreign_static(void)
{
	free(blame(many));
}

static void foreign_mapping(void)
{
	free(blame(mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			0)));
}

/* Overwrites one word of a free block's link, and allocates until it is met. */
static void overwrite(int word, void (*free_it)(void *))
{
	void **p = blame(block());

	block();
	free_it(p);
	p[word] = many;
	for (int i = 0; i < 10 * MANY; i++)
		block();
}

static void free_here(void *p)
{
	free(p);
}

static void link_overwritten(void)
{
	overwrite(0, free_here);
}

static void seal_overwritten(void)
{
	overwrite(1, free_here);
}

static void remote_link_overwritten(void)
{
	fill_first_slabs();
	overwrite(0, free_in_thread);
}

static void link_overwritten_then_trim(void)
{
	char *p = blame(block());

	free(p);
	memset(p, 0, 16);
	ashlar_trim();
}

/* Not a mistake, but for reading a free block: its link is no address. */
static void link_in_clear(void)
{
	char *first = block(), *second = block();

	free(first);
	free(second);
	exit(!memcmp(second, &first, sizeof(first)));
}

static void cache_double_free(void)
{
	char *p;

	/* A debug build changes CPU, and one with no bin would free the slab. */
	for (int i = 0; i < 8; i++)
		object(NULL);
	p = blame(object(NULL));
	ashlar_cache_free(cache, p);
	ashlar_cache_free(cache, p);
}

static void constructed_double_free(void)
{
	char *p = blame(object(construct));

	ashlar_cache_free(cache, p);
	ashlar_free(p);
}

static void cache_misaligned(void)
{
	char *p = object(NULL);

	ashlar_cache_free(cache, blame(p + 8));
}

static void cache_link_overwritten(void)
{
	char *p = blame(object(NULL));

	ashlar_cache_free(cache, p);
	memset(p, 'x', 8);
	for (int i = 0; i < MANY; i++)
		object(NULL);
}

static void wrong_cache(void)
{
	cache = ashlar_cache_create("things", 64, 0, NULL);
	ashlar_cache_free(cache, blame(block()));
}

static void cache_realloc(void)
{
	many[0] = realloc(blame(object(NULL)), 2 * size);
}

static void overflow(void)
{
	char *p = block();

	touch(blame(p + size));
	free(p);
}

static void overflow_then_realloc(void)
{
	char *p = block();

	touch(blame(p + size));
	many[0] = realloc(p, 2 * size);
}

static void cache_overflow(void)
{
	char *p = object(NULL);

	touch(blame(p + size));
	ashlar_cache_free(cache, p);
}

/* Nothing allocates it again, so only a check of the heap can see it. */
static void write_after_free(void)
{
	char *p = block();

	free(p);
	touch(blame(p + size - 1));
}

static void write_after_free_then_trim(void)
{
	write_after_free();
	ashlar_trim();
	_Exit(0);
}

static void write_after_free_then_reuse(void)
{
	write_after_free();
	for (int i = 0; i < MANY; i++)
		block();
	_Exit(0);
}

static void cache_write_after_free(void)
{
	char *p = object(NULL);

	ashlar_cache_free(cache, p);
	touch(blame(p));
}

static void arena_overflow(void)
{
	struct ashlar_arena *arena = ashlar_arena_create("a", 0, ASHLAR_GFP);
	char *p = ashlar_arena_alloc(arena, size, 1);

	ashlar_arena_alloc(arena, size, 1);
	touch(blame(p + size));
}

static void write_after_rewind(void)
{
	struct ashlar_arena *arena = ashlar_arena_create("a", 0, ASHLAR_GFP);
	struct ashlar_mark mark = ashlar_arena_mark(arena);
	char *p = ashlar_arena_alloc(arena, size, 0);

	ashlar_arena_rewind(arena, mark);
	touch(blame(p));
}

static void write_after_destroy(void)
{
	struct ashlar_arena *arena = ashlar_arena_create("a", 0, ASHLAR_GFP);
	char *p = ashlar_arena_alloc(arena, size, 0);

	ashlar_arena_destroy(arena);
	touch(blame(p));
}

static void leak(void)
{
	for (int i = 0; i < 3; i++)
		object(NULL);
	ashlar_arena_alloc(ashlar_arena_create("lost", 0, ASHLAR_GFP), 100, 0);
	many[0] = malloc(1000);
	many[1] = malloc(1 << 20);
}

/* The control: every kind of memory, used up to its last byte. */
static void none(void)
{
	struct ashlar_arena *arena = ashlar_arena_create("a", 0, ASHLAR_GFP);
	char *p = realloc(block(), 2 * size), unset[16];

	touch(p + 2 * size - 1);
	/* Valgrind must not mind that free() looks at these. */
	memcpy(p, unset, size < 16 ? size : 16);
	free_in_thread(p);

	p = object(construct);
	touch(p + size - 1);
	ashlar_cache_free(cache, p);
	ashlar_cache_destroy(cache);

	touch((char *)ashlar_arena_alloc(arena, size, 0) + size - 1);
	ashlar_arena_destroy(arena);
	ashlar_trim();
}

#define MISTAKE(function) { #function, function }

static const struct {
	const char *name;
	void (*make)(void);
} mistakes[] = {
	MISTAKE(double_free),
	MISTAKE(double_free_after_one),
	MISTAKE(double_free_after_many),
	MISTAKE(double_free_after_trim),
	MISTAKE(double_free_of_other_thread),
	MISTAKE(double_free_in_other_thread),
	MISTAKE(realloc_after_free),
	MISTAKE(misaligned),
	MISTAKE(interior),
	MISTAKE(deep_interior),
	MISTAKE(foreign_stack),
	MISTAKE(foreign_static),
	MISTAKE(foreign_mapping),
	MISTAKE(link_overwritten),
	MISTAKE(seal_overwritten),
	MISTAKE(remote_link_overwritten),
	MISTAKE(link_overwritten_then_trim),
	MISTAKE(link_in_clear),
	MISTAKE(cache_double_free),
	MISTAKE(constructed_double_free),
	MISTAKE(cache_misaligned),
	MISTAKE(cache_link_overwritten),
	MISTAKE(wrong_cache),
	MISTAKE(cache_realloc),
	MISTAKE(overflow),
	MISTAKE(overflow_then_realloc),
	MISTAKE(cache_overflow),
	MISTAKE(write_after_free),
	MISTAKE(write_after_free_then_trim),
	MISTAKE(write_after_free_then_reuse),
	MISTAKE(cache_write_after_free),
	MISTAKE(arena_overflow),
	MISTAKE(write_after_rewind),
	MISTAKE(write_after_destroy),
	MISTAKE(leak),
	MISTAKE(none),
};

int main(int argc, char **argv)
{
	setvbuf(stdout, NULL, _IONBF, 0);
	for (size_t i = 0;
	     argc == 3 && i < sizeof(mistakes) / sizeof(*mistakes); i++) {
		if (!strcmp(argv[1], mistakes[i].name)) {
			size = atol(argv[2]);
			mistakes[i].make();
			return 0;
		}
	}
	return 2;
}
