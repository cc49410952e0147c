// SPDX-License-Identifier: GPL-2.0 OR MIT
// Usage: static-objects RUNS
// In each run a signal handler calls exit(), which destroys large static objects.
#include <csignal>
#include <cstdlib>
#include <string>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static struct Log {
	std::string text = std::string(200000, 'x');

	~Log()
	{
		text += text;
		if (text.find_first_not_of('x') != std::string::npos)
			_exit(1);
	}
} log_at_exit;

static void run(int microseconds)
{
	itimerval timer = { { 0, 0 }, { 0, microseconds } };

	std::signal(SIGALRM, [](int) { std::exit(0); });
	setitimer(ITIMER_REAL, &timer, nullptr);
	for (size_t i = 0;; i++)
		operator delete(operator new(size_t(16) << i % 18));
}

int main(int argc, char **argv)
{
	for (int i = 0, status; i < std::atoi(argv[1]); i++) {
		if (!fork())
			run(100 + 13 * i);
		if (wait(&status) < 0 || status)
			return 1;
	}
}
