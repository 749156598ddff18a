"""The way in to the theory."""

from numpy.typing import ArrayLike

from qcs import checks
from qcs.arrays import Array
from qcs.decoders.base import Decoder
from qcs.decoders.lasso import SqrtLasso
from qcs.problem import Problem
from qcs.theory.prediction import Prediction
from qcs.theory.sampled import Sampling
from qcs.theory.spread import require_spread


def predict(
    problem: Problem,
    lam: ArrayLike | None = None,
    decoder: Decoder | None = None,
    *,
    n: int | None = None,
    samples: int | None = None,
    seed: int = 0,
) -> Prediction:
    """The limit of the error ‖x̂/μ − x₀‖² as n grows, with m/n fixed.

    Parameters
    ----------
    lam
        One weight or an array of them, free of n. By default the best.
    decoder
        By default the square-root LASSO, with the regularizer that suits the prior.
    n, samples, seed
        Where no closed form applies, so many signals of n entries are drawn, and the result has a
        ``stderr``. By default they have 65,536 entries in all.

    Raises
    ------
    NoTheoryError
        If no formula covers this problem and decoder.

    Examples
    --------
    >>> problem = qcs.Problem(qcs.lloyd_max(bits=3), qcs.SparseGaussian(rho=0.15), delta=0.75)
    >>> best = qcs.predict(problem)
    >>> round(best.error, 4), round(best.lam, 3), round(best.lam_crit, 3)
    (0.0385, 1.054, 0.364)
    """
    chosen, weights = checked(problem, lam, decoder)
    prediction = chosen.predict(problem, weights, Sampling(n, samples, seed))
    require_spread(problem)
    return prediction


def checked(
    problem: Problem, lam: ArrayLike | None, decoder: Decoder | None
) -> tuple[Decoder, Array | None]:
    """The decoder and the weights that a caller means."""
    checks.instance("problem", problem, Problem, "qcs.Problem(link, prior, delta)")
    decoder = SqrtLasso() if decoder is None else decoder
    checks.instance("decoder", decoder, Decoder, "qcs.SR3(kappa=5)")
    if lam is not None and not decoder.weighted:
        raise ValueError(f"{decoder.label} takes no lam, got {lam}")
    return decoder, None if lam is None else checks.weights("lam", lam).copy()
