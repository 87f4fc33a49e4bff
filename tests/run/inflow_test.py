"""The eddies of a turbulent inflow."""

import json
import unittest

import h5py
import numpy as np
from runs import PROGRAM, Runs, needs_mpi

STREAM = """
domain = { min = [0, 0], max = [2, 6], spacing = "1/8" }
fluid.viscosity = 1e-4
time = { end = 2, step = 0.025 }
output.fields = []
[boundary]
xmax = "outflow"
y = "periodic"
[boundary.xmin]
type = "inflow"
velocity = [2, 0]
turbulence.intensity = 0.1
turbulence.length = 1
"""

# The stream is gusty and sheared, a bank covers a part of the inflow, and a box follows a rod.
CROWDED = """
domain = { min = [0, 0], max = [4, 8], spacing = "1/8" }
fluid.viscosity = 0.01
time.end = 1
output.fields = []
probe = [{ name = "a", at = [0.01, 4] }]
refine = [{ body = "rod", level = 1 }]
body = [
  { name = "bank", shape = "circle", radius = 1 },
  { name = "rod", shape = "circle", radius = 0.3, position = [1, "4 + t"] },
]
[boundary]
xmax = "outflow"
[boundary.xmin]
type = "inflow"
velocity = ["(1 + y/8)*(1 + 0.2*sin(t))", 0.2]
turbulence = { intensity = "0.2 - y/80", length = 1, seed = 3 }
"""

FROM_ABOVE = """
domain = { min = [0, 0, 0], max = [12, 12, 0.5], spacing = 0.25 }
fluid.viscosity = 1e-4
time = { end = 12, step = 0.1 }
output.fields = []
[boundary]
y = "periodic"
zmin = "outflow"
[boundary.zmax]
type = "inflow"
velocity = [0, 0, -1]
turbulence = { intensity = "if(x > 3, 0.1, 0)", length = 1 }
"""


def probes(places):
    return "".join(f"[[probe]]\nname = 'p{n}'\nat = {at}\n" for n, at in enumerate(places))


class Inflow(Runs):
    def signals(self, out, component):
        history = self.history(out)
        return np.array(
            [history[n] for n in history.dtype.names if n[0] + n[-1] == f"p{component}"]
        )

    def check(self, *settings, status=0):
        command = [PROGRAM, "check", "in.toml", "--json", *(f"--set={s}" for s in settings)]
        return self.finish(self.start(command), status)

    def test_eddies_have_their_intensity_and_length_and_keep_them(self):
        self.case(STREAM + probes([x, y + 0.5] for x in (0, 3) for y in range(0, 24, 2)))
        self.go("out", "--set=domain.max=[3.5, 24]", "--set=time.end=25")
        both = self.signals("out", "u")[:, 100:] - 2, self.signals("out", "v")[:, 100:]
        for u, v in zip(*(np.split(signals, 2) for signals in both), strict=True):
            np.testing.assert_allclose([u.std(), v.std()], 0.2, rtol=0.1)
            correlation = [np.mean(u[:, lag:] * u[:, :-lag]) / u.var() for lag in range(1, 45)]
            self.assertAlmostEqual(2 * 0.025 * (0.5 + sum(correlation)), 1, delta=0.15)
        np.testing.assert_allclose(self.history("out")["mean_u"], 2, atol=2e-5)

    def test_any_side_in_3d_follows_the_formula_of_the_intensity(self):
        places = ([x + 0.5, y + 0.5, 0.5] for x in (1, 4, 6, 8, 10) for y in range(12))
        self.case(FROM_ABOVE + probes(places))
        self.go("out")
        for component in "uvw":
            signals = self.signals("out", component) + (component == "w")
            self.assertLess(abs(signals[:12]).max(), 1e-5)
            self.assertAlmostEqual(signals[12:].std(), 0.1, delta=0.015)
        np.testing.assert_allclose(self.history("out")["mean_w"], -1, atol=1e-5)

    def inflow(self, out):
        """The velocity on the base grid's faces at xmin."""
        with h5py.File(self.folder / out / "checkpoint.h5") as file:
            return file["flow/velocity"][0, 0, 2:-2, 2]

    def test_the_flux_is_that_of_the_mean_beside_a_body_and_a_box(self):
        self.case(CROWDED)
        self.go("eddies")
        self.go("calm", "--set=boundary.xmin.turbulence.intensity=0")
        self.go("other", "--set=boundary.xmin.turbulence.seed=4")
        calm = self.inflow("calm")
        for out in "eddies", "other":
            self.assertAlmostEqual(self.inflow(out).sum() / calm.sum(), 1, delta=1e-6)
            self.assertGreater((self.inflow(out) - calm).std(), 0.05)
        self.assertGreater((self.inflow("eddies") - self.inflow("other")).std(), 0.05)

    def test_a_resumed_run_has_the_same_bits(self):
        self.case(CROWDED)
        self.go("whole")
        self.go("parts", "--steps=17")
        self.go("parts", "--resume")
        self.assert_same_bits("whole", "parts")

    @needs_mpi
    def test_ranks_agree(self):
        self.case(CROWDED)
        self.go("one", "--set=time.step=0.01", "--set=time.end=0.3")
        self.go("three", "--set=time.step=0.01", "--set=time.end=0.3", ranks=3)
        np.testing.assert_allclose(self.inflow("three"), self.inflow("one"), atol=1e-6)
        one, three = self.state("one"), self.state("three")
        for name in "flow/velocity", "boxes/1/flow/velocity":
            np.testing.assert_allclose(three[name], one[name], atol=1e-3)

    def test_bad_values_are_refused_with_their_line(self):
        for old, new, line, words in [
            ("= 0.1", "= -0.1", 12, "zero or positive"),
            ("= 0.1", '= "0.1 - y/50"', 12, "not negative"),
            ("= 0.1", '= "sqrt(y - 1)"', 12, "finite"),
            ("= 0.1", "= 10", 12, "write 0.1"),
            ("length = 1", "length = 0.2", 13, "1.6 cells"),
            ('"inflow"', '"wall"', 12, 'only an "inflow"'),
        ]:
            with self.subTest(new):
                self.case(STREAM.replace(old, new))
                self.assertRegex(self.check(status=2), f"in.toml, line {line}:.*{words}")

    def test_eddies_that_are_too_small_or_too_large_get_a_warning(self):
        self.case(STREAM)
        self.assertEqual(json.loads(self.check())["warnings"], [])
        self.assertIn("only 4 cells", self.check("boundary.xmin.turbulence.length=0.5"))
        self.assertIn("wide along y", self.check("boundary.xmin.turbulence.length=3"))


if __name__ == "__main__":
    unittest.main()
