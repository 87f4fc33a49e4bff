"""A resumed run is the run that never stopped."""

import contextlib
import os
import random
import re
import shutil
import subprocess
import time
import unittest
from pathlib import Path

import h5py
import numpy as np
from runs import HAS_MPI, PROGRAM, SPRING, TIGHT, Runs, launcher, needs_mpi, wait_for

OLD = Path(__file__).parents[1] / "released/1/folders/every-entry"
SAMPLES = Path(__file__).parent / "samples"

CONTROLLED = """
controls = { U = 1, r = 0.5, up = 0 }
domain = { min = [-2, -3], max = [4, 3], cells = [48, 48] }
fluid.viscosity = 0.05
boundary = { xmin = { type = "inflow", velocity = ["U", 0] }, xmax = "outflow" }
body = [{ name = "rod", shape = "circle", radius = "r", position = [0, "up"] }]
time.end = 0.5
"""

SWIMMER = """
domain = { min = [0, 0], max = [4, 3], cells = [40, 30] }
fluid.viscosity = 0.02
boundary = { x = "periodic", y = "wall" }
time = { end = 3, step = 0.03 }
output.history_every = 5
[[body]]
name = "fish"
shape = "capsule"
radius = 0.2
length = 1
map = ["x - t - 2", "y - 1.5 - 0.1*sin(2*x - 5*t)"]
"""

WAVES = """
domain = { min = [0, 0], max = ["2*pi", "2*pi"], cells = [32, 32] }
fluid.viscosity = 0.01
boundary = { x = "periodic", y = "periodic" }
initial.velocity = ["sin(x)*cos(y)", "-cos(x)*sin(y)"]
scalar = [{ name = "dye", diffusivity = 0.01, initial = "sin(x)*sin(y)" }]
time.end = 1
"""


def entries(folder):
    with h5py.File(folder / "checkpoint.h5") as file:
        names = []
        file.visit(names.append)
        return {name: file[name][()] for name in names if isinstance(file[name], h5py.Dataset)}


class Resume(Runs):
    def test_77_and_123_steps_are_200(self):
        self.go("whole", "--steps=200")
        self.go("parts", "--steps=77")
        self.assertEqual(self.summary("parts")["status"], "stopped")
        self.go("parts", "--steps=200", "--resume")
        self.assert_same_bits("whole", "parts")
        self.assertEqual(list(self.history("parts")["step"]), list(range(201)))

    def test_a_fixed_step_and_a_body_that_deforms(self):
        self.case(SWIMMER)
        self.go("whole")
        for steps in 0, 1, 33, 1000:
            self.go("parts", f"--steps={steps}", "--resume")
        self.assert_same_bits("whole", "parts")

    def test_kills_at_random_moments(self):
        """NUPHAR_KILLS sets their number."""
        often = "--set=output.checkpoint_every=0.2"
        began = time.monotonic()
        self.go("whole", often)
        span = time.monotonic() - began
        moments = random.Random(1)
        left = int(os.environ.get("NUPHAR_KILLS", 15))
        while left > 0:
            shutil.rmtree(self.folder / "killed", ignore_errors=True)
            while True:
                process = self.start(self.command("killed", often, "--resume"))
                try:
                    process.wait(moments.uniform(0, span / 2) if left > 0 else 100)
                    break
                except subprocess.TimeoutExpired:
                    process.kill()
                    process.communicate()
                    left -= 1
            self.finish(process)
            self.assert_same_bits("whole", "killed")

    def test_the_index_survives_a_kill(self):
        every = "--set=output.every=1"
        self.go("out", every, "--set=time.end=3")
        shutil.copy(self.folder / "out/checkpoint.h5", self.folder)
        process = self.start(self.command("out", every, "--set=time.end=1000", "--resume"))
        wait_for(lambda: len(self.times("out")) > 5)
        process.kill()
        process.wait()
        self.assertEqual(self.times("out")[:6], list(range(6)))
        self.assertEqual(self.files("out")["checkpoint.h5"], self.files(".")["checkpoint.h5"])
        self.go("out", every, "--set=time.end=8", "--resume")
        self.assertEqual(self.times("out"), list(range(9)))
        self.assertEqual(len(list((self.folder / "out/fields").iterdir())), 9)

    @needs_mpi
    def test_other_rank_counts_go_on(self):
        self.go("whole", *TIGHT, "--steps=60")
        self.go("3", *TIGHT, "--steps=40", ranks=3)
        for ranks in 1, 4:
            shutil.copytree(self.folder / "3", self.folder / str(ranks))
            self.go(str(ranks), *TIGHT, "--steps=60", "--resume", ranks=ranks)
            self.assert_close("whole", str(ranks))

    @needs_mpi
    def test_the_same_ranks_give_the_same_bits(self):
        self.go("whole", "--steps=60", ranks=2)
        for steps in 37, 60:
            self.go("parts", f"--steps={steps}", "--resume", ranks=2)
        self.assert_same_bits("whole", "parts")

    def test_a_finished_run_stays_as_it_is(self):
        for out, setting in ("with", "true"), ("without", "false"):
            arguments = "--set=time.end=0.1", f"--set=output.checkpoint_every={setting}", "--resume"
            self.go(out, *arguments)
            before = self.files(out)
            self.assertEqual("checkpoint.h5" in before, out == "with")
            self.go(out, *arguments)
            self.assertEqual(self.files(out), before)
        self.assertIn("no checkpoint", self.go("without", "--resume", status=2))
        self.assertEqual(self.files("without"), before)
        (self.folder / "without/summary.json").write_text("{")
        self.assertIn("summary.json is damaged", self.go("without", "--resume", status=2))

    def test_the_end_the_step_and_the_output_may_change(self):
        self.case(SWIMMER)
        self.go("out", "--set=time.end=0.1", "--set=output.history_every=1")
        changes = "time.end=0.2", "time.step=0.025", "output.every=0.075", "output.history_every=1"
        changes += "statistics.start=0.1", "fluid.viscosity='0.04/2'", "boundary.y=Wall"
        self.go("out", "--resume", *(f"--set={change}" for change in changes))
        times = [0, 0.03, 0.06, 0.09, 0.1, 0.125, 0.15, 0.175, 0.2]
        np.testing.assert_allclose(self.history("out")["time"], times)
        np.testing.assert_allclose(self.times("out"), [0.1, 0.15, 0.2])

    def test_another_flow_is_refused_by_name(self):
        (self.folder / "foil.csv").write_text("3,0\n4,0\n3,1\n")
        self.case(SPRING + '[[body]]\nname = "fin"\nshape = "polygon"\nfile = "foil.csv"')
        self.go("out", "--set=time.end=0.6")
        before = self.files("out")
        for change, words in [
            ("domain.cells=[140, 80]", "70 x 40"),
            ("numerics.precision=double", "numerics.precision is double here, and single there"),
            ("fluid.viscosity=0.02", "fluid.viscosity is 0.02 here, and 0.01 there"),
            ("parameters.k=5", "parameters.k was 4"),
            ("probe=[]", "probe.0.at.0 is absent here"),
            ("statistics.start=0.55", "statistics.start"),
            ("time.end=0.3", "at time 0.6 already"),
        ]:
            self.assertIn(words, self.go("out", "--resume", f"--set={change}", status=2))
        (self.folder / "foil.csv").write_text("3,0\n4,0\n4,1\n")
        self.assertIn("body.1.file", self.go("out", "--resume", status=2))
        self.assertEqual(self.files("out"), before)

    def test_a_damaged_checkpoint_is_refused_and_left(self):
        self.go("out", "--steps=30")
        path = self.folder / "out/checkpoint.h5"
        good = path.read_bytes()
        places = []
        with h5py.File(path, "r+") as file:
            file.visititems(
                lambda _, item: places.append(item.id) if hasattr(item, "size") else None
            )
            places = [p.get_offset() + p.get_storage_size() // 2 for p in places if p.get_offset()]
            file.attrs["format_version"] += 1
        cases = [(path.read_bytes(), "newer"), (good[:-1], "cut short"), (b"", "cut short")]
        cases += [(good[:n] + bytes([good[n] ^ 1]) + good[n + 1 :], "checksum") for n in places]
        self.assertGreater(len(cases), 20)
        for content, words in cases:
            path.write_bytes(content)
            before = self.files("out")
            self.assertIn(words, self.go("out", "--resume", status=2))
            self.assertEqual(self.files("out"), before)

    def test_a_lost_history_is_begun_again(self):
        self.go("out", "--steps=5")
        (self.folder / "out/history.csv").unlink()
        self.assertIn("lost rows", self.go("out", "--steps=7", "--resume"))
        self.assertEqual(list(self.history("out")["step"]), [5, 6, 7])

    def test_a_history_that_was_saved_anew_loses_nothing(self):
        self.go("out", "--steps=5")
        early = self.files("out")["checkpoint.h5"]
        self.go("out", "--steps=9", "--resume")
        (self.folder / "out/checkpoint.h5").write_bytes(early)
        path = self.folder / "out/history.csv"
        header, *rows = path.read_text().splitlines()
        rounded = [",".join(f"{float(x):.3g}" for x in row.split(",")) for row in rows]
        path.write_text("\n".join([header, *rounded, ""]))
        self.assertNotIn("history", self.go("out", "--steps=7", "--resume"))
        self.assertEqual(list(self.history("out")["step"]), list(range(8)))
        saved = path.read_bytes().replace(b",", b";").replace(b"\n", b"\r\n")
        path.write_bytes(saved)
        self.assertIn("history-before-7.csv", self.go("out", "--steps=8", "--resume"))
        self.assertEqual(self.files("out")["history-before-7.csv"], saved)
        self.assertEqual(list(self.history("out")["step"]), [7, 8])

    def test_a_thinned_or_lost_index_costs_no_snapshot(self):
        self.case(WAVES + "output.every = 0.25")
        self.go("whole", "--set=time.end=1.5")
        self.go("out")
        index = self.folder / "out/fields.pvd"
        lines = index.read_text().splitlines(keepends=True)
        index.write_text("".join(line for line in lines if "000001" not in line))
        self.go("out", "--set=time.end=1.25", "--resume")
        self.assertEqual(self.times("out"), [0, 0.5, 0.75, 1, 1.25])
        self.assertIn('"1.25" file="fields/000005.vti"', index.read_text())
        index.unlink()
        self.assertIn("fields.pvd is lost", self.go("out", "--set=time.end=1.5", "--resume"))
        self.assertEqual(self.times("out"), [1.5])
        self.assertTrue(self.files("out/fields") == self.files("whole/fields"))

    def test_a_checkpoint_out_of_reach_is_not_taken_for_none(self):
        self.go("out", "--steps=3")
        path = self.folder / "out/checkpoint.h5"
        path.unlink()
        path.symlink_to(self.folder / "unmounted/checkpoint.h5")
        before = self.files("out")
        self.go("out", "--resume", status=2)
        self.assertEqual(self.files("out"), before)

    def test_the_format_is_as_the_manual_says(self):
        outline = b"3,0\n4,0\n3,1\n"
        (self.folder / "foil.csv").write_bytes(outline)
        self.case(SPRING + '[[body]]\nname = "fin"\nshape = "polygon"\nfile = "foil.csv"')
        self.go(".", "--set=time.end=0.6")
        page = (Path(__file__).parents[2] / "docs/checkpoint.md").read_text("utf-8")
        example = {}
        with contextlib.chdir(self.folder):
            exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], example)
        checksum = example["checksum"]
        stored = entries(self.folder)
        with h5py.File(self.folder / "checkpoint.h5") as file:
            for name, values in stored.items():
                self.assertEqual(checksum(values), file[name].attrs["checksum"], name)
        general = {re.sub(r"_\d+$", "_N", re.sub(r"/\w+/", "/NAME/", name)) for name in stored}
        self.assertEqual({name for name in general if f"`{name}`" not in page}, set())
        total = int(checksum(np.frombuffer(outline, "u1"))) % 2**64
        self.assertEqual(stored["case/files"].tobytes().decode(), f"body.1.file {total}\n")

    def assert_opens_whole(self, stored, steps):
        """Resumes a stored run, which must never be written again, and takes it to its end."""
        shutil.copytree(stored, self.folder / "old")
        shutil.copy(stored / "case.toml", self.folder / "in.toml")
        self.go("old", "--resume", f"--steps={steps}")
        again = entries(self.folder / "old")
        for name, values in entries(stored).items():
            # The snapshots are not stored, and the case's text holds the paths of its own machine.
            if name not in ("output/current_series", "case/text"):
                np.testing.assert_allclose(again[name], values, 0, 1e-14, err_msg=name)
        self.go("old", "--resume")

    def test_format_2_opens_whole(self):
        self.assert_opens_whole(SAMPLES / "checkpoint-2", steps=12)
        then = np.genfromtxt(SAMPLES / "checkpoint-2-finished.csv", delimiter=",", names=True)
        # The ring is only three cells thick, and the earlier walls gave it a drag 60% too high.
        # These loads are those of the same run on a grid eight times as fine.
        right = {"ringfx": 1.48, "ringfy": -2.92, "ringmz": -0.51}
        self.assert_ends_like("old", then, [*right, *(f"{name}_pressure" for name in right)])
        for name, value in right.items():
            error = abs(self.history("old")[name][-1] - value)
            self.assertLess(error, abs(then[name][-1] - value) / 2, name)

    def test_format_2_with_boxes_opens_whole(self):
        self.assert_opens_whole(SAMPLES / "checkpoint-2-refined", steps=12)
        path = SAMPLES / "checkpoint-2-refined-finished.csv"
        then = np.genfromtxt(path, delimiter=",", names=True)
        self.assert_ends_like("old", then)

    def test_format_1_opens_whole(self):
        self.assert_opens_whole(OLD, steps=20)
        self.go("new")
        self.assert_ends_like("old", self.history("new"))

    def test_a_fine_run_starts_from_a_coarse_one(self):
        self.case(WAVES)
        self.go("coarse")
        start = "--set=initial.from=coarse/checkpoint.h5", "--set=domain.cells=[80, 80]"
        command = self.command("fine", *start, "--steps=0")
        self.finish(self.start(launcher(2 if HAS_MPI else 1) + command))
        state = self.state("fine")
        y, x = (np.mgrid[:80, :80] + 0.5) * np.pi / 40
        decay = np.exp(-0.02)
        u = decay * np.sin(x - np.pi / 80) * np.cos(y)
        np.testing.assert_allclose(state["flow/velocity"][0, 0], u, atol=0.012)
        dye = decay * np.sin(x) * np.sin(y)
        np.testing.assert_allclose(state["scalars/dye/values"][0, 0], dye, atol=0.025)
        shutil.rmtree(self.folder / "coarse")
        self.go("fine", *start, "--steps=1", "--resume")
        self.assertIn("no checkpoint", self.go("other", *start, status=2))

    def test_programs_keep_their_own_state(self):
        for name in "waves", "pulsatile_pipe":
            program = PROGRAM.with_name(name)
            whole = self.finish(self.start([program, "--out=whole", "--overwrite"]))
            for _ in range(3):
                self.finish(self.start([program, "--resume", "--walltime=0:00:00"]), 75)
            self.assertEqual(self.finish(self.start([program, "--resume"])), whole)
            self.assertEqual(self.state(f"out/{name}").keys(), self.state("whole").keys())

    def test_controls_may_change_unless_that_would_change_the_past(self):
        self.case(CONTROLLED)
        self.go("a", "--steps=3")
        before = self.files("a")
        for setting, words in [
            ("controls.r=0.4", "body.0.radius uses it"),
            ("controls.up=0.5", "jump by 4 cells"),
            ("controls={ U = 1, r = 0.5, up = 0, more = 0 }", "controls.more"),
            ("boundary.xmin.velocity=['r', 0]", "boundary.xmin.velocity.0"),
        ]:
            self.assertIn(words, self.go("a", "--resume", f"--set={setting}", status=2))
            self.assertEqual(self.files("a"), before)
        self.go("a", "--resume", "--set=controls.U=2")
        history = self.history("a")
        self.assertEqual(list(history["controlsU"][2:6]), [1, 1, 2, 2])
        np.testing.assert_allclose(history["mean_u"], history["controlsU"], 0.01)
        summary = self.summary("a")
        self.assertEqual(summary["reference"]["velocity"], 1)
        self.assertAlmostEqual(summary["reynolds"], summary["reference"]["length"] / 0.05)
        self.assertIn("controls.U is 1 here, and 2 there", self.go("a", "--resume", status=2))

    def test_setting_a_control_keeps_the_columns_of_the_history(self):
        self.case(CONTROLLED)
        self.go("a", "--steps=3")
        self.go("a", "--resume", "--steps=5", "--set=controls.up=0")
        self.assertEqual(len(self.history("a")), 6)


if __name__ == "__main__":
    unittest.main()
