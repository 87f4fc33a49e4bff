"""Geometry files as people have them: terrain sheets, open pipes, compressed meshes and tables."""

import gzip
import json
import unittest

import numpy as np
from runs import PROGRAM, Runs

# The domain has cells of width 0.25, and a floor of area 16.
BOX = """
domain = { min = [0, 0, 0], max = [4, 4, 4], spacing = 0.25 }
fluid.viscosity = 0.1
time.end = 0.5
output.fields = []
"""
STREAM = 'boundary = { xmin = { type = "inflow", velocity = [1, 0, 0] }, xmax = "outflow" }\n'


def patch(point, us, vs):
    """A surface of quadrilaterals as OBJ, with indices that let several follow each other."""
    lines = ["v {:.9f} {:.9f} {:.9f}".format(*point(u, v)) for u in us for v in vs]
    n, total = len(vs), len(lines)
    corners = (i * n + j - total for i in range(len(us) - 1) for j in range(n - 1))
    return "\n".join(lines + [f"f {k} {k + n} {k + n + 1} {k + 1}" for k in corners]) + "\n"


def height(x, y):
    """Its period is 4 and its mean is 1.5. It has a crest on the sides."""
    return 1.5 + 0.5 * np.cos(np.pi * x / 2) + 0.2 * np.sin(np.pi * y / 2)


def terrain(low=0, high=4, change=lambda x, y, z: (x, y, z)):
    places = np.linspace(low, high, 1 + round(4 * abs(high - low)))
    return patch(lambda x, y: change(x, y, height(x, y)), places, places)


def tube(axis, low=0, high=4, angle=2 * np.pi, centre=2):
    def point(along, turn):
        return np.roll([along, centre + 1.5 * np.sin(turn), 2 + 1.5 * np.cos(turn)], axis)

    return patch(point, [low, high], np.linspace(0, angle, 65))


class Geometry(Runs):
    def mesh(self, text, keys="", more="", name="a.obj"):
        (self.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        self.case(f'{BOX}{more}\nbody = [{{ name = "a", shape = "mesh", file = "{name}"{keys} }}]')

    def check(self, *settings, status=0):
        """Returns the report, or the message if the case is to be refused."""
        flags = [f"--set={setting}" for setting in settings]
        printed = self.finish(self.start([PROGRAM, "check", "in.toml", "--json", *flags]), status)
        return printed if status else json.JSONDecoder().raw_decode(printed)[0]

    def assert_volume(self, report, volume, delta=0.01):
        self.assertAlmostEqual(report["bodies"][0]["volume"] / volume, 1, delta=delta)


class Ground(Geometry):
    def test_a_sheet_over_the_floor_is_solid_below(self):
        periodic = ["boundary.x=periodic", "boundary.y=periodic"]
        far = ["domain.min=[5e5, 6e6, 0]", "domain.max=[500004, 6000004, 4]"]
        west, east, rows = np.linspace(0, 2, 9), np.linspace(2, 4, 9), np.linspace(0, 4, 17)
        tiles = patch(lambda x, y: (x, y, height(x, y)), west, rows)
        tiles += patch(lambda x, y: (x, y, height(x, y)), east, rows[:-1] + 0.125 * (rows[:-1] > 0))
        tiles += patch(lambda x, y: (x, y, height(x, y)), east, [4, 3.875])
        lines = terrain().splitlines()
        for name, text, keys, settings in [
            ("flush", terrain(), "", []),
            ("wound the other way", terrain(change=lambda x, y, z: (4 - x, y, z)), "", []),
            ("much larger", terrain(-8, 12), "", []),
            ("far away", terrain(change=lambda x, y, z: (x + 5e5, y + 6e6, z)), "", far),
            (
                "placed",
                terrain(change=lambda *p: 50 * np.array(p) + 9),
                ", scale = 0.02, position = [-0.18, -0.18, -0.18]",
                [],
            ),
            ("y up", terrain(change=lambda x, y, z: (x, z, -y)), ', rotation = ["pi/2", 0, 0]', []),
            ("periodic", terrain(), "", periodic),
            (
                "periodic and larger",
                terrain(-1, 6, lambda x, y, z: (x, y, z + (x > 4.5))),
                "",
                periodic,
            ),
            ("periodic and moving", terrain(), ', position = ["1.3 + t", 0, 0]', periodic),
            ("in tiles", tiles, "", []),
            ("with a hole", "\n".join(lines[:-100] + lines[-99:]), "", []),
        ]:
            with self.subTest(name):
                self.mesh(text, keys)
                report = self.check(*settings)
                self.assert_volume(report, 24)
                self.assertEqual(report["meshes"][0]["solid"], "zmin")
                self.assertNotIn("open edges", str(report["warnings"]))

    def test_the_key_chooses_the_side(self):
        flat = patch(lambda x, y: (x, y, 1 + x / 4), [0, 4], [0, 4])
        for text, side, volume in [
            (terrain(), "zmax", 40),
            (terrain(change=lambda x, y, z: (z, x, y)), "xmin", 24),
            (terrain(change=lambda x, y, z: (x, z, y)), "ymax", 40),
            (flat, "zmin", 24),
            (patch(lambda x, y: (x, y, 2), [1, 3], [0, 4]), "zmin", 16),
        ]:
            with self.subTest(side):
                self.mesh(text, f', solid = "{side}"')
                self.assert_volume(self.check(), volume)
        self.assertIn("towards zmin", self.finish(self.start([PROGRAM, "check", "in.toml"])))
        self.mesh(flat, ', solid = "ymin"')
        self.assertIn("body.0.solid", self.check(status=2))

    def test_other_sheets_stay_thin(self):
        flat = patch(lambda x, y: (x, y, 1 + x / 4), [-1, 5], [-1, 5])
        for text, keys in (
            (flat, ""),
            (terrain(), ', solid = "none"'),
            (terrain(), ", thickness = 0.1"),
        ):
            self.mesh(text, keys)
            report = self.check()
            self.assertEqual(report["meshes"][0]["solid"], "none")
            self.assertLess(report["bodies"][0]["volume"], 2.5)

    def test_it_bears_the_force_of_the_same_hill_as_a_formula(self):
        self.mesh(terrain(), more=STREAM)
        self.go("mesh")
        hill = "z - 1.5 - 0.5*cos(pi*x/2) - 0.2*sin(pi*y/2)"
        self.go("formula", f"--set=body=[{{ name = 'a', shape = 'sdf', distance = '{hill}' }}]")
        mesh, formula = (self.history(out)["afx"][-1] for out in ("mesh", "formula"))
        self.assertAlmostEqual(mesh / formula, 1, delta=0.03)


class Pipes(Geometry):
    def test_open_ends_give_the_flow_in_an_endless_cylinder(self):
        for axis, ends, motion in [
            (1, (-1, 3.9), ""),
            (2, (4, 0), ""),
            (0, (0, 4), ', position = [0, "1e-9*t", 0]'),
        ]:
            with self.subTest(axis=axis, motion=motion):
                name, speed = "xyz"[axis], np.roll([1, 0, 0], axis).tolist()
                sides = (
                    f'{name}min = {{ type = "inflow", velocity = {speed} }}, {name}max = "outflow"'
                )
                self.mesh(
                    tube(axis, *ends), ", invert = true" + motion, f"boundary = {{ {sides} }}"
                )
                self.assertEqual(self.check()["meshes"][0]["open_ends"], 2)
                self.go("mesh", "--overwrite")
                round_one = (
                    f"shape = 'cylinder', axis = '{name}', radius = 1.5, position = [2, 2, 2]"
                )
                self.go(
                    "exact",
                    "--overwrite",
                    f"--set=body=[{{ name = 'a', invert = true, {round_one} }}]",
                )
                mesh, exact = (self.history(out)[-1] for out in ("mesh", "exact"))
                for column in f"af{name}", "kinetic_energy":
                    self.assertAlmostEqual(mesh[column] / exact[column], 1, delta=0.02)

    def test_half_pipes_and_periodic_pipes_are_open(self):
        area = np.pi * 1.5**2
        self.mesh(tube(0, angle=np.pi, centre=0), ", invert = true", STREAM)
        self.assert_volume(self.check(), 64 - 2 * area)
        # This trough fills the floor of its domain, and is still no ground.
        self.mesh(tube(0, angle=np.pi, centre=0), ', invert = true, rotation = ["-pi/2", 0, 0]')
        tight = "domain.min=[0, 0.5, -1.5]", "domain.max=[4, 3.5, 0]"
        self.assert_volume(self.check(*tight), 18 - 2 * area, delta=0.1)
        self.mesh(tube(0), ", invert = true")
        self.assert_volume(self.check("boundary.x=periodic"), 64 - 4 * area)

    def test_check_refuses_a_pipe_that_stops_short(self):
        for ends, words in ((0.5, 4), "cover"), ((0, 3.5), "block"):
            self.mesh(tube(0, *ends), ", invert = true", STREAM)
            self.assertRegex(self.check(status=2), f"boundary.xmin: .*{words}")


class Files(Geometry):
    def test_a_compressed_mesh_is_read(self):
        packed = gzip.compress(terrain().encode())
        self.mesh(packed, name="a.obj.gz")
        self.assert_volume(self.check(), 24)
        corners = np.array([[0, 0, 0], [3, 0, 0], [0, 3, 0], [0, 0, 3]], "<f4") + 0.5
        facets = (bytes(12) + np.delete(corners, k, 0).tobytes() + bytes(2) for k in range(4))
        self.mesh(gzip.compress(bytes(80) + b"\4\0\0\0" + b"".join(facets)), name="a.STL.GZ")
        self.assertAlmostEqual(self.check()["bodies"][0]["volume"], 4.5, delta=0.2)
        self.mesh(packed[:-200], name="a.obj.gz")
        self.assertIn("truncated", self.check(status=2))

    def test_raw_voxels_are_not_a_mesh(self):
        ball = np.linalg.norm(np.indices((30, 30, 30)) - 15, axis=0) < 12
        noise = np.random.default_rng(1).integers(0, 256, ball.shape)
        for voxels in ball, ~ball, 255 * ball, 255 * ~ball, noise:
            for kind in "u1", "<u2", "<f4":
                self.mesh(voxels.astype(kind).tobytes(), name="a.raw")
                self.assertIn("not a mesh", self.check(status=2), kind)

    def test_copies_are_placed_by_their_headings(self):
        body = 'body = [{ name = "a", shape = "sphere", radius = 0.5, copies = "a.csv" }]'
        self.case(BOX + body)
        for text, warned in [
            ("id,x_m,y_m,z_m\n7,1,2,3\n", False),
            ("pos_z,pos_y,pos_x\n3,2,1\n", False),
            ("a,b,c\n1,2,3\n", True),
        ]:
            (self.folder / "a.csv").write_text(text)
            printed = self.go("out", "--overwrite", "--steps=1")
            self.assertEqual([self.history("out")[f"a0{axis}"][0] for axis in "xyz"], [1, 2, 3])
            self.assertEqual("headings" in printed, warned)
        (self.folder / "a.csv").write_text("x_m,y_m,z_m,radius_m\n1,2,3,0.4\n")
        self.assertIn("scale", self.check(status=2))


class Warnings(Geometry):
    def test_a_source_inside_an_insulated_body_is_lost(self):
        self.case(
            BOX
            + 'body = [{ name = "chip", shape = "box", size = [2, 2, 2], position = [2, 2, 2] }]\n'
            'scalar = [{ name = "T", diffusivity = 1, source = "hypot(x - 1, y - 2, z - 2) < 1" }]'
        )
        self.assertIn(
            '50% of this source lies inside the insulated body "chip"', self.check()["warnings"][0]
        )
        for setting in "bodies={ chip = 1 }", "source=1", "source=x < 0.5":
            self.assertEqual(self.check(f"scalar.T.{setting}")["warnings"], [])

    def test_check_refuses_what_a_run_would(self):
        self.case(
            BOX + 'body = [{ name = "a", shape = "sphere", radius = 1, position = [2, 2, 2] }]'
        )
        inflow = "boundary.x{}={{ type = 'inflow', velocity = [{}, 0, 0] }}".format
        self.assertIn("outflow", self.check(inflow("min", 1), inflow("max", 0.9), status=2))
        clash = (
            "scalar=[{ name = 'fx', diffusivity = 1 }]",
            "probe=[{ name = 'a', at = [0, 0, 0] }]",
        )
        self.assertIn("two columns", self.check(*clash, status=2))


if __name__ == "__main__":
    unittest.main()
