// SPDX-License-Identifier: GPL-2.0 OR MIT
// What would corrupt memory, and so must not compile, beside what must.
#include <ashlar/strtab.hpp>

struct own_placement {
	void *operator new(std::size_t, void *place);
};

ashlar::arena temporary();

void overwriting(ashlar::arena &arena, ashlar_arena *raw)
{
	new (&arena) long; // refused
	new (&arena) char[2]; // refused
	new (arena) own_placement; // refused
	std::memset(arena, 0, 8); // refused
	ashlar::arena in_wrapper(arena, 1024); // refused
	ashlar::arena in_address(&arena, 1024); // refused
	ashlar::arena in_raw(raw, 1024); // refused
	ashlar::arena in_memory(arena.allocate(1024), 1024);
	new (static_cast<void *>(&arena)) ashlar::arena;
}

void freeing_twice(ashlar::arena &arena)
{
	std::free(arena); // refused
	delete arena; // refused
	ashlar_arena_destroy(arena); // refused
	ashlar::arena::adopt(arena); // refused
	ashlar::arena::adopt(arena.release());
}

bool dangling(ashlar::arena &arena)
{
	new (temporary()) int; // refused
	ashlar::strtab table(temporary()); // refused
	ashlar::arena_scope scope(temporary()); // refused
	ashlar::arena_resource resource(temporary()); // refused
	ashlar::allocator<int> allocator(temporary()); // refused
	arena.allocate(arena); // refused
	return temporary() && arena ? arena : !arena;
}

bool not_interned(ashlar::name name, const char *interned)
{
	ashlar::name literal("text"); // refused
	return name == nullptr; // refused
	return name == ashlar::name(interned);
}
