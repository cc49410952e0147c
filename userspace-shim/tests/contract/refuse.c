// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Usage: refuse open|madvise ERRNO COMMAND...
 * Runs a command for which a system call fails, as in a sandbox. With an ERRNO
 * of 0 the call succeeds and does nothing.
 */
#include <err.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static void refuse(int number, int error)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
			 offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = { sizeof(code) / sizeof(*code), code };

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
		err(1, "seccomp");
}

int main(int argc, char **argv)
{
	if (argc < 4)
		errx(1, "too few arguments");
	if (!strcmp(argv[1], "open")) {
#ifdef SYS_open
		refuse(SYS_open, atoi(argv[2]));
#endif
		refuse(SYS_openat, atoi(argv[2]));
	} else {
		refuse(SYS_madvise, atoi(argv[2]));
	}
	execvp(argv[3], argv + 3);
	err(1, "%s", argv[3]);
}
