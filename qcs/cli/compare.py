"""``qcs compare``."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import qcs
from qcs import catalog
from qcs.cli import describe
from qcs.cli.options import DEFAULT_BITS, Converter, Decoding, Picks, Source
from qcs.cli.output import Output, table
from qcs.cli.running import Trials, Workers
from qcs.theory.prediction import decibels

_HEADINGS = {
    "decoder": "decoder",
    "quantizer": "quantizer",
    "levels": "levels",
    "nsr": "σ²/μ²",
    "lam": "λ",
    "predicted": "predicted",
    "simulated": "simulated",
    "stderr": "± s.e.",
    "snr": "SNR dB",
    "shown_excess": "vs first",
}


def compare(
    *quantizers: str,
    delta: float = 0.75,
    lam: float | None = None,
    sweep_threshold: int | None = None,
    converter: Converter = Converter(),
    source: Source = Source(),
    picks: Picks = Picks(),
    decoding: Decoding = Decoding(),
    trials: Trials = Trials(),
    workers: Workers = Workers(),
    output: Output = Output(),
) -> None:
    """Predict and simulate several quantizers on the same draws, under the LASSO and SR3.

    Parameters
    ----------
    quantizers
        Names such as lloyd-max, uniform:4 and sign, or files with your own tables. A single file
        is set beside the designs of its size. [default: lloyd-max uniform]
    delta
        Measurements per unknown, m/n.
    lam
        The weight, free of n. [default: the best predicted for each]
    sweep_threshold
        Move this threshold of one quantizer through its range. 0 is the lowest, and -1 the top.
    """
    output.check(inputs=[source.signal, *quantizers])
    prior = source.build(picks, trials.n)
    decoders = decoding.build(source, ("lasso", "sr3"))
    shared = {"decoders": decoders, "matrix": source.matrix, "lam": lam, **vars(trials)}
    if sweep_threshold is None:
        links = _links(quantizers, converter)
        with workers.started() as options:
            outcomes = qcs.compare(links, prior, delta, **shared, **options)
        _report(outcomes, source, trials.seed, output)
        return
    if len(quantizers) > 1:
        raise ValueError(f"--sweep-threshold takes one quantizer, got {len(quantizers)}")
    link: Any = converter.link(quantizers[0] if quantizers else "lloyd-max")[1]
    with workers.started() as options:
        curves = qcs.error_vs_threshold(link, sweep_threshold, prior, delta, **shared, **options)
    rows = [row for curve in curves for row in curve.rows()]
    listed = [
        row
        for row in rows
        if not math.isnan(row["simulated"]) or row["threshold"] == curves[0].mark
    ]
    headings = {"series": "decoder", "threshold": "threshold"} | _HEADINGS
    text = [table(listed if trials.trials else rows, headings)]
    data = {"original": curves[0].mark, "results": rows}
    output.deliver(data, text, lambda ax: qcs.plot_curves(curves, ax))


def _links(names: Sequence[str], converter: Converter) -> dict[str, qcs.Link]:
    """Each link under its own label. Designs take the size and scale of the first table."""
    tables = {name: converter.link(name) for name in names if Path(name).is_file()}
    levels = 2**DEFAULT_BITS
    if tables:
        first = next(iter(tables.values()))[1]
        quantizer: Any = getattr(first, "quantizer", first)
        levels, converter = len(quantizer.levels), replace(converter, scale=quantizer.scale)
    if len(names) == len(tables) <= 1:
        names = [*catalog.DESIGNS, *names]
    links: dict[str, qcs.Link] = {}
    for name in dict.fromkeys(names):
        label, link = tables.get(name) or converter.link(name, levels)
        links[name if label in links else label] = link
    return links


def _report(outcomes: Sequence[qcs.Outcome], source: Source, seed: int, output: Output) -> None:
    setting, rows, labels = describe.setting(outcomes[0].problem, source), [], {}
    if run := outcomes[0].simulation:
        setting |= describe.size(run, seed)
    firsts: dict[str, qcs.Outcome] = {}
    for index, outcome in enumerate(outcomes):
        link, run, theory = outcome.problem.link, outcome.simulation, outcome.prediction
        first = firsts.setdefault(outcome.decoder.label, outcome)
        excess, spread = outcome.excess_over(first)
        levels = getattr(getattr(link, "quantizer", link), "levels", None)
        result: Any = run or theory
        rows.append(
            {
                "decoder": outcome.decoder.label,
                "quantizer": outcome.name,
                "levels": None if levels is None else len(levels),
                **describe.moments(link),
                "lam": result.lam,
                "predicted": theory.error if theory else None,
                "simulated": run.error if run else None,
                "stderr": run.stderr if run else None,
                "snr": decibels(result.error),
                "excess": excess,
                "excess_stderr": spread,
            }
        )
        if outcome is not first and not math.isnan(spread):
            labels[index] = f"{100 * excess:+.1f} ± {100 * spread:.1f} %"
    listed = [row | {"shown_excess": labels.get(index)} for index, row in enumerate(rows)]
    note = "Errors are ‖x̂/μ − x₀‖²."
    note += " 'vs first' is the simulated excess on the same draws." if labels else ""
    text = [describe.setting_line(setting), table(listed, _HEADINGS), note]
    width = max(5.2, 1 + 1.5 * len(outcomes) / len(firsts))

    def draw(ax: Any) -> None:
        from qcs.figures.style import plain

        qcs.plot_comparison(outcomes, ax)
        short = setting | {"signal": source.signal.name} if source.signal else setting
        ax.figure.supxlabel(
            plain(describe.setting_line(short).replace("\n", "\t")).replace(" n =", "\nn ="),
            size=9,
            color="0.3",
        )

    output.deliver(setting | {"results": rows}, text, draw, size=(width, 4.2))
