"""The wall model in whole runs: on several ranks, across a restart, and with bad input."""

import unittest

import numpy as np
from runs import TIGHT, Runs, needs_mpi

# A rough rod swings over a rough belt. Both are warm, and a box follows the rod.
BELT = """
domain = { min = [-2, 0], max = [4, 3], spacing = "1/8" }
fluid.viscosity = 1e-5
boundary.x = "periodic"
boundary.ymin = { type = "wall", velocity = [-0.5, 0], roughness = 0.01 }
boundary.ymax = "wall"
initial.velocity = [1, 0]
turbulence = { model = "wale", wall_model = true }
refine = [{ body = "rod", level = 1 }]
scalar = [{ name = "T", diffusivity = 2e-5, bodies = { rod = 1 }, boundary = { ymin = 1 } }]
time.end = 1.5
output.fields = ["T"]
[[body]]
name = "rod"
shape = "circle"
radius = 0.4
position = [0, "1 + 0.3*sin(2*t)"]
roughness = 0.002
"""


class WallModel(Runs):
    def setUp(self):
        super().setUp()
        self.case(BELT)

    def test_a_restart_changes_no_bit(self):
        self.go("whole")
        self.go("parts", "--steps=17")
        self.go("parts", "--resume")
        np.testing.assert_equal(self.state("whole"), self.state("parts"))
        self.assertEqual(self.files("whole")["history.csv"], self.files("parts")["history.csv"])

    @needs_mpi
    def test_ranks_agree(self):
        self.go("one", *TIGHT)
        self.go("four", *TIGHT, ranks=4)
        self.assert_close("one", "four", 1e-7)

    def test_a_scalar_stays_within_its_range(self):
        self.go("out")
        for name, values in self.state("out").items():
            if name.endswith("T/values"):
                self.assertGreater(values.min(), -1e-4)
                self.assertLess(values.max(), 1 + 1e-4)
                self.assertGreater(values.max(), 0.01)
                return
        self.fail("the checkpoint has no scalar")

    def test_bad_values_are_refused_with_their_line(self):
        for good, bad, line in [
            ("roughness = 0.01", "roughness = -0.01", 5),
            ("roughness = 0.002", "roughness = -1", 18),
            ("viscosity = 1e-5", "viscosity = 0", 8),
            ("wall_model = true", "wall_model = false", 5),
        ]:
            self.case(BELT.replace(good, bad))
            self.assertIn(f"in.toml, line {line}:", self.go("out", status=2))


if __name__ == "__main__":
    unittest.main()
