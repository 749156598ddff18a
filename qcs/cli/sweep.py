"""``qcs sweep``."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from qcs.cli.describe import HEADINGS
from qcs.cli.output import shown, table
from qcs.cli.running import Workers
from qcs.io.reports import json_text
from qcs.sweeps.folder import TABLE, plot_name
from qcs.sweeps.grid import Grid
from qcs.sweeps.plan import read_plan
from qcs.sweeps.result import RECORD
from qcs.sweeps.run import run_grid

_SHOWN = 60  # rows


def sweep(
    plan: Path,
    *,
    output: Annotated[Path, Parameter(alias="-o")] = Path("results"),
    json: bool = False,
    workers: Workers = Workers(),
) -> None:
    """Predict and simulate a grid of settings. The same command resumes a run that was cut short.

    Parameters
    ----------
    plan
        A TOML file whose keys are the options of qcs simulate, each with a value or a list, such
        as bits = [1, 2, 3].
    output
        The folder for the table, the plot, the record and the finished trials.
    json
        Print JSON for programs, in place of a table.
    """
    grid = Grid(read_plan(plan))
    with workers.started("Sweeping") as options:
        result = run_grid(grid, output, **options)
    if json:
        print(json_text(asdict(result)))
        return
    from qcs.sweeps.plot import page_count

    names = HEADINGS | {"delta": "δ", "rho": "ρ"}
    keys = [*(result.varied or ["quantizer"]), "lam", "predicted", "simulated", "stderr"]
    print(table(result.rows[:_SHOWN], {key: names.get(key, key) for key in keys}))
    if len(result.rows) > _SHOWN:
        print(f"and {len(result.rows) - _SHOWN:,} more rows")
    count = page_count(result)
    plots = plot_name(1) + (f" to {plot_name(count)}" if count > 1 else "")
    print("\n" + shown(f"{TABLE}, {plots} and {RECORD} are in {output}"))
