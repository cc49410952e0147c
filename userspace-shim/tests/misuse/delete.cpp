// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Usage: delete NAME SIZE. As mistakes.c, through new and delete. */
#include <cstdio>
#include <cstdlib>
#include <cstring>

struct alignas(128) Aligned {
	char byte;
};

template <typename T> static T *blame(T *address)
{
	std::printf("%p\n", static_cast<void *>(address));
	std::fflush(stdout);
	return address;
}

template <typename T> static void delete_twice()
{
	T *p = blame(new T);

	delete p;
	delete p;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	char *array = new char[std::atol(argv[2])];

	if (!std::strcmp(argv[1], "object")) {
		delete_twice<long>();
	} else if (!std::strcmp(argv[1], "aligned")) {
		delete_twice<Aligned>();
	} else if (!std::strcmp(argv[1], "array")) {
		delete[] blame(array);
		delete[] array;
	} else if (!std::strcmp(argv[1], "interior")) {
		delete[] blame(array + 8);
	}
	return 0;
}
