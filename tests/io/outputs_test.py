"""Reads derived fields, probes, slices and surfaces back, with VTK for VTK's formats."""

import csv
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from snapshots_test import LINEAR, centres, read_series
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader

GRADIENT = np.array([[1, 2, 0], [0, -3, 4], [8, 0, 2]])

SPINNING = """
domain = { min = [-2, -2, -2], max = [2, 2, 2], spacing = "1/10" }
fluid = { viscosity = 1, density = 3, acceleration = [0, -10, 0] }
time.end = 0.25
output = { fields = [], surfaces = true }
body = [
  { name = "a & <b>", shape = "sphere", radius = 1, rotation = [0, 0, "0.01*t"] },
  { name = "shell", shape = "sphere", radius = 1.8, invert = true },
]
"""


def linear(x):
    return GRADIENT @ x + np.array([[1], [0], [0]])


class Outputs(unittest.TestCase):
    def run_case(self, case, *arguments):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        folder = Path(scratch.name)
        (folder / "in.toml").write_text(case)
        command = [os.environ["NUPHAR"], "run", "in.toml", "--out", ".", "--quiet", *arguments]
        subprocess.run(command, cwd=folder, check=True)
        return folder

    def surface(self, folder, name):
        index = folder / "surfaces" / f"{name}.pvd"
        reader = vtkXMLPolyDataReader()
        reader.SetFileName(
            str(index.parent / ElementTree.parse(index).find(".//DataSet").get("file"))
        )
        reader.Update()
        data = reader.GetOutput()
        values = (vtk_to_numpy(data.GetPointData().GetArray(key)) for key in ("pressure", "shear"))
        return data, vtk_to_numpy(data.GetPoints().GetData()), *values

    def test_derived_fields_of_a_linear_flow(self):
        strain, spin = (GRADIENT + GRADIENT.T) / 2, (GRADIENT - GRADIENT.T) / 2
        exact = {
            "lambda2": np.linalg.eigvalsh(strain @ strain + spin @ spin)[1],
            "q_criterion": (np.sum(spin**2) - np.sum(strain**2)) / 2,
            "strain_rate": np.sqrt(2 * np.sum(strain**2)),
            "eddy_viscosity": 0,
        }
        folder = self.run_case(LINEAR, "--steps=0", f"--set=output.fields={[*exact, 'helicity']}")
        image = read_series(folder / "fields.pvd")[0][1]
        exact["helicity"] = np.array([-4, -8, -2]) @ linear(centres(image))
        for name, value in exact.items():
            found = vtk_to_numpy(image.GetCellData().GetArray(name))
            np.testing.assert_allclose(found, value, rtol=1e-3, atol=1e-2, err_msg=name)

    def test_probes_lines_and_slices_are_exact_up_to_the_sides(self):
        places = np.array([[-1, 2, 0.5], [0.74, 2.01, 0.9], [0.1, 2.7, 1.25]])
        case = LINEAR + "".join(
            f"[[probe]]\nname = 'p,{n}'\nat = {x.tolist()}\n" for n, x in enumerate(places)
        )
        case += "[[scalar]]\nname = 'T'\ndiffusivity = 0\ninitial = 'x + y - 2*z'\n[statistics]\n"
        case += "[[line]]\nname = 'l'\nfrom = [-1, 2, 1]\nto = [0, 3, 1]\npoints = 2\n"
        case += "[[slice]]\nname = 'cut'\nnormal = 'y'\nat = 2.7\nevery = 0.005\n"
        folder = self.run_case(case)
        with (folder / "history.csv").open() as file:
            row = next(csv.DictReader(file))
        for n, x in enumerate(places):
            found = [float(row[f"p,{n}.{key}"]) for key in "uvwT"]
            np.testing.assert_allclose(
                found, [*linear(x[:, None])[:, 0], x @ [1, 1, -2]], atol=1e-3
            )
        header = (folder / "lines" / "l.csv").read_text().split()[0]
        self.assertEqual(header, "x,y,z,u,v,w,p,T,mean_u,mean_v,mean_w,mean_p,mean_T")
        series = read_series(folder / "slices" / "cut.pvd")
        self.assertEqual(len(series), 3)
        image = series[0][1]
        np.testing.assert_allclose(image.GetBounds(), [-1, 0.75, 2.7, 2.7, 0.5, 1.25])
        velocity = vtk_to_numpy(image.GetCellData().GetArray("velocity"))
        np.testing.assert_allclose(velocity.T, linear(centres(image)), atol=1e-3)

    def test_a_surface_bears_the_buoyancy_and_the_torque(self):
        data, points, pressure, shear = self.surface(self.run_case(SPINNING), "a & <b>")
        corners = vtk_to_numpy(data.GetPolys().GetConnectivityArray()).reshape(-1, 3)
        a, b, c = points[corners].transpose(1, 0, 2)
        areas = np.cross(b - a, c - a) / 2
        np.testing.assert_allclose(areas.sum(axis=0), 0, atol=1e-9)
        self.assertAlmostEqual(
            -pressure[corners].mean(axis=1) @ areas[:, 1] / (40 * np.pi), 1, delta=0.01
        )
        torque = np.cross(points, shear)[corners, 2].mean(axis=1) @ np.linalg.norm(areas, axis=1)
        self.assertAlmostEqual(torque / (-8 * np.pi * 3 * 0.01 / (1 - 1.8**-3)), 1, delta=0.1)

    def test_a_surface_in_2d_is_an_outline(self):
        case = SPINNING.replace(", -2]", "]").replace(", 2]", "]").replace("-10, 0]", "-10]")
        data, points, pressure, _ = self.surface(
            self.run_case(case.replace('[0, 0, "0.01*t"]', "0")), "shell"
        )
        self.assertEqual(data.GetNumberOfLines(), len(points))
        np.testing.assert_allclose(np.linalg.norm(points, axis=1), 1.8, atol=2e-3)
        np.testing.assert_allclose(pressure, -30 * points[:, 1], atol=0.1)


if __name__ == "__main__":
    unittest.main()
