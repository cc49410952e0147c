// SPDX-License-Identifier: GPL-2.0 OR MIT
// LLVM's own containers, on the adaptor.
#include <ashlar/llvm.hpp>
#include <cassert>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/ArrayRecycler.h>
#include <llvm/Support/RecyclingAllocator.h>
#include <string>

using ashlar::llvm_allocator;

struct alignas(32) node {
	long value;
};

static void string_map()
{
	llvm::StringMap<int, llvm_allocator> map;

	assert(!map.getAllocator().getTotalMemory());
	for (int i = 0; i < 5000; i++)
		map[std::to_string(i)] = i;
	map.erase("7");
	assert(ashlar_arena_owns(map.getAllocator().get(), &map["8"]));

	auto moved = std::move(map);

	map["again"] = 1;
	assert(moved.lookup("4999") == 4999 && !moved.count("7"));
	assert(map.getAllocator().getBytesAllocated() < 100);
	map = std::move(moved);
	assert(map.size() == 4999 && map.lookup("123") == 123);
}

static void borrowed()
{
	llvm_allocator allocator(ashlar::arena("named"));

	{
		llvm::StringMap<int, llvm_allocator &> map(allocator);

		map["key"] = 1;
		assert(ashlar_arena_owns(allocator.get(), &map["key"]));
	}
	assert(llvm::StringRef("text").copy(allocator) == "text");
	assert(llvm::ArrayRef<int>({ 1, 2 }).copy(allocator)[1] == 2);
	assert(llvm::isAddrAligned(llvm::Align(32),
				   allocator.Allocate<node>(3)));
	allocator.Allocate(1, llvm::Align(1));
	assert(llvm::isAddrAligned(llvm::Align(8), new (allocator) long(5)));
	for (int i = 0; i < 4; i++) {
		allocator.Allocate(1, 1);
		assert(llvm::isAddrAligned(llvm::Align(32),
					   new (allocator) node));
	}
	assert(ashlar_arena_owns(allocator.get(), new (allocator) node[2] + 1));
	allocator.Reset();
	assert(!allocator.getBytesAllocated() && allocator.getTotalMemory());
}

static void recyclers()
{
	llvm::RecyclingAllocator<llvm_allocator, node> nodes;
	node *first = new (nodes) node{ 1 }, *second = nodes.Allocate();

	assert(first != second && llvm::isAddrAligned(llvm::Align(32), second));
	nodes.Deallocate(first);
	assert(nodes.Allocate() == first);
	nodes.Deallocate(second);

	llvm::ArrayRecycler<node> arrays;
	auto capacity = llvm::ArrayRecycler<node>::Capacity::get(5);
	llvm_allocator allocator;
	node *array = arrays.allocate(capacity, allocator);

	arrays.deallocate(capacity, array);
	assert(arrays.allocate(capacity, allocator) == array);
	arrays.clear(allocator);
}

int main()
{
	string_map();
	borrowed();
	recyclers();
}
