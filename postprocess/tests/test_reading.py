import re
import shutil
from pathlib import Path

import numpy as np
import nuphar_post
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from nuphar_post import OutputError, Run
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXML import vtkXMLImageDataReader


def dye(snapshot, **fixed):
    grids = np.meshgrid(*snapshot.coordinates.values(), indexing="ij")
    at = dict(zip(snapshot.coordinates, grids, strict=True)) | fixed
    return at["x"] + 10 * at["y"] + 100 * at["z"]


def test_values_lie_at_their_coordinates(ball):
    first = Run(ball).snapshots[0]
    fluid = first["distance"] > 0.2
    assert first["velocity"].shape == (32, 20, 16, 3)
    assert_allclose(first["dye"][fluid], dye(first)[fluid], atol=1e-4)


def test_planes_and_slices_lie_at_their_coordinates(ball):
    run = Run(ball)
    plane, side = run.snapshots[0].plane("x", 2.05), run.slices["side"][0]
    assert list(plane.coordinates) == ["y", "z"]
    assert_allclose(plane["dye"], dye(plane, x=2.0625), atol=1e-4)
    assert_allclose(side["dye"], dye(side, y=0.75), atol=1e-4)


def test_fields_are_those_that_vtk_reads(street):
    reader = vtkXMLImageDataReader()
    reader.SetFileName(str(max(street.glob("fields/*"))))
    reader.Update()
    image = reader.GetOutput()
    expected = vtk_to_numpy(image.GetCellData().GetArray("vorticity")).reshape(24, 54, 3)
    snapshots = Run(street).snapshots
    assert [snapshot.time for snapshot in snapshots] == [0, 15, 30, 45, 60]
    assert_array_equal(snapshots[-1]["vorticity"], expected.swapaxes(0, 1))


@pytest.mark.parametrize("case", ["street", "ball"])
def test_both_formats_read_alike(case, request, solve):
    runs = Run(request.getfixturevalue(case)), Run(solve(case, "output.format=vtkhdf"))
    assert runs[0].snapshots
    for vti, hdf in zip(*(run.snapshots for run in runs), strict=True):
        assert (vti.time, set(vti.names)) == (hdf.time, set(hdf.names))
        for part in (lambda s: s, lambda s: s.plane("y", 0.3), lambda s: s._thinned(500)):
            np.testing.assert_equal(part(vti).coordinates, part(hdf).coordinates)
            for name in vti.names:
                assert_array_equal(part(vti)[name], part(hdf)[name], strict=True)


def test_vtkhdf_from_two_ranks_is_read_and_shown(ball, solve, post):
    run = Run(solve("ball", "output.format=vtkhdf", ranks=2))
    assert run.summary["ranks"] == 2 and (run.folder / "fields.vtkhdf.series").exists()
    for one, two in zip(Run(ball).snapshots, run.snapshots, strict=True):
        assert one.time == two.time
        np.testing.assert_equal(one.coordinates, two.coordinates)
        for name in one.names:
            assert_allclose(two[name], one[name], atol=1e-4 * abs(one[name]).max())
    assert {"vortices", "field-dye", "slice-side-dye"} <= post("plot", run.folder).names


@pytest.mark.parametrize("form", ["vti", "vtkhdf"])
def test_damaged_snapshots_are_left_out(form, solve, copy, caplog, capfd):
    folder = copy(solve("street", f"output.format={form}"))
    files = sorted(folder.glob(f"fields/*.{form}"))
    files[0].unlink()
    files[1].write_text("rubbish")
    files[4].write_bytes(files[4].read_bytes()[:-200])
    assert [snapshot.time for snapshot in Run(folder).snapshots] == [30, 45]
    assert f"{files[0].name} is missing" in caplog.text and "left out: 3" in caplog.text
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_text("<VTKFile")])
def test_snapshots_are_found_without_their_index(damage, street, copy, caplog):
    damage((folder := copy(street)) / "fields.pvd")
    assert [snapshot.time for snapshot in Run(folder).snapshots] == [0, 15, 30, 45, 60]
    assert "fields" in caplog.text


def test_history_lines_and_statistics_agree(street):
    run = Run(street)
    line, means = run.lines["across"], run.statistics
    assert len(run.history["time"]) == run.summary["steps"] + 1
    assert run.history["wake.u"][-1] == pytest.approx(np.interp(1, line["y"], line["u"]))
    assert means.names == ("mean_velocity",)
    u = means["mean_velocity"][23:25, :, 0].mean(0)
    assert_allclose(np.interp(line["y"], means.coordinates["y"], u), line["mean_u"], atol=0.03)


def test_a_row_cut_inside_its_last_number_is_left_out(street, copy, caplog):
    path = copy(street) / "history.csv"
    path.write_bytes(path.read_bytes()[:-4])
    assert_array_equal(Run(path.parent).history["time"], Run(street).history["time"][:-1])
    assert "cut off" in caplog.text


def test_a_history_saved_on_windows_with_a_bad_row(street, copy, caplog):
    path = copy(street) / "history.csv"
    lines = path.read_text().splitlines()
    lines[3] = lines[3][:20]
    path.write_text("\n".join(lines) + "\n", "utf-8-sig", newline="\r\n")
    assert_array_equal(Run(path.parent).history["step"][:4], [0, 1, 3, 4])
    assert "line 4" in caplog.text


def test_what_is_lacking_is_named_with_its_remedy(ball, copy):
    run = Run(folder := copy(ball))
    with pytest.raises(OutputError, match=r"no statistics. Add \[statistics\]"):
        _ = run.statistics
    with pytest.raises(OutputError, match="no field 'heat'. Choose from velocity"):
        run.snapshots[0]["heat"]
    shutil.rmtree(folder / "fields")
    with pytest.raises(OutputError, match="vti is missing"):
        run.snapshots[0]["dye"]


def test_the_manual_lists_the_whole_api():
    manual = (Path(__file__).parents[2] / "docs" / "postprocessing.md").read_text()
    names = [
        *nuphar_post.__all__,
        *vars(Run),
        *vars(nuphar_post.Snapshot),
        *vars(nuphar_post.Tracers),
    ]
    assert [n for n in names if n[0] != "_" and not re.search(rf"[`.]{n}\b", manual)] == []
