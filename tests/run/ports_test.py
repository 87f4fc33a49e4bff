"""Ports, sections, tables and the pressures of outflows, against exact solutions."""

import json
import unittest

import numpy as np
from passages import BETWEEN_PRESSURES, IMPLICIT, SLANTED, STEADY, Passages
from runs import PROGRAM, TIGHT, needs_mpi
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader

AXIS = np.array([6, 2, 1.5]) / 6.5

PIPE = """
domain = { min = [-1.4, -1.1, -1], max = [1.4, 1.1, 1], spacing = 0.05 }
fluid = { viscosity = 1, density = 2 }
body = [{ name = "pipe", shape = "mesh", file = "pipe.obj", invert = true }]
section = [{ name = "mid", normal = "x", at = 0.01 }]
time = { until = "steady", end = 100, tolerance = 1e-3 }
output = { fields = [], surfaces = true }
"""

FORK = """
domain = { min = [0, 0], max = [6, 3], spacing = "1/12" }
fluid.viscosity = 2
boundary = { x = "wall", y = "wall" }
body = [{ name = "split", shape = "box", size = [10, 1], position = [6, 1.5] }]
scalar = [{ name = "c", diffusivity = 0.2 }]
time = { until = "steady", end = 300 }
port = [
  { name = "in", at = [0, 1.5], normal = [1, 0], radius = 1, flow_rate = 2, scalars.c = "y > 1.5" },
  { name = "a", at = [6, 0.5], normal = [-1, 0], radius = 0.5, pressure = 0 },
  { name = "b", at = [6, 2.5], normal = [-1, 0], radius = 0.5, pressure = 60 },
]
section = [
  { name = "low", normal = "x", at = 3, max = [6, 1.5] },
  { name = "high", normal = "x", at = 3, min = [0, 1.5] },
]
"""

PULSING = (
    SLANTED.replace("flow_rate = 1", "flow_rate = 'q(t)'\nscalars.dye = 1").replace(
        "pressure = 3", "windkessel = { r1 = 2, c = 0.02, r2 = 10 }"
    )
    + "[tables]\nq = { file = 'q.csv', periodic = true }\n"
    + "[[scalar]]\nname = 'dye'\ndiffusivity = 0.2\n"
)
WAVE = [(t, 1 + np.sin(2 * np.pi * t)) for t in np.linspace(0, 1, 101)]


def open_pipe(sides=96):
    """A tube of diameter 1 and length 2 along AXIS, without lids."""
    first = np.cross(AXIS, [0, 0, 1]) / np.hypot(*AXIS[:2])
    angles = 2 * np.pi * np.arange(sides)[:, None] / sides
    ring = (np.cos(angles) * first + np.sin(angles) * np.cross(AXIS, first)) / 2
    lines = ["v {} {} {}".format(*x) for end in (-1, 1) for x in ring + end * AXIS]
    for a in range(sides):
        b = (a + 1) % sides
        lines.append(f"f {a + 1} {b + 1} {b + 1 + sides} {a + 1 + sides}")
    return "\n".join(lines)


class Ports(Passages):
    def setUp(self):
        super().setUp()
        self.case(SLANTED)
        self.write_table("time (s),flow\n" + "".join(f"{t},{q}\n" for t, q in WAVE))

    def write_table(self, text, encoding="utf-8"):
        (self.folder / "q.csv").write_bytes(text.encode(encoding))

    def test_a_slanted_channel_passes_its_flow_at_the_exact_pressure(self):
        for settings in [], [IMPLICIT], [STEADY, "refine=[{min=[-3,-2],max=[-1,0],level=1}]"]:
            with self.subTest(settings):
                last = self.solve(*settings)
                self.assert_within(last["midflow_rate"], 1, 1e-4)
                self.assert_within(last["inletp"] - 3, 4.8, 0.02)
                self.assert_within(last["outletp"], 3, 1e-6)
                self.assertEqual(last["outletflow_rate"], -1)
        self.assert_within(self.summary("out")["reynolds"], 10, 0.01)
        self.assert_within(self.solve("port.inlet.profile=plug")["midflow_rate"], 1, 1e-4)

    def test_the_ends_of_a_mesh_become_ports(self):
        (self.folder / "pipe.obj").write_text(open_pipe())
        self.case(PIPE)
        checked = self.finish(self.start([PROGRAM, "check", "in.toml", "--json"]))
        ends = json.JSONDecoder().raw_decode(checked)[0]["meshes"][0]["ends"]
        for end in ends:
            np.testing.assert_allclose(end["normal"], -np.array(end["at"]), atol=1e-6)
            np.testing.assert_allclose([abs(AXIS @ end["at"]), end["radius"]], [1, 0.5], 1e-3)
        last = self.solve(
            "port=[{ name = 'inlet', at = [-0.9, -0.3, -0.2], flow_rate = 0.1 },"
            "{ name = 'outlet', at = [0.9, 0.3, 0.2], pressure = 0 }]"
        )
        self.assert_within(last["midflow_rate"], 0.1, 1e-4)
        self.assert_within(last["inletp"], 128 * 2 * 2 * 0.1 / np.pi, 0.03)
        reader = vtkXMLPolyDataReader()
        reader.SetFileName(str(sorted((self.folder / "out/surfaces/pipe").iterdir())[-1]))
        reader.Update()
        along = vtk_to_numpy(reader.GetOutput().GetPoints().GetData()) @ AXIS
        shear = vtk_to_numpy(reader.GetOutput().GetPointData().GetArray("shear")) @ AXIS
        self.assert_within(shear[abs(along) < 0.5].mean(), 32 * 2 * 0.1 / np.pi, 0.03)

    def test_two_pressures_drive_a_channel(self):
        self.case(BETWEEN_PRESSURES)
        for settings in [], [STEADY, "parameters.nu=100", "parameters.drop=4800"]:
            last = self.solve(*settings)
            self.assert_within(last["midflow_rate"], 1, 0.005)
            self.assert_within(last["midp"] - 101325, 3600 if settings else 3.6, 0.005)
            self.assert_within(self.summary("out")["reynolds"], 0.01 if settings else 10, 0.005)
        self.case(SLANTED.replace("flow_rate = 1", "pressure = '3 + 48*nu'"))
        self.assert_within(self.solve(STEADY)["inletflow_rate"], 1, 0.02)
        self.assert_within(self.summary("out")["reynolds"], 10, 0.03)

    def test_a_steady_flow_puts_no_net_force_on_its_vessel(self):
        # The shear on the walls, and the pressure on the ports, each make a force of 4.8.
        wide = "domain={ min = [-3, -2], max = [3, 2], spacing = 0.0625 }"
        level = "parameters={ nu = 0.1, c = 1, s = 0 }", "body.pipe.rotation=0"
        for settings in ["time.end=4"], [STEADY], [STEADY, *level]:
            last = self.solve(wide, *settings)
            self.assertLess(np.hypot(last["pipefx"], last["pipefy"]), 0.01, settings)

    def test_a_fork_splits_by_the_pressures_of_its_outlets(self):
        self.case(FORK)
        last = self.solve()
        self.assert_within(last["lowp"], 72 * last["lowflow_rate"], 0.02)
        self.assert_within(last["highp"] - 60, 72 * last["highflow_rate"], 0.02)
        self.assert_within(last["lowflow_rate"], -last["aflow_rate"], 1e-4)
        leaving = last["aflow_rate"] * last["ac"] + last["bflow_rate"] * last["bc"]
        self.assert_within(-leaving, 2 * last["inc"], 1e-3)

    def test_a_port_carries_off_what_a_side_or_a_piston_drives(self):
        self.case(BETWEEN_PRESSURES)
        port = "port=[{ name = 'a', at = [4, 0.5], normal = [-1, 0], radius = 0.5, pressure = 1 }]"
        side = "boundary={ xmin = { type = 'inflow', velocity = ['1 + t', 0] } }"
        self.assert_within(self.solve(port, side, "time.end=1")["aflow_rate"], -2, 1e-5)
        piston = "body=[{ name = 'p', shape = 'box', size = [4, 4], position = ['t/2 - 1.7', 0] }]"
        last = self.solve(port, piston, "boundary={}", "time.end=1")
        self.assert_within(last["aflow_rate"], -0.5, 1e-3)

    def test_a_windkessel_has_its_impedance(self):
        self.case(PULSING)
        for settings in [], [IMPLICIT]:
            self.solve("time.end=2.5", "parameters.N=8", *settings)
            rows = self.history("out")
            rows = rows[rows["time"] > 1.5]
            waves = np.exp(2j * np.pi * np.outer(rows["time"], [1, 0, -1]))
            pressure, flow = (
                np.linalg.pinv(waves)[0] @ rows[f"outlet{q}"] for q in ("p", "flow_rate")
            )
            self.assert_within(-pressure / flow, 2 + 10 / (1 + 0.4j * np.pi), 0.005)

    def test_a_run_resumes_exactly(self):
        self.case(PULSING)
        box = "--set=refine=[{ min = [-0.5, -1], max = [0.5, 0.2], level = 1 }]"
        for n, flags in enumerate([[], [box, f"--set={IMPLICIT}"]]):
            flags += ["--set=time.end=0.15", "--set=parameters.N=8"]
            self.go(f"whole{n}", *flags)
            self.go(f"parts{n}", *flags, "--steps=7")
            self.go(f"parts{n}", *flags, "--resume")
            self.assert_same_bits(f"whole{n}", f"parts{n}")
        self.write_table("0,1\n1,2\n")
        self.assertIn("tables.q.file", self.go("parts1", *flags, "--resume", status=2))

    @needs_mpi
    def test_ranks_agree(self):
        self.case(PULSING)
        box = "--set=refine=[{ min = [-0.5, -1], max = [0.5, 0.2], level = 1 }]"
        for n, flags in enumerate([[], [box, f"--set={IMPLICIT}"]]):
            flags += ["--set=time.end=0.05", "--set=parameters.N=8", *TIGHT]
            self.go(f"one{n}", *flags)
            self.go(f"three{n}", *flags, ranks=3)
            self.assert_close(f"one{n}", f"three{n}", 1e-6)

    def test_a_table_may_be_saved_in_any_way(self):
        self.case(PULSING)
        brief = "time.end=0.05", "parameters.N=8"
        clean = self.solve(*brief)
        european = "".join(f"{t};{q}\r\n".replace(".", ",") for t, q in WAVE)
        tabbed = "".join(f"{t}\t{q}\n" for t, q in WAVE)
        for text, encoding in ("t;x\r\n" + european, "utf-8-sig"), ("z\ty\n" + tabbed, "utf-16"):
            self.write_table(text, encoding)
            self.assertEqual(self.solve(*brief), clean)

    def test_mistakes_are_refused_with_their_lines(self):
        for setting, words in [
            ("port.inlet.at=[0, 0]", "line 8: port.0: this port is not on a wall"),
            ("port.inlet.normal=[-1, 0]", "not on a wall"),
            ("port.inlet.pressure=1", "just one of"),
            ("port.outlet.name=mid", "taken already"),
            ("body.pipe.position=['t/100', 0]", "fixed wall"),
        ]:
            self.assertIn(words, self.solve(setting, status=2))
        self.case(SLANTED.replace("pressure = 3", "flow_rate = -0.99"))
        self.assertRegex(self.solve(status=2), "line 19: port.1.flow_rate: .* do not balance")
        self.case(PULSING)
        self.assertRegex(self.solve("tables.q.periodic=false", status=2), "line 13: .* beyond its")
        self.write_table("0,1\n2,1\n1,1\n")
        self.assertRegex(self.solve(status=2), "q.csv, line 3: .* Sort the rows")
        for spoilt in "n/a", "", "about 0", "#DIV/0!":
            self.write_table(f"time,flow\n{spoilt},1\n0.5,2\n1,1\n")
            self.assertRegex(self.solve(status=2), "q.csv, line 2: .* not a finite number")


if __name__ == "__main__":
    unittest.main()
