"""`nuphar new`: the case that it prints fits its mesh and its cells, and runs."""

import gzip
import itertools
import json
import subprocess
import tomllib
import unittest

import numpy as np
from runs import ENVIRONMENT, PROGRAM, Runs

FACES = [(1, 2, 4, 3), (5, 7, 8, 6), (1, 5, 6, 2), (3, 4, 8, 7), (1, 3, 7, 5), (2, 6, 8, 4)]


def bricks(*boxes):
    """An OBJ text with a brick for each pair of corners."""
    lines = []
    for low, high in boxes:
        lines += [f"v {x} {y} {z}" for x, y, z in itertools.product(*zip(low, high, strict=True))]
        lines += ["f " + " ".join(str(n - 9) for n in face) for face in FACES]
    return "\n".join(lines) + "\n"


VAN = bricks(((0, -0.2, 0.05), (1, 0.2, 0.35)))


class New(Runs):
    def call(self, *arguments, status=0):
        done = subprocess.run(
            [PROGRAM, *arguments], cwd=self.folder, env=ENVIRONMENT, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def new(self, mesh, *flags, name="van.obj", cells=100_000):
        """Gives the case, and what `check` says of it."""
        (self.folder / name).write_bytes(mesh if isinstance(mesh, bytes) else mesh.encode())
        text = self.call("new", "--speed=40", f"--cells={cells}", *flags, "--", name).stdout
        self.case(text)
        return tomllib.loads(text), json.loads(self.call("check", "in.toml", "--json").stdout)

    def test_the_cells_are_spent_on_the_body(self):
        for cells in 200_000, 3_000_000:
            case, found = self.new(VAN, "--ground", cells=cells)
            self.assertTrue(0.85 * cells < found["cells"] <= cells, found["cells"])
            self.assertGreater(found["levels"][-1]["cells"], 0.3 * cells)
            self.assertLess(found["bodies"][0]["blockage"], 0.01)
            self.assertAlmostEqual(found["bodies"][0]["volume"], 0.12, delta=0.004)
            self.assertEqual((case["domain"]["min"][2], case["boundary"]["zmin"]), (0, "wall"))

    def test_the_case_runs_with_its_lift_along_z(self):
        self.new(VAN, "--ground", cells=60_000)
        self.go("a", "--steps=3")
        summary = self.summary("a")
        self.assertEqual(summary["reference"]["lift"], [0, 0, 1])
        self.assertAlmostEqual(summary["reynolds"] / 2.64e6, 1, delta=0.01)
        self.assertGreater(summary["bodies"]["van"]["cd_mean"], 0)

    def test_the_area_counts_overlaps_once_and_leaves_out_what_is_buried(self):
        mesh = bricks(((0, 0, -1), (1, 2, 1)), ((2, 1, -3), (3, 3, 2)), ((0, 8, -2), (1, 9, -1)))
        self.assertAlmostEqual(self.new(mesh, "--ground")[0]["reference"]["area"], 5, delta=0.01)
        self.assertAlmostEqual(self.new(mesh)[0]["reference"]["area"], 13, delta=0.01)

    def test_a_mesh_in_millimetres_far_from_the_origin(self):
        low = np.array([5e6, -7e5, 3e4])
        mesh = bricks((low, low + 40))
        case, found = self.new(mesh, "--scale=0.001", "--fluid=water")
        self.assertAlmostEqual(found["bodies"][0]["volume"] / 0.04**3, 1, delta=0.05)
        self.assertAlmostEqual(found["reynolds"] / 1.6e6, 1, delta=0.01)
        np.testing.assert_array_less(case["refine"][0]["min"], low / 1000)
        np.testing.assert_array_less(low / 1000 + 0.04, case["refine"][0]["max"])

    def test_odd_names_stay_text(self):
        for name in 'a "b" \\ {c}\n[é].obj', "bundled:propeller.obj", "-1.OBJ.gz":
            mesh = gzip.compress(VAN.encode()) if name.endswith(".gz") else VAN
            case, found = self.new(mesh, name=name)
            self.assertEqual(case["body"][0]["file"].removeprefix("./"), name)
            self.assertEqual(found["meshes"][0]["triangles"], 12)

    def test_bad_input_is_refused_and_prints_no_case(self):
        (self.folder / "van.obj").write_text(VAN)
        (self.folder / "sunk.obj").write_text(bricks(((0, 0, -1), (1, 1, 0))))
        (self.folder / "flat.obj").write_text("v 0 0 1\nv 1 0 1\nv 0 1 1\nf 1 2 3\n")
        for arguments, words in [
            ("van.obj", "--speed is required"),
            ("van.obj --speed=-1", "--speed"),
            ("van.obj --speed=nan", "--speed"),
            ("van.obj --speed=1 --scale=0", "--scale"),
            ("van.obj --speed=1 --cells=many", "20M"),
            ("van.obj --speed=1 --cells=1k", "Give at least"),
            ("van.obj --speed=1 --fluid=honey", "neither air nor water"),
            ("none.stl --speed=1", "none.stl"),
            ("in.toml --speed=1", "in.toml"),
            ("sunk.obj --speed=1 --ground", "under the ground"),
            ("flat.obj --speed=1", "no frontal area"),
        ]:
            with self.subTest(arguments):
                done = self.call("new", *arguments.split(), status=2)
                self.assertIn(words, done.stderr)
                self.assertEqual(done.stdout, "")

    def test_an_unlikely_size_or_speed_gets_a_warning(self):
        (self.folder / "big.obj").write_text(bricks(((0, 0, 0), (1000, 400, 300))))
        warnings = self.call("new", "big.obj", "--speed=200").stderr
        self.assertIn("--scale 0.001", warnings)
        self.assertIn("Mach", warnings)


if __name__ == "__main__":
    unittest.main()
