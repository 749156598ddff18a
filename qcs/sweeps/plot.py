"""A sweep as pictures: one key along x, a few series to a panel, and a few panels to a page."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qcs.figures import style
from qcs.figures.curves import plot_curves
from qcs.simulation.curves import Curve
from qcs.sweeps.result import Row, Sweep

_SERIES, _PANELS, _COLUMNS = len(style.COLOURS), 9, 3
_NUMERIC = (
    "lam",
    "bits",
    "levels",
    "delta",
    "n",
    "rho",
    "noise",
    "kappa",
    "gain",
    "dither",
    "bit_error_rate",
    "scale",
    "block_size",
)
_NAMED = ("quantizer", "decoder", "prior", "signal", "regularizer")  # whose values need no key
_SYMBOLS = {"lam": "λ", "delta": "δ", "rho": "ρ", "kappa": "κ"}
Setting = tuple[tuple[str, Any], ...]


def page_count(sweep: Sweep) -> int:
    """How many figures `pages` gives."""
    return math.ceil(len(_panels(sweep, _across(sweep))) / _PANELS)


def pages(sweep: Sweep) -> Iterator[Figure]:
    """Figures that together show every point."""
    x = _across(sweep)
    panels = _panels(sweep, x)
    fixed = [key for key in sweep.plan if key not in (x, "seed", *sweep.varied)]
    heading = _label([(key, np.ravel(sweep.plan[key])[0]) for key in fixed])
    errors = [row[key] for row in sweep.rows for key in ("predicted", "simulated")]
    errors = [error for error in errors if error and error < math.inf]
    log = bool(errors) and max(errors) > 30 * min(errors)  # one kind of scale for every panel
    for start in range(0, len(panels), _PANELS):
        shown = panels[start : start + _PANELS]
        columns = 2 if len(shown) == 4 else min(len(shown), _COLUMNS)
        rows = math.ceil(len(shown) / columns)
        with style.styled():
            figure = Figure((style.SIZE[0] * columns, (style.SIZE[1] + 0.4) * rows + 0.5))
            key = "lines: predicted; markers: simulated ± s.e."
            figure.suptitle(f"{_wrapped(heading, 68 * columns)}\n{key}")
            for index, (title, curves) in enumerate(shown, 1):
                ax = plot_curves(curves, figure.add_subplot(rows, columns, index), log=log)
                _finish(ax, title, x, sweep.plan[x])
            lows, highs = zip(*(ax.get_ylim() for ax in figure.axes), strict=True)
            for ax in figure.axes:
                ax.set_ylim(min(lows), max(highs))
        yield figure


def _across(sweep: Sweep) -> str:
    """The number that takes the most values, or else the name that does."""
    counts = {key: sum(v != "best" for v in sweep.plan.get(key, ())) for key in _NUMERIC}
    if max(counts.values()) > 1:
        return max(counts, key=counts.__getitem__)
    names = [key for key in sweep.varied if key not in _NUMERIC]
    return max(names, key=lambda key: len(sweep.plan[key]), default="quantizer")


def _asked(row: Row, key: str) -> Any:
    return "best" if key in (row["tuned"] or "").split() else row[key]


def _panels(sweep: Sweep, x: str) -> list[tuple[str, list[Curve]]]:
    def setting(row: Row, keys: Sequence[str]) -> Setting:
        pairs = ((key, _asked(row, key)) for key in keys)
        return tuple((key, value) for key, value in pairs if key != x or value == "best")

    def grouped(inner: Sequence[str]) -> dict[Setting, dict[Setting, list[Row]]]:
        outer = [key for key in others if key not in inner]
        groups: dict[Setting, dict[Setting, list[Row]]] = {}
        for row in sweep.rows:
            series = groups.setdefault(setting(row, outer), {})
            series.setdefault(setting(row, [*inner, x]), []).append(row)
        return groups

    others = sorted((key for key in sweep.varied if key != x), key=lambda key: key not in _NAMED)
    inner = others[:1]  # the keys that vary within a panel
    for key in others[1:]:
        if max(map(len, grouped([*inner, key]).values())) <= _SERIES:
            inner.append(key)
    panels = []
    for title, series in grouped(inner).items():
        curves = [_curve(_label(each), rows, x, sweep.plan[x]) for each, rows in series.items()]
        size = math.ceil(len(curves) / math.ceil(len(curves) / _SERIES))
        panels += [(_label(title), curves[i : i + size]) for i in range(0, len(curves), size)]
    return panels


def _curve(label: str, rows: list[Row], x: str, values: list[Any]) -> Curve:
    """A row that does not depend on ``x`` stands at each of its values."""
    places = {v: v if x in _NUMERIC else i for i, v in enumerate(values) if v != "best"}
    table = np.array(
        [
            (place, row["predicted"], row["simulated"], row["stderr"])
            for row in rows
            for place in ([places[row[x]]] if _asked(row, x) in places else places.values())
        ],
        dtype=float,
    )
    label = label if len(label) <= 56 else f"{label[:27]}…{label[-28:]}"
    return Curve(label or "error", x, *table[table[:, 0].argsort()].T)


def _finish(ax: Axes, title: str, x: str, values: list[Any]) -> None:
    if title and (legend := ax.get_legend()):
        legend.set_title(_wrapped(title, 56))
    if x not in _NUMERIC:
        for line in ax.lines:  # names have no values between them
            if line.get_linestyle() != "None":
                line.set(linestyle="none", marker="_", markersize=22, markeredgewidth=1.4)
        names = [style.plain(str(value)[-24:]) for value in values]
        slant = {"rotation": 40, "ha": "right"} if sum(map(len, names)) > 40 else {}
        ax.set_xticks(range(len(names)), names, **slant)  # type: ignore[arg-type]
        ax.set_xlim(-0.5, len(names) - 0.5)
    elif max(numbers := [v for v in values if v != "best"]) > 30 * min(numbers) > 0:
        ax.set_xscale("log")


def _label(setting: Sequence[tuple[str, Any]]) -> str:
    def words(key: str, value: Any) -> str:
        text = f"{value:g}" if isinstance(value, float) else str(value)
        return text if key in _NAMED else f"{_SYMBOLS.get(key, key)} = {text}"

    return ", ".join(words(key, value) for key, value in setting if value is not None)


def _wrapped(text: str, width: int) -> str:
    return textwrap.fill(style.plain(text).replace(" = ", "\xa0=\xa0"), width)
