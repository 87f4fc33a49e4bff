"""An output folder."""

import json
import os
import tomllib
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from ._formats import open_grids
from ._points import Points, Surface, Tracers
from ._problems import OutputError, reading, tolerated, warn
from ._series import listed, series_in, timed_series_in
from ._snapshot import Part, Snapshot
from ._table import read_table
from ._types import Table

P = TypeVar("P", bound=Points)


class Run:
    """The output folder of `nuphar run`. Each part is read once, when it is first asked for.

    Damaged rows and files are left out, with a warning to the logger "nuphar_post".
    """

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        parts = (
            "history.csv",
            "summary.json",
            "fields",
            "lines",
            "slices",
            "surfaces",
            "isosurfaces",
            "tracers",
        )
        if not any(os.path.exists(self.folder / part) for part in parts):
            fault = "holds no results" if os.path.isdir(self.folder) else "is not a folder"
            raise OutputError(
                f"{self.folder} {fault}. Give the output folder of `nuphar run`, "
                "such as out/cylinder."
            )

    @cached_property
    def history(self) -> Table:
        """The columns of history.csv."""
        return read_table(self.folder / "history.csv", "time")

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The content of summary.json, or nothing where the run has not yet written one."""
        path = self.folder / "summary.json"
        return _document(path, json.loads) if path.exists() else {}

    @cached_property
    def snapshots(self) -> list[Snapshot]:
        """The snapshots of the whole grid, in the order of their times."""
        return _snapshots(self.folder / "fields")

    @cached_property
    def slices(self) -> dict[str, list[Snapshot]]:
        """The series of each [[slice]], by its name."""
        return {name: _snapshots(path) for name, path in series_in(self.folder / "slices").items()}

    @cached_property
    def tracers(self) -> dict[str, list[Tracers]]:
        """The series of each [[tracer]], by its name."""
        series = timed_series_in(self.folder / "tracers")
        return {name: _points(Tracers, "tracers", files) for name, files in series.items()}

    @cached_property
    def surfaces(self) -> dict[str, list[Surface]]:
        """The series of each body's surface, by the body's name."""
        series = timed_series_in(self.folder / "surfaces")
        return {name: _points(Surface, "surfaces", files) for name, files in series.items()}

    @cached_property
    def lines(self) -> dict[str, Table]:
        """The columns of each [[line]], by its name."""
        lines = {}
        for path in sorted(self.folder.glob("lines/*.csv")):
            with tolerated():
                lines[path.stem] = read_table(path, "x")
        return lines

    @cached_property
    def statistics(self) -> Snapshot:
        """The time means and Reynolds stresses of the last snapshot."""
        for last in self.snapshots[-1:]:
            if names := [n for n in last.names if n.startswith("mean_") or n == "reynolds_stress"]:
                return Snapshot(last._parts, names)
        raise OutputError(
            f"{self.folder} has no statistics. Add [statistics] to the case, and a field such as "
            "mean_velocity to output.fields."
        )

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r})"

    @property
    def _case_file(self) -> Path:
        """The run's copy of its case, which has another name where case.toml is the user's own."""
        copy = self.folder / "case-as-run.toml"
        return copy if copy.exists() else self.folder / "case.toml"

    @cached_property
    def _case(self) -> dict[str, Any]:
        return _document(self._case_file, tomllib.loads)


def _document(path: Path, parse: Callable[[str], Any]) -> dict[str, Any]:
    with tolerated(), reading(path):
        return dict(parse(path.read_text("utf-8-sig", "replace")))
    return {}


def _snapshots(folder: Path) -> list[Snapshot]:
    snapshots, faults = [], []
    for path, _ in listed(folder):
        try:
            snapshots.append(Snapshot([Part.whole(file) for file in open_grids(path)]))
        except OutputError as error:
            faults.append(error)
    if faults:
        warn(f"{faults[0]} Snapshots left out: {len(faults)}.")
    return sorted(snapshots, key=lambda snapshot: snapshot.time)


def _points(kind: type[P], what: str, files: list[tuple[Path, float]]) -> list[P]:
    series, faults = [], []
    for path, time in files:
        try:
            series.append(kind(path, time))
        except OutputError as error:
            faults.append(error)
    if faults:
        warn(f"{faults[0]} Files of {what} left out: {len(faults)}.")
    return sorted(series, key=lambda points: points.time)
