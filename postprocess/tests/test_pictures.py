import os
import shutil
import subprocess
import sys

import imageio_ffmpeg
import numpy as np
import pytest
from numpy.testing import assert_allclose
from nuphar_post import Run
from nuphar_post._curves import curve_pictures
from nuphar_post._fields import vortex_strength, wall_distance
from nuphar_post._figures import Choices
from nuphar_post._movie import movie_frames
from nuphar_post._planes import plane_frames
from nuphar_post._raster import rasterize
from nuphar_post._surfaces import isosurfaces
from PIL import Image
from pytest import approx


def colours(path):
    """The shares of pixels that are colourful, and that are a body's grey."""
    pixels = np.asarray(Image.open(path).convert("RGB"), int)
    spread, light = np.ptp(pixels, axis=2), pixels.mean(2)
    return np.mean(spread > 30), np.mean((spread < 30) & (light > 90) & (light < 220))


def test_plot_of_a_plane_flow(street, post, tmp_path):
    printed = post("plot", street, "--out", tmp_path)
    fields = {"field-pressure", "field-vorticity", "field-mean_velocity"}
    assert printed.names == fields | {
        "forces",
        "moments",
        "spectra",
        "energy",
        "probes",
        "line-across",
    }
    assert printed.err == ""
    assert all(colours(path)[0] > 0.002 for path in tmp_path.iterdir())


def test_vortices_need_no_display(ball, copy):
    folder = copy(ball)
    bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    command = [sys.executable, "-m", "nuphar_post", "plot", folder]
    assert subprocess.run(command, env=bare, capture_output=True).returncode == 0
    vortices, body = colours(folder / "plots" / "vortices.png")
    assert vortices > 0.05 and body > 0.02
    assert (folder / "plots" / "slice-side-dye.png").exists()


def test_the_nearest_triangle_is_seen_with_no_gaps():
    points = np.array([[9.5, 4.5, 0], [29.5, 4.5, 20], [29.5, 14.5, 20], [9.5, 14.5, 0]])
    backdrop = np.array([[-99, -99, 10], [200, -99, 10], [0, 200, 10]])
    points = np.vstack([points, backdrop])
    seen = rasterize(points, np.array([[0, 1, 2], [4, 5, 6], [0, 2, 3]]), 40, 20)
    expected = np.full((20, 40), 10.0)
    expected[5:15, 10:20] = np.arange(10) + 0.5
    assert_allclose(seen.blend(points[:, 2]).reshape(20, 40), expected, atol=1e-9)


def test_q_from_the_velocity_is_the_solvers(solve):
    fields = 'output.fields=["velocity", "q_criterion"]'
    swirl = 'initial.velocity=["1 + sin(2*y)", "sin(2*z + x)", "sin(2*x)"]'
    snapshot = Run(solve("ball", fields, swirl, "body=[]", "time.end=0.01")).snapshots[0]
    inner = (slice(3, -3),) * 3
    expected = snapshot["q_criterion"][inner]
    snapshot._names = ("velocity",)
    assert_allclose(vortex_strength(snapshot)[1][inner], expected, atol=0.05 * expected.max())


def test_bodies_are_found_without_the_distance(street):
    run = Run(street)
    x, y = np.meshgrid(*run.snapshots[-1].coordinates.values(), indexing="ij")
    assert np.array_equal(wall_distance(run, run.snapshots[-1]) < 0, np.hypot(x, y) < 1)


def test_frames_share_one_scale_and_have_labels(street):
    run = Run(street)
    frames = plane_frames(run, run.snapshots, "vorticity", Choices())
    first, last = (frames[n]().axes for n in (0, -1))
    low, high = first[0].images[0].get_clim()
    assert last[0].images[0].get_clim() == (low, high) == (-high, high)
    assert last[0].images[0].get_extent() == approx([-4, 14, -4, 4])
    assert [last[0].get_xlabel(), last[1].get_ylabel()] == ["x", "vorticity.z"]


@pytest.mark.parametrize(
    "settings, labels, place",
    [
        (["boundary.zmin=wall"], ["x", "z"], "y = 0.5"),
        ([], ["x", "z"], "y = 0.5"),
        (["boundary.ymin=wall"], ["x", "y"], "z = -0.6"),
    ],
)
def test_the_plane_cuts_a_car_upright(solve, settings, labels, place):
    car = "max(abs(x) - 0.8, abs(y - 0.56) - 0.3, abs(z + 0.69) - 0.2)"
    body = f"body=[{{ name = 'car', shape = 'sdf', distance = '{car}' }}]"
    run = Run(solve("ball", body, "time.end=0.05", 'output.fields=["pressure"]', *settings))
    axes = plane_frames(run, run.snapshots[-1:], "pressure", Choices())[0]().axes[0]
    assert [axes.get_xlabel(), axes.get_ylabel()] == labels
    assert f"on {place}" in axes.get_title("left")


def test_the_solid_does_not_bleed_into_a_vessels_pressure(solve):
    pipe = "body=[{ name = 'a', shape = 'cylinder', axis = 'x', radius = 0.7, invert = true }]"
    run = Run(solve("ball", pipe, "time.end=0.2", 'output.fields=["pressure"]'))
    axes = plane_frames(run, run.snapshots[-1:], "pressure", Choices())[0]().axes[0]
    shown = axes.images[0].get_array()[:, 16]
    assert shown.mask[0] and shown.mask[-1]
    assert shown.min() > 0.9 * shown.max() > 0


def test_runs_are_overlaid(solve, post):
    folders = [solve("decay", f"fluid.viscosity={nu}") for nu in (0.1, 0.2)]
    assert post("plot", *folders).names == {"compare-energy"}
    figure = curve_pictures([Run(folder) for folder in folders], Choices())["energy"]()
    assert [text.get_text() for text in figure.legends[0].texts] == [f.name for f in folders]
    ends = [line.get_ydata()[-1] for line in figure.axes[0].lines]
    assert ends == approx(np.exp([-0.4, -0.8]) / 4, rel=0.01)


def test_mp4(street, copy, post):
    folder = copy(street)
    assert "frame 5 of 5" in post("movie", folder).err
    _, *frames = imageio_ffmpeg.read_frames(str(folder / "movie.mp4"))
    assert len(set(frames)) == len(frames) == 5


def test_gif_of_a_slice_where_there_are_no_snapshots(solve, post):
    folder = solve("ball", "output.fields=[]")
    post("movie", folder, "--gif")
    with Image.open(folder / "movie.gif") as gif:
        assert gif.n_frames == 2


def with_isosurface(folder):
    """The walls stand in for one: the files are of one kind, and a solver without VTK has them."""
    shutil.move(folder / "surfaces", folder / "isosurfaces")
    return folder


def test_movie_of_an_isosurface(ball, copy, post):
    folder = with_isosurface(copy(ball))
    post("movie", folder, "--isosurface", "ball", "--out", folder / "ball.gif")
    assert colours(folder / "ball.gif")[0] > 0.1


def test_a_flat_isosurface_is_drawn_as_lines(solve):
    run = Run(with_isosurface(solve("street", "output.surfaces=true", "time.end=1")))
    (axes,) = movie_frames(run, Choices(), None, *isosurfaces(run))[-1]().axes
    ends = np.concatenate(axes.collections[0].get_segments())
    assert_allclose(np.hypot(*ends.T), 1, atol=0.05)
    assert axes.get_xlim() == approx((-1.1, 1.1), abs=0.02)
