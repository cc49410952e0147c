// SPDX-License-Identifier: GPL-2.0 OR MIT
// Each form of new, under names that need demangling. With an argument, it
// first registers unwind tables, as a JIT does.
#include <exception>
#include <new>

extern "C" {
void *_Unwind_Find_FDE(void *address, void *bases);
void __register_frame(void *table);
}

#define FRAME __attribute__((__noinline__))

void *volatile sink;

namespace parser
{
template <int MIB> struct alignas(MIB == 2 ? 64 : 8) node {
	char bytes[MIB << 20];
};

__attribute__((__always_inline__)) inline void helper()
{
	sink = new node<1>; // The inlined line.
}

FRAME void plain(int)
{
	helper(); // The calling line.
}

template <typename T> FRAME void aligned(T)
{
	sink = new node<2>;
}

struct builder {
	FRAME void operator()(long) const
	{
		sink = new (std::nothrow) char[3 << 20];
	}
};
} // namespace parser

// The search for an unknown address sorts them.
static void register_tables()
{
	void *bases[3];

	__register_frame(_Unwind_Find_FDE((char *)std::terminate + 1, bases));
	_Unwind_Find_FDE(bases, bases);
}

int main(int argc, char **)
{
	if (argc > 1)
		register_tables();
	parser::plain(argc);
	parser::aligned(argc * 1.0);
	parser::builder()(argc);
	return 0;
}
