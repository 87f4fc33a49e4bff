"""Runs the programs of earlier releases, and resumes the folders that they left."""

import re
import shutil
import unittest
from pathlib import Path

import numpy as np
from runs import PROGRAM, Runs

HERE = Path(__file__).parent
FOLDERS = HERE / "1" / "folders"

# The stored output is for these sizes of the problems.
ARGUMENTS = {"divergence": ["37"], "heart": ["500"], "likelihood": ["1000000"]}
# Walls are more accurate than in release 1, which moves these programs' results by some share.
WITH_WALLS = {"drag_gradient": 0.1, "pulsatile_pipe": 0.02}
# These lines tell of speed, effort or the error of a difference, and not of a result.
NOT_RESULTS = re.compile(r"gb_per_s|fraction_of_copy|time_over|seconds|cycles|relative_gap")


def values_in(text):
    pairs = (line.split(" = ") for line in text.splitlines() if " = " in line)
    return {name: float(value) for name, value in pairs if not NOT_RESULTS.search(name)}


class Released(Runs):
    def assert_prints_as_stored(self, stored, *arguments):
        program = PROGRAM.with_name(f"released-{stored.parents[1].name}-{stored.stem}")
        printed = values_in(self.finish(self.start([program, *arguments])))
        expected = values_in(stored.read_text())
        self.assertEqual(printed.keys(), expected.keys())
        share = WITH_WALLS.get(stored.stem, 2e-4)
        for name, value in expected.items():
            # Some of the values are rounding errors themselves.
            allowed = share * abs(value) + 5e-6
            self.assertAlmostEqual(printed[name], value, None, name, allowed)

    def test_programs_print_what_they_did(self):
        outputs = sorted(HERE.glob("*/programs/*.txt"))
        self.assertEqual(len(outputs), len(list(HERE.glob("*/programs/*.cpp"))))
        for stored in outputs:
            with self.subTest(stored.name):
                self.assert_prints_as_stored(stored, *ARGUMENTS.get(stored.stem, []))

    def test_a_job_resumes(self):
        shutil.copytree(FOLDERS / "job", self.folder / "job")
        self.assert_prints_as_stored(HERE / "1/programs/waves.txt", "--out=job", "--resume")

    def test_runs_resume_and_keep_their_files(self):
        for name in "vti", "vtkhdf":
            with self.subTest(name):
                shutil.copytree(FOLDERS / name, self.folder / name)
                self.case((FOLDERS / name / "case.toml").read_text())
                first = self.files(name)[f"fields/000001.{name}"]
                self.go(name, "--resume")
                self.assertEqual(self.summary(name)["status"], "finished")
                self.assertTrue(self.files(name)[f"fields/000001.{name}"] == first)
                theirs = np.genfromtxt(FOLDERS / f"{name}-finished.csv", delimiter=",", names=True)
                self.assert_ends_like(name, theirs)


if __name__ == "__main__":
    unittest.main()
