"""The tracers of a case file, as VTK's reader sees them."""

import unittest

import numpy as np
from runs import PROGRAM, Runs, needs_mpi
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader

# Taylor-Green vortices that drift with the stream (1, 0.5).
VORTICES = """
parameters.n = 32
domain = { min = [0, 0], max = ["2*pi", "2*pi"], cells = ["n", "n"] }
fluid.viscosity = 0.001
boundary = { x = "periodic", y = "periodic" }
initial.velocity = ["1 + sin(x)*cos(y)", "0.5 - cos(x)*sin(y)"]
numerics = { precision = "double", convection = "central" }
time = { end = 2, cfl = 0.5 }
output.every = 1
tracer = [{ name = "dots", min = [0, 0], max = ["2*pi", "2*pi"], count = 300 }]
"""

WAKE = """
domain = { min = [-2, -2], max = [2, 2], cells = [40, 40] }
fluid.viscosity = 0.02
boundary = { xmin = { type = "inflow", velocity = [1, 0] }, xmax = "outflow", y = "wall" }
body = [{ name = "rod", shape = "circle", radius = 0.5 }]
time.end = 4
output.every = 1
[[tracer]]
name = "smoke & mirrors"
from = [0, -2]
to = [0, 2]
points = 21
every = 0.5
"""


def exact_paths(x, end, steps=400):
    def velocity(t, x):
        a, b = (x - t * np.array([1, 0.5])).T
        swirl = np.stack([np.sin(a) * np.cos(b), -np.cos(a) * np.sin(b)], 1)
        return np.array([1, 0.5]) + np.exp(-0.002 * t) * swirl

    dt = end / steps
    for n in range(steps):
        x = x + dt * velocity((n + 0.5) * dt, x + dt / 2 * velocity(n * dt, x))
    return x


class Tracers(Runs):
    def read(self, path):
        reader = vtkXMLPolyDataReader()
        reader.SetFileName(str(self.folder / path))
        reader.Update()
        data = reader.GetOutput()
        self.assertEqual(data.GetNumberOfVerts(), data.GetNumberOfPoints())
        arrays = {n: vtk_to_numpy(data.GetPointData().GetArray(n)) for n in ("id", "age")}
        return arrays | {"x": vtk_to_numpy(data.GetPoints().GetData())[:, :2]}

    def test_paths_are_of_second_order_across_periodic_sides(self):
        self.case(VORTICES)
        errors = []
        for n in 32, 64:
            self.go(str(n), f"--set=parameters.n={n}")
            start, end = (self.read(f"{n}/tracers/dots/00000{k}.vtp") for k in (0, 2))
            self.assertEqual(list(end["id"]), list(range(300)))
            self.assertTrue(np.all((end["x"] >= 0) & (end["x"] <= 2 * np.pi)))
            miss = (end["x"] - exact_paths(start["x"], 2) + np.pi) % (2 * np.pi) - np.pi
            errors.append(np.sqrt(np.mean(miss**2)))
        self.assertGreater(np.log2(errors[0] / errors[1]), 1.85)
        self.assertLess(errors[1], 0.01)

    def test_releases_avoid_solids_and_leave_through_the_outflow(self):
        self.case(WAKE)
        self.go("out")
        self.assertEqual(self.times("out", "tracers/smoke & mirrors.pvd"), self.times("out"))
        first, last = (self.read(f"out/tracers/smoke & mirrors/00000{k}.vtp") for k in (0, 4))
        self.assertEqual(len(first["id"]), 16)
        self.assertEqual(len(set(last["age"])), 9)
        self.assertLess(len(last["id"]), 7 * 16)
        self.assertLessEqual(abs(last["x"]).max(), 2)

    def test_a_run_resumes_to_the_same_bits(self):
        self.case(WAKE)
        self.go("whole")
        self.go("parts", "--steps=37")
        self.go("parts", "--resume")
        self.assert_same_bits("whole", "parts")

    @needs_mpi
    def test_ranks_agree_also_across_a_restart(self):
        self.case(VORTICES)
        self.go("one", "--set=numerics.tolerance=1e-13")
        self.go("more", "--set=numerics.tolerance=1e-13", "--steps=20", ranks=3)
        self.go("more", "--set=numerics.tolerance=1e-13", "--resume", ranks=4)
        one, more = (self.read(f"{out}/tracers/dots/000002.vtp") for out in ("one", "more"))
        np.testing.assert_allclose(more["x"], one["x"], atol=1e-9)

    def test_mistakes_name_their_line(self):
        for old, new, advice in (
            ("to = [0, 2]", "to = [0, 3]", "outside the domain"),
            ("points = 21", "count = 21", "either on a line"),
            ("every = 0.5", "every = 1e-9", "over a billion"),
            ("points = 21", "points = 0", "tracer"),
        ):
            self.case(WAKE.replace(old, new))
            error = self.finish(self.start([PROGRAM, "check", "in.toml"]), 2)
            self.assertRegex(error, r"in\.toml, line 1?\d")
            self.assertIn(advice, error)


if __name__ == "__main__":
    unittest.main()
