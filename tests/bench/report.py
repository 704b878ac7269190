"""A section's figures: as Markdown on the terminal, and between its markers in docs/."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"
HEAD = "| work | pareto | beside | ratio |\n|---|--:|---|--:|"


def amount(value: float, unit: str) -> str:
    for larger, size in {"s": 1e6, "ms": 1e3}.items():
        if unit == "us" and value >= size:
            return amount(value / size, larger)
    return f"{value:.3g} {unit}" if value < 999 else f"{value:,.0f} {unit}"


@dataclass
class Row:
    """Less is better, for both figures."""

    work: str
    ours: float
    beside: str = ""
    other: float | None = None
    unit: str = "us"

    def __str__(self) -> str:
        beside, ratio = self.beside, ""
        if self.other is not None:
            beside += f": {amount(self.other, self.unit)}"
            share = self.ours / self.other
            faster = share < 1 and self.unit in ("us", "s")
            ratio = f"{1 / share:.1f}x faster" if faster else f"{share:.2f}x"
        return f"| {self.work} | {amount(self.ours, self.unit)} | {beside} | {ratio} |"


@dataclass
class Plot:
    """Lines on logarithmic axes. Only `--save` draws it."""

    title: str
    x_label: str
    y_label: str
    lines: dict[str, dict[int, float]]

    def draw(self, path: Path) -> None:
        import matplotlib.figure

        figure = matplotlib.figure.Figure((7, 3.6), layout="constrained")
        axes = figure.subplots()
        for label, points in self.lines.items():
            axes.loglog(list(points), list(points.values()), "o-", label=label)
        ticks = sorted({x for points in self.lines.values() for x in points})
        axes.set_xticks(ticks, [f"{x:,}" for x in ticks])
        axes.set_xticks([], minor=True)
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter(lambda y, _: f"{y:g}" if f"{y:e}"[0] in "25" else "")
        axes.set(title=self.title, xlabel=self.x_label, ylabel=self.y_label)
        axes.grid(alpha=0.3, which="both")
        axes.legend()
        path.parent.mkdir(exist_ok=True)
        figure.savefig(path, dpi=110)


Item = Row | Plot | str


def table(head: str, rows: list[list[str]]) -> str:
    columns = head.split(", ")
    lines = [columns, ["---"] + ["--:"] * (len(columns) - 1), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def hardware() -> str:
    fields = dict(re.findall(r"(.+?)\s*: (.*)", Path("/proc/cpuinfo").read_text()))
    name = fields.get("model name", os.uname().machine)
    if "cpu family" in fields:  # A virtual machine's name often hides the generation.
        name += f" (family {fields['cpu family']}, model {fields['model']})"
    return f"Measured on {name}, {len(os.sched_getaffinity(0))} cores."


class Report:
    """Prints each item as it comes, since a section can take minutes."""

    def __init__(self, section: str) -> None:
        self.section = section
        self.text = ""
        self.in_table = False
        self.plot: Plot | None = None
        self.add(hardware())

    def add(self, item: Item) -> None:
        if isinstance(item, Plot):
            self.plot = item
            return
        text = f"{str(item).strip()}\n"
        if isinstance(item, Row) and not self.in_table:
            text = f"{HEAD}\n{text}"
        if self.text and not (self.in_table and isinstance(item, Row)):
            text = f"\n{text}"
        self.in_table = isinstance(item, Row)
        self.text += text
        print(text, end="", flush=True)

    def save(self) -> None:
        text, start = self.text, f"<!-- bench {self.section} -->\n"
        if self.plot:
            picture = f"images/bench-{self.section}.png"
            self.plot.draw(DOCS / picture)
            text += f"\n![{self.plot.title}]({picture})\n"
        for page in DOCS.glob("*.md"):
            before, found, rest = page.read_text().partition(start)
            if found:
                page.write_text(before + start + text + rest[rest.index("<!-- end -->") :])
