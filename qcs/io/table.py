"""The columns of a text table, as numbers."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qcs.arrays import Array
from qcs.io.cells import cut, is_data, is_number, split, to_number
from qcs.io.reading import listed, quoted, require_room

_THOUSANDS = re.compile(r"\s*[+\-−]?[1-9]\d{0,2},\d{3}\s*")


class Table:
    """Rows of text under optional headers. A cell is converted only when its column is asked for.

    Parameters
    ----------
    rows, places
        The lines that hold data, and their line numbers in the file.
    headers
        The cells of the lines above them, nearest first: names, and perhaps units or a title.
    doubt
        Another way to read the file, for the message that asks for a column.
    """

    def __init__(
        self,
        rows: list[str],
        places: NDArray[np.integer[Any]],
        separator: str,
        headers: Sequence[list[str]] = (),
        doubt: str = "",
    ) -> None:
        self.rows, self.places, self.separator, self.doubt = rows, places, separator, doubt
        self.widths = Counter(map(len, split(rows, separator)))
        self.width = max(self.widths)
        require_room((len(rows), self.width))
        filled = self._filled()
        if filled[0] == 0 and headers and 1 < len(headers[0]) == filled[-1] and self._counts_rows():
            headers = [["", *headers[0]]]  # R leaves out the name of its index
        self.headers = [
            names + [""] * (self.width - len(names))
            for names in headers
            if len(names) > 1 or filled == [0]
        ]
        self.named_width = len(headers[0]) if headers and len(headers[0]) > 1 else None
        indexed = len(filled) > 1 and filled[0] == 0 and self.name(0) in ("", "Unnamed: 0")
        indexed = indexed and bool(self.name(filled[1])) and self._counts_rows()
        named = [index for index in range(self.width) if self.name(index)]
        self.columns = list(range(filled[indexed], max(filled + named) + 1))

    def name(self, index: int) -> str:
        """The header of a column, or an empty string."""
        return self.headers[0][index] if self.headers else ""

    def pick(self, column: str | None) -> int:
        """The column with this name or, failing that, this number from 1."""
        if column is None:
            rows = list(split(self.rows[:100] + self.rows[-100:], self.separator))
            candidates = [index for index in self.columns if not _is_prose(rows, index)]
            if len(candidates) == 1:
                return candidates[0]
        else:
            for names in self.headers:
                for spell in (str, lambda name: name.strip().casefold()):
                    found = [i for i in self.columns if spell(names[i]) == spell(column)]
                    if len(found) == 1:
                        return found[0]
            if column.isdecimal() and 1 <= int(column) <= len(self.columns):
                return self.columns[int(column) - 1]
        names_ = listed(
            quoted(self.name(i)) if self.name(i) else str(k) for k, i in enumerate(self.columns, 1)
        )
        problem = "it has" if column is None else f"{quoted(column)} is not exactly one of its"
        raise ValueError(
            f"{problem} {len(self.columns)} columns ({names_}); give column (--column or "
            f"FILE:NAME) as a name, a number from 1, or 'all' for an image{self.doubt}"
        )

    def numbers(self, columns: Sequence[int], *, gaps: bool = False) -> Array:
        """Some columns as a 2-D array. With ``gaps``, ±∞ passes and an empty cell is NaN."""
        self._require_even_rows(gaps)
        shape = (len(self.rows), len(columns))
        try:
            values = np.fromiter(map(float, self._cells(columns)), np.float64, math.prod(shape))
            if np.isfinite(values).all():
                return values.reshape(shape)
        except ValueError:
            pass
        return np.fromiter(self._convert(columns, gaps), np.float64).reshape(shape)

    def _convert(self, columns: Sequence[int], gaps: bool) -> Iterator[float]:
        """Each cell's value, minding decimal commas, and naming the first cell that has none."""
        comma = point = None
        surely_decimal = self.separator == ";"

        def place(position: int, cell: str) -> str:
            row, index = divmod(position, len(columns))
            name = self.name(columns[index])
            label = quoted(name) if name else columns[index] + 1
            return f"line {self.places[row]}, column {label}: {quoted(cell.strip())}"

        for position, cell in enumerate(self._cells(columns)):
            try:
                value = to_number(cell)
            except ValueError:
                value = math.nan
            if not math.isfinite(value) and not (gaps and (math.isinf(value) or not cell.strip())):
                fix = "correct it or delete the row"
                if math.isnan(value) and is_number(cell.strip()):
                    fix = "save the table without thousands separators"
                raise ValueError(f"{place(position, cell)} is not a finite number; {fix}")
            if "," in cell:
                comma = comma or place(position, cell)
                surely_decimal = surely_decimal or not _THOUSANDS.fullmatch(cell)
            elif "." in cell:
                point = point or place(position, cell)
            yield value
        if comma and point:
            raise ValueError(
                f"{comma} has a comma, but {point} has a point; save the table with one "
                "decimal mark and no thousands separators"
            )
        if comma and not surely_decimal:
            raise ValueError(
                f"{comma} may have a decimal comma or a thousands separator; save the table "
                "with decimal points and no thousands separators"
            )

    def _cells(self, columns: Sequence[int]) -> Iterator[str]:
        rows = split(self.rows, self.separator)
        if len(self.widths) > 1:
            rows = (row + [""] * (self.width - len(row)) for row in rows)
        picked = map(itemgetter(*columns), rows)
        return picked if len(columns) == 1 else chain.from_iterable(picked)

    def _filled(self) -> list[int]:
        """The columns that have anything in them."""
        empty = list(range(self.width))
        for row in split(self.rows, self.separator):
            if not (empty := [i for i in empty if i >= len(row) or not row[i].strip()]):
                break
        return sorted(set(range(self.width)) - set(empty))

    def _counts_rows(self) -> bool:
        """Whether the first column is whole numbers, or labels, with none repeated."""
        cells = [cut(row, self.separator)[0] for row in self.rows[:100]]
        labels = all(cell.isdecimal() or not is_number(cell) for cell in cells)
        return labels and len(set(cells)) == len(cells)

    def _require_even_rows(self, gaps: bool) -> None:
        """Refuse a row whose cells may have slipped into other columns."""
        expected = self.named_width or self.widths.most_common(1)[0][0]
        if set(self.widths) == {expected} or (gaps and not self.named_width):
            return
        least = 0 if gaps else min(expected, self.columns[-1] + 1)
        for place, row in zip(self.places, split(self.rows, self.separator), strict=True):
            if len(row) < least or "".join(row[expected:]).strip():
                hint = "; with decimal commas, separate the columns by semicolons"
                raise ValueError(
                    f"line {place} has {len(row)} cells where {expected} are expected"
                    + hint * (self.separator == "," and len(row) > expected)
                )


def _is_prose(rows: list[list[str]], index: int) -> bool:
    """Whether a column holds labels or remarks, and so cannot be the signal."""
    cells = [row[index].strip() for row in rows if index < len(row)]
    return any(cells) and not any(map(is_data, cells))
