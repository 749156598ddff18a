"""The plots of simulations and recoveries."""

import matplotlib as mpl
import numpy as np
import pytest

import qcs
from qcs.figures import style

NAME = r"_a$\bad{$"
PRIOR = qcs.SparseGaussian(0.15)
PROBLEM = qcs.Problem(qcs.Sign(), PRIOR, 0.75)


def recovery(x):
    return qcs.recover(qcs.measure(x, qcs.lloyd_max(3), 0.3), basis="dct")


PLOTS = {
    "curves": lambda ax: qcs.plot_curves(qcs.error_vs_lam({NAME: PROBLEM}, [1, 2], n=32), ax),
    "comparison": lambda ax: qcs.plot_comparison(
        qcs.compare({NAME: qcs.Sign()}, PRIOR, 1, n=32), ax
    ),
    "landscape": lambda ax: qcs.plot_landscape(qcs.lloyd_iteration([0.5, 2.0]), ax),
    "phase": lambda ax: qcs.plot_phase_diagram(qcs.phase_diagram([0.3, 0.7], [0.1, 0.4], n=9), ax),
    "image": lambda ax: qcs.plot_recovery(recovery(np.eye(9, 12)), np.eye(9, 12), ax),
}


@pytest.mark.parametrize("name", PLOTS)
def test_a_plot_returns_its_axes_keeps_text_and_changes_no_global_style(name):
    before, (figure, (ax,)) = mpl.rcParams.copy(), style.new_figure()
    assert PLOTS[name](ax) is ax
    picture = style.figure_bytes(figure, "svg").decode()
    assert mpl.rcParams.copy() == before
    assert ("_a" in picture and "bad{" in picture) == (name in ("curves", "comparison"))


def test_the_plot_of_a_long_signal_keeps_its_peaks():
    x = np.cos(np.arange(2**15) / 99)
    x[12345] = 7
    truth, _ = qcs.plot_recovery(recovery(x), x, style.new_figure()[1][0]).lines
    assert (truth.get_ydata().max(), len(truth.get_ydata()) < 10_000) == (7, True)
