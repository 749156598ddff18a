"""The package's face."""

import subprocess
import sys

import qcs


def test_importing_loads_nothing_slow():
    code = "import sys, qcs; qcs.lloyd_max(3)([0.5]); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert "qcs.design.lloyd_max" in loaded.stdout.split()
    assert not {"numba", "matplotlib"} & set(loaded.stdout.split())


def test_every_public_name_loads_and_is_documented():
    for name in qcs.__all__:
        value = getattr(qcs, name)
        assert value.__name__ == name
        assert value.__doc__, name
