// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <signal.h>

int main(void)
{
	return raise(SIGKILL);
}
