"""``qcs simulate``."""

import math
from contextlib import suppress
from typing import Any

import numpy as np

import qcs
from qcs.cli import describe
from qcs.cli.options import Converter, Decoding, Numbers, Picks, Source
from qcs.cli.output import Output, table
from qcs.cli.running import Trials, Workers
from qcs.simulation.curves import curve_over_lam


def simulate(
    quantizer: str = "lloyd-max",
    *,
    delta: float = 0.75,
    lam: Numbers = None,
    twin: bool = False,
    converter: Converter = Converter(),
    source: Source = Source(),
    picks: Picks = Picks(),
    decoding: Decoding = Decoding(),
    trials: Trials = Trials(),
    workers: Workers = Workers(),
    output: Output = Output(),
) -> None:
    """Simulate the recovery error ‖x̂/μ − x₀‖², beside its prediction if there is one.

    Parameters
    ----------
    quantizer
        lloyd-max, uniform, sign, linear, relu, clip:LEVEL, a table's file, or your own link or
        function as FILE.py:NAME.
    delta
        Measurements per unknown, m/n.
    lam
        One or more weights, free of n. [default: the best predicted]
    twin
        Replace the link by its linear twin μx + σz.
    """
    output.check(inputs=[source.signal, quantizer])
    label, link = converter.link(quantizer)
    label, link = (f"linear twin of {label}", link.linear_twin()) if twin else (label, link)
    problem = qcs.Problem(link, source.build(picks, trials.n), delta, source.matrix)
    decoder, weights = decoding.one(source), lam[0] if lam and len(lam) == 1 else lam
    with workers.started() as options:
        run = qcs.simulate(
            problem, trials.n, weights, trials.trials, trials.seed, decoder, **options
        )
    prediction = None
    with suppress(qcs.NoTheoryError):
        prediction = qcs.predict(problem, run.lam if decoder.weighted else None, decoder)
    setting = describe.setting(problem, source) | describe.size(run, trials.seed)
    values = describe.columns(run) | {"predicted": prediction.error if prediction else math.nan}
    data = {"quantizer": label, **describe.moments(link), "decoder": decoder.label}
    data |= setting | values | {"gap": run.gap, "errors": run.errors}
    headings = describe.HEADINGS | {"gap": "worst gap"}
    if prediction and prediction.bound:
        headings["predicted"] = "bound"
    text = [
        f"{describe.link_line(label, link, decoder)}\n{describe.setting_line(setting)}",
        table(describe.rows(values | {"gap": run.gap}), headings),
    ]

    def draw(ax: Any) -> None:
        if np.size(run.lam) > 1:
            qcs.plot_curves([curve_over_lam(label, problem, decoder, run.lam, run)], ax)
        else:
            qcs.plot_comparison([qcs.Outcome(label, problem, decoder, prediction, run)], ax)

    output.deliver(data, text, draw)
