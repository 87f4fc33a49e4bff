"""Refined runs: their files, their restarts, and their independence of the number of ranks."""

import json
import signal
import unittest

import numpy as np
from runs import PROGRAM, SPRING, TIGHT, Runs, needs_mpi, needs_vtk, wait_for
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader, vtkXMLUniformGridAMRReader

# The rod's box follows it across the periodic side.
FOLLOWED = (
    SPRING.replace("cells = [70, 40]", "cells = [56, 32]")
    .replace(
        "time.end = 7",
        """time.end = 2.5
refine = [{ body = "rod", level = 2 }]
tracer = [{ name = "smoke", from = [-1, -1.9], to = [-1, 1.9], points = 20, every = 1 }]""",
    )
    .replace("density = 2,", "density = 2, velocity = [0, 2],")
    .replace("parameters.k = 4", "parameters.k = 0.5")
)

BALL = """
domain = { min = [-2, 0, -1.5], max = [3, 3, 1.5], spacing = 0.25 }
fluid.viscosity = 0.05
boundary = { xmin = { type = "inflow", velocity = [1, 0, 0] }, xmax = "outflow", ymin = "wall" }
body = [{ name = "ball", shape = "sphere", radius = 0.5, position = ["2*t", 0.7, 0.1] }]
refine = [{ body = "ball", level = 1 }]
scalar = [{ name = "c", diffusivity = 0.02, initial = "x", boundary = { ymin = 1 } }]
time.end = 0.2
"""

PADDLE = """
domain = { min = [-2, -2], max = [2, 2], spacing = 0.125 }
fluid.viscosity = 0.01
body = [{ name = "paddle", shape = "box", size = [2, 0.3], rotation = "t" }]
refine = [{ body = "paddle", level = 2 }]
time.end = 1.6
"""

LINEAR = """
domain = { min = [-1, 2, 0.5], max = [5, 6, 4.5], spacing = 0.25 }
fluid.viscosity = 0.01
boundary.x = { type = "inflow", velocity = FIELD }
boundary.y = { type = "inflow", velocity = FIELD }
boundary.z = { type = "inflow", velocity = FIELD }
initial.velocity = FIELD
refine = [{ min = [1, 2, 2], max = [2, 3, 2.5], level = 2 }]
scalar = [{ name = "c", diffusivity = 0, initial = "x + y" }]
time.end = 1
output.fields = ["velocity", "c"]
slice = [{ name = "cut", normal = "y", at = 2.6 }]
""".replace("FIELD", '["1 + x + 2*y", "4*z - 3*y", "2*z + 8*x"]')


def read_boxes(path, name):
    """Yields the level, the cells' centres and the values of each box."""
    reader = vtkXMLUniformGridAMRReader()
    reader.SetFileName(str(path))
    reader.SetMaximumLevelsToReadByDefault(0)
    reader.Update()
    data = reader.GetOutput()
    for level in range(data.GetNumberOfLevels()):
        for n in range(data.GetNumberOfDataSets(level)):
            box = data.GetDataSet(level, n)
            bounds = [0.0] * 6
            data.GetBounds(level, n, bounds)
            np.testing.assert_allclose(bounds, box.GetBounds(), atol=1e-9)
            edges = map(np.linspace, bounds[::2], bounds[1::2], box.GetDimensions())
            x, y, z = (e if len(e) == 1 else (e[1:] + e[:-1]) / 2 for e in edges)
            centres = np.reshape(np.meshgrid(z, y, x, indexing="ij"), (3, -1))[::-1]
            yield level, centres, vtk_to_numpy(box.GetCellData().GetArray(name))


def linear(x, y, z):
    return np.stack([1 + x + 2 * y, 4 * z - 3 * y, 2 * z + 8 * x], axis=-1)


class Refined(Runs):
    def assert_linear(self, out, index="fields"):
        boxes = list(read_boxes(self.folder / out / index / "000000.vthb", "velocity"))
        for _, centres, values in boxes:
            np.testing.assert_allclose(values, linear(*centres), atol=1e-9)
        return boxes

    def test_vtk_reads_each_level_in_its_place(self):
        self.case(LINEAR)
        self.go("out", *TIGHT, "--steps=0")
        boxes = self.assert_linear("out")
        self.assertEqual([box[0] for box in self.assert_linear("out", "slices/cut")], [0, 1, 2])
        command = [str(PROGRAM), "check", "in.toml", "--json"]
        report = json.loads(self.finish(self.start(command)))
        cells = [len(values) for _, _, values in boxes]
        self.assertEqual([level["cells"] for level in report["levels"]], cells)
        self.assertEqual([level["spacing"] for level in report["levels"]], [0.25, 0.125, 0.0625])
        self.assertEqual(cells[2], 16 * 16 * 8)
        self.assertEqual([report["cells"], self.summary("out")["cells"]], [sum(cells)] * 2)

    def test_runs_start_from_each_other(self):
        self.case(LINEAR.replace('"x + y"', '"sin(4*x)"'))
        self.go("fine", *TIGHT, "--steps=0")
        self.go("plain", *TIGHT, "--steps=0", "--set=refine=[]", "--set=domain.spacing=0.0625")
        self.case(LINEAR)
        for earlier in "fine", "plain":
            self.go("from-" + earlier, *TIGHT, "--steps=0", f"--set=initial.from={earlier}")
            *_, (_, centres, values) = read_boxes(
                self.folder / f"from-{earlier}/fields/000000.vthb", "c"
            )
            np.testing.assert_allclose(values, np.sin(4 * centres[0]), atol=1e-9)
        flat = "--set=refine=[]", "--set=domain.spacing=0.0625", "--set=initial.from=fine"
        self.go("flat", *TIGHT, "--steps=0", *flat)
        inside = np.s_[0, 24:32, :16, 32:48]
        values = [self.state(out)["scalars/c/values"][inside] for out in ("flat", "plain")]
        np.testing.assert_allclose(*values, atol=1e-9)

    def assert_follows_the_ball_finely(self, name):
        reader = vtkXMLPolyDataReader()
        reader.SetFileName(str(self.folder / "out" / name / "000000.vtp"))
        reader.Update()
        points = vtk_to_numpy(reader.GetOutput().GetPoints().GetData())
        self.assertGreater(len(points), 4000)
        np.testing.assert_allclose(np.linalg.norm(points - [0, 0.7, 0.1], axis=1), 0.5, atol=1e-3)

    def test_surfaces_come_from_the_finest_cells(self):
        self.case(BALL)
        self.go("out", "--steps=0", "--set=output.surfaces=true", "--set=refine.ball.level=3")
        self.assert_follows_the_ball_finely("surfaces/ball")

    @needs_vtk
    def test_isosurfaces_come_from_the_finest_cells(self):
        self.case(BALL + 'isosurface = [{ name = "skin", field = "distance", value = 0 }]')
        self.go("out", "--steps=0", "--set=refine.ball.level=3")
        self.assert_follows_the_ball_finely("isosurfaces/skin")

    def test_a_box_that_is_too_large_leaves_no_file(self):
        self.case(
            BALL.replace(
                'body = "ball", level = 1', "min = [-2, 0, -1], max = [3, 3, 1], level = 8"
            )
        )
        self.assertRegex(self.go("out", status=4), r"line 6.*Lower this level")
        self.assertFalse((self.folder / "out").exists())

    def test_a_killed_run_resumes_to_the_same_bits(self):
        self.case(FOLLOWED)
        saving = "--set=output.checkpoint_every=0.3"
        self.go("whole", saving)
        self.assertGreater(self.history("whole")["rody"].max(), 2.5)
        process = self.start(self.command("parts", saving))
        wait_for((self.folder / "parts/checkpoint.h5").exists)
        process.kill()
        self.finish(process, -signal.SIGKILL)
        for steps in 130, 131, 190:
            self.go("parts", saving, "--resume", f"--steps={steps}")
        self.go("parts", saving, "--resume")
        self.assert_same_bits("whole", "parts")

    def test_a_run_that_is_made_longer_gets_boxes_for_all_that_its_body_sweeps(self):
        self.case(PADDLE)
        self.go("whole")
        self.go("parts", "--set=time.end=0.1")
        first = self.summary("parts")["cells"]
        self.go("parts", "--resume")
        self.assertGreater(self.summary("whole")["cells"], first)
        self.assertEqual(self.summary("parts")["cells"], self.summary("whole")["cells"])
        energies = (self.history(out)["kinetic_energy"][-1] for out in ("parts", "whole"))
        np.testing.assert_allclose(*energies, rtol=1e-3)

    @needs_mpi
    def test_ranks_agree(self):
        for name, text in ("rod", FOLLOWED.replace("end = 2.5", "end = 0.15")), ("ball", BALL):
            self.case(text)
            self.go(name, *TIGHT)
            for ranks in 3, 4:
                self.go(f"{name}{ranks}", *TIGHT, ranks=ranks)
                self.assert_close(name, f"{name}{ranks}")
                paths = (self.folder / out / "fields" for out in (name, f"{name}{ranks}"))
                last = (read_boxes(max(path.glob("*.vthb")), "pressure") for path in paths)
                for (_, _, one), (_, _, many) in zip(*last, strict=True):
                    np.testing.assert_allclose(many, one, atol=1e-8)


if __name__ == "__main__":
    unittest.main()
