// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Telling which processes run the same program, and which do the same job. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "../common/job.h"
#include "../common/text.h"
#include "identity.h"

/* The hash is FNV-1a. Histories store its values, so it must not change. */
#define HASH_START UINT64_C(0xcbf29ce484222325)
#define HASH_PRIME UINT64_C(0x100000001b3)

struct program {
	uint64_t key;
	struct program_sizes sizes;
};

static uint64_t hash_word(uint64_t hash, const char *word)
{
	do
		hash = (hash ^ (uint8_t)*word) * HASH_PRIME;
	while (*word++);
	return hash;
}

static uint64_t hash_path(uint64_t hash, const char *word,
			  const struct watched *process, const char *top)
{
	char *path = text_format("%s/%s",
				 *word == '/' ? "" : process->directory, word);
	char *name = job_name(path, "", top);

	/* The checkout itself has a different name each time. */
	hash = hash_word(hash,
			 strcmp(word, ".") || strcmp(process->directory, top) ?
				 name :
				 ".");
	free(name);
	free(path);
	return hash;
}

/* A fork has its parent's command, and seldom its size. */
static uint64_t program_key(const struct watched *process)
{
	return hash_word(HASH_START + process->forked, process->program);
}

static int by_key(const void *left, const void *right)
{
	const struct program *a = left, *b = right;

	return (a->key > b->key) - (a->key < b->key);
}

struct program_sizes *identity_program(void **tree,
				       const struct watched *process)
{
	struct program *fresh = zeroed_array(1, sizeof(*fresh)), **node;

	fresh->key = program_key(process);
	node = tsearch(fresh, tree, by_key);
	if (!node)
		die("out of memory");
	if (*node != fresh)
		free(fresh);
	return &(*node)->sizes;
}

/* A job with a source or an output stays the same when its flags change. */
uint64_t identity_key(const struct watched *process, const char *top)
{
	const char *output = job_words(process->command).output;
	const struct watched *parent = process->parent;
	uint64_t key = program_key(process);

	/* The driver of clang and its compiler differ in nothing else. */
	if (parent && !strcmp(parent->program, process->program))
		key = hash_word(key, "child");
	if (process->job) {
		key = hash_word(key, process->job);
		return output ? hash_path(key, output, process, top) : key;
	}
	key = hash_path(key, ".", process, top);
	for (char **word = process->command + 1; *word; word++)
		key = **word == '/' ? hash_path(key, *word, process, top) :
				      hash_word(key, *word);
	return key;
}

bool identity_is_build_tool(const struct watched *process)
{
	static const char *const tools[] = { "make", "gmake", "ninja",
					     "samu", "xargs", NULL };
	const char *const *name = tools;

	while (*name && strcmp(process->program, *name))
		name++;
	return *name && !process->forked;
}

char *identity_label(const struct watched *process)
{
	return process->job ? text_format("%s for %s", process->program,
					  process->job) :
			      text_format("%s", process->program);
}
