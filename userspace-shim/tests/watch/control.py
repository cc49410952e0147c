# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Signals and job control must work under ashlar heap as they do without it."""

import os
import pty
import signal
import subprocess
import sys

QUEUED = 40


def signals(prefix: list[str]) -> None:
    """Each signal arrives once, whether it goes to the process or to its group."""
    with subprocess.Popen(
        [*prefix, "job", "signals"], stdout=subprocess.PIPE, start_new_session=True
    ) as job:
        assert job.stdout
        try:
            assert int(job.stdout.readline()) == 0
            for number in (QUEUED, signal.SIGINT, QUEUED):
                for send in (os.killpg, os.kill):
                    send(job.pid, number)
                    assert int(job.stdout.readline()) == number
                    # A second copy would arrive before the answer to this.
                    for _ in range(2):
                        os.kill(job.pid, signal.SIGUSR1)
                        assert int(job.stdout.readline()) == signal.SIGUSR1
        finally:
            job.terminate()
    assert job.returncode == -signal.SIGTERM


def act_as_shell(command: list[str]) -> None:
    """Runs the command in the foreground, and continues it when it stops."""
    pid = os.fork()
    if not pid:
        os.setpgid(0, 0)
        signal.signal(signal.SIGTTOU, signal.SIG_IGN)
        os.tcsetpgrp(0, os.getpid())
        for number in (signal.SIGTTOU, signal.SIGTSTP, signal.SIGINT):
            signal.signal(number, signal.SIG_DFL)
        os.execvp(command[0], command)
    while os.WIFSTOPPED(status := os.waitpid(pid, os.WUNTRACED)[1]):
        os.killpg(pid, signal.SIGCONT)
        print(f"stopped by {os.WSTOPSIG(status)}", flush=True)
    print(f"ended with {os.waitstatus_to_exitcode(status)}", flush=True)


def terminal(prefix: list[str]) -> None:
    """The command reads the terminal, stops at Ctrl-Z and dies of Ctrl-C."""
    pid, master = pty.fork()
    if not pid:
        act_as_shell([*prefix, "sed", "-u", "s/^/got /"])
        os._exit(0)
    for keys, answer in (
        (b"one\n", "got one"),
        (b"\x1a", f"stopped by {signal.SIGTSTP:d}"),
        (b"two\n", "got two"),
        (b"\x1a", f"stopped by {signal.SIGTSTP:d}"),
        (b"\x03", f"ended with -{signal.SIGINT:d}"),
    ):
        os.write(master, keys)
        screen = b""
        while answer.encode() not in screen:
            screen += os.read(master, 4096)
    assert (b"worst moment" in screen) == bool(prefix)
    os.waitpid(pid, 0)


if __name__ == "__main__":
    case = {"signals": signals, "terminal": terminal}[sys.argv[1]]
    case([])
    case([sys.argv[2], "heap"])
