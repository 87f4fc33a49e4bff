"""The preview and isosurfaces, read back with VTK."""

import unittest

import numpy as np
from runs import HAS_MPI, Runs, needs_vtk
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkFiltersCore import vtkFeatureEdges, vtkMassProperties
from vtkmodules.vtkIOImage import vtkPNGReader
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader

# The fluid turns anticlockwise on the left, and clockwise on the right.
EDDIES = """
domain = { min = [0, 0], max = [2, 1], cells = [80, 40] }
fluid.viscosity = 0.01
initial.velocity = ["sin(pi*x)*cos(pi*y)", "-cos(pi*x)*sin(pi*y)"]
body = [{ name = "a", shape = "circle", radius = 0.1, position = [1.8, 0.8] }]
time.end = 0.001
output.fields = []
"""

# Seen with x to the right and z upwards, the lower eddy turns anticlockwise.
TALL = """
domain = { min = [0, 0, 0], max = [1, 1, 2], cells = [32, 32, 64] }
fluid.viscosity = 0.01
initial.velocity = ["sin(pi*x)*cos(pi*z)", 0, "-cos(pi*x)*sin(pi*z)"]
body = [{ name = "ball", shape = "sphere", radius = 0.2, position = [0.5, 0.25, 1.5] }]
time.end = 0.01
output.fields = []
"""

CAR = """
domain = { min = [0, 0, 0], max = [6, 3, 2], spacing = 0.125 }
fluid.viscosity = 0.01
boundary = { xmin = { type = "inflow", velocity = [1, 0, 0] }, xmax = "outflow", zmin = "wall" }
time.end = 0.01
output.fields = []
[[body]]
name = "car"
shape = "sdf"
distance = "max(abs(x - 2) - 1, abs(y - 0.8) - 0.4, abs(z - 0.35) - 0.25)"
"""

BLOB = """
domain = { min = [-1, -1, -1], max = [1, 1.1, 0.9], spacing = 0.025 }
fluid.viscosity = 0
time = { end = 0.2, step = 0.1 }
output.fields = []
scalar = [{ name = "r", diffusivity = 0, initial = "sqrt(x^2 + y^2 + z^2)" }]
isosurface = [{ name = "a & b", field = "r", value = 0.77, every = 0.15 }]
"""


class Pictures(Runs):
    def read(self, reader, name):
        reader.SetFileName(str(self.folder / name))
        reader.Update()
        return reader.GetOutput()

    def test_the_preview_shows_vorticity_and_bodies(self):
        self.case(EDDIES)
        self.go("out", ranks=2 if HAS_MPI else 1)
        image = self.read(vtkPNGReader(), "out/preview.png")
        self.assertEqual(image.GetDimensions(), (900, 450, 1))
        pixels = vtk_to_numpy(image.GetPointData().GetScalars()).reshape(450, 900, 3).astype(int)
        red, _, blue = pixels[225].T
        self.assertGreater(red[225] - blue[225], 50)
        self.assertGreater(blue[675] - red[675], 50)
        rows, columns = np.nonzero((pixels == pixels[360, 810]).all(axis=2))
        self.assertAlmostEqual(len(rows) / (np.pi * 45**2), 1, delta=0.05)
        np.testing.assert_allclose([rows.mean(), columns.mean()], [359.5, 809.5], atol=0.5)

    def test_the_preview_of_a_tall_box_stands_upright_and_cuts_its_body(self):
        self.case(TALL)
        self.go("out")
        image = self.read(vtkPNGReader(), "out/preview.png")
        self.assertEqual(image.GetDimensions(), (450, 900, 1))
        pixels = vtk_to_numpy(image.GetPointData().GetScalars()).reshape(900, 450, 3).astype(int)
        red, _, blue = pixels[225, 225]
        self.assertGreater(red - blue, 50)
        rows, columns = np.nonzero((pixels == pixels[675, 225]).all(axis=2))
        self.assertAlmostEqual(len(rows) / (np.pi * 90**2), 1, delta=0.1)
        np.testing.assert_allclose([rows.mean(), columns.mean()], [674.5, 224.5], atol=0.5)

    def test_the_preview_cuts_a_car_on_the_floor_from_the_side(self):
        self.case(CAR)
        self.go("out")
        image = self.read(vtkPNGReader(), "out/preview.png")
        self.assertEqual(image.GetDimensions(), (900, 300, 1))
        pixels = vtk_to_numpy(image.GetPointData().GetScalars()).reshape(300, 900, 3)
        rows, columns = np.nonzero((pixels == (70, 70, 74)).all(axis=2))
        self.assertAlmostEqual(len(rows) / (300 * 75), 1, delta=0.1)
        np.testing.assert_allclose([rows.mean(), columns.mean()], [52, 299.5], atol=2)

    @needs_vtk
    def test_an_isosurface_is_closed_across_slabs_and_ranks(self):
        self.case(BLOB)
        for ranks in (1, 3) if HAS_MPI else (1,):
            self.go("out", "--overwrite", ranks=ranks)
            self.assertEqual(self.times("out", "isosurfaces/a & b.pvd"), [0, 0.2])
            surface = self.read(vtkXMLPolyDataReader(), "out/isosurfaces/a & b/000001.vtp")
            radii = np.linalg.norm(vtk_to_numpy(surface.GetPoints().GetData()), axis=1)
            np.testing.assert_allclose(radii, 0.77, atol=2e-4)
            mass, edges = vtkMassProperties(), vtkFeatureEdges()
            edges.FeatureEdgesOff()
            for algorithm in mass, edges:
                algorithm.SetInputData(surface)
                algorithm.Update()
            self.assertAlmostEqual(mass.GetSurfaceArea() / (4 * np.pi * 0.77**2), 1, delta=0.001)
            self.assertEqual(edges.GetOutput().GetNumberOfCells(), 0)

    @needs_vtk
    def test_in_2d_it_is_a_line(self):
        self.case(EDDIES + 'isosurface = [{ name = "a", field = "distance", value = 0.05 }]')
        self.go("out")
        line = self.read(vtkXMLPolyDataReader(), "out/isosurfaces/a/000000.vtp")
        offsets = vtk_to_numpy(line.GetPoints().GetData()) - [1.8, 0.8, 0]
        np.testing.assert_allclose(np.linalg.norm(offsets, axis=1), 0.15, atol=0.001)
        self.assertEqual(line.GetNumberOfLines(), line.GetNumberOfPoints())


if __name__ == "__main__":
    unittest.main()
