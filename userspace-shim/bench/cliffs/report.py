# SPDX-License-Identifier: GPL-2.0 OR MIT
"""What a sweep found, for the terminal and for the manual."""

import shlex
import textwrap

from tables import machine, table

from .judging import (
    GENERATED_BOUNDS,
    LATENCY_MS,
    NAMED_BOUNDS,
    REAL_BOUNDS,
    TIME_FLOOR_MS,
    TURNS,
    Bounds,
    Score,
    Trial,
)
from .running import GLIBC, IDLE_SECONDS, JEMALLOC, MIMALLOC, ashlar_settings

WORST_SHOWN = 5
WORST_PUBLISHED = 3


def ranked(trials: list[Trial], measure: str) -> list[tuple[Trial, Score]]:
    """Worst first, by share of the limit."""
    scored = [(trial, score) for trial in trials if (score := trial.worst(measure))]
    return sorted(scored, key=lambda pair: -pair[1].load)


def rounded(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.1f}"


def peers(score: Score) -> list[str]:
    names = (peer.name for peer in (GLIBC, JEMALLOC, MIMALLOC))
    return [f"{name} {rounded(score.others[name])}" for name in names if name in score.others]


def describe(score: Score) -> str:
    unit = "ms" if score.figure in ("time", "latency") else "MiB"
    context = ", ".join(filter(None, [*peers(score), score.note, f"limit {rounded(score.limit)}"]))
    return f"{score.figure} {rounded(score.value)} {unit} ({context})"


def progress(trial: Trial) -> str:
    if trial.failure:
        return f"FAILED {trial.failure}"
    return "; ".join(
        f"OVER: {describe(score)}" if score.over else f"{score.figure} {cell(score)}"
        for measure in trial.measures
        for score in trial.medians(measure)
    )


def command(trial: Trial, variables: dict[str, str]) -> str:
    subject = trial.subject
    which = {"WORKLOAD": subject.words} if subject.words else {"ONLY": subject.name}
    words = (f"{name}={shlex.quote(value)}" for name, value in (variables | which).items() if value)
    return f"make bench-cliffs {' '.join(words)}"


def tally(trials: list[Trial], measures: list[str]) -> str:
    counts = [f"{sum(trial.over(m) for trial in trials)} in {m}" for m in measures]
    failed = sum(bool(trial.failure) for trial in trials)
    return f"Programs: {len(trials)}. Over a bound: {', '.join(counts)}. Failed: {failed}."


def summary(trials: list[Trial], measures: list[str], variables: dict[str, str]) -> str:
    """Every row that is over a bound, and at least the few worst."""
    lines = []
    for measure in measures:
        lines += ["", f"Worst in {measure}, as a share of the limit:"]
        for place, (trial, score) in enumerate(ranked(trials, measure)):
            if score.over or place < WORST_SHOWN:
                mark = "OVER" if score.over else "ok  "
                lines.append(f"{mark} {score.load:5.2f}  {trial.subject.name}: {describe(score)}")
                lines.append(f"{'':12}{command(trial, variables | {'MEASURES': measure})}")
    for trial in trials:
        if trial.failure:
            lines += ["", f"FAILED {trial.subject.name} {trial.failure}"]
            lines.append(f"{'':12}{command(trial, variables)}")
    return "\n".join([*lines, "", tally(trials, measures)])


def cell(score: Score) -> str:
    figures = [score.value, *([score.others[GLIBC.name]] if score.others else [])]
    return " / ".join(map(rounded, figures)) + (" (over)" if score.over else "")


def row(trial: Trial) -> list[str]:
    if trial.failure:
        return [trial.subject.name, "failed", "", "", "", "", ""]
    scores = {s.figure: s for measure in trial.measures for s in trial.medians(measure)}
    after = scores.get("idle") or scores.get("trimmed")
    columns = [scores.get("time"), scores.get("peak"), after, scores.get("latency")]
    judged_by_peers = [
        f"{s.figure}: {', '.join(peers(s)[1:])}"
        for measure in ("time", "memory")
        for s in trial.medians(measure)
        if MIMALLOC.name in s.others or s.figure == "idle"
    ]
    return [
        trial.subject.name,
        *(cell(s) if s else "" for s in columns),
        rounded(trial.lazy_mib) if trial.lazy_mib else "",
        "; ".join(judged_by_peers),
    ]


def stated(bounds: Bounds) -> str:
    return f"{bounds.time} × the CPU time and {bounds.memory} × the memory + {bounds.slack_mib} MiB"


def published(trials: list[Trial], measures: list[str], seed: int) -> str:
    drawn = [trial for trial in trials if trial.subject.part == "generated"]
    worst = [trial for m in measures for trial, _ in ranked(drawn, m)[:WORST_PUBLISHED]]
    worst += [trial for trial in drawn if trial.failure][:WORST_PUBLISHED]
    shown = [trial for trial in trials if trial not in drawn] + list(dict.fromkeys(worst))
    heading = ["Program", "CPU, ms", "Peak, MiB", "Trimmed or idle", "Slowest call, ms"]
    heading += ["Lazy at exit", "Peers"]
    caption = f"{trials[0].allocator.name} / glibc."
    if drawn:
        caption += (
            f" Numbered rows are the worst in each measure of {len(drawn)} workloads from seed "
            f"{seed}; ``make bench-cliffs SEED={seed} ONLY={drawn[0].subject.name}`` runs one."
        )
    settings = "".join(f" With ``{name}={value}``." for name, value in ashlar_settings().items())
    method = (
        f"{tally(trials, measures)} Against glibc, real programs may take {stated(REAL_BOUNDS)}; "
        f"named rows {stated(NAMED_BOUNDS)}; and numbered rows {stated(GENERATED_BOUNDS)}, or "
        f"else what jemalloc or mimalloc takes. Each time gets {TIME_FLOOR_MS} ms more, and no "
        f"call for less than 16 MiB may take {LATENCY_MS} ms of CPU time. Peaks include lazy "
        "pages, which the kernel may take back. Memory after a trim or idleness is anonymous "
        "memory. "
        f"Idleness is {IDLE_SECONDS} s with ``ASHLAR_BACKGROUND=1``, against the lower of glibc "
        "and jemalloc with its background thread. With survivors, memory is also within its "
        "bound if it is below both jemalloc's and mimalloc's. The allocators take turns, and "
        "each figure is from the median turn; one that is over is taken up to "
        f"{max(TURNS.values())} times.{settings}"
    )
    return (
        table(caption, [heading, *map(row, shown)])
        + f"{textwrap.fill(method, 80)}\n\n{machine()}\n"
    )
