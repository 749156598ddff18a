"""Results as CSV and JSON."""

import csv
import io
import json
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

Row = Mapping[str, Any]


def csv_bytes(rows: Sequence[Row], digits: int = 17) -> bytes:
    """A table with a header. What is missing or NaN is left empty."""

    def cell(value: Any) -> Any:
        if isinstance(value, str):
            # A spreadsheet would run these as formulas.
            return "'" + value if value.lstrip().startswith(tuple("=+-@")) else value
        if isinstance(value, float):
            return "" if math.isnan(value) else repr(float(f"{value:.{digits}g}"))
        return value

    text = io.StringIO()
    names = list(dict.fromkeys(name for row in rows for name in row))
    writer = csv.DictWriter(text, names, lineterminator="\n")
    writer.writeheader()
    writer.writerows({name: cell(value) for name, value in row.items()} for row in rows)
    return text.getvalue().encode(errors="replace")


def json_text(value: Any) -> str:
    """Strict JSON, in which NaN and infinity are ``null``."""

    def plain(item: Any) -> Any:
        if isinstance(item, np.ndarray | np.generic):
            item = item.tolist()
        if isinstance(item, Mapping):
            return {name: plain(entry) for name, entry in item.items()}
        if isinstance(item, list | tuple):
            return [plain(entry) for entry in item]
        return None if isinstance(item, float) and not math.isfinite(item) else item

    return json.dumps(plain(value), indent=2, allow_nan=False)
