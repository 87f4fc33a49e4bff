"""The number of ranks changes no answer."""

import json
import unittest

import h5py
import numpy as np
from runs import PROGRAM, TIGHT, Runs, launcher, needs_mpi, read_vti

SPHERE = """
domain = { min = [0, 0, 0], max = [90, 50, 34], spacing = 1 }
fluid.viscosity = 0.1
boundary = { xmin = { type = "inflow", velocity = [1, 0, 0] }, xmax = "outflow", z = "periodic" }
body = [{ name = "ball", shape = "sphere", radius = 9, position = [44.3, 24.1, 16.2] }]
initial.noise = 0.01
time.end = 0.7
output.every = 0.4
"""

# Its band is so small a part of the grid that it gets sweeps of its own.
HEAVING = """
domain = { min = [0, 0], max = [1000, 540], spacing = 1 }
fluid.viscosity = 0.1
boundary = { xmin = { type = "inflow", velocity = [1, 0] }, xmax = "outflow", y = "periodic" }
body = [{ name = "rod", shape = "circle", radius = 20, position = [497.2, "4*t"] }]
time.end = 0.4
output.fields = []
"""

LINEAR = """
domain = { min = [-1, 2, 0.5], max = [0.75, 3.25, 1.25], cells = [7, 5, 3] }
fluid.viscosity = 0.01
boundary.x = { type = "inflow", velocity = FIELD }
boundary.y = { type = "inflow", velocity = FIELD }
boundary.z = { type = "inflow", velocity = FIELD }
initial.velocity = FIELD
time.end = 0.01
probe = [{ name = "on", at = [0, 2.3, 1] }, { name = "by", at = [-0.01, 2.01, 0.5] }]
output.every = 1
""".replace("FIELD", '["1 + x + 2*y", "4*z - 3*y", "2*z + 8*x"]')


@needs_mpi
class Ranks(Runs):
    def assert_same_images(self, a, b):
        paths = sorted((self.folder / a).rglob("*.vti"))
        self.assertTrue(paths)
        for path in paths:
            other = read_vti(self.folder / b / path.relative_to(self.folder / a))
            for name, values in read_vti(path).items():
                np.testing.assert_allclose(other[name], values, atol=1e-8, err_msg=f"{path} {name}")

    def test_a_sphere_across_borders(self):
        self.case(SPHERE)
        self.go("1", *TIGHT)
        for ranks in 2, 3, 4, 7:
            self.go(str(ranks), *TIGHT, ranks=ranks)
            self.assertEqual(self.summary(str(ranks))["ranks"], ranks)
            self.assert_close("1", str(ranks))
            self.assert_same_images("1", str(ranks))
            cycles = [self.history(out)["pressure_cycles"] for out in ("1", str(ranks))]
            np.testing.assert_array_equal(*cycles)

    def test_a_small_moving_body_on_a_large_grid(self):
        self.case(HEAVING)
        for ranks in 1, 3:
            self.go(str(ranks), *TIGHT, "--set=numerics.tolerance=1e-9", ranks=ranks)
        self.assert_close("1", "3")
        np.testing.assert_array_equal(*(self.history(out)["pressure_cycles"] for out in "13"))
        self.assertLess(self.history("1")["max_divergence"].max(), 1e-5)

    def test_tasks_can_do_without_mpi(self):
        rank = "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}"
        each = f'NUPHAR_MPI=0 "{PROGRAM}" run in.toml --steps 2 --out "{rank}"'
        self.finish(self.start([*launcher(2), "sh", "-c", each]))
        self.assertEqual([self.summary(out)["ranks"] for out in "01"], [1, 1])

    def test_free_bodies_scalars_turbulence_and_all_outputs(self):
        for ranks in 1, 6:
            self.go(str(ranks), *TIGHT, "--set=time.end=2.5", ranks=ranks)
        self.assert_close("1", "6")
        self.assert_same_images("1", "6")
        self.assertEqual(self.files("1").keys(), self.files("6").keys())
        lines = [
            np.loadtxt(self.folder / n / "lines/across.csv", delimiter=",", skiprows=1)
            for n in "16"
        ]
        np.testing.assert_allclose(*lines, atol=1e-8)

    def test_writing_fields_changes_no_bit(self):
        self.go("with", "--set=time.end=2.5", ranks=2)
        self.go("without", "--set=time.end=2.5", "--set=output.fields=[]", ranks=2)
        self.assertEqual(self.files("with")["history.csv"], self.files("without")["history.csv"])
        np.testing.assert_equal(self.state("with"), self.state("without"))

    def test_samples_are_exact_at_a_border_and_with_idle_ranks(self):
        self.case(LINEAR)
        self.go("out", *TIGHT, ranks=3)
        start = self.history("out")[0]
        z, y, x = np.mgrid[0.625:1.2:0.25, 2.125:3.2:0.25, -0.875:0.7:0.25].reshape(3, -1)

        def exact(x, y, z):
            return np.stack([1 + x + 2 * y, 4 * z - 3 * y, 2 * z + 8 * x], axis=-1)

        velocity = read_vti(self.folder / "out/fields/000000.vti")["velocity"]
        np.testing.assert_allclose(velocity, exact(x, y, z), atol=1e-12)
        for name, place in ("on", (0, 2.3, 1)), ("by", (-0.01, 2.01, 0.5)):
            np.testing.assert_allclose([start[name + c] for c in "uvw"], exact(*place), atol=1e-12)

    def test_vtkhdf_holds_what_vti_does(self):
        self.case(SPHERE)
        self.go("vti", "--steps=0", ranks=2)
        self.go("hdf", "--steps=0", "--set=output.format=vtkhdf", ranks=2)
        self.assertIn(b'"fields/000000.vtkhdf"', self.files("hdf")["fields.vtkhdf.series"])
        with h5py.File(self.folder / "hdf/fields/000000.vtkhdf") as file:
            self.assertEqual(list(file["VTKHDF"].attrs["WholeExtent"]), [0, 90, 0, 50, 0, 34])
            self.assertEqual(file["VTKHDF"].attrs["Type"], b"ImageData")
            for name, values in read_vti(self.folder / "vti/fields/000000.vti").items():
                stored = file["VTKHDF/CellData"][name]
                self.assertEqual(stored.shape[:3], (34, 50, 90))
                np.testing.assert_array_equal(stored[()].reshape(values.shape), values)

    def test_programs_run_as_they_are(self):
        for name in "heat", "poisson":
            outputs = [
                self.finish(self.start([*launcher(ranks), PROGRAM.with_name(name)]))
                for ranks in (1, 2)
            ]
            self.assertEqual(*(set(text.splitlines()) for text in outputs))

    def test_ranks_with_different_cases_are_refused(self):
        other = self.command("out", "--set=fluid.viscosity=0.02")
        process = self.start(["mpirun", "-n", "1", *self.command("out"), ":", "-n", "1", *other])
        self.assertIn("different cases", self.finish(process, 2))

    def test_ranks_share_the_survey_and_agree_on_it(self):
        self.case(SPHERE)

        def check(ranks, *flags, status=0):
            command = [*launcher(ranks), PROGRAM, "check", "in.toml", "--json", *flags]
            return self.finish(self.start(command), status)

        alone, shared = (json.JSONDecoder().raw_decode(check(n))[0]["bodies"][0] for n in (1, 5))
        for key in "volume", "cells_across", "blockage":
            self.assertAlmostEqual(alone[key] / shared[key], 1, 12, key)
        # Only the last of three ranks looks at the cells in which this distance is no number.
        lost = '--set=body=[{name="lid", shape="sdf", distance="sqrt(30 - z) - 0.1"}]'
        plug = '--set=body=[{name="plug", shape="box", size=[4, 200, 200], position=[40, 0, 0]}]'
        for flag, words in (lost, "not a number"), (plug, "no way on"):
            text = check(3, flag, status=2)
            self.assertEqual((text.count("error:"), text.count(words)), (1, 1), text)

    def test_bad_input_is_reported_once(self):
        text = self.go("out", "--set=fluid.viscosity=-1", ranks=3, status=2)
        self.assertEqual(text.count("error:"), 1)


if __name__ == "__main__":
    unittest.main()
