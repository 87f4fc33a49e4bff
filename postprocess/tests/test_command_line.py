import shlex
import subprocess
from pathlib import Path

import pytest
from nuphar_post._options import FLAGS


@pytest.mark.parametrize(
    "line, words",
    [
        ("plot {empty}/nowhere", "nowhere is not a folder"),
        ("report {empty}", "holds no results"),
        ("plot {street} --field speed", "no field 'speed'. Choose from pressure"),
        ("plot {ball} --field velocity.q", "Choose from velocity, velocity.x"),
        ("plot {ball} --body bell", "no body 'bell'. Choose from ball"),
        ("plot {ball} --plane z=9", "Keep it from -1 to 1"),
        ("plot {ball} --plane 9", "not a plane such as z=0.5"),
        ("plot {street} --plane z=0", "is a 2D run"),
        ("plot {street} --range 1 -1", "lower end first"),
        ("report {street} --since nan", "not a number"),
        ("movie {ball} --slice top", "no slice 'top'. Choose from side"),
        ("movie {ball} --isosurface q", "Add a [[isosurface]]"),
        ("movie {ball} --fps 0", "above 0"),
        ("movie {ball} --out film.avi", "must end in .mp4 or .gif"),
        ("converge {ball} {ball}", "DIR"),
    ],
)
def test_bad_input(line, words, street, ball, tmp_path, post):
    arguments = [w.format(street=street, ball=ball, empty=tmp_path) for w in shlex.split(line)]
    assert words in post(*arguments, status=2).err


def test_no_snapshots_make_no_movie(solve, post):
    folder = solve("decay", "output.fields=[]")
    assert "list some output.fields" in post("movie", folder, status=2).err
    assert not list(folder.glob("movie*"))


def test_a_place_that_cannot_be_written(street, post):
    printed = post("movie", street, "--out", street / "case.toml" / "movie.mp4", status=4)
    assert "case.toml" in printed.err and "--out" in printed.err


def test_the_version_is_the_solvers(solver, post):
    version = post("--version").out.split()[-1]
    assert version in subprocess.check_output([solver, "--version"], text=True)


def test_the_manual_lists_every_flag():
    manual = (Path(__file__).parents[2] / "docs" / "postprocessing.md").read_text()
    assert [flag for flag in FLAGS if f"`--{flag}" not in manual] == []
