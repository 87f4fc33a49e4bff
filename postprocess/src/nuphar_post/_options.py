"""The command line."""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ._types import AXES


def _number(text: str) -> float:
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise ArgumentTypeError(f"'{text}' is not a number such as 2.5")


def _positive(text: str) -> float:
    if (value := _number(text)) <= 0:
        raise ArgumentTypeError(f"'{text}' must be above 0")
    return value


def _level(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"'{text}' is not a level of refinement such as 0 or 2")
    return int(text)


def _plane(text: str) -> tuple[str, float]:
    axis, equals, at = text.partition("=")
    if not equals or axis.strip() not in AXES:
        raise ArgumentTypeError(f"'{text}' is not a plane such as z=0.5")
    return axis.strip(), _number(at)


FLAGS: dict[str, dict[str, Any]] = {
    "field": dict(action="append", metavar="NAME", help="a field, or a component as in velocity.x"),
    "plane": dict(type=_plane, metavar="AXIS=AT", help="where to cut a 3D field, as in z=0.5"),
    "range": dict(type=_number, nargs=2, metavar=("LOW", "HIGH"), help="the colour scale's ends"),
    "level": dict(type=_positive, metavar="Q", help="the value on the vortex surfaces"),
    "time": dict(type=_number, metavar="T", help="show the snapshot nearest to it [the last]"),
    "since": dict(
        type=_number, metavar="T", help="where means and spectra start [as in summary.json]"
    ),
    "body": dict(action="append", metavar="NAME", help="a body whose loads to take [the first 8]"),
    "column": dict(action="append", metavar="NAME", help="a column of history.csv to study"),
    "slice": dict(metavar="NAME", help="film this [[slice]]"),
    "isosurface": dict(metavar="NAME", help="film this [[isosurface]]"),
    "surfaces": dict(action="store_true", help="film the loads on the bodies' walls"),
    "no-tracers": dict(action="store_true", help="leave the tracers out"),
    "boxes": dict(action="store_true", help="outline the boxes of a refined run"),
    "zoom": dict(type=_level, metavar="LEVEL", help="frame this level's boxes; 0 is the domain"),
    "fps": dict(type=_positive, default=15, help="frames a second [15]"),
    "gif": dict(action="store_true", help="write a GIF in place of an MP4"),
    "json": dict(action="store_true", help="print JSON"),
    "out": dict(type=Path, metavar="PATH", help="where to write, if not into DIR"),
}

COMMANDS: dict[str, tuple[int | str, str, str]] = {
    "plot": (
        "+",
        "write DIR/plots/*.png; the curves of several folders are overlaid; DIR may be a sweep",
        "field plane range level no-tracers boxes zoom time since body out",
    ),
    "movie": (
        1,
        "write DIR/movie.mp4",
        "field plane range level no-tracers boxes zoom slice isosurface surfaces body fps gif out",
    ),
    "report": (
        1,
        "write DIR/report.html",
        "field plane range level no-tracers boxes zoom time since body out",
    ),
    "converge": (3, "print the order and the limit from three grids", "column since body json"),
}


def parse(arguments: Sequence[str] | None) -> Namespace:
    parser = ArgumentParser("nuphar-post", description="Shows the results of `nuphar run`.")
    parser.add_argument("--version", action="version", version=f"%(prog)s {version('nuphar-post')}")
    parser.set_defaults(**{flag.replace("-", "_"): None for flag in FLAGS})
    commands = parser.add_subparsers(dest="command", required=True)
    for name, (count, about, flags) in COMMANDS.items():
        command = commands.add_parser(name, help=about, description=about, allow_abbrev=False)
        command.add_argument("folders", nargs=count, metavar="DIR", help="an output folder")
        for flag in flags.split():
            command.add_argument(f"--{flag}", **FLAGS[flag])
    options = parser.parse_args(arguments)
    refuse = commands.choices[options.command].error
    if options.range and options.range[0] >= options.range[1]:
        refuse("--range takes the lower end first")
    if options.command == "movie":
        series = options.slice, options.isosurface, options.surfaces
        if len(options.field or []) > 1 or sum(map(bool, series)) > 1:
            refuse("a movie shows one thing. Give one --field, --slice, --isosurface or --surfaces")
        endings = [".gif"] if options.gif else [".mp4", ".gif"]
        if options.out and options.out.suffix not in endings:
            refuse(f"--out must end in {' or '.join(endings)}")
    return options
