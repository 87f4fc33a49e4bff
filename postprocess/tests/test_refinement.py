import json
import re

import imageio_ffmpeg
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from nuphar_post import OutputError, Run, _surfaces
from nuphar_post._figures import SOLID, Choices
from nuphar_post._framing import framing
from nuphar_post._planes import plane_frames
from nuphar_post._view import usual_plane
from pytest import approx
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOHDF import vtkHDFReader
from vtkmodules.vtkIOXML import vtkXMLUniformGridAMRReader


@pytest.fixture(scope="module")
def nested(solve):
    return solve("nested")


@pytest.fixture(scope="module")
def bead(solve):
    return solve("bead")


@pytest.fixture(scope="module", params=["nested", "bead"])
def both_formats(request, solve):
    folders = request.getfixturevalue(request.param), solve(request.param, "output.format=vtkhdf")
    return [Run(folder) for folder in folders]


def grids(snapshot):
    return [snapshot, *snapshot.boxes]


def assert_dye_is_in_place(grid, **fixed):
    centres = np.meshgrid(*grid.coordinates.values(), indexing="ij")
    at = {"z": 0} | dict(zip(grid.coordinates, centres, strict=True)) | fixed
    fluid = ~grid.covered & (grid["distance"] > 0.5 if "distance" in grid else True)
    expected = at["x"] + 10 * at["y"] + 100 * at["z"]
    assert_allclose(grid["dye"][fluid], expected[fluid], atol=1e-3)


def outlines(axes):
    lines = (line.get_xydata() for line in axes.lines if line.get_label() == "box")
    return [np.array([np.nanmin(at, 0), np.nanmax(at, 0)]).T for at in lines]


def test_boxes_lie_at_their_coordinates_and_tile_the_domain(both_formats):
    for run in both_formats:
        base = run.snapshots[0]
        for grid in grids(base):
            assert grid.spacing == base.spacing / 2**grid.level
            first = {axis: at[0] - grid.spacing / 2 for axis, at in grid.coordinates.items()}
            assert grid.origin == first
            assert_dye_is_in_place(grid)
        volumes = ((~g.covered).sum() * g.spacing**g.covered.ndim for g in grids(base))
        assert sum(volumes) == np.prod([high - low for low, high in base.bounds.values()])
        assert sum(grid.covered.size for grid in grids(base)) == run.summary["cells"]


def test_an_unrefined_run_has_no_boxes(street):
    last = Run(street).snapshots[-1]
    assert (last.level, last.boxes, last.covered.any()) == (0, [], False)
    assert last.origin == {"x": -4, "y": -4}


def test_both_formats_read_alike(both_formats):
    for part in (lambda s: s, lambda s: s.plane("x", 11), lambda s: s._thinned(3000)):
        for xml, hdf in zip(*(grids(part(run.snapshots[-1])) for run in both_formats), strict=True):
            assert (xml.time, xml.level, xml.bounds) == (hdf.time, hdf.level, hdf.bounds)
            assert_array_equal(xml._centres("z"), hdf._centres("z"))
            for name in xml.names:
                assert_array_equal(xml[name], hdf[name], strict=True)


def test_vtk_reads_the_same_boxes_from_both_formats(both_formats):
    xml, hdf = vtkXMLUniformGridAMRReader(), vtkHDFReader()
    xml.SetMaximumLevelsToReadByDefault(0)
    last = both_formats[0].snapshots[-1]
    for reader, run, ending in zip((xml, hdf), both_formats, ("vthb", "vtkhdf"), strict=True):
        reader.SetFileName(str(run.folder / "fields" / f"000001.{ending}"))
        reader.Update()
        (items := reader.GetOutputDataObject(0).NewIterator()).InitTraversal()
        for grid in grids(last):
            image, sides = items.GetCurrentDataObject(), np.ravel(list(grid.bounds.values()))
            assert items.GetCurrentLevel() == grid.level
            assert_array_equal(image.GetBounds()[: len(sides)], sides)
            for name in grid.names:
                values = vtk_to_numpy(image.GetCellData().GetArray(name))
                assert_array_equal(values.T.ravel(), grid[name].ravel("F"))
            items.GoToNextItem()
        assert items.IsDoneWithTraversal()


def test_planes_slices_and_statistics_keep_their_boxes(bead):
    run = Run(bead)
    plane = run.snapshots[0].plane("y", 1.6)
    for grid, y in zip(grids(plane), [1, 1.5, 1.75, 1.75, 1.625, 1.625], strict=True):
        assert_dye_is_in_place(grid, y=y)
    assert [box.level for box in run.snapshots[0].plane("y", 5).boxes] == [1, 2, 2]
    assert [box.level for box in run.slices["side"][0].boxes] == [1, 2, 2, 3, 3]
    for grid in grids(run.slices["side"][0]):
        assert_dye_is_in_place(grid, y=1.6)
    assert run.statistics.boxes[-1].names == ("mean_velocity",)


def test_a_slice_of_a_2d_run_is_one_line(solve):
    folder = solve("nested", "slice=[{ name = 'a', normal = 'x', at = -3, fields = ['dye'] }]")
    line = Run(folder).slices["a"][0]
    assert (line.boxes, line.spacing, line.bounds) == ([], 0.25, {"y": (-64, 64)})


def test_snapshots_are_found_without_their_index(nested, copy):
    ((folder := copy(nested)) / "fields.pvd").unlink()
    assert [len(snapshot.boxes) for snapshot in Run(folder).snapshots] == [7, 7]


@pytest.mark.parametrize(
    "name, content",
    [("000001-3.vti", None), ("000001-3.vti", "x"), ("000001.vthb", "<a"), ("000001.vthb", "<a/>")],
)
def test_a_snapshot_with_a_damaged_part_is_left_out(name, content, nested, copy, caplog):
    path = copy(nested) / "fields" / name
    path.write_text(content) if content else path.unlink()
    assert [snapshot.time for snapshot in Run(path.parents[1]).snapshots] == [0]
    assert name in caplog.text and "rerun the case" in caplog.text


def test_a_box_refuses_a_plane_outside_it(bead):
    with pytest.raises(OutputError, match="outside the box"):
        Run(bead).snapshots[0].boxes[-1].plane("y", 9)


def test_a_picture_shows_the_finest_data_at_each_place(nested):
    run = Run(nested)
    # The coarse grids thicken the disc, so they would show at once.
    figure = plane_frames(run, run.snapshots[:1], "distance", Choices(zoom=5))[0]()
    figure.canvas.draw()
    axes, pixels = figure.axes[0], np.asarray(figure.canvas.buffer_rgba())[::-1, :, :3] / 255
    for radius in (0, 0.46, 0.54, 1, 1.9):
        for angle in np.arange(0, 6, 0.5):
            at = (0.3 + radius * np.cos(angle), 0.2 + radius * np.sin(angle))
            column, row = axes.transData.transform(at).astype(int)
            expected = SOLID if radius < 0.5 else axes.images[0].to_rgba(radius - 0.5)[:3]
            assert_allclose(pixels[row, column], expected, atol=0.02)
    assert sum(image.get_array().size for image in axes.images) <= run.summary["cells"]
    assert outlines(axes) == []


def test_a_wide_domain_is_framed_across_its_periodic_side(nested):
    run = Run(nested)
    last = run.snapshots[-1]

    def axes(**choices):
        return plane_frames(run, [last], "dye", Choices(**choices))[0]().axes[0]

    assert (axes().get_xlim(), axes(zoom=0).get_xlim()) == (last.boxes[2].bounds["x"], (-80, 80))
    left, right = (box.bounds["x"] for box in last.boxes[:2])
    wrapped = axes(zoom=1, boxes=True)
    assert wrapped.get_xlim() == (left[0], right[1] + 160)
    expected = np.array([list(box.bounds.values()) for box in last.boxes])
    expected[1, 0] += 160
    assert_allclose(outlines(wrapped), expected)
    assert axes(zoom=9).get_ylim() == last.boxes[-1].bounds["y"]


def test_the_view_follows_boxes_that_move_far(nested, solve):
    run, far = Run(nested), Run(solve("nested", "parameters.x0=-70"))
    near = Run(solve("nested", "parameters.x0=5"))
    still = framing(run, [run.snapshots[0], near.snapshots[0]], 4).views
    assert_array_equal(still[0], still[1])
    assert still[0, 0, 0] < 0 and still[0, 0, 1] > near.snapshots[0].boxes[-1].bounds["x"][1]
    moving = framing(
        run, [far.snapshots[0], Run(solve("nested", "parameters.x0=60")).snapshots[0]], 6
    )
    assert_allclose(moving.views[:, 0].mean(1), [-70, 60], atol=0.2)
    assert_allclose(*np.ptp(moving.views, axis=2))


def test_the_plane_cuts_a_body_smaller_than_a_cell_of_the_base_grid(bead):
    run = Run(bead)
    assert usual_plane(run, run.snapshots[-1]) == ("z", approx(0.3, abs=0.125))


def test_a_domain_one_cell_thick_is_drawn_as_a_plane(solve):
    thin = "domain={ min = [-12, -10, -1], max = [12, 10, 1], spacing = 2 }"
    run = Run(solve("bead", thin))
    axes = plane_frames(run, run.snapshots[-1:], "dye", Choices())[0]().axes[0]
    assert axes.get_title("left") == "t = 0.05, on z = -0.125"
    assert len(axes.images) == len(grids(run.snapshots[-1]))


def test_surfaces_come_from_the_finest_grid_alone(bead, monkeypatch):
    monkeypatch.setattr(_surfaces, "scene_frames", lambda titles, times, mesh_of, *_: mesh_of(0))
    run = Run(bead)
    mesh = _surfaces.vortex_frames(run, run.snapshots[-1:], Choices(level=1e9))
    assert_allclose(np.linalg.norm(mesh.points - (10.5, 0.3, 0.3), axis=1), 0.7, atol=0.015)
    a, b, c = mesh.points[mesh.triangles].swapaxes(0, 1)
    area = np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2
    assert area == approx(4 * np.pi * 0.7**2, rel=0.06)


def test_the_commands_take_refined_runs(nested, bead, post, tmp_path):
    post("movie", bead, "--boxes", "--out", tmp_path / "a.mp4")
    assert len(list(imageio_ffmpeg.read_frames(str(tmp_path / "a.mp4")))[1:]) == 2
    post("report", nested, "--boxes", "--field", "dye", "--out", tmp_path / "a.html")
    assert "56 × 34 and 4 × 34 cells of width 2<" in (tmp_path / "a.html").read_text()
    assert "not a level" in post("plot", nested, "--zoom", "1.5", status=2).err


def test_a_study_goes_by_the_spacing_and_not_by_the_count_of_cells(solve, post, copy):
    def refined(n, reach, level=1):
        box = f"refine=[{{ min = [0, 0], max = [{reach}, {reach}], level = {level} }}]"
        return solve("decay", f"parameters.n={n}", "time.end=0.01", box)

    # The coarsest run has the most cells. Each is given an energy whose error is of second order.
    folders = [refined(20, 0.5), refined(16, 3), refined(24, 0.5)]
    for folder, n in zip(folders, (20, 16, 24), strict=True):
        rows = "".join(f"{step},{step},{1 + n**-2}\n" for step in range(20))
        header = "step,time,kinetic_energy\n"
        (folder / "history.csv").write_text(header + rows)
    (row,) = json.loads(post("converge", *folders, "--json", "--column", "kinetic_energy").out)
    assert (row["order"], row["extrapolated"]) == (approx(2), approx(1))
    assert "same finest spacing" in post("converge", refined(10, 1, 2), *folders[:2], status=2).err
    ((bare := copy(folders[0])) / "fields.pvd").write_text("<VTKFile/>")
    assert "List some output.fields" in post("converge", bare, *folders[1:], status=2).err


def test_a_study_allows_for_domains_that_are_rounded_to_cells(solve, post):
    def refined(levels, end):
        settings = f"parameters.levels={levels}", f"domain.max=[{end}, 64]", "time.step=0.002"
        return solve("nested", *settings)

    folders = [refined(4, 84), refined(5, 80), refined(6, 80)]
    assert "differ a little" in post("converge", *folders).err
    assert "different domains" in post("converge", refined(4, 160), *folders[1:], status=2).err


def test_a_study_without_snapshots_goes_by_the_cells_across_a_body(solve, post):
    settings = "output.fields=[]", "time.step=0.002"
    folders = [solve("nested", f"parameters.levels={n}", *settings) for n in (6, 4, 5)]
    assert re.match("cells across disc +4 +8 +16 ", post("converge", *folders).out)
