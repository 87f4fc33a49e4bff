"""What `check` and the summary say of the boundary layers."""

import json
import unittest
from pathlib import Path

from runs import PROGRAM, Runs

CASES = Path(__file__).resolve().parents[2] / "cases"

CAR = """
parameters = { Re = 3e6 }
domain = { min = [-1, -0.5, 0], max = [2, 0.5, 1], spacing = "1/16" }
refine = [{ body = "car", level = 3 }]
fluid.viscosity = "1/Re"
boundary = { xmin = { type = "inflow", velocity = [1, 0, 0] }, xmax = "outflow", zmin = "wall" }
body = [{ name = "car", shape = "box", size = [1, 0.37, 0.28], position = [0, 0, 0.2] }]
time.end = 1
"""

PIPE = """
domain = { min = [0, -1.25, -1.25], max = [0.5, 1.25, 1.25], spacing = "1/20" }
fluid = { viscosity = "1/2000", acceleration = [2, 0, 0] }
boundary.x = "periodic"
body = [{ name = "pipe", shape = "cylinder", radius = 1, axis = "x", invert = true }]
time.end = 1
"""

MODEL = "turbulence.wall_model=true"


class BoundaryLayers(Runs):
    def check(self, case, *settings):
        """The report, with only the warnings on boundary layers, as one text."""
        process = self.start([PROGRAM, "check", case, "--json", *(f"--set={s}" for s in settings)])
        out, errors = process.communicate(timeout=100)
        self.assertEqual(process.returncode, 0, errors)
        report = json.loads(out)
        own = [warning for warning in report["warnings"] if "boundary layer" in warning]
        return report | {"warnings": "\n".join(own)}

    def test_validation_cases_get_a_warning_only_if_they_are_too_coarse(self):
        for case in sorted(CASES.glob("validation/*.toml")):
            if case.stem != "references":
                with self.subTest(case.stem):
                    # Only the scatter of the first matters, and the second has too much drag.
                    is_coarse = case.stem in ("chaotic-drag", "turbulent-cylinder")
                    self.assertEqual(bool(self.check(case)["warnings"]), is_coarse)

    def test_an_inviscid_flow_has_no_layer(self):
        report = self.check("cylinder", "fluid.viscosity=0")
        self.assertEqual(report["warnings"], "")
        self.assertIsNone(report["bodies"][0]["boundary_layer_cells"])

    def test_the_advice_for_a_laminar_layer_ends_the_warning(self):
        coarse = "parameters.Re=3700", "refine.sphere.level=3", "domain.spacing=1/3"
        for model in [], [MODEL]:
            report = self.check("refined-sphere", *coarse, *model)
            cells = report["bodies"][0]["boundary_layer_cells"]
            self.assertAlmostEqual(cells, 5 * 24 / 3700**0.5, delta=0.05)
            self.assertRegex(report["warnings"], r"sphere.*2 more levels of a \[\[refine]] box")
        self.assertEqual(
            self.check("refined-sphere", *coarse, "refine.sphere.level=5")["warnings"], ""
        )

    def test_a_car_needs_the_wall_model_and_enough_cells(self):
        self.case(CAR)
        (warning,) = self.check("in.toml", "parameters.Re=1e6")["warnings"].splitlines()
        self.assertRegex(warning, "in.toml, line 7:.*turbulence.wall_model = true")
        self.assertEqual(self.check("in.toml", MODEL)["warnings"], "")
        self.assertIn("too few", self.check("in.toml", MODEL, "refine.car.level=1")["warnings"])
        crisis = MODEL, "parameters.Re=3e5"
        self.assertIn("drag crisis", self.check("in.toml", *crisis)["warnings"])
        self.assertEqual(self.check("in.toml", *crisis, "body.car.roughness=0.003")["warnings"], "")

    def test_the_friction_in_a_channel_and_a_pipe_balances_the_drive(self):
        channel = "turbulent-channel", "parameters.Re=2000", "domain.spacing=1/20"
        self.case(PIPE)
        for case in channel, ["in.toml"]:
            report = self.check(*case)
            (wall,) = report["bodies"] or [report["walls"]["ymin"]]
            self.assertAlmostEqual(wall["y_plus"], 100, delta=1)
            self.assertAlmostEqual(wall["boundary_layer_cells"], 20, delta=0.2)
            self.assertEqual(report["warnings"].count("wall_model = true"), 1)
            self.assertEqual(self.check(*case, MODEL)["warnings"], "")
            self.assertIn("too few", self.check(*case, MODEL, "domain.spacing=1/4")["warnings"])

    def test_a_speed_is_guessed_from_the_forces(self):
        array = CASES / "validation/stokes-array.toml"
        self.assertIn("cells thick", self.check(array, "fluid.viscosity=1e-4")["warnings"])

    def test_a_run_says_the_same(self):
        settings = "fluid.viscosity=1e-3", "boundary.y=wall"
        report = self.check("in.toml", *settings)
        command = [PROGRAM, "run", "in.toml", "--out=out", "--steps=1"]
        printed = self.finish(self.start(command + [f"--set={s}" for s in settings]))
        summary = self.summary("out")
        self.assertIn(report["warnings"], summary["warnings"])
        self.assertEqual(summary["walls"], report["walls"])
        for key in "boundary_layer_cells", "y_plus":
            self.assertEqual(summary["bodies"]["rod"][key], report["bodies"][0][key])
        self.assertRegex(printed, r"rod: .*boundary layer [\d.]+ cells, y\+ [\d.]+\n  wall +ymin")


if __name__ == "__main__":
    unittest.main()
