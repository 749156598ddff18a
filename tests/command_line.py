"""Running the command line in this process."""

import contextlib
import io
import json
import shlex
from pathlib import Path

from qcs.cli import main


def run(command):
    """The exit status, the output and the errors."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = main(shlex.split(command))
    return status, out.getvalue(), err.getvalue()


def text(command):
    """The output of a command that succeeds."""
    status, out, err = run(command)
    assert status == 0, err
    return out


def data(command):
    """Its JSON, which must be strict."""

    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads(text(f"{command} --json"), parse_constant=refuse)


def refusal(command):
    """The one line of a command that fails, and prints and writes nothing else."""
    before = {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}
    status, out, err = run(command)
    (line,) = [line for line in err.splitlines() if "compiling" not in line]
    assert (status != 0, out, line.startswith("qcs: error: ")) == (True, "", True)
    assert before == {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}
    return line
