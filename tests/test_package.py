"""The package's face."""

import subprocess
import sys
import tomllib
from pathlib import Path

import qcs
from qcs.cli import main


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


def test_the_command_knows_its_version(capsys):
    project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text("utf-8"))
    assert main(["--version"]) == 0
    assert capsys.readouterr().out.strip() == project["project"]["version"]
