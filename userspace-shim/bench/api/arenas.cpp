// SPDX-License-Identifier: GPL-2.0 OR MIT
// Each arena is used as its manual says, with its default source of memory.
#include <ashlar/arena.hpp>
#include <llvm/Support/Allocator.h>
#include <memory_resource>
#include <obstack.h>
#include <random>

#include "bench.hpp"

namespace
{

constexpr size_t NODE_ALIGN = 8;
constexpr size_t ALLOCATIONS = 1 << 20;

struct with_ashlar {
	ashlar::arena arena;

	void *allocate(size_t size)
	{
		return arena.allocate(size, NODE_ALIGN);
	}

	void reset()
	{
		arena.reset();
	}
};

struct with_llvm {
	llvm::BumpPtrAllocator arena;

	void *allocate(size_t size)
	{
		return arena.Allocate(size, NODE_ALIGN);
	}

	void reset()
	{
		arena.Reset();
	}
};

struct with_obstack {
	struct obstack stack;
	void *base;

	with_obstack()
	{
		obstack_specify_allocation(&stack, 0, NODE_ALIGN, malloc, free);
		base = allocate(0);
	}

	~with_obstack()
	{
		obstack_free(&stack, nullptr);
	}

	void *allocate(size_t size)
	{
		return obstack_alloc(&stack, size);
	}

	void reset()
	{
		obstack_free(&stack, base);
	}
};

struct with_pmr {
	std::pmr::monotonic_buffer_resource arena;

	void *allocate(size_t size)
	{
		return arena.allocate(size, NODE_ALIGN);
	}

	void reset()
	{
		arena.release();
	}
};

struct load {
	const char *name;
	size_t nodes; // in one phase
	bool mixed; // or all of 32 bytes
	bool reuse; // one arena for all phases, or one each
};

std::vector<unsigned short> sizes;
void *volatile sink;

// Links the nodes into a list, so that each is written to as a real one is.
template <typename Arena, bool mixed>
__attribute__((noinline)) void phase(Arena &arena, size_t nodes)
{
	const unsigned short *size = sizes.data();
	void *list = nullptr;

	for (size_t i = 0; i < nodes; i++) {
		void *node = arena.allocate(mixed ? size[i] : 32);

		*static_cast<void **>(node) = list;
		list = node;
	}
	sink = list;
}

template <typename Arena> void run(const load &load)
{
	auto fill = load.mixed ? phase<Arena, true> : phase<Arena, false>;

	for (size_t done = 0; done < ALLOCATIONS;) {
		Arena arena;

		do {
			fill(arena, load.nodes);
			done += load.nodes;
			if (load.reuse)
				arena.reset();
		} while (load.reuse && done < ALLOCATIONS);
	}
}

} // namespace

void race_arenas()
{
	static const load loads[] = {
		{ "One arena, a million 32-byte nodes", ALLOCATIONS, false,
		  false },
		{ "One arena, a million mixed nodes", ALLOCATIONS, true,
		  false },
		{ "A new arena for every 1,024 mixed nodes", 1024, true,
		  false },
		{ "A reset after every 1,024 mixed nodes", 1024, true, true },
		{ "A reset after every 64 nodes of 32 bytes", 64, false, true },
	};
	std::mt19937 random;

	// 8 to 256 bytes, and mostly small, like the nodes of a syntax tree.
	for (size_t i = 0; i < ALLOCATIONS; i++) {
		unsigned int spread = 32 << random() % 4;

		sizes.push_back(8 + random() % (spread - 7));
	}
	for (const load &load : loads) {
		race(load.name, 31, ALLOCATIONS, "ns",
		     { { "Ashlar", [&] { run<with_ashlar>(load); } },
		       { "BumpPtrAllocator", [&] { run<with_llvm>(load); } },
		       { "obstack", [&] { run<with_obstack>(load); } },
		       { "monotonic_buffer_resource",
			 [&] { run<with_pmr>(load); } } });
	}
}
