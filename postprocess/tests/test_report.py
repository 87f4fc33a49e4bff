import base64
import json
import shutil
from collections import defaultdict
from html.parser import HTMLParser

import pytest


class Page(HTMLParser):
    """A report's texts by tag, and all values of its attributes."""

    def __init__(self, path):
        super().__init__()
        self.texts, self.attributes, self.tags = defaultdict(list), defaultdict(list), set()
        self.feed(path.read_text("utf-8"))
        self.warnings = "\n".join(self.texts["li"])

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        for name, value in attributes:
            self.attributes[name].append(value)

    def handle_data(self, data):
        if data.strip():
            self.texts[self.lasttag].append(data)


@pytest.fixture
def report(post, tmp_path):
    def report(folder):
        post("report", folder, "--out", tmp_path / "report.html")
        return Page(tmp_path / "report.html")

    return report


def test_a_whole_report(street, copy, report):
    summary = json.loads((street / "summary.json").read_text())
    page = report(copy(street))

    assert page.texts["h1"] == page.texts["title"] == ["<b>A & B</b>"]
    assert page.texts["pre"] == [(street / "case.toml").read_text()]
    assert not page.tags & {"b", "i", "script", "link"}
    assert "cells across" in page.warnings and "steady" not in page.warnings
    ((name, body),) = summary["bodies"].items()
    assert f"boundary layer on {name}" in page.texts["td"]
    assert f"about {body['boundary_layer_cells']:.3g} cells thick" in " ".join(page.texts["td"])
    label, drag, *_ = page.texts["td"]
    mean, uncertainty = map(float, drag.split("±"))
    assert label.startswith(name) and abs(mean - body["cd_mean"]) < uncertainty < 0.05
    assert len(page.attributes["src"]) == 9
    for source in page.attributes["src"]:
        assert base64.b64decode(source.removeprefix("data:image/png;base64,"))[1:4] == b"PNG"


def test_a_run_that_goes_on(solve, report):
    folder = solve("decay", "output.fields=[]")
    stale = solve("decay", "output.fields=[]", "time.end=0.5") / "summary.json"
    shutil.copy(stale, folder)
    history = folder / "history.csv"
    history.write_bytes(history.read_bytes()[:-30])
    page = report(folder)
    for words in ("still going", "cut off", "no snapshots", "not yet steady"):
        assert words in page.warnings
    assert page.texts["figcaption"] == ["energy"]


def test_a_run_that_blew_up(solve, report):
    page = report(solve("decay", "time.step=0.5", "time.end=1000", "output.fields=[]", status=3))
    assert "the run failed" in page.warnings and "energy" in page.texts["figcaption"]


@pytest.fixture(scope="module")
def small(solve):
    return solve("decay", 'output.fields=["pressure"]')


@pytest.mark.parametrize("name", ["history.csv", "summary.json", "case.toml"])
@pytest.mark.parametrize("content", [None, b"\xff[1,"])
def test_a_lost_file_leaves_the_rest(name, content, small, copy, report):
    path = copy(small) / name
    path.write_bytes(content) if content else path.unlink()
    page = report(path.parent)
    assert name in page.warnings and "pressure" in page.texts["figcaption"]
    assert ("energy" in page.texts["figcaption"]) == (name != "history.csv")


def test_an_internal_flow_has_a_split_and_no_drag(solve, report):
    page = report(solve("duct"))
    cells = page.texts["td"]

    def row(name):
        return cells[cells.index(name) + 1 :][:3]

    assert row("<in>") == ["1", "100.0%", "0"]
    assert row("out")[:2] == ["-1", "100.0%"]
    assert float(row("out")[2]) == pytest.approx(36, rel=0.02)
    assert [float(row("upper")[n]) for n in (0, 2)] == pytest.approx([0.5, 18], rel=0.02)
    assert float(row("duct")[1]) == pytest.approx(6, rel=0.03)
    assert not any("Cd" in cell for cell in cells)
    assert "rows" not in page.warnings and "steady" not in page.warnings
