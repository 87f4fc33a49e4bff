"""`time.until`: a run stops once its answer is known, and not before."""

import unittest

import numpy as np
from runs import Runs, needs_mpi, read_vti

EXPLICIT = "numerics.diffusion=explicit"

# Two waves of dye diffuse in fluid at rest, between sides that hold it at 300 and 301.
DYE = """
parameters = { slow = 0.01, kappa = 1 }
domain = { min = [0, 0], max = [1, 0.125], cells = [32, 4] }
fluid.viscosity = 1
time = { until = "steady", end = 1e4 }
output.fields = ["dye"]
[[scalar]]
name = "dye"
diffusivity = "kappa"
initial = "300 + x + slow*sin(pi*x) + 0.1*sin(8*pi*x)"
boundary = { xmin = 300, xmax = 301 }
"""

COUETTE = """
parameters.U = 1
domain = { min = [0, 0], max = [0.25, 1], cells = [4, 16] }
fluid.viscosity = 1
boundary = { x = "periodic", ymin = "wall", ymax = { type = "wall", velocity = ["U", 0] } }
time = { until = "steady", end = 100 }
"""

# Nothing but rounding breaks the symmetry, so the drag first settles without any shedding.
ROD = """
parameters.Re = 100
domain = { min = [-3, -3], max = [7, 3], cells = [60, 36] }
fluid.viscosity = "1/Re"
boundary = { xmin = { type = "inflow", velocity = [1, 0] }, xmax = "outflow" }
body = [{ name = "rod", shape = "circle", radius = 0.5 }]
time = { until = "converged", end = 1000 }
output.fields = []
"""


class Until(Runs):
    def settle(self, out, *settings, converged=True, **options):
        self.go(out, *(f"--set={setting}" for setting in settings), **options)
        summary = self.summary(out)
        self.assertEqual((summary["status"], summary["converged"]), ("finished", converged))
        return summary

    def last(self, out, name):
        return read_vti(max((self.folder / out / "fields").glob("*.vti")))[name]

    def couette_error(self, out, speed=1):
        u = self.last(out, "velocity")[::4, 0]
        return abs(u / speed - (np.arange(len(u)) + 0.5) / len(u)).max()

    def test_a_steady_velocity_is_within_the_tolerance_of_its_own_range(self):
        self.case(COUETTE)
        for speed, tolerance in (1, 1e-4), (1e-6, 1e-4), (1, 1e-2):
            out = f"{speed}-{tolerance}"
            settings = f"parameters.U={speed}", f"time.tolerance={tolerance}"
            self.assertLess(self.settle(f"implicit{out}", *settings)["steps"], 100)
            self.assertLess(self.couette_error(f"implicit{out}", speed), tolerance)
            summary = self.settle(out, *settings, EXPLICIT)
            self.assertLess(self.couette_error(out, speed), tolerance)
            needed = np.log(2 / np.pi / tolerance) / np.pi**2
            self.assertLess(summary["time"], 2 * needed)

    def test_a_slow_scalar_under_a_fast_one_is_waited_for(self):
        self.case(DYE)
        for slow, kappa in (0.002, 1), (0.3, 0.1):
            out = f"{slow}"
            summary = self.settle(out, f"parameters.slow={slow}", f"parameters.kappa={kappa}")
            self.assertLess(slow * np.exp(-(np.pi**2) * kappa * summary["time"]), 1e-4)

    def test_a_change_that_is_too_slow_to_see_is_not_steady(self):
        self.case(DYE)
        summary = self.settle("a", "parameters.kappa=1e-9", "time.end=0.2", converged=False)
        self.assertEqual(summary["time"], 0.2)
        self.assertIn("before the flow was steady", summary["warnings"][-1])

    def test_a_wall_that_starts_late_is_waited_for(self):
        self.case(COUETTE)
        self.assertGreater(self.settle("a", "parameters.U=t>2")["time"], 2)
        self.assertLess(self.couette_error("a"), 1e-4)

    def test_a_flow_that_dies_away_is_steady(self):
        self.case(COUETTE)
        self.settle("a", "parameters.U=0", "initial.velocity=['sin(pi*y)', 0]")
        self.assertLess(abs(self.last("a", "velocity")).max(), 1e-4)

    def test_a_stall_from_rounding_is_reported(self):
        self.case(COUETTE)
        summary = self.settle("a", "time.tolerance=1e-7", EXPLICIT, converged=False)
        self.assertLess(summary["time"], 10)
        self.assertIn('precision = "double"', summary["warnings"][-1])

    def test_the_drag_is_not_known_before_the_shedding(self):
        self.case(ROD)
        summary = self.settle("a", "parameters.Re=70")
        rod, history = summary["bodies"]["rod"], self.history("a")
        onset = history["time"][np.argmax(abs(history["rodfy"]) > 0.5 * rod["cl_rms"])]
        self.assertTrue(20 < onset < summary["means_since"] < summary["time"] < 500)
        self.assertGreater(rod["strouhal"], 0.1)
        self.assertLess(rod["cd_error"], 0.01 * rod["cd_mean"])

    def test_a_drag_that_creeps_is_not_known(self):
        self.case(ROD)
        creep = "boundary.xmin.velocity=['1 + 0.2*exp(-t/5000)', 0]"
        self.settle("a", "parameters.Re=20", creep, "time.end=80", converged=False)

    def test_a_restart_stops_at_the_same_step_and_stays_finished(self):
        self.case(ROD.replace("Re = 100", "Re = 20"))
        for goal in "steady", "converged":
            a, b, until = f"{goal}-a", f"{goal}-b", f"--set=time.until={goal}"
            summary = self.settle(a, f"time.until={goal}")
            self.go(b, until, f"--steps={summary['steps'] - 20}")
            self.assertFalse(self.summary(b)["converged"])
            self.go(b, until, "--resume")
            self.assert_same_bits(a, b)
            before = self.files(b)
            self.go(b, until, "--resume", "--set=time.end=2000")
            self.assertEqual(self.files(b), before)
            # A kill may come between the last checkpoint and the summary.
            (self.folder / b / "summary.json").unlink()
            self.go(b, until, "--resume")
            self.assertEqual(self.summary(b)["steps"], summary["steps"])
            self.go(b, until, "--resume", "--set=time.tolerance=1e-5", "--set=time.end=200")
            self.assertGreater(self.summary(b)["steps"], summary["steps"])

    @needs_mpi
    def test_ranks_stop_at_the_same_step(self):
        self.case(ROD.replace("Re = 100", "Re = 10").replace("[60, 36]", "[40, 24]"))
        for goal in "steady", "converged":
            settings = f"time.until={goal}", "time.tolerance=0.003", "body.rod.position=[0, 0.4]"
            steps = [self.settle(f"{goal}{n}", *settings, ranks=n)["steps"] for n in (1, 2)]
            self.assertEqual(*steps)

    def test_bad_goals_are_refused(self):
        self.case(COUETTE)
        for setting, words in [
            ("time.until=done", "steady"),
            ("time.until=converged", "the case has none"),
            ("time.tolerance=0", "time.tolerance"),
            ("time.tolerance=5", "under 1"),
            ("time={ end = 1, tolerance = 0.1 }", "needs until"),
        ]:
            self.assertIn(words, self.go("a", f"--set={setting}", status=2))


if __name__ == "__main__":
    unittest.main()
