"""Names that every docstring example may use."""

import numpy as np
import pytest

import qcs


@pytest.fixture(autouse=True)
def _example_names(doctest_namespace):
    doctest_namespace.update(np=np, qcs=qcs)
