"""Reads the solver's CSV files, also while they grow."""

import csv
from array import array
from pathlib import Path

import numpy as np

from ._problems import reading, warn
from ._types import Table


def read_table(path: Path, key: str) -> Table:
    """Returns the columns by name. The header must have a column named `key`."""
    values = array("d")
    damaged = []
    with reading(path), path.open(encoding="utf-8-sig", errors="replace") as file:
        names = next(csv.reader([file.readline(1 << 26).strip("\0")]), [])
        if key not in names:
            raise ValueError(f"line 1 is not a header with commas and the column '{key}'")
        for number, line in enumerate(file, 2):
            if not line.strip():
                continue
            if not line.endswith("\n"):
                # The cut may lie inside the last number, where the row would still parse.
                warn(f"{path}, line {number}: this last row is cut off, and is left out.")
                break
            try:
                row = [float(word.strip('"\n')) for word in line.split(",")]
            except ValueError:
                row = []
            if len(row) == len(names):
                values.extend(row)
            else:
                damaged.append(number)
        if not values:
            raise ValueError(f"it has no whole row of {len(names)} numbers")
    if damaged:
        warn(
            f"{path}, line {damaged[0]}: this is not a row of {len(names)} numbers. "
            f"Rows left out: {len(damaged)}."
        )
    return dict(zip(names, np.asarray(values).reshape(-1, len(names)).T, strict=True))
