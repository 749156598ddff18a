"""The decoders side by side."""

from typing import Any

import qcs
from qcs.figures.gallery.plate import Plate, plate_of


def side_by_side(quick: bool, **options: Any) -> Plate:
    """What a decoder gains by knowing the quantizer's cells. BIHT is told the sparsity."""
    n, trials = (256, 4) if quick else (1024, 30)
    links = {str(bits): qcs.lloyd_max(bits) for bits in range(1, 7)}
    decoders = qcs.SqrtLasso(), qcs.SR3(), qcs.GAMP(), qcs.BIHT()
    prior = qcs.SparseGaussian(rho=51 / 1024)
    outcomes = qcs.compare(links, prior, 0.5, decoders=decoders, n=n, trials=trials, **options)
    return plate_of(
        [
            qcs.Curve.through(d.label, "bits", {int(o.name): o for o in outcomes if o.decoder is d})
            for d in decoders
        ]
    )
