# SPDX-License-Identifier: GPL-2.0 OR MIT
"""Runs one program on one allocator, and collects its figures."""

import os
import re
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

# Ashlar promises ten seconds, and jemalloc's decay takes as long.
IDLE_SECONDS = 12
TIMEOUT_SECONDS = 120
LARGEST_CLASS = 32 << 10

# Held while a program works, so that only sleeping ones overlap.
MACHINE = threading.Lock()
# Set when the sweep is interrupted.
STOPPING = threading.Event()

Process = subprocess.Popen[bytes]
# Deals with a running program, and returns what it said. It calls its second argument
# when the program goes to sleep.
Dialogue = Callable[[Process, Callable[[], None]], str]


def listen(process: Process, sleeping: Callable[[], None]) -> str:
    assert process.stdout
    lines = []
    for line in process.stdout:
        lines.append(line)
        if line == b"sleeping\n":
            sleeping()
    return b"".join(lines).decode(errors="replace")


@dataclass(frozen=True)
class Subject:
    name: str
    part: str
    # Of a workload.
    words: str = ""
    # Of a real program: makes its input in a directory, and returns its command.
    prepare: Callable[[Path], list[str]] | None = None
    packages: str = ""
    dialogue: Dialogue = listen
    idle: bool = False
    survivors: bool = False


def leaves_survivors(phase: str) -> bool:
    """Small blocks that stop growing are survivors too, in classes that the rest have left."""
    words = dict(word.partition("=")[::2] for word in phase.split())
    found = re.findall(r"(\d+)([kmg]?)", words.get("size", ""))
    sizes = [int(number) * 1024 ** " kmg".index(unit or " ") for number, unit in found]
    stragglers = words.get("grow") == "together" and len(sizes) > 1 and max(sizes) <= LARGEST_CLASS
    return "keep" in words or words.get("free") == "half" or stragglers


def workload(name: str, part: str, text: str) -> Subject:
    words = text.lower().split()
    return Subject(
        name,
        part,
        " ".join(text.split()),
        idle=any(word.startswith("idle=") for word in words),
        survivors=any(map(leaves_survivors, " ".join(words).split(" then "))),
    )


@dataclass(frozen=True)
class Allocator:
    name: str
    library: str = ""
    idle_settings: dict[str, str] = field(default_factory=dict)


GLIBC = Allocator("glibc")
JEMALLOC = Allocator("jemalloc", "libjemalloc.so.2", {"MALLOC_CONF": "background_thread:true"})
MIMALLOC = Allocator("mimalloc", "libmimalloc.so.2")


class RunFailed(Exception):
    def __init__(self, allocator: Allocator, reason: str) -> None:
        super().__init__(f"on {allocator.name}: {reason}")
        self.allocator = allocator


@dataclass(frozen=True)
class Run:
    # "time" and "latency" in ms; "peak", "trimmed", "idle" and "lazy" in MiB.
    figures: dict[str, float]
    slowest_call: str
    output: str


def read_figures(output: str, cpu_seconds: float) -> Run:
    """Where a figure comes more than once, the largest counts."""
    calls = re.findall(r"^latency: (\d+) us in (.*)", output, re.M)
    micros, call = max(((int(us), call) for us, call in calls), default=(0, ""))
    figures = {"time": cpu_seconds * 1e3, "latency": micros / 1e3}
    for name, kib in re.findall(r"^(peak|trimmed|idle|lazy): (\d+) KiB$", output, re.M):
        figures[name] = max(figures.get(name, 0), int(kib) / 1024)
    return Run(figures, call, output)


class Runner:
    def __init__(self, build: Path, scratch: Path) -> None:
        self.programs = build / "bench"
        self.scratch = scratch
        self.commands: dict[str, list[str]] = {}

    def command(self, subject: Subject) -> list[str]:
        if not subject.prepare:
            return [str(self.programs / "cliffs-workload"), *subject.words.split()]
        if subject.name not in self.commands:
            self.commands[subject.name] = subject.prepare(self.scratch)
        return self.commands[subject.name]

    def environment(self, subject: Subject, allocator: Allocator, timed: bool) -> dict[str, str]:
        """Little of the user's, so that no dotfile or tunable changes a program."""
        preload = [
            str(self.programs / "libcliffs-stopwatch.so") if timed else "",
            allocator.library,
            str(self.programs / "libcliffs-peak.so") if subject.prepare else "",
        ]
        return {
            **ashlar_settings(),
            "PATH": f"{os.defpath}:{os.environ['PATH']}",
            "HOME": str(self.scratch),
            "TMPDIR": str(self.scratch),
            "PERL_HASH_SEED": "1",
            "PYTHONHASHSEED": "1",
            "LD_PRELOAD": " ".join(filter(None, preload)),
            **(allocator.idle_settings if subject.idle else {}),
        }

    def run(self, subject: Subject, allocator: Allocator, time_calls: bool = False) -> Run:
        with tempfile.TemporaryFile() as errors, ExitStack() as working:
            working.enter_context(MACHINE)
            if STOPPING.is_set():
                raise KeyboardInterrupt
            started = time.monotonic()
            with subprocess.Popen(
                self.command(subject),
                env=self.environment(subject, allocator, time_calls),
                cwd=self.scratch,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
            ) as process:
                output, cpu_seconds = attend(process, subject.dialogue, working.close)
            errors.seek(0)
            complaints = errors.read().decode(errors="replace")
        run = read_figures(f"{output}\n{complaints}", cpu_seconds)
        if process.returncode == 0 and "peak" in run.figures:
            return run
        if time.monotonic() - started >= TIMEOUT_SECONDS:
            raise RunFailed(allocator, f"still running after {TIMEOUT_SECONDS} s")
        raise RunFailed(allocator, explain(process.returncode, complaints))


def attend(process: Process, dialogue: Dialogue, sleeping: Callable[[], None]) -> tuple[str, float]:
    """Sees a process to its end. Returns what it said, and its CPU seconds."""
    deadline = threading.Timer(TIMEOUT_SECONDS, os.kill, [process.pid, signal.SIGKILL])
    deadline.start()
    try:
        output = ""
        # Its status will say why it hung up.
        with suppress(BrokenPipeError, EOFError):
            output = dialogue(process, sleeping)
        assert process.stdin
        with suppress(BrokenPipeError):
            process.stdin.close()
        _, status, usage = os.wait4(process.pid, 0)
    except BaseException:
        process.kill()
        raise
    finally:
        deadline.cancel()
    process.returncode = os.waitstatus_to_exitcode(status)
    return output, usage.ru_utime + usage.ru_stime


def explain(status: int, complaints: str) -> str:
    lines = [
        line for line in complaints.splitlines() if not re.match("latency:|peak:|lazy:|$", line)
    ]
    ending = f"exit status {status}" if status >= 0 else str(signal.strsignal(-status))
    return f"{lines[-1]} ({ending})" if lines else ending


def ashlar_settings() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name.startswith("ASHLAR_")}
