"""Compares the histories of two runs of one case, such as a CPU's and a GPU's.

Usage: python3 tests/validation/compare.py FOLDER FOLDER

For each column, it prints the largest difference between the runs, and the largest absolute value
in the first run.
"""

import csv
import math
import sys
from pathlib import Path


def read_columns(path: Path) -> dict[str, list[float]]:
    """Reads a CSV file of numbers, and returns its columns by their headings."""
    with path.open(encoding="utf-8", newline="") as file:
        names, *rows = csv.reader(file)
    # A run that is still going may have written half of its last row.
    whole = [row for row in rows if len(row) == len(names) and row[-1]]
    return {name: [float(row[k]) for row in whole] for k, name in enumerate(names)}


def largest(values: list[float]) -> float:
    """Returns the largest absolute value, or NaN if any of the values is NaN."""
    return max(map(abs, values), key=lambda v: (math.isnan(v), v), default=0.0)


def main(folders: list[str]) -> str | None:
    if len(folders) != 2:
        return __doc__
    try:
        first, second = (read_columns(Path(folder) / "history.csv") for folder in folders)
    except (OSError, ValueError) as error:
        return f"error: {error}. Give two output folders of `nuphar run`."
    if first.keys() != second.keys() or first.get("step") != second.get("step"):
        return "error: the runs have different columns or steps. Compare two runs of one case."
    print(f"{'column':<32}{'difference':>12}{'value':>12}")
    for name, values in first.items():
        gap = largest([a - b for a, b in zip(values, second[name], strict=True)])
        print(f"{name:<32}{gap:>12.2e}{largest(values):>12.2e}")
    return None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
