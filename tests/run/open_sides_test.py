"""Open sides with fluid entering, and under buoyancy."""

import unittest

import numpy as np
from runs import HAS_MPI, TIGHT, Runs

WAKE = """
domain = { min = [-3, -3], max = [4, 3], spacing = "1/6" }
fluid.viscosity = 1e-3
boundary = { xmin = { type = "inflow", velocity = [1, 0] }, xmax = "outflow", y = "outflow" }
body = [{ name = "rod", shape = "circle", radius = 0.45, position = [0, 0.07] }]
time.end = 100
output.fields = []
"""

PLUME = """
domain = { min = [-1.5, 0], max = [1.5, 4], spacing = "1/8" }
fluid = { viscosity = 3e-4, gravity = [0, -1] }
boundary = { x = "outflow", ymin = "wall", ymax = "outflow" }
body = [{ name = "rod", shape = "circle", radius = 0.4, position = [0.1, 1] }]
scalar = [{ name = "T", diffusivity = 3e-4, bodies = { rod = 1 }, expansion = 1 }]
probe = [{ name = "beside", at = [-1.4, 1] }]
time.end = 100
output.fields = []
"""

BOX = """
domain = { min = [0, 0], max = [3, 2], cells = [18, 12] }
fluid.viscosity = 0.01
probe = [{ name = "a", at = [0.1, 0.3] }, { name = "b", at = [2.9, 1.7] }]
time.end = 10
output.fields = []
"""

LAYERS = "scalar=[{ name = 'T', diffusivity = %g, initial = '%s', expansion = 1, reference = -1 }]"


def settings(*pairs):
    return [f"--set={pair}" for pair in pairs]


class OpenSides(Runs):
    def run_box(self, *pairs):
        self.case(BOX)
        self.go("out", "--overwrite", *settings(*pairs))
        return self.history("out")

    def test_a_wake_between_open_sides_keeps_its_stream(self):
        self.case(WAKE)
        self.go("out")
        late = self.history("out")[-300:]
        self.assertGreater(late["mean_u"].min(), 0.85)
        self.assertLess(late["kinetic_energy"].max(), 0.6)
        self.assertAlmostEqual(late["rodfx"].mean() / 0.45, 1.3, delta=0.35)

    def test_a_plume_draws_in_cold_fluid_and_no_energy(self):
        self.case(PLUME)
        self.go("out")
        history = self.history("out")
        self.assertLess(history["kinetic_energy"].max(), 0.1)
        self.assertLess(history["besideT"][-1], 1e-3)

    def test_a_force_accelerates_the_fluid_through_open_sides(self):
        last = self.run_box(
            "boundary={ x = 'outflow', ymax = 'outflow' }", "fluid.acceleration=[-0.3, 0]"
        )[-1]
        np.testing.assert_allclose([last["au"], last["bu"]], -3, 1e-5)

    def test_a_force_drives_a_channel_with_open_ends_as_a_periodic_one(self):
        force = "fluid={ viscosity = 0.2, acceleration = [1, 0] }", "boundary.y=wall"
        ends = [self.run_box(*force, f"boundary.x={x}")["au"][-1] for x in ("outflow", "periodic")]
        self.assertAlmostEqual(*ends, delta=1e-4)

    def test_an_oblique_stream_enters_undisturbed(self):
        stream = "{ type = 'inflow', velocity = [1, -0.5] }"
        last = self.run_box(
            f"boundary={{ xmin = {stream}, xmax = 'outflow', y = 'outflow' }}",
            "initial.velocity=[1, -0.5]",
        )[-1]
        np.testing.assert_allclose([last["au"], last["bv"]], [1, -0.5], 1e-5)

    def test_fluid_that_is_drawn_from_rest_obeys_bernoulli(self):
        piston = "body=[{ name = 'p', shape = 'box', size = [0.8, 4], position = ['1 + t', 1] }]"
        last = self.run_box("boundary.x=outflow", piston, "time.end=0.5")[-1]
        self.assertAlmostEqual(last["ap"], -0.5, delta=0.02)

    def test_layers_stay_at_rest_whichever_sides_are_open(self):
        for sides, diffusivity in [
            ("xmax = 'outflow'", 0.01),
            ("x = 'outflow', ymax = 'outflow'", 0.01),
            ("xmin = 'outflow', ymin = 'outflow'", 0.01),
            ("x = 'outflow', y = 'outflow'", 0.01),
            ("y = 'outflow'", 0),
        ]:
            with self.subTest(sides):
                history = self.run_box(
                    f"boundary={{ {sides} }}",
                    "fluid.gravity=[0, -1]",
                    LAYERS % (diffusivity, "y^2"),
                )
                self.assertLess(history["kinetic_energy"].max(), 1e-9)

    def test_a_pull_towards_a_wall_leaves_the_fluid_at_rest(self):
        sides = "boundary={ x = 'outflow', ymax = 'outflow' }"
        history = self.run_box(sides, "fluid.acceleration=[0, -1]")
        self.assertLess(history["kinetic_energy"].max(), 1e-9)

    def test_a_layered_stream_stays_uniform_in_3d(self):
        self.case("""
            domain = { min = [0, 0, 0], max = [2, 3, 2], cells = [8, 12, 8] }
            fluid = { viscosity = 0.001, gravity = [0, 0, -1] }
            boundary = { x = "outflow", ymin = "outflow", zmax = "outflow" }
            time.end = 8
            output.fields = []
            [[scalar]]
            name = "T"
            diffusivity = 0
            initial = "5 + tanh(z - 1)"
            boundary.ymax = "5 + tanh(z - 1)"
            expansion = 0.5
            """)
        inflow = "boundary.ymax={ type = 'inflow', velocity = [0, -1, 0] }"
        self.go("out", *settings(inflow, "initial.velocity=[0, -1, 0]"))
        velocity = self.state("out")["flow/velocity"]
        np.testing.assert_allclose(np.moveaxis(velocity, 0, -1) - [0, -1, 0], 0, atol=1e-4)

    def test_a_warm_chimney_draws(self):
        heated = "{ name = 'T', diffusivity = 0.05, expansion = 1, boundary = { x = 1 } }"
        history = self.run_box(
            "boundary={ x = 'wall', y = 'outflow' }", "fluid.gravity=[0, -1]", f"scalar=[{heated}]"
        )
        self.assertGreater(history["mean_v"][-1], 0.1)

    def test_entering_fluid_has_the_initial_value(self):
        dye = "{ name = 'c', diffusivity = 0, initial = 2, source = 1 }"
        last = self.run_box("boundary.x=outflow", "initial.velocity=[1, 0]", f"scalar=[{dye}]")[-1]
        self.assertAlmostEqual(last["bc"], 2 + 2.9, delta=0.1)

    def test_ranks_and_a_restart_change_nothing(self):
        self.case(PLUME)
        short = "--set=time.end=8", *TIGHT
        self.go("whole", *short)
        self.go("parts", *short, "--steps=25")
        self.go("parts", *short, "--resume")
        self.assert_same_bits("whole", "parts")
        if HAS_MPI:
            self.go("ranks", *short, ranks=4)
            self.assert_close("whole", "ranks")


if __name__ == "__main__":
    unittest.main()
