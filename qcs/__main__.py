"""``python -m qcs`` is the ``qcs`` command."""

from qcs.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
