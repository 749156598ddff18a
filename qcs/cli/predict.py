"""``qcs predict``."""

import math
from dataclasses import asdict
from typing import Any

import numpy as np

import qcs
from qcs.cli import describe
from qcs.cli.options import Converter, Decoding, Numbers, Picks, Source
from qcs.cli.output import Output, facts, table
from qcs.theory.choice import denoiser_for
from qcs.theory.sampled import Sampling
from qcs.theory.transition import statistical_dimension


def predict(
    quantizer: str = "lloyd-max",
    *,
    delta: float = 0.75,
    lam: Numbers = None,
    twin: bool = False,
    max_min: bool = False,
    converter: Converter = Converter(),
    source: Source = Source(),
    picks: Picks = Picks(),
    decoding: Decoding = Decoding(),
    output: Output = Output(),
) -> None:
    """Predict the recovery error ‖x̂/μ − x₀‖², in the limit of many unknowns.

    Parameters
    ----------
    quantizer
        lloyd-max, uniform, sign, linear, relu, clip:LEVEL, a table's file, or your own link or
        function as FILE.py:NAME.
    delta
        Measurements per unknown, m/n.
    lam
        One or more weights, free of n. [default: the best]
    twin
        Replace the link by its linear twin μx + σz.
    max_min
        Also solve the paper's max-min program, and report its saddle point.
    """
    output.check(inputs=[source.signal, quantizer])
    label, link = converter.link(quantizer)
    label, link = (f"linear twin of {label}", link.linear_twin()) if twin else (label, link)
    problem = qcs.Problem(link, source.build(picks), delta, source.matrix)
    decoder = decoding.one(source)
    if output.plot and not decoder.weighted:
        raise ValueError(f"--plot draws the error against λ, and {decoder.label} has none")
    result = qcs.predict(problem, lam[0] if lam and len(lam) == 1 else lam, decoder)
    setting, values = describe.setting(problem, source), describe.columns(result)
    regularizer = getattr(decoder, "regularizer", None)
    limits = {"lam_crit": result.lam_crit, "transition": math.nan, "bound": result.bound}
    if decoder.weighted or result.bound:
        denoiser = denoiser_for(problem, qcs.L1() if result.bound else regularizer, Sampling())
        limits["transition"] = float(statistical_dimension(denoiser))
    data: dict[str, Any] = {"quantizer": label, **describe.moments(link), "decoder": decoder.label}
    data |= setting | values | limits
    notes = {
        "λ_crit, below which the fit is exact": result.lam_crit or None,
        "δ needed for exact recovery without noise": limits["transition"],
    }
    text = [
        f"{describe.link_line(label, link, decoder)}\n{describe.setting_line(setting)}",
        table(
            describe.rows(values),
            describe.HEADINGS | ({"error": "error at most"} if result.bound else {}),
        ),
        facts(notes),
    ]
    if max_min:
        if type(decoder) is not qcs.SqrtLasso:
            raise ValueError(f"--max-min is for the square-root LASSO, got {decoder.label}")
        saddles = [
            {"lam": w, **asdict(qcs.max_min(problem, w, regularizer))}
            for w in np.ravel(result.lam).tolist()
        ]
        data["max_min"] = saddles
        names = {
            "lam": "λ",
            "alpha": "α",
            "beta": "β",
            "tau": "τ",
            "error": "error",
            "cost": "cost",
        }
        text.append("The max-min program:\n" + table(saddles, names))

    def draw(ax: Any) -> None:
        weights = np.ravel(result.lam)
        span = weights if len(weights) > 1 else (weights[0] or 1.0) * np.linspace(0.1, 2.5, 13)
        qcs.plot_curves(qcs.error_vs_lam({label: problem}, span, decoder=decoder, trials=0), ax)

    output.deliver(data, text, draw)
