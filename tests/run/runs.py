"""Runs the program in a folder of its own, and reads what it wrote. NUPHAR is its path."""

import json
import os
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXML import vtkXMLImageDataReader

PROGRAM = Path(os.environ["NUPHAR"])
VERSION = subprocess.check_output([PROGRAM, "--version"], text=True)
HAS_MPI = "MPI: yes" in VERSION
needs_mpi = unittest.skipUnless(HAS_MPI, "this build has no MPI")
needs_vtk = unittest.skipUnless("VTK: yes" in VERSION, "this build has no VTK")

# Open MPI refuses root, and more ranks than cores, unless it is told. The last two speed its start.
ENVIRONMENT = os.environ | {
    "OMP_NUM_THREADS": "1",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
}

# A little of everything that has a state.
SPRING = """
parameters.k = 4
domain = { min = [-2, -2], max = [5, 2], cells = [70, 40] }
fluid = { viscosity = 0.01, gravity = [0, -0.1] }
boundary.xmin = { type = "inflow", velocity = ["1 + 0.2*sin(3*t)", "0.2*cos(t)"] }
boundary.xmax = "outflow"
boundary.y = "periodic"
turbulence.model = "wale"
statistics.start = 0.5
time.end = 7
probe = [{ name = "wake", at = [1.2, 0.01] }]
line = [{ name = "across", from = [1, -2], to = [1, 2], points = 9 }]
slice = [{ name = "cut", normal = "x", at = 1.6, every = 1.3 }]
[output]
every = 2
fields = ["velocity", "pressure", "mean_velocity", "reynolds_stress", "mean_heat", "dye"]
surfaces = true
[[body]]
name = "rod"
shape = "circle"
radius = 0.5
position = [0, 1.6]
dynamics = { free = ["y", "rz"], density = 2, stiffness = { y = "k" } }
[[scalar]]
name = "heat"
diffusivity = 0.01
bodies = { rod = 1 }
boundary = { xmin = 0 }
expansion = 1
[[scalar]]
name = "dye"
diffusivity = 0.001
initial = "sin(x)*cos(pi*y/2)"
"""

TIGHT = ("--set=numerics.precision=double", "--set=numerics.tolerance=1e-13")


def launcher(ranks):
    return ["mpirun", "-n", str(ranks)] if ranks > 1 else []


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def read_vti(path):
    reader = vtkXMLImageDataReader()
    reader.SetFileName(str(path))
    reader.Update()
    data = reader.GetOutput().GetCellData()
    arrays = map(data.GetArray, range(data.GetNumberOfArrays()))
    return {array.GetName(): vtk_to_numpy(array) for array in arrays}


class Runs(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.case(SPRING)

    def case(self, text):
        (self.folder / "in.toml").write_text(text)

    def start(self, command):
        process = subprocess.Popen(
            command,
            cwd=self.folder,
            env=ENVIRONMENT,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        self.addCleanup(process.communicate)
        self.addCleanup(process.terminate)
        return process

    def command(self, out, *arguments):
        return [str(PROGRAM), "run", "in.toml", "--quiet", "--out", out, *arguments]

    def finish(self, process, status=0):
        """Gives what it printed."""
        out, err = process.communicate(timeout=400)
        self.assertEqual(process.returncode, status, err)
        return out + err

    def go(self, out, *arguments, ranks=1, status=0):
        return self.finish(self.start(launcher(ranks) + self.command(out, *arguments)), status)

    def files(self, out):
        paths = (self.folder / out).rglob("*")
        return {str(p.relative_to(self.folder / out)): p.read_bytes() for p in paths if p.is_file()}

    def history(self, out):
        return np.genfromtxt(self.folder / out / "history.csv", delimiter=",", names=True)

    def summary(self, out):
        return json.loads((self.folder / out / "summary.json").read_text())

    def times(self, out, index="fields.pvd"):
        entries = ElementTree.parse(self.folder / out / index).iter("DataSet")
        return [float(entry.get("timestep")) for entry in entries]

    def state(self, out):
        """The checkpoint's fields, without their ghosts."""
        fields = {}

        def add(name, item):
            if getattr(item, "ndim", 0) == 4:
                layers = slice(2, -2) if item.shape[1] > 1 else slice(None)
                fields[name] = item[:, layers, 2:-2, 2:-2]

        with h5py.File(self.folder / out / "checkpoint.h5") as file:
            file.visititems(add)
        return fields

    def assert_same_bits(self, a, b):
        first, second = self.files(a), self.files(b)
        self.assertEqual(sorted(first), sorted(second))
        for name in first.keys() - {"summary.json", "checkpoint.h5", "case.toml", ".nuphar-files"}:
            self.assertTrue(first[name] == second[name], name)
        self.assertEqual(self.summary(a)["bodies"], self.summary(b)["bodies"])
        np.testing.assert_equal(self.state(a), self.state(b))

    def assert_ends_like(self, out, theirs, apart_from=()):
        """Compares a resumed run with the history that an earlier version gave. Its walls differed
        by a fraction of a cell, which on these coarse grids is several percent of a force."""
        ours = self.history(out)
        self.assertEqual(ours.dtype.names, theirs.dtype.names)
        np.testing.assert_allclose(ours["time"], theirs["time"], 1e-9)
        for name in set(ours.dtype.names) - {"pressure_cycles", *apart_from}:
            allowed = 0.1 * max(np.ptp(theirs[name]), 1)
            self.assertAlmostEqual(ours[name][-1], theirs[name][-1], None, name, allowed)

    def assert_close(self, a, b, tolerance=1e-8):
        other = self.state(b)
        for name, values in self.state(a).items():
            scale = max(abs(values).max(), 1)
            np.testing.assert_allclose(other[name], values, 0, tolerance * scale, err_msg=name)
        first, second = self.history(a), self.history(b)
        for name in set(first.dtype.names) - {"pressure_cycles"}:
            np.testing.assert_allclose(
                second[name], first[name], tolerance, tolerance, err_msg=name
            )
