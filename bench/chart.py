"""Draws the headline workloads and the scaling curves from the benchmark's samples.

Usage: python3 chart.py RESULTS.csv CHART.svg

To add a panel, add a line to BAR_WORKLOADS or CURVE_WORKLOADS. Whatever the run did not measure is
left out.
"""
# Debian's matplotlib has no type annotations.
# mypy: disable-error-code="import"

import csv
import sys
from collections import defaultdict
from statistics import median

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox

# Each workload's name in the benchmark, and its title here.
BAR_WORKLOADS = {
    "locked-get": "lock + get + unlock",
    "acquire": "acquire + release",
    "churn": "remove + insert",
    "churn-heap": "remove + free + malloc + insert",
    "reads-90": "90% reads",
}
CURVE_WORKLOADS = {
    "locked-get": "lock + get + unlock",
    "churn": "remove + insert",
}
# The contenders that are drawn, in order.
COLOURS = {
    "hantab": "#0b5cd5",
    "hantab-in-insert": "#5b9bf5",
    "hantab-at-once": "#a5c8fa",
    "sharded-slab": "#e08a00",
    "sharded-slab-take": "#b8a100",
    "rculfhash": "#1a9a6c",
    "mutex": "#d9534f",
    "rwlock": "#4fb3d1",
    "unsynchronised": "#9aa3ad",
}
# A bar longer than this many times its panel's median is cut short, or it would flatten the rest.
OUTLIER_FACTOR = 4

POINT = 1 / 72  # in inches
# Other lengths are in points, from the chart's top left corner.
MARGIN = 18
GAP = 12
COLUMN_WIDTH = 315
TITLE_HEIGHT = 17
BAR_PITCH = 14
CURVE_HEIGHT = 135
STYLE = {
    "figure.facecolor": "white",  # opaque, so that it can be read on a dark page too
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans"],
    "svg.fonttype": "none",  # text, which is much smaller than its outlines
    "svg.hashsalt": "hantab",  # otherwise the elements' ids are random
    "text.color": "#1f2328",
    "grid.color": "#d8dde3",
    "xtick.bottom": False,
    "ytick.left": False,
}

Samples = list[dict[str, str]]
# Median nanoseconds per operation in one workload, by thread count and then by contender.
Times = dict[int, dict[str, float]]


def median_times(samples: Samples, workload: str) -> Times:
    values: dict[int, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for sample in samples:
        if sample["workload"] == workload:
            values[int(sample["threads"])][sample["contender"]].append(float(sample["value"]))
    return {threads: {name: median(values[threads][name])
                      for name in COLOURS if name in values[threads]}
            for threads in sorted(values)}


def draw_bars(axes: Axes, times: dict[str, float]) -> None:
    outlier = OUTLIER_FACTOR * median(times.values())
    longest = max(time for time in times.values() if time <= outlier)
    axes.set(xlim=(0, 1), ylim=(len(times) - 0.5, -0.5))
    axes.set_axis_off()
    for row, (name, time) in enumerate(times.items()):
        length = 1.07 if time > longest else time / longest
        weight = "bold" if name.startswith("hantab") else "normal"
        font = {"va": "center_baseline", "weight": weight}
        axes.barh(row, length, height=0.75, color=COLOURS[name], clip_on=False)
        axes.text(-0.035, row, name, ha="right", **font)
        axes.text(length + 0.025, row, f"{time:.{1 if time < 100 else 0}f}", **font)
        if time > longest:
            axes.plot([1.02, 1], [row - 0.4, row + 0.4], color="white", lw=3, clip_on=False)


def draw_curves(axes: Axes, times: Times) -> None:
    # Backwards, so that the library is on top.
    for name in reversed(COLOURS):
        counts = [threads for threads in times if name in times[threads]]
        # Writers each have an unsynchronised map of their own, so its scaling means nothing.
        if counts and name != "unsynchronised":
            axes.plot(counts, [1000 * threads / times[threads][name] for threads in counts],
                      color=COLOURS[name], lw=3 if name == "hantab" else 1.5,
                      marker="o", markersize=4, clip_on=False)
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 4, 8]))
    axes.set(xlim=(min(times), max(times)), ylim=0, xlabel="threads", frame_on=False)
    axes.set_yticks(MaxNLocator(4).tick_values(0, axes.get_ylim()[1]))
    axes.grid(axis="y", clip_on=False)


def write(figure: Figure, left: int, top: int, text: str, size: float, bold: bool = False) -> None:
    figure.text(left, -top, text, size=size, weight="bold" if bold else "normal", va="top")


def add_panel(figure: Figure, title: str, column: int, top: int,
              indent: int, width: int, height: int) -> Axes:
    left = MARGIN + column * COLUMN_WIDTH
    write(figure, left, top, title, 10.5, bold=True)
    return figure.add_axes((left + indent, -(top + TITLE_HEIGHT + height), width, height))


def add_bar_panels(figure: Figure, samples: Samples, top: int) -> int:
    """A row for each workload, on the fewest threads and the most. Returns the top of the rest."""
    for workload, title in BAR_WORKLOADS.items():
        times = median_times(samples, workload)
        if not times:
            continue
        for column, threads in enumerate(sorted({min(times), max(times)})):
            heading = f"{title}, {threads} thread{'s' if threads > 1 else ''}"
            axes = add_panel(figure, heading, column, top,
                             indent=94, width=168, height=BAR_PITCH * len(times[threads]))
            draw_bars(axes, times[threads])
        top += TITLE_HEIGHT + BAR_PITCH * max(map(len, times.values())) + GAP
    return top


def add_curve_panels(figure: Figure, samples: Samples, top: int) -> int:
    """Two workloads to a row. Returns the top of the rest."""
    curves = [(title, times) for workload, title in CURVE_WORKLOADS.items()
              if len(times := median_times(samples, workload)) > 1]
    if not curves:
        return top
    write(figure, MARGIN, top, "Scaling: millions of operations a second on all threads together; "
          "higher is better. Colours as above.", 9.5)
    top += MARGIN
    row_height = TITLE_HEIGHT + CURVE_HEIGHT + 2 * MARGIN
    for index, (title, times) in enumerate(curves):
        row, column = divmod(index, 2)
        axes = add_panel(figure, title, column, top + row * row_height,
                         indent=36, width=240, height=CURVE_HEIGHT)
        draw_curves(axes, times)
    return top + (row + 1) * row_height


def draw_chart(samples: Samples, path: str) -> None:
    # The height is not known yet. So the figure is one point square, which makes points its unit,
    # and savefig extends it to the page.
    figure = Figure(figsize=(POINT, POINT))
    write(figure, MARGIN, MARGIN, f"libhantab {samples[0]['version']} beside its peers, "
          f"on {samples[0]['cpus']} CPUs", 13.5, bold=True)
    write(figure, MARGIN, 2 * MARGIN, "Median nanoseconds per operation on each thread; shorter is "
          "better. The unsynchronised map is not thread-safe.", 9.5)
    top = add_bar_panels(figure, samples, 3 * MARGIN + GAP // 2)
    bottom = add_curve_panels(figure, samples, top)
    page = Bbox.from_extents(0, -bottom * POINT, 2 * (MARGIN + COLUMN_WIDTH) * POINT, 0)
    # No date or version in the file, so that the same samples give the same bytes.
    figure.savefig(path, bbox_inches=page,
                   metadata={"Title": "libhantab beside its peers", "Date": None, "Creator": None})


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit("Usage: python3 chart.py RESULTS.csv CHART.svg")
    with open(sys.argv[1], newline="", encoding="utf-8") as file:
        samples = list(csv.DictReader(file))
    if not samples:
        sys.exit(f"{sys.argv[1]} has no samples")
    # From the defaults, so that a user's matplotlibrc changes nothing.
    matplotlib.style.use(["default", STYLE])
    draw_chart(samples, sys.argv[2])


if __name__ == "__main__":
    main()
