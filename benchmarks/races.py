"""Each solver against its peers, on the same problems at the same accuracy."""

import sys

import numpy as np

from benchmarks import problems
from benchmarks.worker import Worker

# The problems, the peers, and the ratio that qcs aims for.
RACES = {
    "sqrt": (problems.square_root, ["skglm"], 25),
    "squared": (problems.squared, ["scikit_learn", "celer", "skglm", "adelie"], 2),
    "path": (problems.path, ["lars_path"], 15),
    "pursuit": (problems.basis_pursuit, ["highs"], 50),
    "group": (problems.group, ["celer", "skglm", "adelie"], 2),
    "sr3": (problems.sr3, ["pysindy"], 20),
    "operator": (problems.operator, ["pylops", "spgl1"], 3),
}


def race(name, threads, cases, patience, adelie):
    """Print a table of times in ms. A dash means that the accuracy was not reached."""
    make, peers, target = RACES[name]
    peers = [peer for peer in peers if peer != "adelie" or adelie]
    workers = [
        Worker(e, threads, adelie if e == "adelie" else sys.executable) for e in ["ours", *peers]
    ]
    print(f"\n### {name}, {threads} thread{'s' * (threads > 1)}\n")
    print("| Case | qcs |", " | ".join(peers), "| Ratio |\n|---|" + "--:|" * (len(peers) + 2))
    ratios = []
    try:
        for label, data in make(problems.CASES[cases], 0 if cases == "tuning" else 1):
            times = np.array([worker.time(data, patience) for worker in workers])
            ratios.append(np.fmin.reduce(times[1:]) / times[0])
            cells = [_shown(value) for value in (*1e3 * times, ratios[-1])]
            print(f"| {label} |", " | ".join(cells), "|", flush=True)
    finally:
        for worker in workers:
            worker.close()
    known = np.array(ratios)[np.isfinite(ratios)]
    print(
        f"\nGeometric mean {np.exp(np.log(known).mean()):.1f}× (target {target}×), "
        f"least {known.min():.1f}×, over {len(known)} of {len(ratios)} cases."
    )


def _shown(value):
    return "-" if np.isnan(value) else f"{value:.0f}" if value >= 100 else f"{value:.3g}"
