// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The parts of the C++ runtime that allocate on a program's behalf. */
#include <ashlar/stats.h>
#include <atomic>
#include <exception>
#include <stdexcept>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

#include "expect.h"

static const int nr_threads = 4;

static size_t bytes_in_ashlar()
{
	struct ashlar_stats stats;

	ashlar_read_stats(&stats);
	return stats.used;
}

template <typename Work> static void in_threads(Work work)
{
	std::vector<std::thread> threads;

	for (int i = 0; i < nr_threads; i++)
		threads.emplace_back(work, i);
	for (std::thread &thread : threads)
		thread.join();
}

static void exceptions_cross_threads()
{
	std::exception_ptr thrown[nr_threads];
	int caught = 0;

	in_threads([&](int i) {
		try {
			std::string unwound(1 << 20, 'x');

			throw std::runtime_error(std::string(1000, 'a' + i));
		} catch (...) {
			thrown[i] = std::current_exception();
		}
	});
	for (int i = 0; i < nr_threads; i++) {
		try {
			std::rethrow_exception(thrown[i]);
		} catch (const std::runtime_error &error) {
			caught += error.what() == std::string(1000, 'a' + i);
		}
	}
	EXPECT(caught == nr_threads);
}

static std::atomic<int> destroyed;

/* musl runs this among its thread-exit destructors, as it does Ashlar's. */
struct scratch {
	std::vector<std::string> lines;

	~scratch()
	{
		lines.emplace_back(5000, 'z');
		destroyed += lines.size() == 1001;
	}
};

static void thread_locals_are_destroyed()
{
	destroyed = 0;
	in_threads([](int i) {
		static thread_local scratch mine;

		for (int line = 0; line < 1000; line++)
			mine.lines.emplace_back(line + 30, 'a' + i);
		EXPECT(bytes_in_ashlar() > 500000);
	});
	EXPECT(destroyed == nr_threads);
}

static void forks_while_others_allocate()
{
	std::atomic<bool> done{ false };

	in_threads([&](int i) {
		for (size_t size = 1; i && !done; size = size * 7 % 300007)
			EXPECT(std::string(size, 'x').back() == 'x');
		for (int child = 0; !i && child < 5; child++) {
			int status = -1;

			if (!fork()) {
				alarm(60);
				exceptions_cross_threads();
				_exit(0);
			}
			EXPECT(wait(&status) > 0 && !status);
		}
		done = true;
	});
}

int main()
{
	for (auto test :
	     { exceptions_cross_threads, thread_locals_are_destroyed,
	       forks_while_others_allocate }) {
		test();
		EXPECT(bytes_in_ashlar() < 65536);
	}
}
