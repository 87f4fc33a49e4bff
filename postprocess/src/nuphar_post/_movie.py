"""Draws a series frame by frame, and passes the frames to FFmpeg."""

import gc
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import imageio_ffmpeg  # type: ignore[import-untyped]
import numpy as np

from ._fields import shows_vortices
from ._figures import Choices, Frame
from ._loads import chosen_surfaces, surface_frames
from ._planes import plane_frames
from ._plot import no_snapshots
from ._problems import OutputError, tolerated
from ._run import Run
from ._surfaces import isosurface_frames, isosurfaces, vortex_frames
from ._types import Array

T = TypeVar("T")

ENCODINGS = {
    # Players want this pixel format, which needs even sizes.
    ".mp4": "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2:color=white -c:v libx264 -crf 18 -preset veryfast "
    "-pix_fmt yuv420p -movflags +faststart",
    # Each frame has its own palette, since a shared one would hold the whole movie in memory.
    ".gif": "-vf split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1:dither=none",
}


def _series(run: Run, kind: str, name: str, known: Mapping[str, list[T]]) -> list[T]:
    if not known.get(name):
        remedy = f"Choose from {', '.join(known)}." if known else f"Add a [[{kind}]] to the case."
        raise OutputError(f"{run.folder} has no {kind} '{name}'. {remedy}")
    return known[name]


def movie_frames(
    run: Run, choices: Choices, plane: str | None, surface: str | None, walls: bool = False
) -> list[Frame]:
    """Returns the frames of the walls, of a [[slice]] or [[isosurface]], or of the snapshots."""
    if walls:
        if not (series := chosen_surfaces(run, choices)):
            raise OutputError(f"{run.folder} has no surfaces. Set output.surfaces = true.")
        field = choices.fields[0] if choices.fields else "pressure"
        return surface_frames(run, [own.time for own in series[0]], field, choices)
    if not (plane or surface or run.snapshots):
        surface = None if choices.fields else next(iter(isosurfaces(run)), None)
        plane = next(iter(run.slices), None)
    if surface:
        files = _series(run, "isosurface", surface, isosurfaces(run))
        return isosurface_frames(run, surface, files, choices)
    snapshots = _series(run, "slice", plane, run.slices) if plane else run.snapshots
    if not snapshots:
        raise no_snapshots(run)
    last = snapshots[-1]
    if shows_vortices(last) and not (choices.fields or choices.plane):
        return vortex_frames(run, snapshots, choices)
    usual = "vorticity" if "vorticity" in last else last.names[0]
    return plane_frames(run, snapshots, choices.fields[0] if choices.fields else usual, choices)


def _show_progress(done: int, count: int) -> None:
    """Shows a bar on a terminal, or writes a line to a log after each tenth of the frames."""
    line = f"[{'#' * (30 * done // count):<30}] frame {done} of {count}"
    if sys.stderr.isatty():
        print(f"\r{line}", end="\n" * (done == count), file=sys.stderr, flush=True)
    elif 10 * done // count > 10 * (done - 1) // count:
        print(line, file=sys.stderr)


def _images(frames: Sequence[Frame]) -> Iterator[Array]:
    for done, frame in enumerate(frames, 1):
        with tolerated():
            canvas: Any = frame().canvas
            canvas.draw()
            yield np.asarray(canvas.buffer_rgba())
        gc.collect()
        _show_progress(done, len(frames))


def write_movie(frames: Sequence[Frame], path: Path, fps: float) -> None:
    try:
        ffmpeg = imageio_ffmpeg.get_ffmpeg_exe()
    except RuntimeError:
        raise OSError("imageio-ffmpeg has no encoder for this machine. Install ffmpeg") from None
    path.parent.mkdir(parents=True, exist_ok=True)
    # An earlier movie stays until the new one is whole.
    with tempfile.TemporaryDirectory(dir=path.parent) as work:
        images = _images(frames)
        if (first := next(images, None)) is None:
            raise OutputError("no frame could be drawn.")
        part, log = Path(work, f"movie{path.suffix}"), Path(work, "log")
        source = f"-f rawvideo -pix_fmt rgba -s {first.shape[1]}x{first.shape[0]} -r {fps} -i -"
        command = [ffmpeg, *f"-v error {source} {ENCODINGS[path.suffix]} {part.name}".split()]
        with (
            log.open("wb") as errors,
            suppress(BrokenPipeError),
            subprocess.Popen(command, stdin=subprocess.PIPE, stderr=errors, cwd=work) as encoder,
        ):
            assert encoder.stdin
            encoder.stdin.writelines(image.data for image in chain([first], images))
        if encoder.wait() != 0:
            raise OSError(f"FFmpeg could not write {path}: {log.read_text(errors='replace')}")
        part.replace(path)
    print(path)
