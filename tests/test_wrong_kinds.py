"""An argument of the wrong kind is named in one short line."""

import numpy as np
import pytest

import qcs

Q, PRIOR, X = qcs.lloyd_max(3), qcs.SparseGaussian(0.1), np.arange(64.0)
PROBLEM = qcs.Problem(Q, PRIOR, 0.5)
MISTAKES = [
    ("path", lambda: qcs.write_signal(X, "x.csv")),
    ("path", lambda: qcs.save_capture("x.npz", qcs.measure(X, Q, 0.5))),
    ("path", lambda: qcs.read_signal(None)),
    ("folder", lambda: qcs.sweep({"bits": 1}, None)),
    ("progress", lambda: qcs.simulate(PROBLEM, n=8, progress=True)),
    ("decoders", lambda: qcs.compare({"q": Q}, PRIOR, 0.5, decoders=qcs.GAMP())),
    ("problems", lambda: qcs.error_vs_lam(PROBLEM, [1, 2])),
    ("problems", lambda: qcs.error_vs_lam({}, [1, 2])),
    ("bits", lambda: qcs.error_vs_bits(PRIOR, 0.5, bits=3)),
    ("curves", lambda: qcs.plot_curves(qcs.predict(PROBLEM))),
    ("outcomes", lambda: qcs.plot_comparison([qcs.predict(PROBLEM)])),
    ("rankings", lambda: qcs.plot_budget(PROBLEM)),
    ("prior", lambda: qcs.Problem(Q, X, 0.5)),
    ("quantizer", lambda: qcs.measure(X, qcs.FrontEnd(Q, dither=1, subtractive=True), 0.5)),
]


@pytest.mark.parametrize(("name", "mistake"), MISTAKES)
def test_it_is_named(name, mistake):
    with pytest.raises(ValueError, match=name) as caught:
        mistake()
    (line,) = str(caught.value).splitlines()
    assert len(line) < 160
