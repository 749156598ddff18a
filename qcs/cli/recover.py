"""``qcs recover``."""

import math
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Group, Parameter

import qcs
from qcs.cli.options import Converter, Decoding, Picks, Source
from qcs.cli.output import Output, facts, shown
from qcs.cli.running import compilation_notice
from qcs.io.codes import read_codes
from qcs.io.signals import SignalFormat, signal_bytes, signal_format

_OWN = Parameter(group=Group("Your own codes", sort_key=0))
_AMPLITUDE = {
    "codes": "estimated from the codes",
    "side information": "the norm is side information",
    "assumed": "one bit cannot tell it, so the norm is side information: give --norm or --scale",
}


def recover(
    codes: Path,
    *,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    basis: str | None = None,
    lam: float | None = None,
    truth: Path | None = None,
    matrix: Annotated[Path | None, _OWN] = None,
    quantizer: Annotated[str | None, _OWN] = None,
    first_code: Annotated[str | None, _OWN] = None,
    norm: Annotated[float | None, _OWN] = None,
    shape: Annotated[tuple[int, int] | None, _OWN] = None,
    converter: Converter = Converter(),
    picks: Picks = Picks(),
    decoding: Decoding = Decoding(),
    report: Output = Output(),
) -> None:
    """Recover a signal in its own units, with nothing to tune.

    Parameters
    ----------
    codes
        A capture from qcs measure, or a file of your own codes or quantized values.
    output
        Write the signal to this .npy, .csv, .txt, .mat, .wav or .png file.
    basis
        Where the signal is sparse: identity, dct, tv, a wavelet such as sym8, or auto to try
        identity, dct and sym8. [default: auto for a capture, else identity]
    lam
        The weight, free of n. [default: chosen from the data]
    truth
        A file with the true signal, to judge the result by.
    matrix
        A file with the matrix, at any scale.
    quantizer
        Its table's file, or lloyd-max or uniform with --bits.
    first_code
        The code of the lowest cell, or levels for quantized values.
    norm
        The signal's norm, if you know it.
    shape
        Rows and columns, if the signal is an image flattened row by row.
    """
    report.check(output, inputs=[codes, truth, matrix, quantizer])
    if output:
        signal_bytes(output, [0.0] if output.suffix.lower() != ".png" else [[0.0]])
    like, arguments = SignalFormat(), {"norm": norm, "shape": shape}
    if matrix is None:
        data: tuple[Any, ...] = (capture := qcs.load_capture(codes),)
        if quantizer or first_code or converter != Converter():
            raise ValueError("a capture holds its own quantizer; leave out the options for it")
        like = SignalFormat(*capture.signal_format)
    else:
        if quantizer is None:
            raise ValueError("--matrix needs --quantizer: a table's file, or a design with --bits")
        table, arguments["noise"] = converter.quantizer(quantizer)[1], converter.noise
        cells = read_codes(codes, table, first_code=first_code, **vars(picks))
        data = qcs.read_matrix(matrix), cells, table
    known = (
        None if truth is None else qcs.read_signal(truth, **vars(picks) if matrix is None else {})
    )
    like = signal_format(truth) if truth and not any(like) else like
    with compilation_notice():
        found = qcs.recover(
            *data, basis=basis, decoder=decoding.one(Source()), lam=lam, **arguments
        )  # type: ignore[arg-type]

    names = (
        "basis",
        "lam",
        "tuning",
        "gain",
        "norm_source",
        "overload",
        "estimated_snr",
        "mean_counted",
    )
    values = {"shape": found.x.shape, "decoder": found.decoder.label}
    values |= {name: getattr(found, name) for name in names}
    lines = _summary(found)
    if known is not None:
        for counted, key in ((False, "snr_mean_removed"), (True, "snr_mean_counted")):
            values[key] = snr = found.snr(known, count_mean=counted)
            lines[f"SNR, {_mean(counted)}"] = f"{snr:.2f} dB"
        values["snr"] = found.snr(known)
        if found.x.ndim == 2:
            values["psnr"] = psnr = found.psnr(known, like.peak)
            lines["PSNR"] = (
                f"{psnr:.2f} dB, for a peak of {like.peak or known.max() - known.min():g}"
            )
    files = {output: signal_bytes(output, found.x, like=like)} if output else {}
    size = (8, 3.2) if found.x.ndim == 1 else (4.2 if known is None else 8, 4.3)
    report.deliver(
        values, [facts(lines)], lambda ax: qcs.plot_recovery(found, known, ax), files, size
    )


def _summary(found: qcs.Recovery) -> dict[str, Any]:
    chosen = "as given" if found.tuning == "given" else f"chosen by {found.tuning}"
    snr, rho = found.estimated_snr, getattr(found.decoder, "rho", None)
    return {
        "signal": f"{' × '.join(map(str, found.x.shape))} samples",
        "decoder": f"{found.decoder.label}, in the {found.basis} basis",
        "λ": None if math.isnan(found.lam) else f"{shown(found.lam)}, {chosen}",
        "share kept": rho and f"{shown(rho)}, {chosen}",
        "input gain": f"{found.gain:.3g} × the quantizer's scale; {_AMPLITUDE[found.norm_source]}",
        "overload": None
        if math.isnan(found.overload)
        else f"{100 * found.overload:.3g} % of the measurements",
        f"estimated SNR, {_mean(found.mean_counted)}": (
            "not known for this matrix, basis and decoder" if math.isnan(snr) else f"{snr:.1f} dB"
        ),
    }


def _mean(counted: bool) -> str:
    return "mean counted" if counted else "mean removed"
