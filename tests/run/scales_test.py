"""A result depends neither on the units nor on where a scalar's zero lies, in single precision."""

import itertools
import random
import unittest

import h5py
import numpy as np
from runs import Runs, read_vti

# The scales are a length L, a speed U, a density R, and a scalar's zero Z and its range S.
UNIT = {"L": 1, "U": 1, "R": 1, "Z": 0, "S": 1}

SCALED = """
parameters = { L = 1, U = 1, R = 1, Z = 0, S = 1 }
fluid = { viscosity = "U*L/150", density = "R", gravity = [0, "-U*U/L"] }
statistics.start = "0.3*L/U"
time.end = "1.5*L/U"
output.fields = []
"""

# A heated rod on a spring, and an insulated post, stand in a stream.
STREAM = (
    SCALED
    + """
domain = { min = ["-1.5*L", "-1.5*L"], max = ["3.5*L", "1.5*L"], cells = [50, 30] }
boundary = { xmin = { type = "inflow", velocity = ["U", 0] }, xmax = "outflow" }
reference = { length = "L", velocity = "U" }
turbulence.model = "smagorinsky"
probe = [{ name = "p", at = ["0.7*L", "0.3*L"] }]
line = [{ name = "l", from = ["0.9*L", "-L"], to = ["0.9*L", "L"], points = 7 }]
[[body]]
name = "rod"
shape = "circle"
radius = "0.4*L"
position = [0, "0.11*L"]
dynamics = { free = ["y", "rz"], density = "1.5*R", stiffness = { y = "3*R*U*U" } }
[[body]]
name = "post"
shape = "box"
size = ["0.5*L", "0.7*L"]
position = ["1.83*L", "-0.32*L"]
rotation = 0.3
[[scalar]]
name = "c"
diffusivity = "U*L/100"
initial = "Z + 0.2*S*y/L"
source = "S*U/L*exp(-4*((x/L - 1)^2 + (y/L)^2))"
boundary.xmin = "Z + 0.2*S*y/L"
bodies.rod = "Z + S"
expansion = "0.5/S"
reference = "Z"
"""
)

# A tilted block sinks onto the floor of a closed tank, which is heated from one side.
TANK = (
    SCALED
    + """
domain = { min = [0, 0], max = ["2*L", "2*L"], cells = [32, 32] }
boundary = { x = "wall", y = "wall" }
numerics.convection = "van-leer"
turbulence.model = "vreman"
probe = [{ name = "p", at = ["0.2*L", "L"] }]
line = [{ name = "l", from = ["0.1*L", "1.5*L"], to = ["1.9*L", "1.5*L"], points = 7 }]
[[body]]
name = "block"
shape = "box"
size = ["0.8*L", "0.4*L"]
position = ["1.03*L", "0.52*L"]
rotation = 0.4
dynamics = { free = ["x", "y", "rz"], density = "3*R" }
[[scalar]]
name = "c"
diffusivity = "U*L/50"
initial = "Z"
source = "0.1*S*U/L"
boundary.xmin = "Z + S"
expansion = "1/S"
reference = "Z"
"""
)

# A ball spins freely on a fixed axle in a sheared stream, and its other freedoms are prescribed.
BALL = """
parameters = { L = 1, U = 1, R = 1, Z = 0, S = 1 }
domain = { min = ["-L", "-L", "-L"], max = ["1.5*L", "L", "L"], cells = [20, 16, 16] }
fluid = { viscosity = "U*L/100", density = "R", gravity = [0, 0, "-U*U/L"] }
boundary = { xmin = { type = "inflow", velocity = ["U*(1 + 0.4*y/L)", 0, 0] }, xmax = "outflow" }
turbulence.model = "wale"
time.end = "0.5*L/U"
output.fields = []
line = [{ name = "l", from = ["0.7*L", "-L", "0.1*L"], to = ["0.7*L", "L", "0.3*L"], points = 7 }]
[[body]]
name = "ball"
shape = "sphere"
radius = "0.45*L"
position = ["0.02*L", "0.03*L", "0.1*L*sin(U*t/L)"]
dynamics = { free = ["y", "rz"], density = "2*R" }
[[scalar]]
name = "c"
diffusivity = "U*L/50"
initial = "Z"
boundary.xmin = "Z"
bodies.ball = "Z + S"
expansion = "0.5/S"
reference = "Z"
"""

SLAB = """
parameters.Z = 293.15
domain = { min = [0, 0], max = [1, 0.125], cells = [32, 4] }
fluid.viscosity = 1
boundary = { x = "wall", y = "periodic" }
scalar = [{ name = "c", diffusivity = 1, initial = "Z", boundary = { xmin = "Z + 1", xmax = "Z" } }]
probe = [{ name = "p", at = [0.5, 0.06] }]
time.end = 0.2
output = { fields = [], history_every = 10000 }
"""

STIRRED = """
domain = { min = [-2, -1.5], max = [3, 1.5], cells = [40, 24] }
fluid.viscosity = 0.01
boundary = { xmin = { type = "inflow", velocity = [1, 0] }, xmax = "outflow" }
scalar = [{ name = "c", diffusivity = 0.001, initial = 293.15, boundary.xmin = 293.15 }]
body = [{ name = "b", shape = "circle", radius = 0.5, position = [0, "0.5*sin(2*t)"] }]
time.end = 2
output.fields = []
"""


def settings(scales):
    return [f"--set=parameters.{name}={value!r}" for name, value in scales.items()]


def random_scales(seed):
    """Gives the four corners of the range of lengths and speeds, and then scales from within it."""
    draw = random.Random(seed).uniform
    corners = itertools.product((1e-7, 1e7), (1e-10, 1e4))
    within = [(10 ** draw(-7, 7), 10 ** draw(-10, 4)) for _ in range(4)]
    for length, speed in [*corners, *within]:
        size = 10 ** draw(-25, 25)
        zero = size * 10 ** draw(0, 8) * (1 if draw(-1, 1) > 0 else -1)
        yield {"L": length, "U": speed, "R": 10 ** draw(-6, 6), "Z": zero, "S": size}


def unit_of(column, dimensions, L, U, R, Z, S):
    """Gives the zero and the unit of a column of the history or of a line."""
    name = column.rpartition(".")[2].removeprefix("mean_").removesuffix("_pressure")
    if name == "c":
        return Z, S
    force = R * U * U * L ** (dimensions - 1)
    units = {"time": L / U, "dt": L / U, "kinetic_energy": U * U, "dissipation": U**3 / L}
    units |= {"p": R * U * U, "flux": S * U * L ** (dimensions - 1), "step": 1}
    for axis, speed in zip("xyz", "uvw", strict=True):
        units |= {axis: L, speed: U, f"r{axis}": 1, f"f{axis}": force, f"m{axis}": force * L}
    return 0, units[name]


class Scales(Runs):
    def columns(self, path):
        text = (self.folder / path).read_text().splitlines()
        values = np.loadtxt(text[1:], delimiter=",", ndmin=2)
        return dict(zip(text[0].split(","), values.T, strict=True))

    def scalar(self, out):
        """Gives the scalar c in a run's checkpoint, in the case's own values."""
        with h5py.File(self.folder / out / "checkpoint.h5") as file:
            offset = file["scalars/c/offset"][0]
        return offset + self.state(out)["scalars/c/values"].astype(float)

    def dimensionless(self, scales, dimensions):
        self.go("out", "--overwrite", *settings(scales))
        results = {}
        for path in "history.csv", "lines/l.csv":
            for name, values in self.columns(f"out/{path}").items():
                if name not in ("max_divergence", "pressure_cycles"):
                    zero, unit = unit_of(name, dimensions, **scales)
                    results[path, name] = (values - zero) / unit
        return results

    def assert_same_in_any_units(self, case, seed, dimensions=2):
        self.case(case)
        expected = self.dimensionless(UNIT, dimensions)
        for scales in random_scales(seed):
            with self.subTest(**scales):
                for name, values in self.dimensionless(scales, dimensions).items():
                    slack = 2e-4 * max(abs(expected[name]).max(), 0.1)
                    np.testing.assert_allclose(values, expected[name], 0, slack, err_msg=name)

    def test_a_stream_is_the_same_in_any_units(self):
        self.assert_same_in_any_units(STREAM, seed=1)

    def test_a_contact_in_a_tank_is_the_same_in_any_units(self):
        self.assert_same_in_any_units(TANK, seed=2)

    def test_a_ball_is_the_same_in_any_units(self):
        self.assert_same_in_any_units(BALL, seed=3, dimensions=3)

    def test_conduction_does_not_depend_on_the_zero(self):
        self.case(SLAB)
        exact = 0.5 - 2 / np.pi * np.exp(-0.2 * np.pi**2)
        for zero in 0, 293.15, -1e9:
            self.go("out", "--overwrite", *settings({"Z": zero}))
            self.assertAlmostEqual(self.columns("out/history.csv")["p.c"][-1] - zero, exact, 3)

    def test_snapshots_and_slices_keep_the_digits_of_a_distant_scalar(self):
        shown = "output.fields=['c', 'pressure']", "slice=[{ name = 's', normal = 'y', at = 0.05 }]"
        self.case(SLAB)
        self.go("out", *settings({"Z": 1e9}), *(f"--set={pair}" for pair in shown))
        expected = self.scalar("out").ravel()
        for path, count in ("fields/000000.vti", 128), ("slices/s/000000.vti", 32):
            values = read_vti(self.folder / "out" / path)["c"]
            np.testing.assert_allclose(values, expected[:count], 0, 1e-6)

    def test_a_zero_that_only_the_sides_know_is_found(self):
        # The insulated body keeps the initial value of 0 within it.
        self.case(SLAB + "body = [{ name = 'b', shape = 'box', size = [2, 0.25] }]")
        wide = "--set=domain.max=[1, 0.5]", "--set=domain.cells=[16, 8]", "--set=time.end=3"
        self.go(
            "out",
            *wide,
            *settings({"Z": 1e6}),
            "--set=boundary.y=slip",
            "--set=scalar.c.initial=0",
            "--set=probe.p.at=[0.3, 0.4]",
        )
        last = {name: values[-1] for name, values in self.columns("out/history.csv").items()}
        self.assertAlmostEqual(last["p.c"] - 1e6, 0.7, 4)
        self.assertAlmostEqual(last["c.xmin.flux"] / last["c.xmax.flux"], -1, 4)

    def test_changes_below_the_last_digit_add_up(self):
        # Each step adds 2e-9 to values of up to 1, whose last digit is worth up to 6e-8.
        self.case(SLAB)
        weak = "--set=scalar=[{ name = 'c', diffusivity = 0, initial = 'x', source = 1e-5 }]"
        self.go("first", weak, "--steps=0")
        self.go("heated", weak, "--set=time.end=1")
        np.testing.assert_allclose(self.scalar("heated") - self.scalar("first"), 1e-5, 0.01)
        slow = "--set=scalar=[{ name = 'c', diffusivity = 1e-5, initial = 'cos(pi*x)' }]"
        self.go("second", slow, "--steps=0")
        self.go("spread", slow, "--set=time.end=1")
        decay = 1 - self.scalar("spread") / self.scalar("second")
        np.testing.assert_allclose(decay, 1e-5 * np.pi**2, 0.01)

    def test_a_uniform_scalar_stays_uniform_to_the_bit(self):
        self.case(STIRRED)
        self.go("coarse")
        np.testing.assert_array_equal(self.scalar("coarse"), 293.15)
        start = "--set=initial.from=coarse", "--set=scalar.c.initial=0"
        self.go("fine", *start, "--set=domain.cells=[55, 33]", "--set=time.end=0.5")
        np.testing.assert_array_equal(self.scalar("fine"), 293.15)

    def test_an_earlier_state_keeps_its_digits(self):
        self.case(SLAB)
        far = *settings({"Z": 1e7}), "--set=time.end=0.02"
        self.go("first", *far, "--set=numerics.precision=double")
        self.go("second", *far, "--set=initial.from=first", "--set=scalar.c.initial=0", "--steps=0")
        np.testing.assert_allclose(self.scalar("second"), self.scalar("first"), 0, 1e-7)

    def test_a_resumed_run_has_the_same_bits_while_its_offset_moves(self):
        self.case(STIRRED)
        heated = "--set=scalar=[{ name = 'c', diffusivity = 0.01, source = '1 + 0.01*sin(x)' }]"
        self.go("whole", heated)
        self.go("parts", heated, "--steps=13")
        self.go("parts", heated, "--resume")
        self.assert_same_bits("whole", "parts")
        self.assertLess(abs(self.state("whole")["scalars/c/values"][0, 0, 0]).max(), 1)


if __name__ == "__main__":
    unittest.main()
