"""A run removes and replaces only the files that it wrote."""

import fcntl
import json
import os
import random
import resource
import shutil
import subprocess
import time
import unittest
from pathlib import Path

from runs import ENVIRONMENT, PROGRAM, Runs, needs_mpi, wait_for

RELEASED = Path(__file__).parents[1] / "released/1/folders"
SAMPLE = Path(__file__).parent / "samples/record-1"

SMALL = """# A comment that must not be lost.
domain = { min = [0, 0], max = [3, 2], cells = [24, 16] }
fluid.viscosity = 0.05
boundary = { xmin = { type = "inflow", velocity = [1, 0] }, xmax = "outflow" }
time = { end = 0.2, step = 0.025 }
output = { every = 0.05, surfaces = true }
line = [{ name = "across", from = [2, 0], to = [2, 2], points = 3 }]
slice = [{ name = "cut", normal = "x", at = 2 }]
body = [{ name = "rod", shape = "circle", radius = 0.5, position = [1, 1] }]
"""

EMPTY = """
domain = { min = [0, 0], max = [1, 1], cells = [4, 4] }
fluid.viscosity = 0.01
time = { end = 2, step = 0.01 }
output = { fields = ["pressure"], every = 0.01 }
"""

BYSTANDERS = [
    "lines/experiment.csv",
    "surfaces/cad.vtp",
    "surfaces/rod/best.vtp",
    "fields/keep/000000.vti",
    "fields/000500.vti",
    "slices/other.pvd",
    "slices/other/000000.vti",
    "isosurfaces/notes.part",
]
NEEDED = [
    "history.csv",
    "summary.json",
    "preview.png",
    "checkpoint.h5",
    "checkpoint.h5.part",
    "fields.pvd",
    "fields/000004.vti",
    "slices/cut/000002.vti.part",
    "surfaces/rod.pvd",
    "lines/across.csv",
    "lines",
]


class Files(Runs):
    def setUp(self):
        super().setUp()
        self.case(SMALL)

    def put(self, out, names):
        for name in names:
            path = self.folder / out / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"my own {name}")

    def assert_kept(self, out, names):
        for name in names:
            self.assertEqual((self.folder / out / name).read_text(), f"my own {name}")

    def assert_refused(self, out, name, *arguments):
        before = self.files(out)
        self.assertRegex(self.go(out, *arguments, status=2), f"{name} is (in the way|damaged)")
        self.assertEqual(self.files(out), before)

    def assert_overwrite_leaves_only(self, out, names):
        """Overwrites the folder with a case that has hardly any output."""
        self.case(EMPTY.replace('["pressure"]', "[]"))
        self.go(out, "--overwrite", "--steps=1")
        basics = {".lock", ".nuphar-files", "case.toml", "checkpoint.h5", "history.csv"}
        self.assertEqual(self.files(out).keys(), {*basics, "preview.png", "summary.json", *names})
        self.assert_kept(out, names)

    def test_files_with_other_names_stay(self):
        self.put("out", BYSTANDERS)
        self.go("out", "--resume", "--steps=3")
        self.go("out", "--resume")
        self.assert_overwrite_leaves_only("out", BYSTANDERS)

    def test_a_file_with_a_needed_name_is_refused_before_the_start(self):
        for n, name in enumerate(NEEDED):
            self.put(str(n), [name])
            for flag in "--overwrite", "--resume":
                self.assert_refused(str(n), name, flag)

    def test_a_result_that_the_user_changed_is_the_users(self):
        self.go("out", "--steps=5")
        self.put("out", ["fields/000001.vti", "lines/across.csv", "fields/000004.vti"])
        self.assert_refused("out", "lines/across.csv", "--resume")
        self.assert_refused("out", "fields/000004.vti", "--resume", "--set=line=[]")
        (self.folder / "out/fields/000004.vti").unlink()
        self.go("out", "--resume", "--set=line=[]")
        self.assert_overwrite_leaves_only("out", ["fields/000001.vti", "lines/across.csv"])

    def test_a_file_that_appears_during_the_run_costs_no_work(self):
        endless = "--set=time.end=1e6", "--set=output.every=1e6"
        process = self.start(self.command("out", *endless))
        wait_for((self.folder / "out/history.csv").exists)
        self.put("out", ["lines/across.csv"])
        process.terminate()
        self.assertIn("lines/across.csv is in the way", self.finish(process, 4))
        self.assert_kept("out", ["lines/across.csv"])
        self.assertIn("flow/velocity", self.state("out"))

    def test_a_linked_folder_may_be_shared(self):
        for out in "a", "b", "scratch":
            (self.folder / out).mkdir()
        (self.folder / "a/fields").symlink_to("../scratch")
        self.go("a")
        self.go("a", "--overwrite")
        theirs = self.files("scratch")
        self.assertEqual(len(theirs), 5)
        # The record of b has the same names, for other content.
        other = "--set=output.fields=['vorticity']"
        self.go("b", other)
        shutil.rmtree(self.folder / "b/fields")
        (self.folder / "b/fields").symlink_to("../scratch")
        self.assert_refused("b", "fields/000000.vti", other, "--overwrite")
        self.go("b", "--set=output.fields=[]", "--overwrite")
        self.assertEqual(self.files("scratch"), theirs)

    def test_the_files_that_a_case_reads_stay(self):
        outline = "x,y\n1,0.5\n2,1\n1,1.5\n"
        (self.folder / "out/lines").mkdir(parents=True)
        (self.folder / "out/lines/foil.csv").write_text(outline)
        body = "--set=body=[{ name = 'foil', shape = 'polygon', file = 'out/lines/foil.csv' }]"
        for _ in range(2):
            self.go("out", body, "--overwrite")
        self.assertEqual((self.folder / "out/lines/foil.csv").read_text(), outline)
        copies = "--set=body.rod.copies=out/lines/across.csv", "--set=body.rod.position=[-1, 0]"
        copies += ("--set=body.rod.radius=0.2",)
        self.assert_refused("out", "lines/across.csv", *copies, "--overwrite")

    def test_the_users_case_file_stays(self):
        for out, extra in ("with", ""), ("without", "--set=output.checkpoint_every=false"):
            (self.folder / out).mkdir()
            path = self.folder / out / "case.toml"
            path.write_text(SMALL)
            command = [PROGRAM, "run", path, "--out", out, "--resume", *extra.split()]
            if not extra:
                self.finish(self.start([*command, "--steps=2"]))
            for _ in range(2):
                self.finish(self.start([*command, "--set=time.end=0.125"]))
            self.assertEqual(path.read_text(), SMALL)
            self.assertIn(b"end = 0.125", self.files(out)["case-as-run.toml"])
            self.assertEqual(self.summary(out)["steps"], 5)
            path.write_text(SMALL.replace("0.05\n", "0.1\n"))
            refusal = self.finish(self.start([*command, "--set=time.end=0.125"]), 2)
            self.assertIn("fluid.viscosity", refusal)
        self.put("unrelated", ["case.toml"])
        self.go("unrelated", "--overwrite")
        self.assert_kept("unrelated", ["case.toml"])

    def test_a_copy_of_the_case_is_kept_once_it_is_run_with_changes(self):
        self.go("out", "--steps=2")
        command = [PROGRAM, "run", "out/case.toml", "--out=out", "--resume", "--set=time.end=0.1"]
        self.finish(self.start(command))
        self.go("out", "--overwrite", "--set=time.end=0.05")
        self.assertEqual((self.folder / "out/case.toml").read_text(), SMALL)

    def test_stored_folders_resume_and_are_overwritten_safely(self):
        for stored in RELEASED / "vti", RELEASED / "vtkhdf", SAMPLE:
            for resume in False, True:
                out = f"{stored.name}-{resume}"
                shutil.copytree(stored, self.folder / out)
                self.put(out, BYSTANDERS)
                if resume:
                    self.case((stored / "case.toml").read_text())
                    self.go(out, "--resume")
                self.assert_overwrite_leaves_only(out, BYSTANDERS)

    def test_a_folder_of_release_1_after_a_kill_or_an_edit(self):
        for out in "killed", "edited":
            shutil.copytree(RELEASED / "vti", self.folder / out)
        killed = self.folder / "killed"
        (killed / "summary.json").unlink()
        shutil.copy(killed / "fields/000003.vti", killed / "fields/000004.vti")
        (killed / "slices/cut/000004.vti.part").write_text("<?xml")
        (killed / "checkpoint.h5.part").write_text("")
        self.assert_overwrite_leaves_only("killed", [])
        mine = ["case.toml", "lines/across.csv", "fields/000002.vti", "slices/cut/000004.vti"]
        self.put("edited", mine)
        self.go("edited", "--overwrite", "--steps=1")
        self.assert_kept("edited", mine)
        self.assertNotIn("fields/000003.vti", self.files("edited"))

    def test_one_copied_result_does_not_make_a_folder_a_run(self):
        (self.folder / "out").mkdir()
        shutil.copy(RELEASED / "vti/history.csv", self.folder / "out")
        self.assert_refused("out", "history.csv", "--resume")

    def test_a_damaged_record_loses_no_file(self):
        self.go("out")
        self.put(".", ["outside.csv"])
        self.put("out", ["notes"])
        record = self.folder / "out/.nuphar-files"
        whole = record.read_text()
        record.write_text(whole + "start 0 0 ../outside.csv\nnonsense\nstart 0 0 notes")
        self.assert_overwrite_leaves_only("out", ["notes"])
        self.assert_kept(".", ["outside.csv"])
        record.write_text(whole.replace("nuphar-files 1", "nuphar-files 2"))
        self.assertIn("newer Nuphar", self.go("out", "--overwrite", status=2))

    def test_the_record_and_the_index_hold_after_kills(self):
        """NUPHAR_KILLS sets their number."""
        self.put("out", BYSTANDERS)
        began = time.monotonic()
        self.go("out")
        span = time.monotonic() - began
        moments = random.Random(2)
        for _ in range(int(os.environ.get("NUPHAR_KILLS", 10))):
            process = self.start(self.command("out", moments.choice(["--overwrite", "--resume"])))
            time.sleep(moments.uniform(0.3, 1) * span)
            process.kill()
            self.assertIn(process.wait(), (0, -9), process.stderr.read())
            if (self.folder / "out/fields.pvd").exists():
                self.assertEqual(self.times("out"), sorted(self.times("out")))
        self.assert_overwrite_leaves_only("out", BYSTANDERS)

    def test_a_job_and_its_snapshots_keep_other_files(self):
        waves = [PROGRAM.with_name("waves"), "--overwrite", "--out"]
        for n, name in enumerate(["checkpoint.h5", "height.pvd", "height/000002.vti"]):
            self.put(str(n), [name])
            self.assertIn(f"{name} is in the way", self.finish(self.start([*waves, str(n)]), 2))
            self.assert_kept(str(n), [name])
        shutil.copytree(RELEASED / "job", self.folder / "out")
        self.put("out", ["height/best.vti"])
        for _ in range(2):
            self.finish(self.start([*waves, "out"]))
            # Release 1 left the same files, but no records.
            for name in ".nuphar-files", ".height.nuphar-files":
                (self.folder / "out" / name).unlink()
        self.assert_kept("out", ["height/best.vti"])
        self.assertEqual(len(self.times("out", "height.pvd")), 4)

    def test_the_folders_lock_is_an_fcntl_lock(self):
        self.go("out", "--steps=1")
        with open(self.folder / "out/.lock", "r+") as lock:
            fcntl.lockf(lock, fcntl.LOCK_EX)
            self.assertIn("in use", self.go("out", "--resume", status=2))

    def test_a_long_index_grows_in_place(self):
        self.case(EMPTY)
        self.go("vti")
        self.assertEqual([round(100 * t) for t in self.times("vti")], list(range(201)))
        # The record has a line for each time that the index was written whole.
        record = (self.folder / "vti/.nuphar-files").read_text()
        self.assertLess(record.count(" fields.pvd\n"), 5)
        self.go("hdf", "--set=output.format=vtkhdf", "--steps=100")
        listed = json.loads((self.folder / "hdf/fields.vtkhdf.series").read_text())["files"]
        self.assertEqual([round(100 * entry["time"]) for entry in listed], list(range(101)))

    def test_slices_hold_no_thread_and_no_open_file(self):
        slice_at = "[[slice]]\nname = 's{}'\nnormal = 'x'\nat = 0.5\n"
        self.case(EMPTY + "".join(slice_at.format(n) for n in range(100)))
        subprocess.run(
            self.command("out", "--steps=0"),
            cwd=self.folder,
            env=ENVIRONMENT,
            check=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (90, 90)),
        )
        self.assertEqual(self.times("out", "slices/s99.pvd"), [0])

    @needs_mpi
    def test_ranks_side_by_side_write_the_bytes_of_one_rank(self):
        """The grid is cut along x, and has more slabs than there are ranks."""
        self.case(
            """
            domain = { min = [0, 0], max = [50000, 20], spacing = 1 }
            fluid.viscosity = 0
            scalar = [{ name = "c", diffusivity = 0, initial = "x + y/32" }]
            time.end = 1
            output.fields = ["c"]
            """
        )
        self.go("one", "--steps=0")
        self.go("three", "--steps=0", ranks=3)
        self.assertTrue(self.files("one/fields") == self.files("three/fields"))
        name = "scalars/c/values"
        self.assertTrue((self.state("one")[name] == self.state("three")[name]).all())


if __name__ == "__main__":
    unittest.main()
