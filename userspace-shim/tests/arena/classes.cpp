// SPDX-License-Identifier: GPL-2.0 OR MIT
// The C++ header's classes.
#include <ashlar/arena.hpp>
#include <cassert>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>
#if __cplusplus >= 201703L
#include <ashlar/strtab.hpp>
#include <set>
#include <sstream>
#include <unordered_set>
#endif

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

struct point {
	std::size_t x;
	const char *label;
	int rest;
};

static void aggregates()
{
	ashlar::arena arena;
	point *p = arena.make<point>(1, "one");

	assert(p->x == 1 && p->label[0] == 'o' && !p->rest);
	assert(!arena.make<point>()->label && arena.make<point>(*p)->x == 1);
	assert(ASHLAR_NEW_ARRAY(arena, point, 2)[1].x == 0);
	// A constructor is still preferred to a list.
	assert(arena.make_owned<std::vector<int>>(3, 7)->size() == 3);
}

struct tracer {
	std::string &log;
	char letter;

	~tracer()
	{
		log += letter;
	}
};

static void destructors()
{
	std::string log;

	{
		ashlar::arena arena;

		arena.make_owned<tracer>(log, 'a');
		arena.make<tracer>(log, '-');
		{
			ashlar::arena_scope scope(arena);

			arena.make_owned<tracer>(log, 'b');
			arena.make_owned<const tracer>(log, 'c');
		}
		assert(log == "cb");
	}
	assert(log == "cba");

#ifdef __cpp_exceptions
	// The object is made before its cleanup is refused.
	ashlar::arena shared("shared", ASHLAR_ARENA_SHARED);

	throws<std::invalid_argument>(
		[&] { shared.make_owned<tracer>(log, 'd'); });
	assert(log == "cbad");
#endif
}

static void standard_allocator()
{
	using pair = std::pair<const int, int>;
	using nodes = std::vector<node, ashlar::allocator<node>>;
	ashlar::arena arena, other;
	std::map<int, int, std::less<int>, ashlar::allocator<pair>> map(arena);
	nodes first(arena), second(other);

	for (int i = 0; i < 100; i++) {
		first.emplace_back(i, i);
		map[i] = i;
	}
	assert(reinterpret_cast<std::uintptr_t>(first.data()) % 64 == 0);
	assert(ashlar_arena_owns(arena, &map[50]));
	assert(map.get_allocator() == first.get_allocator());
	assert(second.get_allocator() != first.get_allocator());
	second = std::move(first);
	assert(ashlar_arena_owns(other, second.data()));
	first.swap(second);
	assert(first[99].left == 99 && first.get_allocator().source() == other);
	assert(*std::allocate_shared<int>(ashlar::allocator<int>(arena), 5) ==
	       5);
	throws<std::bad_alloc>(
		[&] { first.get_allocator().allocate(SIZE_MAX / 64 + 2); });
}

static void names()
{
#if __cplusplus >= 201703L
	using namespace std::literals;
	ashlar::arena arena;
	ashlar::strtab table(arena);
	ashlar::name odd = table.intern("a\0b"sv), plain = table.intern("a");
	std::string all;

	assert(odd != plain && odd == table.find("a\0b"s) &&
	       odd.view().size() == 3);
	assert(!table.find("b") && plain.id() == 1 && table[1] == plain);
	assert(!table[2] && table.size() == 2 && plain.c_str() == "a"s);
	plain.data() = &all;
	assert(table.intern("a").data() == &all && !odd.data());
	assert(table.intern({}).view().empty());
	for (ashlar::name name : table)
		all += name;
	assert(all == "a\0ba"s);
	assert(std::unordered_set<ashlar::name>(table.begin(), table.end())
		       .count(odd));
	assert(ashlar::strtab(table.get()).find("a") == plain);
#endif
}

static void comparing_names()
{
#if __cplusplus >= 201703L
	using namespace std::literals;
	ashlar::arena arena;
	ashlar::strtab table(arena);
	ashlar::name b = table.intern("b"), a = table.intern("a\0z"sv), none;
	std::set<ashlar::name, std::less<>> sorted{ b, a, table.intern(""),
						    none };
	std::ostringstream out;

	assert(b == "b" && "b"s == b && b == "b"sv && b != "bb" && a != "a");
	assert(a < b && b > a && a <= a && !(a >= b) && a > "a" && "c"s > b);
	assert(none != "" && none < "" && !(none < none) && none != a);
	assert(*sorted.find("b") == b && !*sorted.begin() &&
	       sorted.size() == 4);
	for (ashlar::name name : sorted)
		out << name << ',';
	out.width(3);
	out << b;
	assert(out.str() == ",,a\0z,b,  b"s && ashlar::name(b.c_str()) == b);
#endif
}

template <typename T> static bool aligned(const T *p)
{
	return reinterpret_cast<std::uintptr_t>(p) % alignof(T) == 0;
}

static void placement_new()
{
	struct alignas(256) wide {
		int value;
	};
	ashlar::arena arena;
	const ashlar::arena &constant = arena;
	ashlar_arena *raw = arena;
	char *letter = new (arena) char('x');
	long *first = new (constant) long(1), *second = new (raw) long(2);
	wide *one = new (arena) wide{ 3 }, *many = new (arena) wide[3]();
	std::string *strings = new (arena) std::string[2];

	assert(*letter == 'x' && *first == 1 && *second == 2 &&
	       one->value == 3);
	assert(ashlar_arena_owns(arena, first) &&
	       ashlar_arena_owns(raw, second));
	assert(aligned(first) && aligned(one) && aligned(many));
	assert(ashlar_arena_owns(arena, many + 2) && strings[1].empty());
	assert(new (arena) char[0] != new (arena) char[0]);
	throws<std::bad_alloc>([&] { new (arena) char[1UL << 60]; });
	throws<std::length_error>(
		[&] { new (arena) std::vector<int>(SIZE_MAX); });
}

static void arrays_and_strings()
{
	ashlar::arena arena;
	const std::string odd("a\0b", 3), words[] = { "one", "two" };
	char buffer[] = "text";

	std::memset(arena.allocate(100), 0xff, 100);
	arena.reset();
	assert(arena.copy_string(buffer, 2) == std::string("te"));
	assert(arena.make_array<const int>(9)[8] == 0);
	assert(arena.copy_string(buffer) == std::string("text"));
	assert(!std::memcmp(arena.copy_string(odd), "a\0b", 4));
	assert(!*arena.copy_string(nullptr, 0));
	assert(arena.copy_array(words, 2)[1] == "two");
	assert(ashlar_arena_owns(arena, arena.copy_array(words, 1)));
	assert(aligned(arena.copy_array(arena.make<node>(1, 2), 1)));
	throws<std::bad_alloc>(
		[&] { arena.make_array<int>(SIZE_MAX / 4 + 2); });
	throws<std::bad_alloc>([&] { arena.copy_string("", SIZE_MAX); });
}

static void name_or_buffer()
{
	char name[] = "name", buffer[1024];
	ashlar::arena plain(&name[0], 0),
		flagged(name, ASHLAR_ARENA_CONCURRENT);
	ashlar::arena inside(buffer, 1024);
	char *p = inside.make<char>();

	plain.allocate(10000);
	flagged.allocate(10000);
	assert(name == std::string("name") && p > buffer && p < buffer + 1024);
	assert(plain != flagged && plain == plain && plain != nullptr);
	throws<std::invalid_argument>(
		[&] { ashlar::arena tiny(name, sizeof(name)); });
	ashlar_arena_destroy(plain.release());
	assert(!plain);
}

struct saved {
	std::vector<int, ashlar::allocator<int>> numbers;
};

// The vector's allocator points to the arena, which comes back where it was.
static void saving(const char *path)
{
	void *root;

	{
		ashlar::arena arena("saved", ASHLAR_ARENA_SAVABLE);
		saved *first = arena.make<saved>(
			std::vector<int, ashlar::allocator<int>>(3, 7, arena));

		assert(!ashlar_arena_save(arena, path, 1, first));
	}
	assert(!ashlar::arena::adopt(ashlar_arena_load(path, 2, 0, &root)));
	auto arena = ashlar::arena::adopt(ashlar_arena_load(path, 1, 0, &root));
	auto &numbers = static_cast<saved *>(root)->numbers;

	numbers.resize(10000);
	assert(numbers[2] == 7 && ashlar_arena_owns(arena, &numbers.back()));
}

int main(int, char **argv)
{
	aggregates();
	destructors();
	standard_allocator();
	names();
	comparing_names();
	placement_new();
	arrays_and_strings();
	name_or_buffer();
	saving(argv[1]);
	ownership();
	scopes_and_failures();
	resource();
}
