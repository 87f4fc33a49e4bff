"""`nuphar sweep`: its table, its folders, and what a failure or a kill leaves."""

import csv
import signal
import unittest

from runs import PROGRAM, Runs, launcher, needs_mpi, wait_for

CASE = """
parameters.Re = 20
domain = { min = [-2, -3], max = [4, 3], cells = [24, 24] }
fluid.viscosity = "1/Re"
boundary = { xmin = { type = "inflow", velocity = [1, 0] }, xmax = "outflow" }
body = [{ name = "rod", shape = "circle", radius = 0.5 }]
time.end = 1
output.fields = []
"""


class Sweep(Runs):
    def setUp(self):
        super().setUp()
        self.case(CASE)

    def begin(self, *flags, out="s", ranks=1):
        return self.start([*launcher(ranks), PROGRAM, "sweep", "in.toml", "--out", out, *flags])

    def sweep(self, *flags, status=0, **options):
        return self.finish(self.begin(*flags, **options), status)

    def table(self, out="s"):
        with open(self.folder / out / "sweep.csv", newline="") as file:
            return list(csv.DictReader(file))

    def column(self, name):
        return [row[name] for row in self.table()]

    def test_each_combination_is_a_run_of_its_own(self):
        self.sweep("--vary", "parameters.Re=10,max(20, 30)", "--vary=domain.cells=[24,24], [30,30]")
        self.assertEqual(self.column("parameters.Re"), ["10", "10", "max(20, 30)", "max(20, 30)"])
        self.assertEqual(self.column("domain.cells"), ["[24,24]", "[30,30]"] * 2)
        self.assertEqual(self.column("status"), ["finished"] * 4)
        self.assertEqual(len(set(self.column("rod.cd_mean"))), 4)
        row = self.table()[3]
        self.go("alone", "--set=parameters.Re=30", "--set=domain.cells=[30,30]")
        self.assert_same_bits("alone", f"s/{row['folder']}")
        for name, value in self.summary("alone")["bodies"]["rod"].items():
            self.assertEqual(float(row[f"rod.{name}"]), value)

    def test_small_cases_run_side_by_side_and_a_large_one_alone(self):
        flags = "--vary=domain.cells=[24,24],[30,30],[1500,1500],[36,36]", "--steps=1"
        printed = self.sweep(*flags, "--set=output.checkpoint_every=false")
        self.assertEqual(self.column("status"), ["stopped"] * 4)
        for n, cells in (1, 24), (2, 30), (4, 36):
            self.assertIn(f"case {n} of 4 (domain.cells=[{cells},{cells}]): stopped", printed)
        self.assertIn("warning: case 1 of 4 (domain.cells=[24,24]): ", printed)
        self.assertEqual(printed.count("  speed "), 1)

    def test_a_failure_does_not_stop_the_others(self):
        printed = self.sweep("--vary=time.step=5,-1,0.1", "--set=time.end=50", status=3)
        self.assertEqual(self.column("status"), ["failed", "failed", "finished"])
        self.assertEqual([bool(cd) for cd in self.column("rod.cd_mean")], [False, False, True])
        self.assertIn("must be positive", self.column("error")[1])
        self.assertIn("error: case 2 of 3 (time.step=-1)", printed)

    def test_a_sweep_that_is_killed_or_stopped_resumes(self):
        flags = "--vary=time.end=1,400,2", "--set=output.checkpoint_every=20"
        self.sweep(*flags, out="whole")
        for how, status in (signal.SIGKILL, -9), (signal.SIGTERM, 75):
            process = self.begin(*flags, "--quiet", out=how.name)
            wait_for((self.folder / how.name / "time.end=400/checkpoint.h5").exists)
            wait_for(lambda out=how.name: self.table(out)[0]["status"] == "finished")
            process.send_signal(how)
            self.finish(process, status)
            statuses = [row["status"] for row in self.table(how.name)]
            self.assertEqual(statuses[0], "finished")
            self.assertNotEqual(statuses[1], "finished")
            first = self.files(f"{how.name}/time.end=1")
            self.assertIn("--resume", self.sweep(*flags, out=how.name, status=2))
            self.sweep(*flags, "--resume", out=how.name)
            self.assertEqual(self.files(f"{how.name}/time.end=1"), first)
            self.assertEqual(self.table(how.name), self.table("whole"))

    def test_resuming_takes_more_values_and_no_other_case(self):
        self.sweep("--vary=parameters.Re=10,30")
        before = self.table()
        files = [self.files(f"s/{row['folder']}") for row in before]
        printed = self.sweep("--vary=parameters.Re=10,20,30", "--resume")
        self.assertEqual(printed.count("): finished"), 3)
        self.assertEqual([self.files(f"s/{row['folder']}") for row in before], files)
        self.assertEqual(self.table()[::2], before)
        self.sweep("--vary=parameters.Re=10", "--set=body.rod.radius=1", "--resume", status=2)
        self.assertIn("radius", self.column("error")[0])

    def test_values_stay_text_and_stay_inside(self):
        values = ["../../up", "/root", "..", "=1+1", "-2*deg", "@a", "+b", "'\"c,d'", "é" * 200]
        values.append(values[-1] + "e")
        self.sweep(f"--vary=title={','.join(values)}", "--vary=body.rod.rotation=-0.5", out="a/b/s")
        table = self.table("a/b/s")
        shown = [f"'{value}" if value[0] in "=-@+" else value for value in values]
        self.assertEqual([row["title"] for row in table], shown)
        self.assertEqual({row["body.rod.rotation"] for row in table}, {"-0.5"})
        summaries = {path.parent for path in self.folder.rglob("summary.json")}
        self.assertEqual(summaries, {self.folder / "a/b/s" / row["folder"] for row in table})
        self.assertEqual({path.parent for path in summaries}, {self.folder / "a/b/s"})
        self.assertEqual(len(summaries), len(values))

    def test_mistakes_are_refused_before_anything_is_written(self):
        many = ",".join(map(str, range(1, 102)))
        for flags, words in [
            (["parameters.Rey=1,2"], "The nearest is 'Re'"),
            (["parameters.Re"], "expected KEY=VALUE"),
            (["../a=1"], "expected KEY=VALUE"),
            (["parameters.Re=1,,2"], "a value is missing"),
            (["parameters.Re=1,1"], "listed twice"),
            (["domain.cells=[1,2"], "not closed"),
            (["time.end=1", "time.end=2"], "varied already"),
            (["fluid.viscosity=1,2", "fluid={ viscosity = 3 }"], "give the same case"),
            ([f"time.end={many}", f"parameters.Re={many}"], "10201 cases, and the limit is 10000"),
        ]:
            self.assertIn(words, self.sweep(*(f"--vary={flag}" for flag in flags), status=2))
            self.assertFalse((self.folder / "s").exists())

    def test_a_table_that_the_user_has_edited_stays(self):
        self.sweep("--vary=parameters.Re=10")
        (self.folder / "s/sweep.csv").write_text("mine")
        self.assertIn("in the way", self.sweep("--vary=parameters.Re=10", "--overwrite", status=2))
        self.assertEqual((self.folder / "s/sweep.csv").read_text(), "mine")

    @needs_mpi
    def test_ranks_share_each_case(self):
        flags = "--vary=parameters.Re=10,-1,20", "--set=controls={ g = 1 }"
        flags += ("--set=body.rod.velocity=['0.1*g', 0]",)
        self.sweep(*flags, out="one", status=2)
        self.sweep(*flags, ranks=2, status=2)
        self.assertEqual(self.column("status"), ["finished", "failed", "finished"])
        drags = (float(self.table(out)[2]["rod.cd_mean"]) for out in ("one", "s"))
        self.assertAlmostEqual(*drags, 3)


if __name__ == "__main__":
    unittest.main()
