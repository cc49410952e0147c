// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Walking the stack by the unwind tables, so that no frame pointers are needed.
 *
 * The toolchain's unwinder believes what it finds on the stack, and so crashes on a
 * coroutine's or below generated code. This one believes nothing: the kernel copies
 * the stack for it, and an address that is in no function just ends the walk. It
 * needs no library, and remembers each address's rule.
 */
#include <errno.h>
#include <linux/compiler.h>
#include <linux/gfp.h>
#include <linux/hash.h>
#include <linux/sizes.h>
#include <string.h>

#include "../../shim/home/hooks.h"
#include "../../shim/kernel/os/os.h"
#include "binaries.h"
#include "cfi.h"
#include "eh-index.h"
#include "peek.h"
#include "unwind.h"

/* A compiler's samples pass through a few thousand calls. */
#define RULE_BITS 12

/* The kernel copies so much of the stack at once, so a compiler's takes two or three. */
#define WINDOW_SIZE SZ_16K

/* More than the allocator ever has on the stack. */
#define MAX_OWN_FRAMES 32

/* Only the archives have this section; see mark_code in build.mk. */
extern __weak
	__attribute__((__visibility__("hidden"))) char __start_ashlar_text[],
	__stop_ashlar_text[];

/* Threads share these with no lock: words that do not belong together fail @check. */
struct known_rule {
	u64 check, words[2];
};

struct stack_walk {
	uintptr_t pc, sp, fp;
	struct loaded *object, scratch;
	/* A copy of a part of the stack. It is kept off the stack, which may be small. */
	uintptr_t window_at, window_size;
	char *window;
};

static struct known_rule *known_rules;
static uintptr_t own_code, own_code_size;

int unwind_init(void)
{
	struct loaded scratch, *library;

	known_rules = os_map(NULL, sizeof(*known_rules) << RULE_BITS);
	if (!known_rules || loaded_init())
		return -ENOMEM;
	own_code = (uintptr_t)__start_ashlar_text;
	own_code_size = (uintptr_t)__stop_ashlar_text - own_code;
	library = own_code_size ? NULL :
				  loaded_find((uintptr_t)unwind, &scratch);
	if (library && !library->is_program) {
		own_code = library->start;
		own_code_size = library->size;
	}
	return 0;
}

static u64 check_of(u64 key, const u64 *words)
{
	return (key ^ words[0] * 0x9e3779b97f4a7c15) +
	       words[1] * 0xbf58476d1ce4e5b9;
}

/* The object's key is part of it, since another library may take the same place. */
static struct cfi_rule rule_at(const struct loaded *object, uintptr_t address)
{
	u64 key = address ^ READ_ONCE(object->key);
	struct known_rule *known = &known_rules[hash_64(key, RULE_BITS)];
	u64 words[2] = { READ_ONCE(known->words[0]),
			 READ_ONCE(known->words[1]) };
	struct cfi_rule rule;

	_Static_assert(sizeof(rule) == sizeof(words), "a rule is two words");
	if (READ_ONCE(known->check) == check_of(key, words)) {
		memcpy(&rule, words, sizeof(rule));
		return rule;
	}
	rule = cfi_find_rule(object, eh_index_find(object, address), address);
	memcpy(words, &rule, sizeof(rule));
	WRITE_ONCE(known->words[0], words[0]);
	WRITE_ONCE(known->words[1], words[1]);
	WRITE_ONCE(known->check, check_of(key, words));
	return rule;
}

/* Gives 0 for what cannot be read, and that ends the walk. */
static uintptr_t read_word(struct stack_walk *walk, uintptr_t address)
{
	uintptr_t word = 0;

	if (address - walk->window_at >= walk->window_size) {
		size_t size = peek_memory(walk->window, address, WINDOW_SIZE);

		walk->window_at = address;
		walk->window_size =
			size < sizeof(word) ? 0 : size - sizeof(word) + 1;
	}
	if (walk->window_size)
		memcpy(&word, walk->window + (address - walk->window_at),
		       sizeof(word));
	return word;
}

/* Makes the walk's registers those of the caller. Returns false if there is none. */
static bool step_out(struct stack_walk *walk, const struct cfi_rule *rule)
{
	uintptr_t bases[8] = { [BASE_SP] = walk->sp, [BASE_FP] = walk->fp };
	uintptr_t cfa = bases[rule->cfa_base % 8], fp_at, return_at;

	if (!cfa)
		return false;
	cfa += rule->cfa_offset;
	if (rule->cfa_is_stored)
		cfa = read_word(walk, cfa);
	bases[BASE_CFA] = cfa;
	fp_at = bases[rule->fp_base % 8];
	return_at = bases[rule->return_base % 8];
	/* Only a signal's handler may have run on another stack. */
	if (!return_at || (cfa <= walk->sp && !rule->is_signal_frame))
		return false;
	if (rule->fp_base != BASE_UNCHANGED)
		walk->fp = fp_at ? read_word(walk, fp_at + rule->fp_offset) : 0;
	walk->sp = cfa;
	/* arm64 may sign a return address in its top bits. */
	walk->pc =
		frame_address(read_word(walk, return_at + rule->return_offset));
	if (walk->pc < SZ_4K)
		return false;
	/* A return address may be on the next line, or in the next function. */
	walk->pc -= !rule->is_signal_frame;
	return true;
}

static u64 frame_at(struct stack_walk *walk)
{
	struct loaded *object = walk->object;

	if (!object || walk->pc - object->start >= object->size) {
		object = loaded_find(walk->pc, &walk->scratch);
		if (object)
			binaries_add(object);
	}
	walk->object = object;
	return object && READ_ONCE(object->record) ?
		       stats_frame(READ_ONCE(object->record),
				   walk->pc - object->bias) :
		       stats_frame(0, walk->pc);
}

static __always_inline void start_here(struct stack_walk *walk)
{
#if defined(__x86_64__)
	__asm__ volatile("mov %%rbp, %2; mov %%rsp, %1; lea 0(%%rip), %0"
			 : "=a"(walk->pc), "=c"(walk->sp), "=d"(walk->fp));
#elif defined(__aarch64__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
	/* The clobber makes sure that the return address is saved by now. */
	__asm__ volatile("mov %2, x29; mov %1, sp; adr %0, ."
			 : "=r"(walk->pc), "=r"(walk->sp), "=r"(walk->fp)
			 :
			 : "x30");
#endif
}

unsigned int unwind(u64 *frames, unsigned int max)
{
	struct stack_walk walk = {};
	unsigned int depth = 0, skipped = 0;
	struct cfi_rule rule;

	walk.window = alloc_pages_exact(WINDOW_SIZE, GFP_ATOMIC);
	start_here(&walk);
	while (walk.window && walk.pc && depth < max) {
		u64 frame = frame_at(&walk);

		if (depth || walk.pc - own_code >= own_code_size)
			frames[depth++] = frame;
		else if (++skipped == MAX_OWN_FRAMES)
			break;
		if (!walk.object)
			break;
		rule = rule_at(walk.object, walk.pc);
		if (!step_out(&walk, &rule))
			break;
	}
	if (walk.window)
		free_pages_exact(walk.window, WINDOW_SIZE);
	if (depth)
		return depth;
	/* The allocator's own code has no tables, or the machine no unwinder. */
	if (ashlar_malloc_caller) {
		walk.pc = (uintptr_t)ashlar_malloc_caller - 1;
		frames[depth++] = frame_at(&walk);
	}
	frames[depth++] = FRAME_NOT_UNWOUND;
	return depth;
}
