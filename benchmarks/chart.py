"""Draws the speedup of each case."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import ScalarFormatter

from contest import Row


def draw(rows: list[Row], path: Path) -> None:
    names = list(dict.fromkeys(row.name for row in rows))
    figure = Figure(figsize=(8, 1.4 + 0.27 * len(names)), layout="constrained")
    axes = figure.subplots()
    for layout, shift, color in (("first", -0.19, "#1f5fa8"), ("last", 0.19, "#e08a1e")):
        own = [row for row in rows if row.layout == layout]
        places = [names.index(row.name) + shift for row in own]
        lengths = [row.speedup - 1 for row in own]
        bars = axes.barh(places, lengths, 0.36, left=1, color=color, label=f"channels {layout}")
        axes.bar_label(bars, [f"{row.speedup:.1f}" for row in own], padding=2, fontsize=7)
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter(ScalarFormatter())
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.set_xlabel("speedup over the fastest of all other contenders, one thread")
    axes.legend(loc="upper right")
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "pool"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})
