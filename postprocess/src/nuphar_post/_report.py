"""One HTML page that holds all of a run's results."""

import base64
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from html import escape
from importlib.resources import files
from itertools import groupby
from pathlib import Path

from . import _columns, _facts, _passages
from ._figures import Choices
from ._measures import Measure, measures, with_uncertainty
from ._plot import pictures
from ._problems import OutputError, reading, tolerated, warn
from ._run import Run

ENDINGS = {
    "finished": "",
    "stopped": "the run was stopped before its end. Continue it with --resume.",
    "failed": "the run failed, so its last values mean nothing. The solver's log says why.",
}


def _tag(name: str, text: object) -> str:
    return f"<{name}>{escape(str(text))}</{name}>"


def _table(rows: Iterable[Sequence[object]], header: Sequence[str] = ()) -> str:
    lines = ["".join(_tag("th", cell) for cell in header)] if header else []
    lines += ["".join(_tag("td", cell) for cell in row) for row in rows]
    return "<table>" + "".join(f"<tr>{line}</tr>\n" for line in lines) + "</table>" if lines else ""


def _section(heading: str, content: str) -> str:
    return f"{_tag('h2', heading)}\n{content}\n" if content else ""


def _shown(value: float | None, form: str) -> str:
    return "–" if value is None else format(value, form)


def _boundary_layer(wall: str, facts: object) -> Iterator[tuple[str, str]]:
    cells, y_plus = (_facts.number(facts, key) for key in ("boundary_layer_cells", "y_plus"))
    if cells is not None and y_plus is not None:
        yield f"boundary layer on {wall}", f"about {cells:.3g} cells thick, y+ about {y_plus:.3g}"


def _set_up(run: Run, choices: Choices) -> Iterator[tuple[str, object]]:
    summary = run.summary
    yield "status", _facts.status(run)
    with suppress(OutputError):
        steps = _columns.column(run, "step")[-1]
        yield "reached", f"t = {run.history['time'][-1]:g}, in {steps:,.0f} steps"
    for last in run.snapshots[-1:]:
        cells = " × ".join(str(len(at)) for at in last.coordinates.values())
        yield "grid", f"{cells} cells of width {last._file.spacing:.4g}"
        spans = ("{} from {:z.6g} to {:z.6g}".format(a, *last._bounds(a)) for a in last.coordinates)
        yield "domain", ", ".join(spans)
        for level, boxes in groupby(last.boxes, lambda box: box.level):
            sizes = (" × ".join(str(len(at)) for at in box.coordinates.values()) for box in boxes)
            width = last.spacing / 2**level
            yield f"level {level}", f"{' and '.join(sizes)} cells of width {width:.4g}"
    for name, form, *keys in [
        ("cells", ",", "cells"),
        ("Reynolds number", ".6g", "reynolds"),
        ("permeability", ".5g", "permeability"),
        ("reference length", ".4g", "reference", "length"),
        ("reference velocity", ".4g", "reference", "velocity"),
        ("reference area", ".4g", "reference", "area"),
        ("ranks", ",", "ranks"),
        ("wall time in seconds", ",.1f", "wall_seconds"),
    ]:
        if (value := _facts.number(summary, *keys)) is not None:
            yield name, format(value, form)
    with suppress(OutputError):
        for body in _columns.bodies(run, choices.bodies):
            cells_across, blockage = (
                _facts.number(summary, "bodies", body, key) for key in ("cells_across", "blockage")
            )
            if cells_across is not None and blockage is not None:
                yield f"body {body}", f"{cells_across:.3g} cells across, blockage {blockage:.1%}"
            yield from _boundary_layer(body, _facts.lookup(summary, "bodies", body))
    if isinstance(walls := summary.get("walls"), dict):
        for side, facts in walls.items():
            yield from _boundary_layer(side, facts)
    yield from (
        (key, summary[key]) for key in ("precision", "backend", "version") if key in summary
    )


def _check(run: Run, found: dict[str, Measure]) -> None:
    """Warns of everything that puts the results in doubt."""
    unfinished = "the run is still going or was killed, so these results are not final."
    if ending := ENDINGS.get(_facts.status(run), unfinished):
        warn(ending)
    # The solver knows the bodies' shapes, so its warnings on resolution and blockage are used.
    if isinstance(warnings := run.summary.get("warnings"), list):
        for warning in warnings:
            warn(str(warning))
    else:
        warn(
            "summary.json has no verdict on resolution and blockage. For one, run `nuphar check` "
            "on the folder's case.toml."
        )
    if drifting := [name for name, measure in found.items() if not measure.is_steady]:
        warn(
            f"not yet steady: the mean or the rms of {', '.join(drifting)} still changes. If the "
            "flow should settle, run it longer, or give a later --since."
        )


def _results(found: dict[str, Measure]) -> str:
    if not found:
        return ""
    rows = [
        (
            name,
            with_uncertainty(measure.signal.mean, measure.signal.uncertainty),
            f"{measure.signal.rms:.3g}",
            _shown(measure.strouhal, ".4g"),
        )
        for name, measure in found.items()
    ]
    edges = next(iter(found.values())).signal.edges
    return _table(rows, ["quantity", "mean", "rms", "Strouhal number"]) + _tag(
        "p",
        f"From t = {edges[0]:g} to {edges[-1]:g}. Each ± is a 95% interval that allows for "
        "correlated samples. It covers the shortness of the record, and not the error of the grid "
        "or of the models.",
    )


def _figure(name: str, png: bytes) -> str:
    caption = name.removeprefix("field-").replace("-", " ")
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    image = f'<img alt="{escape(caption)}" src="{source}">'
    return f"<figure>{_tag('figcaption', caption)}{image}</figure>\n"


def report(run: Run, choices: Choices, path: Path, warnings: list[str]) -> None:
    """Writes the report. `warnings` is the list in which this command's warnings collect."""
    found, case = {}, ""
    with tolerated():
        found = measures(run, choices.since, choices.bodies)
    _check(run, found)
    with tolerated(), reading(case_file := run._case_file):
        # Parsing warns of a damaged case, which would not run again.
        case = _tag("pre", case_file.read_text("utf-8-sig", "replace")) if run._case else ""
    figures = "".join(_figure(*picture) for picture in pictures([run], choices).items())
    set_up = _table(_set_up(run, choices))
    passages = shear = ""
    if found and (rows := _passages.split(run, found)):
        passages = _table(rows, _passages.SPLIT_HEADER)
    with tolerated():
        shear = _table(rows, _passages.SHEAR_HEADER) if (rows := _passages.wall_shear(run)) else ""
    title = _facts.title(run)
    items = "".join(_tag("li", warning) for warning in warnings)
    page = [
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n',
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n',
        _tag("title", title),
        f"<style>\n{files('nuphar_post').joinpath('report.css').read_text('utf-8')}</style>\n",
        _tag("h1", title),
        _section("Warnings", items and f"<ul>{items}</ul>"),
        _section("Results", _results(found)),
        _section("The split and the pressure drops", passages),
        _section("Wall shear", shear),
        _section("Set-up", set_up),
        _section("Pictures", figures),
        _section("The case", case),
        "</html>\n",
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(page), "utf-8", "replace")
    print(path)
