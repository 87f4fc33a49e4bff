import numpy as np
import pytest
from numpy.testing import assert_allclose
from nuphar_post import Run
from nuphar_post._figures import Choices
from nuphar_post._loads import surface_frames
from PIL import Image


@pytest.fixture(scope="module")
def rod(solve):
    settings = "output.surfaces=true", "time.end=2", "statistics.start=1", "output.every=1"
    return solve("street", *settings)


def test_a_surface_is_read(ball):
    last = Run(ball).surfaces["ball"][-1]
    assert last.time == 1 and last.names == ("position", "pressure", "shear", "y_plus")
    a, b, c = last["position"][last.corners].swapaxes(0, 1)
    assert_allclose(np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2, np.pi, 0.05)
    assert last["position"][last["pressure"].argmax(), 0] < -0.45


def test_a_ball_has_its_high_pressure_in_front(ball):
    def share_of_yellow(behind):
        (frame,) = surface_frames(Run(ball), [1], "pressure", Choices(limits=(0, 0.4)), behind)
        red, _, blue, alpha = np.moveaxis(frame().axes[0].images[0].get_array().astype(int), -1, 0)
        return np.mean((red > blue + 40)[alpha > 0])

    assert share_of_yellow(False) > share_of_yellow(True) + 0.1


def test_an_outline_has_the_colours_of_its_values(rod):
    run = Run(rod)
    ((*_, last),) = run.surfaces.values()
    (frame,) = surface_frames(run, [2], "mean_shear.y", Choices(limits=(0, 0.1)))
    (lines,) = frame().axes[0].collections
    green = lines.get_colors()[:, 1][last["mean_shear"][last.corners, 1].mean(1).argsort()]
    assert (np.diff(green) >= 0).all() and green[-1] > green[0] + 0.5


def test_commands_draw_the_walls(rod, ball, post, tmp_path):
    names = post("plot", rod, "--out", tmp_path).names
    assert {"surface-mean_pressure", "surface-rms_pressure", "surface-y_plus"} < names
    assert (
        "surface-min_pressure" in post("plot", rod, "--field=min_pressure", "--out", tmp_path).names
    )
    assert "Choose from shear, shear.x" in post("plot", ball, "--field=shear.q", status=2).err
    post("movie", rod, "--surfaces", "--out", tmp_path / "a.gif")
    assert Image.open(tmp_path / "a.gif").n_frames == 3


def test_a_movie_without_surfaces_names_the_key(street, post):
    assert "output.surfaces" in post("movie", street, "--surfaces", status=2).err
