"""Small internal flows, and what their tests share."""

import numpy as np
from runs import Runs

IMPLICIT = "numerics.diffusion=implicit"
STEADY = "time={ until = 'steady', end = 1000 }"

# A channel of width 1 and length 4 at an angle, with a flow of 1. Its pressure drops by 48 nu.
SLANTED = """
parameters = { N = 16, nu = 0.1, c = "cos(0.4)", s = "sin(0.4)" }
domain = { min = [-2.5, -1.5], max = [2.5, 1.5], spacing = "1/N" }
fluid.viscosity = "nu"
body = [{ name = "pipe", shape = "box", size = [4, 1], rotation = 0.4, invert = true }]
section = [{ name = "mid", normal = "x", at = 0.01 }]
time.end = 2
[[port]]
name = "inlet"
at = ["-2*c", "-2*s"]
normal = ["c", "s"]
radius = 0.5
flow_rate = 1
[[port]]
name = "outlet"
at = ["2*c", "2*s"]
normal = ["-c", "-s"]
radius = 0.5
pressure = 3
"""

# The same flow along x, between two pressures.
BETWEEN_PRESSURES = """
parameters = { nu = 0.1, drop = "48*nu" }
domain = { min = [0, 0], max = [4, 1], spacing = "1/16" }
fluid.viscosity = "nu"
boundary.xmin = { type = "outflow", pressure = "101325 + drop" }
boundary.xmax = { type = "outflow", pressure = 101325 }
boundary.y = "wall"
section = [{ name = "mid", normal = "x", at = 1 }]
time.end = 10
"""


class Passages(Runs):
    def solve(self, *settings, status=0):
        """Runs the case into the folder "out", and gives the last row of its history."""
        flags = [f"--set={setting}" for setting in settings]
        self.printed = self.go("out", "--overwrite", *flags, status=status)
        return self.history("out")[-1] if status == 0 else self.printed

    def assert_within(self, value, exact, share):
        print(f"{self.id().split('.')[-1]}: {value:.6g} for {exact:.6g}")
        np.testing.assert_allclose(value, exact, share)
