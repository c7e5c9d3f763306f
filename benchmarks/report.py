"""Runs every benchmark, and writes the page on performance."""

import os
import re
import statistics
import string
import textwrap
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

import chart
import contest
import forms
import mlir_pool as mp
import peer_native
import scaling
from contest import FURTHER_PEERS, OURS, PEERS, Row
from timing import format_table
from workloads import OTHER_WORKLOADS, WORKLOADS, Case, read_cases

_TEMPLATE = Path(__file__).parent / "performance.md.in"
_LISTS = {"main": WORKLOADS, "other": OTHER_WORKLOADS}
_PACKAGES = {"PyTorch": "torch", "onnxruntime": "onnxruntime"}
_PACKAGES |= {"OpenVINO": "openvino", "IREE": "iree-base-compiler"}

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


def _mean(rows: list[Row], layout: str, measure: str) -> float:
    return statistics.geometric_mean(getattr(r, measure) for r in rows if r.layout == layout)


def _write_headline(rows: list[Row]) -> str:
    first, last = (_mean(rows, layout, "speedup") for layout in ("first", "last"))
    medians = [
        statistics.median(row.speedup for row in rows if row.layout == layout)
        for layout in ("first", "last")
    ]
    return _wrap(
        f"On {len(rows) // 2} layers of real networks and one thread, mlir-pool is {first:.1f} "
        "times as fast as the fastest of PyTorch, onnxruntime and oneDNN with channels first, and "
        f"{last:.1f} times with channels last, in the geometric mean. The medians are "
        f"{medians[0]:.1f} and {medians[1]:.1f}."
    )


def _find_losses(results: Results) -> Iterator[list[str]]:
    for (_, threads), rows in results.items():
        for row in rows:
            peer = min(row.times.keys() & {*PEERS, *FURTHER_PEERS}, key=row.times.__getitem__)
            if (ratio := row.times[peer] / row.times[OURS]) < 0.995:
                yield [row.name, row.layout, str(threads), peer, f"{ratio:.2f}"]


def _format_losses(results: Results) -> str:
    losses = list(_find_losses(results))
    header = ["workload", "channels", "threads", "fastest", "its time over ours"]
    return format_table(header, losses) if losses else "No peer was faster on any case."


def _format_ratios(header: str, ratios: Iterator[scaling.Ratio]) -> str:
    return format_table([header, "ratio"], ([name, f"{ratio:.2f}"] for name, ratio in ratios))


def write(folder: Path, contenders: dict[str, contest.Contender], only: str) -> None:
    """Runs the benchmarks, and writes performance.md and its chart to `folder`.

    If `only` selects some workloads, the files go to the subfolder "partial", and the slow
    measurements of how time grows with the window and the input are skipped.
    """
    folder = folder / "partial" if only else folder
    results: Results = {(name, threads): [] for name in _LISTS for threads in (1, 2)}
    for name, path in _LISTS.items():
        for case in (Case(*entry) for entry in read_cases(path, only)):
            for threads in (1, 2):
                results[name, threads].append(contest.measure(case, contenders, threads))
    fields = {
        f"{name}_{threads}": contest.format_rows(rows, list(contenders))
        for (name, threads), rows in results.items()
    }

    mp.set_num_threads(1)
    compiles = scaling.time_compiles(Case(*entry) for entry in read_cases(WORKLOADS, only))
    ours, theirs = scaling.time_tiny_calls()
    fields |= {
        "headline": _write_headline(results["main", 1]),
        "machine": _describe_machine(list(contenders)),
        "losses": _format_losses(results),
        "forms": forms.format_rows(forms.measure_all(WORKLOADS, only)),
        "windows": _format_ratios(
            "63x63 over 7x7", iter(()) if only else scaling.compare_windows()
        ),
        "sizes": _format_ratios(
            "ten times the input", iter(()) if only else scaling.compare_sizes()
        ),
        "overheads": _wrap(
            f"Compiling a layer takes {1e3 * statistics.median(compiles):.0f} ms in the median, "
            f"and {1e3 * max(compiles):.0f} ms at most. A cached call of `mp.max_pool` on 16 "
            f"elements takes {1e6 * ours:.1f} µs, and PyTorch's takes {1e6 * theirs:.1f} µs."
        ),
    }
    folder.mkdir(parents=True, exist_ok=True)
    chart.draw(results["main", 1], folder / "performance.svg")
    page = string.Template(_TEMPLATE.read_text(encoding="utf-8")).substitute(fields)
    (folder / "performance.md").write_text(page, encoding="utf-8")
