import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from nuphar_post import OutputError, Run
from nuphar_post._figures import Choices
from nuphar_post._formats import read_surface
from nuphar_post._movie import movie_frames
from nuphar_post._pathlines import MOST_DOTS, swarms
from nuphar_post._planes import plane_frames
from nuphar_post._scene import line_of_sight
from PIL import Image
from pytest import approx
from vtkmodules.util.numpy_support import vtk_to_numpy


def vtp_bytes(ids, points, velocity=(0, 0, 0)):
    """A file of tracers, laid out as the solver writes it."""
    count, data = len(ids), bytearray()

    def array(name, values, components=1, kind="Float64"):
        offset, raw = len(data), np.asarray(values, kind.lower()).tobytes()
        data.extend(struct.pack("<Q", len(raw)) + raw)
        return (
            f'<DataArray type="{kind}" Name="{name}" NumberOfComponents="{components}" '
            f'format="appended" offset="{offset}"/>'
        )

    head = f"""<?xml version="1.0"?>
<VTKFile type="PolyData" version="1.0" byte_order="LittleEndian" header_type="UInt64">
<PolyData>
<Piece NumberOfPoints="{count}" NumberOfVerts="{count}">
<Points>
{array("Points", points, 3)}
</Points>
<Verts>
{array("connectivity", np.arange(count), kind="Int64")}
{array("offsets", np.arange(count) + 1, kind="Int64")}
</Verts>
<PointData>
{array("id", ids)}
{array("velocity", np.broadcast_to(velocity, (count, 3)), 3)}
{array("age", np.full(count, 0.5))}
</PointData>
</Piece>
</PolyData>
<AppendedData encoding="raw">
_"""
    return head.encode() + data + b"\n</AppendedData>\n</VTKFile>\n"


def with_tracers(folder, *states, times=None, name="dust"):
    """Adds a series to a run. Each state has the arguments of `vtp_bytes` at one time."""
    times = times or [snapshot.time for snapshot in Run(folder).snapshots]
    (folder / "tracers" / name).mkdir(parents=True)
    entries = ""
    for n, (time, state) in enumerate(zip(times, states, strict=True)):
        (folder / "tracers" / name / f"{n:06}.vtp").write_bytes(vtp_bytes(*state))
        entries += f'<DataSet timestep="{time}" file="{name}/{n:06}.vtp"/>'
    index = f'<VTKFile type="Collection"><Collection>{entries}</Collection></VTKFile>'
    (folder / "tracers" / f"{name}.pvd").write_text(index)
    return Run(folder)


def film(run, plane=None, **choices):
    return movie_frames(run, Choices(**choices), plane, None)


def dots(axes):
    return np.vstack(
        [np.zeros((0, 2)), *(c.get_offsets() for c in axes.collections if c.zorder == 4)]
    )


def trails(axes):
    """The points of each trail, from its dot backwards."""
    (line,) = (line.get_xydata() for line in axes.lines if line.zorder == 3)
    pieces = np.split(line, np.flatnonzero(np.isnan(line[:, 0])))
    return [kept.tolist() for p in pieces if len(kept := p[~np.isnan(p[:, 0])])]


NONE = ([], [])


def test_tracers_are_read_as_vtk_reads_them(tmp_path):
    points = np.arange(6.0).reshape(2, 3)
    (tmp_path / "tracers").mkdir()
    run = with_tracers(tmp_path, NONE, ([3, 2**40], points, -points), times=[0, 0.25])
    empty, last = run.tracers["dust"]
    assert (len(empty), empty["position"].shape, empty["id"].shape) == (0, (0, 3), (0,))
    assert (len(last), last.time, last.names) == (2, 0.25, ("position", "id", "velocity", "age"))
    assert last["id"].tolist() == [3, 2**40] and last["id"].dtype == np.int64
    assert_array_equal(last["position"], points)
    data = read_surface(tmp_path / "tracers" / "dust" / "000001.vtp")
    assert data.GetNumberOfVerts() == 2
    assert_array_equal(vtk_to_numpy(data.GetPoints().GetData()), points)
    for name in last.names[1:]:
        assert_array_equal(last[name], vtk_to_numpy(data.GetPointData().GetArray(name)))
    with pytest.raises(OutputError, match="no array 'mass'. Choose from position"):
        last["mass"]


def test_plot_puts_a_dot_on_the_right_pixels_unless_told_not_to(street, copy, post, tmp_path):
    run = with_tracers(copy(street), *[NONE] * 4, ([0], [[9, 2.5, 0]]))
    images = []
    for flags in ([], ["--no-tracers"]):
        post("plot", run.folder, "--field", "vorticity", "--out", tmp_path / "plots", *flags)
        images.append(np.asarray(Image.open(tmp_path / "plots" / "field-vorticity.png")))
    rows, columns = np.nonzero((images[0] != images[1]).any(2))
    figure = plane_frames(run, run.snapshots[-1:], "vorticity", Choices())[0]()
    figure.canvas.draw()
    to_data = figure.axes[0].transData.inverted()
    changed = to_data.transform(np.c_[columns, len(images[0]) - rows])
    assert len(changed) > 20 and np.abs(changed - (9, 2.5)).max() < 0.15
    assert not figure.axes[0].lines


def test_trails_follow_ids_and_end_at_a_release_or_a_wrap(street, copy):
    # Tracer 1 leaves, 4 is released late, and 7 wraps from the top to the bottom.
    run = with_tracers(
        copy(street),
        NONE,
        ([1, 5, 7], [[13, 0, 0], [2, 1, 0], [6, 3, 0]]),
        ([5, 7], [[3, 1, 0], [6, 3.5, 0]]),
        ([4, 5, 7], [[0, 2, 0], [4, 2, 0], [6, -3.5, 0]]),
        ([4, 5, 7], [[1, 2, 0], [5, 2, 0], [6, -3, 0]]),
    )
    first, last = (film(run)[n]().axes[0] for n in (0, -1))
    assert len(dots(first)) == 0
    assert dots(last).tolist() == [[1, 2], [5, 2], [6, -3]]
    assert trails(last) == [
        [[1, 2], [0, 2]],
        [[5, 2], [4, 2], [3, 1], [2, 1]],
        [[6, -3], [6, -3.5]],
    ]
    assert last.get_xlim() == approx((-4, 14))
    assert len(dots(film(run, tracers=False)[-1]().axes[0])) == 0


def test_the_velocity_betrays_a_wrap_that_looks_like_a_short_step(street, copy):
    velocity = [[1, 0, 0], [-0.2, 0, 0]]
    before, after = (([0, 1], [[x, 2, 0], [x, 3, 0]], velocity) for x in (8, 5))
    run = with_tracers(copy(street), NONE, NONE, NONE, before, after)
    assert trails(film(run)[-1]().axes[0]) == [[[5, 2]], [[5, 3], [8, 3]]]


def test_the_same_few_of_many_show_in_every_frame(tmp_path):
    def lattice(ids):
        return ids, np.c_[ids % 10, ids, 0 * ids]

    (tmp_path / "tracers").mkdir()
    states = lattice(np.arange(120_000)), lattice(np.arange(50_000, 250_000))
    swarms_at = swarms(with_tracers(tmp_path, *states, times=[0, 1]), [0, 1], Choices())
    first, last = (swarms_at(time)[0].paths[:, 0] for time in (0, 1))
    assert_array_equal(first[first[:, 1] >= 50_000], last[last[:, 1] < 120_000])
    assert len(last) == approx(MOST_DOTS, rel=0.03)
    assert np.bincount(last[:, 0].astype(int)) == approx([MOST_DOTS / 10] * 10, rel=0.1)


def test_a_plane_shows_the_tracers_near_it(ball, copy):
    before = [0, 1, 2], [[0.5, 0.2, 0.5], [2, -1, 0.3], [-1, 0, -0.9]]
    after = [0, 1, 2], [[1, 0.8, 0.6], [2, -1, 0.3], [-1, 0.5, -0.9]]
    run = with_tracers(copy(ball), before, after)
    cut = plane_frames(run, run.snapshots, "dye", Choices(plane=("z", 0.3)))[-1]().axes[0]
    assert dots(cut).tolist() == [[2, -1]]
    assert trails(film(run, "side")[-1]().axes[0]) == [[[1, 0.6], [0.5, 0.5]]]


def test_a_frame_between_outputs_shows_the_tracers_before_it(street, copy):
    run = with_tracers(copy(street), ([0], [[3, 1, 0]]), ([0], [[4, 1, 0]]), times=[5, 20])
    first, second = (frame().axes[0] for frame in film(run)[:2])
    assert len(dots(first)) == 0 and dots(second).tolist() == [[3, 1]]
    assert second.get_title("left").endswith("tracers at t = 5")


def test_a_body_hides_the_tracers_behind_it(ball, copy):
    sight = line_of_sight("y")
    front, behind = ([0], [-0.8 * sight]), ([0], [0.8 * sight])
    folder = with_tracers(copy(ball), front, front, name="front").folder
    run = with_tracers(folder, behind, behind, name="behind")
    axes = film(run, level=1e9)[-1]().axes[0]
    assert [len(c.get_offsets()) for c in axes.collections] == [0, 1]
    rows, columns = np.nonzero(axes.images[0].get_array()[..., 3])
    assert_allclose(dots(axes), [[columns.mean(), rows.mean()]], atol=3)


@pytest.mark.parametrize("keep", [0, 100, -60])
def test_a_damaged_file_is_left_out(street, copy, post, keep):
    folder = with_tracers(copy(street), *[([0], [[5, 1, 0]])] * 5).folder
    path = folder / "tracers" / "dust" / "000004.vtp"
    path.write_bytes(path.read_bytes()[:keep])
    assert "000004.vtp cannot be read" in post("plot", folder, "--field", "pressure").err
    assert len(Run(folder).tracers["dust"]) == 4
