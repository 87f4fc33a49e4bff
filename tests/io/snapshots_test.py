"""Reads the program's snapshots back with VTK. NUPHAR is the path of the program."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkFiltersCore import vtkCellCenters
from vtkmodules.vtkIOXML import vtkXMLImageDataReader

LINEAR = """
domain = { min = [-1, 2, 0.5], max = [0.75, 3.25, 1.25], cells = [7, 5, 3] }
fluid.viscosity = 0.01
boundary.x = { type = "inflow", velocity = FIELD }
boundary.y = { type = "inflow", velocity = FIELD }
boundary.z = { type = "inflow", velocity = FIELD }
initial.velocity = FIELD
time.end = 0.01
output = { every = 0.004, fields = ["velocity", "vorticity", "divergence"] }
""".replace("FIELD", '["1 + x + 2*y", "4*z - 3*y", "2*z + 8*x"]')

STILL = """
domain = { min = [1, -2], max = [4, 0], cells = [768, 512] }
fluid = { viscosity = 0, density = 1000, acceleration = [0, -10] }
body = [{ name = "a", shape = "circle", radius = 0.5, position = [2, -1] }]
time.end = 0.001
output.fields = ["pressure", "distance"]
"""


def run(case, *arguments):
    """Returns the time and the image of each snapshot in the index."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "in.toml").write_text(case)
        command = [os.environ["NUPHAR"], "run", "in.toml", "--out", ".", "--quiet", *arguments]
        subprocess.run(command, cwd=folder, check=True)
        return read_series(folder / "fields.pvd")


def read_series(index):
    snapshots = []
    for entry in ElementTree.parse(index).iter("DataSet"):
        reader = vtkXMLImageDataReader()
        reader.SetFileName(str(index.parent / entry.get("file")))
        reader.Update()
        snapshots.append((float(entry.get("timestep")), reader.GetOutput()))
    return snapshots


def centres(image):
    finder = vtkCellCenters()
    finder.SetInputData(image)
    finder.Update()
    return vtk_to_numpy(finder.GetOutput().GetPoints().GetData()).T


def array(image, name):
    return vtk_to_numpy(image.GetCellData().GetArray(name))


class Snapshots(unittest.TestCase):
    def test_a_linear_field_is_exact(self):
        for precision, dtype, error in ("single", np.float32, 1e-4), ("double", np.float64, 1e-12):
            image = run(LINEAR, "--set", f"numerics.precision={precision}")[0][1]
            self.assertEqual(image.GetNumberOfCells(), 105)
            self.assertEqual(image.GetBounds(), (-1, 0.75, 2, 3.25, 0.5, 1.25))
            self.assertEqual(array(image, "velocity").dtype, dtype)
            x, y, z = centres(image)
            exact = np.stack([1 + x + 2 * y, 4 * z - 3 * y, 2 * z + 8 * x], axis=1)
            np.testing.assert_allclose(array(image, "velocity"), exact, rtol=0, atol=error)
            np.testing.assert_allclose(array(image, "vorticity") - [-4, -8, -2], 0, atol=error)
            np.testing.assert_allclose(array(image, "divergence"), 0, atol=error)

    def test_the_index_has_each_time_and_the_end(self):
        snapshots = run(LINEAR)
        self.assertEqual([time for time, _ in snapshots], [0, 0.004, 0.008, 0.01])
        for time, image in snapshots:
            self.assertEqual(image.GetFieldData().GetArray("TimeValue").GetValue(0), time)

    def test_a_flat_image_of_several_slabs_has_pressure_and_distance(self):
        ((_, image),) = run(STILL)
        self.assertEqual(image.GetBounds(), (1, 4, -2, 0, 0, 0))
        x, y, _ = centres(image)
        distance = np.hypot(x - 2, y + 1) - 0.5
        np.testing.assert_allclose(array(image, "distance"), distance, atol=1e-6)
        pressure = array(image, "pressure")
        fluid = distance > 0.002
        np.testing.assert_allclose(pressure[fluid], -1e4 * (y[fluid] + 1), atol=0.1)
        np.testing.assert_array_equal(pressure[distance < -0.002], 0)

    def test_the_heat_example_writes_its_solution(self):
        with tempfile.TemporaryDirectory() as name:
            heat = Path(os.environ["NUPHAR"]).with_name("heat")
            subprocess.run([heat], cwd=name, check=True)
            time, image = read_series(Path(name) / "out/heat/64.pvd")[-1]
        x, y, _ = centres(image)
        exact = np.sin(np.pi * x) * np.sin(np.pi * y) * np.exp(-2 * np.pi**2 * time)
        np.testing.assert_allclose(array(image, "temperature"), exact, atol=1e-4)


if __name__ == "__main__":
    unittest.main()
