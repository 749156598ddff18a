"""What a command prints and writes."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cyclopts import Group, Parameter

from qcs import checks
from qcs.io.atomic import require_writable, write_files
from qcs.io.reports import Row, json_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

OUTPUT = Group("Output", sort_key=9)


@Parameter(name="*", group=OUTPUT)
@dataclass(frozen=True, kw_only=True)
class Output:
    """Where results go.

    Parameters
    ----------
    json
        Print JSON for programs, in place of a table.
    plot
        Draw a picture to this .png, .pdf or .svg file.
    """

    json: bool = False
    plot: Path | None = None

    def check(self, *others: Path | None, inputs: Sequence[Path | str | None] = ()) -> None:
        """Refuse, before any work, outputs that could not be written or would destroy an input."""
        if self.plot:
            checks.choice("the plot's suffix", self.plot.suffix.lower(), (".png", ".pdf", ".svg"))
        # An input may be FILE:NAME.
        names = [name for path in inputs if path for name in (path, str(path).rpartition(":")[0])]
        taken = [Path(name).resolve() for name in names]
        for path in filter(None, (self.plot, *others)):
            require_writable(path)
            if path.resolve() in taken:
                raise ValueError(f"cannot write {path}: this command already reads or writes it")
            taken.append(path.resolve())

    def deliver(
        self,
        data: Any,
        text: Sequence[str],
        draw: "Callable[[Axes], object] | None" = None,
        files: Mapping[Path, bytes] | None = None,
        size: tuple[float, float] | None = None,
    ) -> None:
        """Write the plot and the other ``files``, all or none, then print ``data`` or ``text``."""
        contents = dict(files or {})
        if self.plot and draw:
            from qcs.figures import style

            figure, (ax,) = style.new_figure(size=size or style.SIZE)
            with style.styled():
                draw(ax)
            contents[self.plot] = style.figure_bytes(figure, self.plot.suffix)
        write_files(contents)
        written = "\n".join(f"Wrote {shown(str(path))}" for path in contents)
        print(json_text(data) if self.json else "\n\n".join(filter(None, [*text, written])))


def table(rows: Sequence[Row], headings: Mapping[str, str]) -> str:
    """Aligned columns under their ``headings``, without those that are empty throughout."""
    columns = []
    for name, heading in headings.items():
        cells = [shown(row.get(name)) for row in rows]
        if any(cell != "-" for cell in cells):
            width = max(map(len, [heading, *cells]))
            align = str.ljust if isinstance(rows[0].get(name), str) else str.rjust
            columns.append([align(cell, width) for cell in (heading, "─" * width, *cells)])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def facts(values: Mapping[str, Any]) -> str:
    """A name and a value on each line, without those that do not apply."""
    lines = {name: shown(value) for name, value in values.items() if shown(value) != "-"}
    width = max(map(len, lines), default=0)
    return "\n".join(f"{name.ljust(width)}  {value}" for name, value in lines.items())


def shown(value: Any) -> str:
    """Four digits of a number, a dash for what does not apply, and text as text."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "-"
    if isinstance(value, float):
        return f"{value:#.4g}".rstrip(".") if value else "0"
    return "".join(c if c.isprintable() else "?" for c in str(value))
