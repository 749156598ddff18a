"""One entrant in a process of its own, which may have another Python and may be killed."""

import os
import pickle
import subprocess
import sys
import threading
import time
import warnings
from pathlib import Path

import numpy as np

from benchmarks import entrants, judge

_THREADS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")


def best_time(function, budget=0.6):
    """The least time of as many calls as fit in ``budget`` seconds."""
    times = []
    while sum(times) < budget and len(times) < 200:
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


class Worker:
    """Times an entrant. The first problem of each kind is run once more, to warm its kernels."""

    def __init__(self, entrant, threads, python=sys.executable):
        self.entrant, self.threads, self.python, self.process = entrant, threads, python, None

    def time(self, data, patience):
        """The best time at the accuracy asked for; NaN if no solve within ``patience`` has it."""
        if self.process is None:
            self.process = subprocess.Popen(
                [self.python, "-m", "benchmarks.worker", self.entrant],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                cwd=Path(__file__).parent.parent,
                env=os.environ | dict.fromkeys(_THREADS, str(self.threads)),
            )
        # Arrays go as plain bytes, which any numpy can read.
        plain = {
            key: (value.tobytes("A"), value.shape, "CF"[int(np.isfortran(value))])
            if isinstance(value, np.ndarray)
            else value
            for key, value in data.items()
        }
        pickle.dump(plain | {"threads": self.threads}, self.process.stdin)
        self.process.stdin.flush()
        best, limit = np.nan, 300
        while True:
            timer = threading.Timer(limit, self.process.kill)
            timer.start()
            line = self.process.stdout.readline()
            timer.cancel()
            if not line:
                self.close()
            if line in (b"", b"done\n"):
                return best
            best, limit = np.fmin(best, float(line)), patience

    def close(self):
        if self.process:
            self.process.kill()
            self.process.communicate()
        self.process = None


def serve(entrant):
    """Answer each problem with a line for each solve: its time if it counts, and otherwise NaN."""
    warnings.simplefilter("ignore")
    out = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    warm = set()
    while True:
        data = {
            key: np.frombuffer(value[0]).reshape(value[1], order=value[2]).copy("K")
            if isinstance(value, tuple)
            else value
            for key, value in pickle.load(sys.stdin.buffer).items()
        }
        if "operator" in data:
            import qcs

            data["A"] = getattr(qcs, data["operator"])(len(data["y"]), data["n"], data["seed"])
        measure = {"sqrt": judge.square_root, "path": judge.square_root, "sr3": judge.relaxed}
        accuracy = measure.get(data["work"], judge.squared)
        for solve, settings in getattr(entrants, entrant)(data):
            if data["work"] not in warm:
                warm.add(data["work"])
                solve(settings[0])
            print("nan", file=out)
            for setting in settings:
                start = time.perf_counter()
                x = solve(setting)
                spent = time.perf_counter() - start
                if accuracy(data, x() if callable(x) else x) <= data["accuracy"]:
                    print(spent, file=out)
                    if spent < 2:
                        print(best_time(lambda: solve(setting)), file=out)  # noqa: B023
                    break
                print("nan", file=out)
        print("done", file=out)


if __name__ == "__main__":
    serve(sys.argv[1])
