"""Tests `cd_error` on seeded runs of a small chaotic flow, against the mean of one long run.

NUPHAR names the program.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

CASE = Path(__file__).resolve().parents[2] / "cases" / "validation" / "chaotic-drag.toml"
RUNS = 20
FEWEST_COVERED = 17
MOST_SCATTERS = 3
# The long run finds its start-up, and never meets this tolerance.
LONG = ["time.until=converged", "time.tolerance=1e-9", "time.end=10000"]
WAYS = {
    "to a fixed end": [],
    "until converged": ["time.until=converged", "time.tolerance=0.03", "time.end=10000"],
}


def run(seed: int, settings: list[str]) -> Any:
    """Returns the summary of one run."""
    with tempfile.TemporaryDirectory() as folder:
        flags = [f"--set={setting}" for setting in (f"initial.seed={seed}", *settings)]
        command = [os.environ["NUPHAR"], "run", str(CASE), "--quiet", "--out", folder, *flags]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode != 0:
            sys.exit(done.stderr)
        return json.loads(Path(folder, "summary.json").read_text(encoding="utf-8"))


def main() -> int:
    long = run(0, LONG)["bodies"]
    for name, body in long.items():
        print(f"{name}: the long mean is {body['cd_mean']:.4f} +- {body['cd_error']:.4f}")
    passed = True
    for way, settings in WAYS.items():
        summaries = [run(seed, settings) for seed in range(1, RUNS + 1)]
        print(f"{way}, at t = {statistics.mean(s['time'] for s in summaries):.0f} on average")
        for name, body in long.items():
            means = [s["bodies"][name]["cd_mean"] for s in summaries]
            errors = [s["bodies"][name]["cd_error"] for s in summaries]
            covered = sum(abs(m - body["cd_mean"]) <= e for m, e in zip(means, errors, strict=True))
            scatters = statistics.mean(errors) / statistics.stdev(means)
            is_good = covered >= FEWEST_COVERED and scatters < MOST_SCATTERS
            passed = passed and is_good
            print(
                f"  {name}: cd_error covers it in {covered} of {RUNS} runs, and is on average "
                f"{scatters:.2f} times their scatter: {'ok' if is_good else 'FAILED'}",
                flush=True,
            )
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
