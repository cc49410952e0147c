// SPDX-License-Identifier: GPL-2.0 OR MIT
// Each arena is used as its manual says, with its default source of memory.
// Each peer runs with its default size of chunk, and with a large one.
#include <ashlar/arena.hpp>
#include <cstring>
#include <llvm/Support/Allocator.h>
#include <memory_resource>
#include <obstack.h>
#include <random>

#include "bench.hpp"

extern "C" void run_in_rust(const unsigned short *sizes, size_t nodes,
			    size_t phases, void *volatile *sink);

namespace
{

constexpr size_t NODE_ALIGN = 8;
constexpr size_t ALLOCATIONS = 1 << 20;
constexpr size_t LARGE_CHUNK = 1 << 20;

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

// The ways in for other languages, and to zeroed memory.
struct with_call : with_ashlar {
	void *allocate(size_t size)
	{
		return ashlar_arena_alloc_slow(arena, size, NODE_ALIGN);
	}
};

struct with_zalloc : with_ashlar {
	void *allocate(size_t size)
	{
		return ashlar_arena_zalloc(arena, size, NODE_ALIGN);
	}
};

struct with_zeroing : with_ashlar {
	with_zeroing()
	    : with_ashlar{ ashlar::arena::adopt(ashlar_arena_create(
		      "zero", 0, ASHLAR_GFP | ASHLAR_ZERO)) }
	{
	}
};

template <size_t chunk = 4096> struct with_llvm {
	llvm::BumpPtrAllocatorImpl<llvm::MallocAllocator, chunk> arena;

	void *allocate(size_t size)
	{
		return arena.Allocate(size, NODE_ALIGN);
	}

	void reset()
	{
		arena.Reset();
	}
};

template <size_t chunk = 0> struct with_obstack {
	struct obstack stack;
	void *base;

	with_obstack()
	{
		obstack_specify_allocation(&stack, chunk, NODE_ALIGN, malloc,
					   free);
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

template <size_t chunk = 1024> struct with_pmr {
	std::pmr::monotonic_buffer_resource arena{ chunk };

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

const load loads[] = {
	{ "One arena, a million 32-byte nodes", ALLOCATIONS, false, false },
	{ "One arena, a million mixed nodes", ALLOCATIONS, true, false },
	{ "A new arena for every 1,024 mixed nodes", 1024, true, false },
	{ "A reset after every 1,024 mixed nodes", 1024, true, true },
	{ "A reset after every 64 nodes of 32 bytes", 64, false, true },
};

// 8 to 256 bytes, and mostly small, like the nodes of a syntax tree.
const std::vector<unsigned short> &node_sizes()
{
	static std::vector<unsigned short> sizes;
	static std::mt19937 random;

	while (sizes.size() < ALLOCATIONS) {
		unsigned int spread = 32 << random() % 4;

		sizes.push_back(8 + random() % (spread - 7));
	}
	return sizes;
}

const unsigned short *sizes;
void *volatile sink;

// Links the nodes into a list, so that each is written to as a real one is.
template <typename Arena, bool mixed>
__attribute__((noinline)) void phase(Arena &arena, size_t nodes)
{
	const unsigned short *size = sizes;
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

	sizes = node_sizes().data();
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

void run_rust(const load &load)
{
	size_t phases = load.reuse ? ALLOCATIONS / load.nodes : 1;

	for (size_t done = 0; done < ALLOCATIONS; done += phases * load.nodes)
		run_in_rust(load.mixed ? node_sizes().data() : nullptr,
			    load.nodes, phases, &sink);
}

std::vector<side> against_peers(const load &load, std::function<void()> ours)
{
	return {
		{ "Ashlar", ours },
		{ "BumpPtrAllocator", [&] { run<with_llvm<>>(load); } },
		{ "BumpPtrAllocator",
		  [&] { run<with_llvm<LARGE_CHUNK>>(load); } },
		{ "obstack", [&] { run<with_obstack<>>(load); } },
		{ "obstack", [&] { run<with_obstack<LARGE_CHUNK>>(load); } },
	};
}

// The peers have no realloc, so their users allocate and copy.
template <typename Arena>
void *grow(Arena &arena, void *old, size_t old_size, size_t size)
{
	void *moved = arena.allocate(size);

	return old ? memcpy(moved, old, old_size) : moved;
}

void *grow(with_ashlar &with, void *old, size_t old_size, size_t size)
{
	return ashlar::detail::or_fail(ashlar_arena_realloc(
		with.arena, old, old_size, size, NODE_ALIGN));
}

// Parents of 1 to 32 children. Vectors double, with @nodes allocated in between.
template <typename Arena> void run_vectors(bool nodes)
{
	const unsigned short *size = node_sizes().data();
	Arena arena;

	for (size_t done = 0, parents = 1; done < ALLOCATIONS; parents++) {
		size_t children = *size++ / 8, capacity = 0;
		void **vector = nullptr;

		for (size_t i = 0; i < children; i++) {
			void *child = nodes ? arena.allocate(32) : &arena;

			if (i == capacity) {
				capacity = i ? 2 * i : 2;
				vector = static_cast<void **>(
					grow(arena, vector, i * sizeof(void *),
					     capacity * sizeof(void *)));
			}
			vector[i] = child;
		}
		sink = vector;
		done += children;
		if (parents % 4096 == 0)
			arena.reset();
	}
}

} // namespace

void race_arenas()
{
	for (const load &load : loads) {
		auto sides =
			against_peers(load, [&] { run<with_ashlar>(load); });

		sides.push_back({ "monotonic_buffer_resource",
				  [&] { run<with_pmr<>>(load); } });
		sides.push_back({ "monotonic_buffer_resource",
				  [&] { run<with_pmr<LARGE_CHUNK>>(load); } });
		race(load.name, 31, ALLOCATIONS, "ns", sides);
	}
}

void race_vectors()
{
	for (bool nodes : { true, false }) {
		race(nodes ? "Growing vectors of new nodes" :
			     "Growing vectors, one at a time",
		     31, ALLOCATIONS, "ns",
		     { { "Ashlar", [=] { run_vectors<with_ashlar>(nodes); } },
		       { "BumpPtrAllocator",
			 [=] { run_vectors<with_llvm<>>(nodes); } },
		       { "BumpPtrAllocator",
			 [=] { run_vectors<with_llvm<LARGE_CHUNK>>(nodes); } },
		       { "obstack",
			 [=] { run_vectors<with_obstack<>>(nodes); } },
		       { "obstack", [=] {
				run_vectors<with_obstack<LARGE_CHUNK>>(nodes);
			} } });
	}
}

void race_calls()
{
	const load load = { "", 1024, false, true };
	const side ways[] = {
		{ "The exported call", [&] { run<with_call>(load); } },
		{ "Zeroed by the exported call",
		  [&] { run<with_zalloc>(load); } },
		{ "Zeroed by the arena", [&] { run<with_zeroing>(load); } },
	};

	for (const side &way : ways)
		race(way.name, 31, ALLOCATIONS, "ns",
		     { way, { "Inline", [&] { run<with_ashlar>(load); } } });
}

void race_rust()
{
	for (const load &load : loads)
		race(std::string(load.name) + ", in Rust", 31, ALLOCATIONS,
		     "ns", against_peers(load, [&] { run_rust(load); }));
}
