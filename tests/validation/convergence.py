"""Plots the error of each validation case against its number of cells.

Usage: scripts/validate --quick --json | python3 tests/validation/convergence.py PICTURE
"""

import json
import sys

from matplotlib.figure import Figure

if __name__ == "__main__":
    figure = Figure(figsize=(7.5, 4), layout="constrained")
    axes = figure.subplots()
    for row in json.load(sys.stdin):
        # Checks with a wide tolerance are left out: their references are too uncertain for this.
        if "levels" not in row or row["tolerance"] > 0.011 * (abs(row["reference"]) or 1):
            continue
        cells = [int(level) for level in row["levels"]]
        scale = abs(row["reference"]) or 1
        errors = [abs(value - row["reference"]) / scale for value in row["levels"].values()]
        axes.loglog(cells, errors, "o-", label=f"{row['case']}: {row['quantity']}")
    axes.loglog([10, 100], [5e-2, 5e-4], "k--", label="second order")
    axes.set(xlabel="N, the cells across", ylabel="relative error")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=8)
    figure.savefig(sys.argv[1], dpi=100)
