"""Chooses the pictures of a run, and writes them."""

import gc
import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ._curves import curve_pictures
from ._fields import shows_vortices, split
from ._figures import Choices, Frame
from ._loads import surface_pictures
from ._planes import plane_frames
from ._problems import OutputError, tolerated
from ._run import Run
from ._snapshot import Snapshot
from ._surfaces import isosurface_frames, isosurfaces, vortex_frames


def no_snapshots(run: Run) -> OutputError:
    return OutputError(
        f"{run.folder} has no snapshots. To get them, list some output.fields in the case, and "
        "set output.every."
    )


def _flow_pictures(run: Run, choices: Choices) -> Iterator[tuple[str, Frame]]:
    def nearest(times: list[float]) -> int:
        time = times[-1] if choices.time is None else choices.time
        return min(range(len(times)), key=lambda n: abs(times[n] - time))

    def planes(prefix: str, snapshot: Snapshot) -> Iterator[tuple[str, Frame]]:
        usual = [name for name in snapshot.names if name != "distance"] or ["distance"]
        for field in choices.fields or usual:
            if split(field, snapshot)[0] in snapshot:
                with tolerated():
                    yield f"{prefix}-{field}", plane_frames(run, [snapshot], field, choices)[0]

    with tolerated():
        if not run.snapshots:
            raise no_snapshots(run)
        snapshot = run.snapshots[nearest([s.time for s in run.snapshots])]
        if shows_vortices(snapshot) and not choices.fields:
            with tolerated():
                yield "vortices", vortex_frames(run, [snapshot], choices)[0]
        yield from planes("field", snapshot)
    for name, series in run.slices.items():
        if series:
            yield from planes(f"slice-{name}", series[nearest([s.time for s in series])])
    for name, files in isosurfaces(run).items():
        with tolerated():
            file = files[nearest([time for _, time in files])]
            yield f"isosurface-{name}", isosurface_frames(run, name, [file], choices)[0]
    yield from surface_pictures(run, choices)


def _all_pictures(runs: Sequence[Run], choices: Choices) -> Iterator[tuple[str, Frame]]:
    if len(runs) == 1:
        yield from _flow_pictures(runs[0], choices)
    for name, frame in curve_pictures(runs, choices).items():
        yield name if len(runs) == 1 else f"compare-{name}", frame


def pictures(runs: Sequence[Run], choices: Choices) -> dict[str, bytes]:
    """Draws every picture that the runs allow, and returns the PNG files by name."""
    drawn = {}
    for name, frame in _all_pictures(runs, choices):
        with tolerated():
            frame().savefig(png := io.BytesIO(), format="png", dpi="figure")
            drawn[re.sub(r"[^\w.-]", "_", name)] = png.getvalue()
        # A figure's parts refer to each other, so its arrays would linger.
        gc.collect()
    return drawn


def plot(runs: Sequence[Run], choices: Choices, folder: Path) -> None:
    drawn = pictures(runs, choices)
    if not drawn:
        raise OutputError(f"{runs[0].folder} has nothing that can be drawn.")
    folder.mkdir(parents=True, exist_ok=True)
    for name, png in drawn.items():
        (folder / f"{name}.png").write_bytes(png)
    print("\n".join(str(folder / f"{name}.png") for name in drawn))
