"""Runs every benchmark, prints the full tables, and writes the page that sums them up."""

import itertools
import os
import re
import statistics
import string
import textwrap
from importlib import metadata
from pathlib import Path

import chart
import cliffs
import contest
import forms
import peer_native
import scaling
from contest import Row
from timing import format_table
from workloads import OTHER_WORKLOADS, WORKLOADS, Case, read_cases

_TEMPLATE = Path(__file__).parent / "performance.md.in"
_LISTS = {"main": WORKLOADS, "other": OTHER_WORKLOADS}
_PACKAGES = {"PyTorch": "torch", "onnxruntime": "onnxruntime"}
_PACKAGES |= {"OpenVINO": "openvino", "IREE": "iree-base-compiler"}
#: The cost model is fitted to layers of lower seeds.
_FRESH_SEEDS = range(4000, 4300)

#: The measured rows, keyed by the name of the workload list and the number of threads.
Results = dict[tuple[str, int], list[Row]]


def _wrap(text: str) -> str:
    return textwrap.fill(text, 100, break_on_hyphens=False)


def _describe_machine(contenders: list[str]) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    versions = [
        f"{name} {metadata.version(package)}"
        for name, package in _PACKAGES.items()
        if name in contenders
    ]
    return _wrap(
        f"Measured on {os.cpu_count()} cores of {model[1] if model else 'an unnamed CPU'}, with "
        f"{', '.join(versions)} and oneDNN {peer_native.get_onednn_version()}."
    )


def _get_speedups(rows: list[Row], layout: str) -> list[float]:
    return [row.speedup for row in rows if row.layout == layout]


def _write_headline(rows: list[Row]) -> str:
    first, last = (statistics.median(_get_speedups(rows, layout)) for layout in ("first", "last"))
    rivals = dict.fromkeys(name for row in rows for name in row.times)
    del rivals[contest.OURS], rivals[contest.FLOOR]
    return _wrap(
        f"On {len(rows) // 2} layers of real networks and one thread, the median layer is "
        f"{first:.1f} times as fast as in the fastest other contender with channels first, and "
        f"{last:.1f} times with channels last. The contenders are {', '.join(rivals)}."
    )


def _format_summary(results: Results) -> str:
    cells = []
    for ((name, threads), rows), layout in itertools.product(results.items(), ("first", "last")):
        if speedups := _get_speedups(rows, layout):
            floor = statistics.geometric_mean(r.over_floor for r in rows if r.layout == layout)
            figures = statistics.median(speedups), statistics.geometric_mean(speedups)
            label = [name, str(threads), layout]
            cells.append(label + [f"{x:.2f}" for x in (*figures, min(speedups), floor)])
    header = ["list", "threads", "channels", "median", "geometric mean", "least", "over the floor"]
    return format_table(header, cells)


def _describe_indices(results: Results) -> str:
    rows = [row for name in _LISTS for row in results[name, 1] if row.has_indices]
    if not rows:
        return ""
    floors = [row.over_floor for row in rows]
    return _wrap(
        f"On one thread, the {len(rows)} cases with indices take "
        f"{statistics.geometric_mean(floors):.2f} times as long as the floor in the geometric "
        f"mean, and {max(floors):.2f} times at most."
    )


def _format_losses(results: Results) -> str:
    losses = [
        [row.name, row.layout, str(threads), row.fastest_rival, f"{row.speedup:.2f}"]
        for (_, threads), rows in results.items()
        for row in rows
        if row.speedup < 0.995
    ]
    header = ["workload", "channels", "threads", "fastest", "its time over ours"]
    return format_table(header, losses) if losses else "No contender was faster on any case."


def _format_scaling() -> str:
    comparisons = {
        "A window of 63x63 over one of 7x7": scaling.compare_windows,
        "A moving mean over 10,000 against one over 100": scaling.compare_moving_means,
        "An input of 1 GB over one of 100 MB": scaling.compare_sizes,
    }
    cells = []
    for header, compare in comparisons.items():
        ratios = dict(compare())
        print(format_table([header, "ratio"], ([n, f"{r:.2f}"] for n, r in ratios.items())), "\n")
        cells.append([header, f"{min(ratios.values()):.1f}", f"{max(ratios.values()):.1f}"])
    return format_table(["time, on several inputs", "least", "most"], cells)


def _describe_overheads(only: str) -> str:
    cases = [Case(*entry) for entry in read_cases(WORKLOADS, only)]
    constant = scaling.time_compiles(case.source() for case in cases)
    dynamic = scaling.time_compiles(map(forms.write_fully_dynamic, cases))
    ours, theirs = scaling.time_tiny_calls()
    return _wrap(
        f"Compiling a layer takes {1e3 * statistics.median(constant):.0f} ms in the median, and "
        f"{1e3 * max(constant):.0f} ms at most. With all sizes and the window dynamic, it takes "
        f"{statistics.median(dynamic):.1f} s and {max(dynamic):.1f} s. A cached call of "
        f"`mp.max_pool` on 16 elements takes {1e6 * ours:.1f} µs, and PyTorch's takes "
        f"{1e6 * theirs:.1f} µs."
    )


def write(folder: Path, contenders: dict[str, contest.Contender], only: str) -> None:
    """Runs the benchmarks, and writes performance.md and its chart to `folder`.

    If `only` selects some workloads, the files go to the subfolder "partial", and the slow
    measurements of drawn layers and of scaling are skipped.
    """
    folder = folder / "partial" if only else folder
    results: Results = {(name, threads): [] for name in _LISTS for threads in (1, 2)}
    for name, path in _LISTS.items():
        for case in (Case(*entry) for entry in read_cases(path, only)):
            for threads in (1, 2):
                results[name, threads].append(contest.measure(case, contenders, threads))
    for (name, threads), rows in results.items():
        print(f"The {name} list on {threads} thread(s), in microseconds\n")
        print(contest.format_rows(rows, list(contenders)), end="\n\n")
    form_rows = forms.measure_all(only, threads=1)
    print(forms.format_rows(form_rows), end="\n\n")
    drawn = [] if only else cliffs.measure_all(_FRESH_SEEDS, threads=1)
    print(cliffs.format_worst(drawn, count=10), end="\n\n")

    fields = {
        "headline": _write_headline(results["main", 1]),
        "machine": _describe_machine(list(contenders)),
        "summary": _format_summary(results),
        "indices": _describe_indices(results),
        "losses": _format_losses(results),
        "drawn": "" if only else _wrap(cliffs.summarize(drawn)),
        "forms": forms.summarize(form_rows),
        "scaling": "" if only else _format_scaling(),
        "overheads": _describe_overheads(only),
    }
    folder.mkdir(parents=True, exist_ok=True)
    chart.draw(results["main", 1], folder / "performance.svg")
    page = string.Template(_TEMPLATE.read_text(encoding="utf-8")).substitute(fields)
    (folder / "performance.md").write_text(page, encoding="utf-8")
