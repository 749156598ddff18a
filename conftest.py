"""Names that every docstring example may use."""

import matplotlib as mpl
import numpy as np
import pytest

import qcs

mpl.use("Agg")


@pytest.fixture(autouse=True)
def _example_names(doctest_namespace):
    doctest_namespace.update(np=np, qcs=qcs)
