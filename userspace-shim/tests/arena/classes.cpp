// SPDX-License-Identifier: GPL-2.0 OR MIT
// The C++ header's classes.
#include <ashlar/arena.hpp>
#include <cassert>
#include <cstdint>
#include <vector>

struct alignas(64) node {
	int left, right;

	node(int a, int b) : left(a), right(b)
	{
	}
};

template <typename Exception, typename Work> static void throws(Work work)
{
#ifdef __cpp_exceptions
	try {
		work();
	} catch (const Exception &) {
		return;
	}
	assert(!"thrown");
#else
	(void)work;
#endif
}

static void ownership()
{
	ashlar::arena first("first");
	node *made = first.make<node>(1, 2);
	ashlar::arena second(std::move(first));

	assert(!first && reinterpret_cast<std::uintptr_t>(made) % 64 == 0);
	first = std::move(second);
	assert(made->right == 2 && ashlar_arena_used(first) >= sizeof(node));
	first.reset();
	assert(ashlar_arena_used(first) == 0);
}

static void scopes_and_failures()
{
	char buffer[1024];
	ashlar::arena arena(buffer, sizeof(buffer));
	char *p = static_cast<char *>(arena.allocate(16));

	assert(p > buffer && p < buffer + sizeof(buffer));
	throws<std::bad_alloc>([&] {
		ashlar::arena_scope scope(arena);

		arena.allocate(500);
		arena.allocate(500);
	});
	arena.allocate(500);
	throws<std::invalid_argument>([&] { arena.allocate(1, 3); });
	throws<std::invalid_argument>([] { ashlar::arena bad("bad", 64); });
}

static void resource()
{
#if __cplusplus >= 201703L
	ashlar::arena arena;
	ashlar::arena_resource memory(arena), other(arena);
	std::pmr::vector<node> nodes(&memory);

	for (int i = 0; i < 1000; i++)
		nodes.emplace_back(i, i);
	assert(reinterpret_cast<std::uintptr_t>(nodes.data()) % 64 == 0);
	assert(ashlar_arena_used(arena) >= 1000 * sizeof(node));
	assert(memory.allocate(0) != memory.allocate(0));
	assert(memory == memory && memory != other);
	assert(!ashlar_arena_set_limit(arena, ashlar_arena_reserved(arena)));
	throws<std::bad_alloc>([&] { nodes.reserve(1000000); });
	assert(nodes[999].left == 999);
#endif
}

int main()
{
	ownership();
	scopes_and_failures();
	resource();
}
