// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Which function a stack's bytes are charged to: the first caller that has a name
 * and is no allocator. That "xcalloc" took the memory tells nobody anything.
 */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "../common/text.h"
#include "profile.h"

/* A chain has at most so many functions. */
#define CHAIN_LENGTH 3

/* Functions that get memory only on behalf of their callers. */
static const char *const allocators[] = {
	/* C and its libraries */
	"[mc]alloc",
	"realloc",
	"x[mc]alloc*",
	"x*realloc*",
	"xzalloc",
	"x*alloc",
	"*strdup",
	"*strndup",
	"xmemdup",
	"__libc_*alloc",
	"*_obstack_*",
	"call_chunkfun",
	"*objalloc_*",
	"bfd_*alloc*",
	"g_*alloc*",
	"ggc_*alloc*",
	"*PyMem_*",
	"*PyObject_[MCR]*alloc",
	"Perl_safesys*",
	"ashlar_*",
	/* C++, and gcc's and LLVM's containers */
	"operator new*",
	"std::*",
	"__gnu_cxx::*",
	"*[Aa]llocator::*",
	"*AllocatorImpl::*",
	"*AllocatorBase::*",
	"memory_block_pool::*",
	"va_heap::*",
	"va_gc::*",
	"vec::*",
	"hash_table::*",
	"llvm::allocate_buffer",
	"llvm::safe_*alloc",
	"llvm::SmallVector*",
	"llvm::SmallPtrSet*",
	"llvm::*DenseMap*",
	"llvm::StringMap*",
	"llvm::FoldingSetBase::*",
	"llvm::User::operator new",
	/* Rust */
	"__rust_*",
	"__rdl_*",
	"__rustc::*",
	"alloc::*",
	"core::*",
	"hashbrown::*",
	"<alloc::*",
	"<core::*",
	"<std::*",
	"<hashbrown::*",
	"<[A-Z] as alloc::*",
	"<[iu][0-9]* as alloc::*",
	"<* as core::ops::function::*",
	NULL,
};

/* Every stack ends in these, so a stripped program is not charged to them. */
static const char *const starters[] = {
	"_start", "__libc_start*", "libc_start*", "start_thread",
	"*clone", "*clone3",	   NULL,
};

static bool matches_any(const char *name, const char *const *patterns)
{
	while (*patterns && fnmatch(*patterns, name, 0))
		patterns++;
	return *patterns;
}

/* The name of a template's instance starts with its return type. */
static const char *without_type(const char *name)
{
	const char *space;

	while (*name != '<' && *name != '(' && (space = strchr(name, ' ')) &&
	       !memmem(name, space - name, "operator", 8) &&
	       !memchr(name, '(', space - name) &&
	       !memchr(name, '<', space - name))
		name = space + 1;
	return name;
}

static const char *own_function(const struct location *location)
{
	/* The function that was called comes first, then what was inlined into it. */
	for (uint32_t i = location->nr_lines; i--;) {
		char *name = short_name(location->lines[i].function);
		bool helps = matches_any(without_type(name), allocators) ||
			     matches_any(name, starters);

		free(name);
		if (!helps)
			return location->lines[i].function;
	}
	return NULL;
}

void profile_classify(struct profile *profile)
{
	for (uint32_t i = 0; i < profile->locations.count; i++) {
		struct location *location = profile->locations.entries[i];

		location->own = location->named ? own_function(location) : NULL;
	}
}

const struct node *charged_frame(const struct profile *profile,
				 const struct node *leaf)
{
	const struct node *unnamed = NULL, *node = leaf;

	for (; node->parent; node = &profile->tree.nodes[node->parent]) {
		const struct location *location = location_of(profile, node);

		if (location->own)
			return node;
		if (!location->named && !unnamed)
			unnamed = node;
	}
	return unnamed ?: leaf;
}

const char *charged_name(const struct location *location)
{
	return location->own ?:
			       location->lines[location->nr_lines - 1].function;
}

/* Overloads have one short name, and show once. Callers that do not fit are left out. */
static char *chain_from(const struct profile *profile, const struct node *node,
			size_t room)
{
	const struct location *location = location_of(profile, node);
	char *last = location->named ?
			     short_name(charged_name(location)) :
			     text_format("%s", charged_name(location));
	char *text = text_format("%s", last);
	unsigned int length = CHAIN_LENGTH;

	while (length > 1 && node->parent) {
		char *name;

		node = &profile->tree.nodes[node->parent];
		location = location_of(profile, node);
		if (!location->own)
			continue;
		name = short_name(location->own);
		if (strcmp(name, last) &&
		    strlen(text) + strlen(" < ") + strlen(without_type(name)) >
			    room) {
			length = 0;
		} else if (strcmp(name, last)) {
			char *shorter = text;

			text = text_format("%s < %s", shorter,
					   without_type(name));
			free(shorter);
			length--;
		}
		free(last);
		last = name;
	}
	free(last);
	return text;
}

void profile_add_chains(const struct profile *profile, size_t room, int sign,
			struct chains *chains)
{
	for (uint32_t i = 1; i < profile->tree.count; i++) {
		const struct node *node = &profile->tree.nodes[i];
		struct chain key = {}, *chain;
		char *text;

		if (!node->bytes)
			continue;
		text = chain_from(profile, charged_frame(profile, node), room);
		key.text = set_string(&chains->texts, text);
		free(text);
		chain = set_find(&chains->ranked, &key, sizeof(key.text),
				 sizeof(key));
		chain->bytes += sign * (int64_t)node->bytes;
	}
}

static int larger_chain_first(const void *left, const void *right)
{
	const struct chain *a = *(void *const *)left,
			   *b = *(void *const *)right;

	if (a->bytes != b->bytes)
		return a->bytes < b->bytes ? 1 : -1;
	return strcmp(a->text, b->text);
}

void chains_rank(struct chains *chains)
{
	if (chains->ranked.count)
		qsort(chains->ranked.entries, chains->ranked.count,
		      sizeof(void *), larger_chain_first);
}

void chains_free(struct chains *chains)
{
	set_free(&chains->ranked);
	set_free(&chains->texts);
}
