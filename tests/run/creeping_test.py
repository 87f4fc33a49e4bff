"""Implicit diffusion, steady states, laws of the viscosity and scanned samples."""

import unittest

import numpy as np
from passages import BETWEEN_PRESSURES, IMPLICIT, STEADY, Passages

ARRAY = """
domain = { min = [0, 0], max = [1, 1], spacing = "1/40" }
fluid = { viscosity = 1, acceleration = [1, 0] }
boundary = { x = "periodic", y = "periodic" }
body = [{ name = "a", shape = "circle", radius = "sqrt(0.1/pi)", position = [0.5, 0.5] }]
time.end = 0.5
"""

SAMPLE = """
domain = { min = [0, 0, 0], max = [1, 1, 1], spacing = "1/40" }
fluid = { viscosity = 1, acceleration = [1, 0, 0] }
boundary = { x = "periodic", y = "periodic", z = "periodic" }
body = [{ name = "a", shape = "voxels", file = "scan.npy", voxel_size = "1/40" }]
time = { until = "steady", end = 100, tolerance = 1e-3 }
output.fields = []
"""

PIPE = """
domain = { min = [0, -1.25, -1.25], max = [0.125, 1.25, 1.25], spacing = "1/16" }
fluid.acceleration = [2, 0, 0]
boundary.x = "periodic"
body = [{ name = "pipe", shape = "cylinder", radius = 1, axis = "x", invert = true }]
line = [{ name = "radius", from = [0, 0, 0], to = [0, 0.8, 0.6], points = 21 }]
time = { until = "steady", end = 100 }
"""

MICROCHANNEL = """
domain = { min = [0, 0], max = [5e-6, 1e-5], cells = [8, 16] }
fluid = { viscosity = "1e-5*max(strain_rate, 1e-3)^(-0.8)", acceleration = [4, 0] }
boundary = { x = "periodic", y = "wall" }
time = { until = "steady", end = 100 }
"""

COUETTE = """
domain = { min = [-2.25, -2.25], max = [2.25, 2.25], spacing = "1/12" }
fluid = { viscosity = 10, density = 3 }
time.end = 0.3
body = [
  { name = "rotor", shape = "circle", radius = 1, rotation = "2*t" },
  { name = "tank", shape = "circle", radius = 2, invert = true },
]
"""


class Creeping(Passages):
    def test_a_pulsing_channel_converges_at_second_order(self):
        self.case(BETWEEN_PRESSURES)
        pulsing = IMPLICIT, "parameters.nu=10", "parameters.drop=480*sin(20*t)", "time.end=0.5"
        ends = [self.solve(*pulsing, f"time.step={dt}")["mean_u"] for dt in (0.02, 0.01, 0.005)]
        self.assert_within((ends[0] - ends[1]) / (ends[1] - ends[2]), 4, 0.1)
        n = np.arange(1, 99, 2) * np.pi
        exact = (8 * 120 / n**2 * np.exp(10j) / (10 * n**2 + 20j)).imag.sum()
        self.assert_within(self.solve(*pulsing)["mean_u"], exact, 0.02)

    def test_creeping_flow_steps_at_the_convective_limit_and_says_so(self):
        self.case(BETWEEN_PRESSURES)
        creeping = "parameters.nu=10", "time.end=4"
        self.assertIn(
            'numerics.diffusion = "implicit"',
            self.go("a", "--steps=1", *(f"--set={s}" for s in creeping)),
        )
        last = self.solve(*creeping, IMPLICIT)
        self.assertEqual(self.printed, "")
        self.assertLess(last["step"], 4 / self.history("a")["dt"][-1] / 100)
        self.assert_within(last["midflow_rate"], 1, 0.005)

    def test_the_steady_state_is_that_of_explicit_steps(self):
        self.case(ARRAY)
        slow = self.solve()
        fast = self.solve(STEADY)
        self.assertTrue(self.summary("out")["converged"])
        self.assertLess(fast["step"], 100)
        self.assert_within(fast["mean_u"], slow["mean_u"], 1e-3)
        self.assert_within(fast["afx"], slow["afx"], 1e-3)
        self.assert_within(self.summary("out")["permeability"], 1 / 24.83, 0.005)
        box = "refine=[{ min = [0.5, 0.2], max = [0.8, 0.6], level = 1 }]"
        self.assert_within(self.solve(STEADY, box)["mean_u"], 1 / 24.83, 0.01)

    def test_a_rotor_has_the_exact_power(self):
        self.case(COUETTE)
        self.solve(IMPLICIT, "time.end=1")
        bodies = self.summary("out")["bodies"]
        self.assert_within(bodies["rotor"]["power"], 4 * np.pi * 30 * 4 * 4 / 3, 0.01)
        self.assertEqual(bodies["tank"]["power"], 0)

    def test_a_fluid_that_thins_has_the_exact_profile_in_a_pipe(self):
        self.case(PIPE)
        rates = np.geomspace(1e-6, 10, 4000)
        for law, viscosities in [
            ("max(strain_rate, 1e-3)^(-0.5)", rates**-0.5),
            ("0.1 + 2*(1 + (3*strain_rate)^2)^(-0.3)", 0.1 + 2 * (1 + 9 * rates**2) ** -0.3),
        ]:
            self.solve(f"fluid.viscosity={law}")
            line = np.genfromtxt(self.folder / "out/lines/radius.csv", delimiter=",", names=True)
            # The stress equals the radius.
            radii = np.linspace(1, 0, 2001)
            exact = np.cumsum(np.interp(radii, viscosities * rates, rates)) / 2000
            error = abs(line["u"] - exact[::-100]).max() / exact[-1]
            self.assertLess(error, 0.02, law)
            print(f"{law}: {error:.4f}")

    def test_long_steps_do_not_hide_a_slow_way_to_the_steady_state(self):
        # The steps of this microchannel grow to a million times its time of diffusion.
        self.case(MICROCHANNEL)
        quick = self.solve()["mean_u"]
        self.assertTrue(self.summary("out")["converged"])
        patient = self.solve("numerics.precision=double", "time={ end = 2e-3 }", IMPLICIT)
        self.assert_within(quick, patient["mean_u"], 1e-3)

    def test_a_viscosity_follows_a_scalar_unless_a_parameter_has_its_name(self):
        self.case(BETWEEN_PRESSURES)
        thick = STEADY, "scalar=[{ name = 'c', diffusivity = 0, initial = 2 }]"
        self.assert_within(self.solve(*thick, "fluid.viscosity=nu*c")["midflow_rate"], 0.5, 0.01)
        self.case(BETWEEN_PRESSURES.replace("nu = 0.1", "nu = 0.1, c = 4"))
        self.assert_within(self.solve(*thick, "fluid.viscosity=nu*c")["midflow_rate"], 0.25, 0.01)

    def test_a_viscosity_that_is_not_positive_is_refused(self):
        for law, status in ("1/strain_rate", 2), ("-1 - strain_rate", 2), ("0.1 - t/5", 3):
            self.case(BETWEEN_PRESSURES.replace('viscosity = "nu"', f'viscosity = "{law}"'))
            self.assertRegex(self.solve(status=status), "line 4: fluid.viscosity: .*positive")

    def test_a_sphere_of_voxels_has_the_permeability_of_the_exact_one(self):
        self.case(SAMPLE)
        z, y, x = (np.mgrid[:40, :40, :40] + 0.5) / 40
        wrapped = [(a - at + 0.5) % 1 - 0.5 for a, at in ((x, 0.1), (y, 0.507), (z, 0.9))]
        np.save(self.folder / "scan.npy", np.linalg.norm(wrapped, axis=0) < 0.4)
        scanned = self.solve()["mean_u"]
        ball = "body=[{ name = 'a', shape = 'sphere', radius = 0.4, position = [0.1, 0.507, 0.9] }]"
        self.assert_within(scanned, self.solve(ball)["mean_u"], 0.03)

    def test_a_rock_is_steady_although_its_narrow_pores_settle_slowly(self):
        self.case(SAMPLE)
        waves = np.fft.fftn(np.random.default_rng(2).normal(size=(40, 40, 40)))
        numbers = np.linalg.norm(np.meshgrid(*3 * [np.fft.fftfreq(40)]), axis=0)
        noise = np.fft.ifftn(waves * np.exp(-2 * (2 * np.pi * numbers) ** 2)).real
        np.save(self.folder / "scan.npy", noise > -0.7 * noise.std())
        self.assertLess(self.solve("time.tolerance=1e-4")["step"], 90)

    def test_a_scan_may_have_any_type_and_order_but_not_any_shape(self):
        self.case(ARRAY)
        y, x = (np.mgrid[:40, :40] + 0.5) / 40
        solid = np.hypot(x - 0.3, 2 * (y - 0.6)) < 0.25
        scan = "body=[{ name = 'a', shape = 'voxels', file = 'scan.npy', voxel_size = 0.025 }]"
        results = []
        for array in solid, np.asfortranarray(solid, ">f8"), 255 * solid.astype("u2")[None]:
            np.save(self.folder / "scan.npy", array)
            results.append(self.solve(scan, "time.end=0.002"))
        self.assertEqual(results[1:], results[:2])
        for array, words in (np.ones((2, 3, 4)), "shape (2, 3, 4)"), (np.array([["a"]]), "numbers"):
            np.save(self.folder / "scan.npy", array)
            self.assertIn(words, self.solve(scan, status=2))

    def test_a_sample_with_no_path_has_no_permeability(self):
        self.case(ARRAY)
        y, x = np.mgrid[:40, :40]
        np.save(self.folder / "scan.npy", (x == 7) | (np.hypot(x - 25, y - 9) < 6))
        scan = "body=[{ name = 'a', shape = 'voxels', file = 'scan.npy', voxel_size = 0.025 }]"
        self.assertLess(self.solve(scan, STEADY)["step"], 200)
        self.assertTrue(self.summary("out")["converged"])
        self.assertEqual(self.summary("out")["permeability"], 0)


if __name__ == "__main__":
    unittest.main()
