"""Fluxes on walls, and bodies that conduct and make heat, against exact solutions and balances."""

import unittest

import numpy as np
from passages import IMPLICIT, SLANTED, STEADY, Passages
from runs import TIGHT, needs_mpi

CYLINDER = """
parameters.k = 10
domain = { min = [-8, -8], max = [8, 8], spacing = 0.25 }
refine = [{ body = "a", level = 2 }]
fluid.viscosity = 1
body = [{ name = "a", shape = "circle", radius = 0.5, position = [0.013, 0.007] }]
probe = [{ name = "left", at = [-0.2, 0] }, { name = "right", at = [0.2, 0] }]
time = { until = "steady", end = 1e4 }
[[scalar]]
name = "T"
diffusivity = 1
boundary = { x = "x", y = "x" }
bodies.a = { conductivity = "k", capacity = 3 }
"""

# The gap is 1 wide, and its walls lie between the grid's lines.
CHANNEL = """
domain = { min = [0, -0.75], max = [5, 0.75], spacing = "1/16" }
fluid.viscosity = 1
boundary.xmin = { type = "inflow", velocity = ["1.5*max(1 - 4*(y - 0.02)^2, 0)", 0] }
boundary.xmax = "outflow"
body = [{ name = "walls", shape = "sdf", distance = "0.5 - abs(y - 0.02)" }]
section = [{ name = "mid", normal = "x", at = 3 }, { name = "end", normal = "x", at = 5 }]
probe = [
  { name = "a", at = [3, 0.52] },
  { name = "b", at = [3, 0.6] },
  { name = "c", at = [3, 0.7] },
]
time = { until = "steady", end = 1000 }
[[scalar]]
name = "T"
diffusivity = 0.05
capacity = 1000
initial = 300
boundary = { xmin = 300, y = { flux = 100 } }
bodies.walls = { conductivity = 200, capacity = 3000 }
"""


class Heat(Passages):
    def test_a_cylinder_has_the_exact_gradient_at_any_conductivity(self):
        self.case(CYLINDER)
        for ratio in 0.01, 10, 10_000:
            last = self.solve(f"parameters.k={ratio}")
            self.assert_within((last["rightT"] - last["leftT"]) / 0.4, 2 / (1 + ratio), 0.02)

    def test_a_heated_channel_has_its_nusselt_number_and_its_balance(self):
        self.case(CHANNEL)
        flux_walls = "scalar.T.boundary={ xmin = 300 }", "scalar.T.bodies.walls={ flux = 100 }"
        for settings in flux_walls, ():
            last = self.solve(*settings)
            self.assert_within(100 * 2 / 50 / (last["aT"] - last["midT"]), 140 / 17, 0.02)
            self.assert_within(last["Twallsflux"], 1000, 1e-3)
            carried = 1000 * last["endflow_rate"] * (last["endT"] - 300)
            self.assert_within(carried - last["Txminflux"], 1000, 1e-3)
        self.assert_within(last["cT"] - last["bT"], 100 * 0.1 / 200, 0.02)

    def test_a_power_warms_a_closed_box_by_its_capacities(self):
        self.case(CYLINDER)
        last = self.solve(
            "domain={ min = [-1, -1], max = [1, 1], spacing = 0.0625 }",
            "refine=[{ min = [0, -0.3], max = [0.4, 0.3], level = 1 }]",
            "scalar.T.boundary={}",
            "scalar.T.bodies.a={ conductivity = 5, capacity = 3, power = 'if(t < 1, 2, 0)' }",
            "time={ end = 10, step = 0.05 }",
            IMPLICIT,
        )
        self.assert_within(last["leftT"], (2 - 0.05) / (4 + 2 * np.pi / 4), 0.01)

    def test_means_of_a_steady_run_wait_for_the_heat_and_not_for_the_drag(self):
        self.case(CYLINDER)
        self.solve()
        rows = self.history("out")
        late = rows["leftT"][rows["time"] >= self.summary("out")["means_since"]]
        self.assertGreater(len(late), 0)
        np.testing.assert_allclose(late, rows["leftT"][-1], 1e-3)

    def test_hot_walls_leave_their_ports_alone(self):
        self.case(SLANTED)
        heated = "scalar=[{ name = 'T', diffusivity = 0.05, bodies.pipe = 1 }]"
        for settings in ["time.end=14"], [STEADY, IMPLICIT]:
            last = self.solve(heated, "port.inlet.scalars.T=0", "parameters.N=12", *settings)
            self.assert_within(last["outletT"] - last["inletT"], last["Tpipeflux"], 2e-3)
            self.assertLess(abs(last["inletT"]), 0.01)

    @needs_mpi
    def test_ranks_agree_and_a_run_resumes_exactly(self):
        self.case(CHANNEL)
        flags = "--set=scalar.T.bodies.walls.power=50", "--set=time={ end = 0.01 }", *TIGHT
        self.go("one", *flags)
        self.go("three", *flags, ranks=3)
        self.assert_close("one", "three", 1e-6)
        self.go("parts", *flags, "--steps=5")
        self.go("parts", *flags, "--resume")
        self.assert_same_bits("one", "parts")


if __name__ == "__main__":
    unittest.main()
