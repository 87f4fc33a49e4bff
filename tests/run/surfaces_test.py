"""The wall units and the statistics on the surfaces of bodies."""

import unittest

import numpy as np
from runs import Runs, needs_mpi
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader

# There is a surface for each step.
GUSTS = """
domain = { min = [-2, -2], max = [3, 2], spacing = "1/12" }
fluid = { viscosity = 0.02, density = 3 }
boundary = { xmin = { type = "inflow", velocity = ["1 + 0.3*sin(6*t)", 0] }, xmax = "outflow" }
body = [{ name = "rod", shape = "circle", radius = 0.5, position = [0.01, 0.02] }]
refine = [{ min = [0, 0], max = [1, 1], level = 1 }]
statistics.start = 0.25
time = { end = 1, step = "1/80" }
output = { every = "1/80", fields = [], surfaces = true }
"""

# A disc travels with the fluid around it, in which a force makes the pressure -30 y.
CARRIED = """
domain = { min = [-2, -2], max = [2, 2], spacing = "1/16" }
fluid = { viscosity = 0.01, density = 3, acceleration = [0, -10] }
boundary.x = "periodic"
initial.velocity = [2, 0]
body = [{ name = "rod", shape = "circle", radius = 0.5, position = ["1 + 2*t", 0] }]
statistics.start = 0
time.end = 1
output = { fields = [], surfaces = true }
"""

# The friction velocity is 1, over a floor at y = 0.
FLOOR = """
parameters = { nu = 1e-4, k = 0, s = "max(y, 1e-9)/nu" }
domain = { min = [0, -0.25], max = [0.25, 1], spacing = "1/32" }
fluid = { viscosity = "nu", density = 3 }
boundary.x = "periodic"
turbulence.wall_model = true
body = [{ name = "rod", shape = "box", size = [9, 2], position = [0, -1], roughness = "k" }]
time.end = 1
output = { fields = [], surfaces = true }
"""


class Surfaces(Runs):
    def surfaces(self, out):
        series = []
        for path in sorted((self.folder / out).glob("surfaces/rod/*.vtp")):
            reader = vtkXMLPolyDataReader()
            reader.SetFileName(str(path))
            reader.Update()
            data = reader.GetOutput().GetPointData()
            arrays = map(data.GetArray, range(data.GetNumberOfArrays()))
            series.append({array.GetName(): vtk_to_numpy(array) for array in arrays})
            series[-1]["x"] = vtk_to_numpy(reader.GetOutput().GetPoints().GetData())
        return series

    def test_statistics_are_those_of_the_steps(self):
        self.case(GUSTS)
        self.go("out")
        series = self.surfaces("out")
        self.assertEqual(len(series), 81)
        np.testing.assert_equal(series[5]["max_pressure"], series[5]["pressure"])
        pressure, shear = (
            np.array([s[name] for s in series[21:]]) for name in ("pressure", "shear")
        )
        self.assertGreater(pressure.std(0).min(), 0.5)
        for name, expected in {
            "mean_pressure": pressure.mean(0),
            "rms_pressure": pressure.std(0),
            "min_pressure": pressure.min(0),
            "max_pressure": pressure.max(0),
            "mean_shear": shear.mean(0),
        }.items():
            np.testing.assert_allclose(series[-1][name], expected, atol=1e-8, err_msg=name)

    def test_statistics_stay_with_a_body_that_crosses_a_periodic_side(self):
        self.case(CARRIED)
        self.go("out")
        (last,) = self.surfaces("out")
        np.testing.assert_allclose(last["mean_pressure"], -30 * last["x"][:, 1], atol=1)
        self.assertTrue(0 < last["rms_pressure"].min() < last["rms_pressure"].max() < 0.2)

    def test_statistics_turn_with_a_body(self):
        self.case(CARRIED)
        still = "--set=initial.velocity=[0, 0]", "--set=body.rod.position=[0, 0]"
        self.go(
            "out",
            *still,
            "--set=body.rod.rotation=pi*t",
            "--set=time.end=2",
            "--set=fluid.viscosity=0.05",
        )
        (last,) = self.surfaces("out")
        # In one turn, each point has been at the top and at the bottom.
        np.testing.assert_allclose(last["max_pressure"] - last["min_pressure"], 30, rtol=0.07)
        np.testing.assert_allclose(last["rms_pressure"], 15 / 2**0.5, rtol=0.03)
        shear = last["mean_shear"]
        against_the_spin = -np.cross(last["x"], shear)[:, 2] / 0.5 / np.linalg.norm(shear, axis=1)
        np.testing.assert_allclose(against_the_spin, 1, atol=0.01)

    def test_statistics_survive_a_restart(self):
        self.case(GUSTS.replace("0.01, 0.02", '0, "0.3*t"').replace('every = "1/80", ', ""))
        self.go("whole")
        self.go("parts", "--steps=10")
        self.go("parts", "--resume", "--steps=50")
        self.go("parts", "--resume")
        self.assert_same_bits("whole", "parts")

    @needs_mpi
    def test_ranks_agree(self):
        self.case(GUSTS.replace('every = "1/80", ', ""))
        self.go("one")
        self.go("three", "--steps=50", ranks=3)
        self.go("three", "--resume", ranks=2)
        (one,), (three,) = self.surfaces("one"), self.surfaces("three")
        for name, values in one.items():
            np.testing.assert_allclose(three[name], values, atol=0.01, err_msg=name)

    def test_the_shear_follows_the_law_of_the_wall_from_the_sublayer_up(self):
        self.case(FLOOR)
        for n, (viscosity, roughness, profile) in enumerate(
            [
                (1e-4, 0, "log(s)/0.41 + 5.2"),
                (1e-6, 0.01, "log(max(y, 1e-9)/k)/0.41 + 8.5"),
                (0.1, 0, "s*(1 - y)"),
            ]
        ):
            with self.subTest(profile):
                settings = (
                    f"parameters.nu={viscosity}",
                    f"parameters.k={roughness}",
                    f"initial.velocity=['{profile}', 0]",
                )
                self.go(f"{n}", "--steps=0", *(f"--set={setting}" for setting in settings))
                (first,) = self.surfaces(f"{n}")
                np.testing.assert_allclose(first["shear"][:, 0], 3, rtol=0.06)
                np.testing.assert_allclose(first["y_plus"], 1 / 32 / viscosity, rtol=0.03)


if __name__ == "__main__":
    unittest.main()
