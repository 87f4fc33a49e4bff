"""The program nuphar-post: runs a command, and turns its errors and warnings into messages."""

import sys
import warnings
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from . import _columns
from ._fields import scalar, split, surface_scalar
from ._options import parse
from ._problems import OutputError, collected
from ._run import Run


def _require_known(kind: str, wanted: Sequence[str], known: Sequence[str]) -> None:
    for name in wanted:
        if name not in known:
            some = ", ".join(known[:20]) + ", ..." * (len(known) > 20)
            remedy = f"Choose from {some}." if known else "The run has none."
            raise OutputError(f"--{kind}: there is no {kind} '{name}'. {remedy}")


def _check_names(runs: Sequence[Run], options: Namespace) -> None:
    """Refuses a mistyped name in a flag before anything slow starts."""
    if options.body:
        _require_known("body", options.body, [b for run in runs for b in _columns.all_bodies(run)])
    if options.field:
        series = [runs[0].snapshots, *runs[0].slices.values()]
        holders = {name: last for own in series for last in own[-1:] for name in last.names}
        walls = {
            n: last
            for own in runs[0].surfaces.values()
            for last in own[-1:]
            for n in last.names[1:]
        }
        for field in options.field:
            name = split(field, holders | walls)[0]
            _require_known("field", [name], list(holders | walls))
            if name in holders:
                scalar(holders[name]._thinned(64), field)
            else:
                surface_scalar(walls[name], field)
    for last in runs[0].snapshots[-1:] if options.plane else []:
        if len(last.coordinates) < 3:
            raise OutputError(f"--plane: {runs[0].folder} is a 2D run. Leave this flag out.")
        last.plane(*options.plane)


def _execute(options: Namespace, notes: list[str]) -> None:
    first = Path(options.folders[0])
    if (first / "sweep.csv").exists() and not (first / "history.csv").exists():
        if options.command != "plot" or len(options.folders) > 1:
            raise OutputError(f"{first} is a sweep. Plot it alone, or name the folder of a case.")
        from ._sweep import plot_sweep

        return plot_sweep(first / "sweep.csv", options.body or (), options.out or first / "plots")
    runs = [Run(folder) for folder in options.folders]
    _check_names(runs, options)
    folder, bodies = runs[0].folder, tuple(options.body or ())
    # Matplotlib is slow to load, so it waits until the input has passed.
    if options.command == "converge":
        from ._converge import converge

        return converge(runs, options.since, bodies, options.column or (), options.json)
    from ._figures import Choices
    from ._movie import movie_frames, write_movie
    from ._plot import plot
    from ._report import report

    choices = Choices(
        bodies=bodies,
        fields=tuple(options.field or ()),
        since=options.since,
        time=options.time,
        plane=options.plane,
        limits=options.range and tuple(options.range),
        level=options.level,
        tracers=not options.no_tracers,
        boxes=bool(options.boxes),
        zoom=options.zoom,
    )
    if options.command == "plot":
        plot(runs, choices, options.out or folder / "plots")
    elif options.command == "report":
        report(runs[0], choices, options.out or folder / "report.html", notes)
    else:
        frames = movie_frames(runs[0], choices, options.slice, options.isosurface, options.surfaces)
        path = options.out or folder / ("movie.gif" if options.gif else "movie.mp4")
        write_movie(frames, path, options.fps)


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse(arguments)
    status, message = 0, ""
    # A run that blew up holds infinities, and a name may have letters that the font lacks.
    with collected() as notes, np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        try:
            _execute(options, notes)
        except OutputError as error:
            status, message = 2, str(error)
        except OSError as error:
            status, message = 4, f"{error}. To write elsewhere, give --out."
        except MemoryError:
            status, message = 4, "out of memory. With --field, only planes are read."
        except KeyboardInterrupt:
            status, message = 130, "interrupted."
        except Exception as error:
            if sys.flags.dev_mode:
                raise
            status = 1
            message = f"a fault in nuphar-post: {error!r}. PYTHONDEVMODE=1 shows where."
    for note in notes:
        print(f"warning: {note}", file=sys.stderr)
    if message:
        print(f"error: {message}", file=sys.stderr)
    return status
