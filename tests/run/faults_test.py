"""Signals, full disks and blow-ups."""

import os
import re
import resource
import shlex
import signal
import unittest
from pathlib import Path

from runs import HAS_MPI, PROGRAM, Runs, launcher, needs_mpi, wait_for

ENDLESS = "--set=time.end=1e6"

CHANNEL = """
domain = { min = [0, 0], max = [8, 2], cells = [64, 16] }
fluid.viscosity = 0.01
boundary = { x = "periodic", y = "wall" }
initial = { velocity = [1, 0], noise = 0.1 }
time = { end = 100, step = 0.02 }
output = { fields = [], checkpoint_every = 0.25 }
"""


class Faults(Runs):
    def start_ranks(self, ranks, arguments):
        """Each rank notes its process id and its exit status."""
        command = shlex.join(self.command("out", *arguments))
        script = f"""
            n=${{OMPI_COMM_WORLD_RANK:-${{PMI_RANK:-0}}}}
            sh -c 'echo $$ > "$0"; exec "$@"' pid.$n {command}
            echo $? > status.$n"""
        return self.start([*launcher(ranks), "sh", "-c", script])

    def start_unwatched(self, ranks, arguments):
        """Each rank notes its process id. MPI may abort the ranks, so only the launcher's exit
        status counts."""
        script = 'echo $$ > pid.${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-0}}; exec "$@"'
        command = self.command("out", *arguments)
        return self.start([*launcher(ranks), "sh", "-c", script, "sh", *command])

    def finish_ranks(self, process, ranks, status):
        text = self.finish(process)
        statuses = [int((self.folder / f"status.{n}").read_text()) for n in range(ranks)]
        self.assertEqual(statuses, [status] * ranks, text)
        return text

    def wait_for_start(self):
        history = self.folder / "out/history.csv"
        wait_for(lambda: history.exists() and not (self.folder / "out/summary.json").exists())

    def test_a_signal_to_any_rank_stops_all_with_a_checkpoint(self):
        ranks = 3 if HAS_MPI else 1
        for number in signal.SIGUSR1, signal.SIGTERM, signal.SIGINT:
            process = self.start_ranks(ranks, [ENDLESS, "--resume"])
            self.wait_for_start()
            os.kill(int((self.folder / f"pid.{ranks - 1}").read_text()), number)
            self.finish_ranks(process, ranks, 75)
            self.assertEqual(self.summary("out")["status"], "stopped")
        steps = f"--steps={self.summary('out')['steps'] + 2}"
        self.go("out", ENDLESS, steps, "--resume", ranks=ranks)
        self.go("whole", ENDLESS, steps, ranks=ranks)
        self.assert_same_bits("whole", "out")

    @needs_mpi
    def test_mpirun_forwards_sigusr1(self):
        process = self.start(launcher(2) + self.command("out", ENDLESS))
        self.wait_for_start()
        process.send_signal(signal.SIGUSR1)
        self.finish(process, 75)
        self.assertIn("checkpoint.h5", self.files("out"))

    def test_a_walltime_stops_a_run_that_wants_no_checkpoints(self):
        self.go(
            "out",
            ENDLESS,
            "--walltime=0-00:00:00",
            "--set=output.checkpoint_every=false",
            status=75,
        )
        self.assertEqual(self.summary("out")["steps"], 1)
        self.assertIn("checkpoint.h5", self.files("out"))
        for text in "10", "1:30", "1:61:00", "-1:00:00", "1:00:00s":
            self.assertIn("HH:MM:SS", self.go("out", f"--walltime={text}", status=2))

    def test_the_manuals_job_script_makes_a_chain(self):
        page = (Path(__file__).parents[2] / "docs/cluster.md").read_text("utf-8")
        script = re.search(r"```sh\n(#!.*?)```", page, re.DOTALL)[1]
        self.case(CHANNEL.replace("end = 100", "end = 0.06"))
        (self.folder / "wing.toml").symlink_to("in.toml")
        ranks = 2 if HAS_MPI else 1
        for name, text in {
            "job.sh": re.sub(r"--walltime \S+", "--walltime 00:00:00", script),
            "sbatch": '#!/bin/sh\necho "$1" >> queue',
            "srun": f'#!/bin/sh\nwhile [ "$1" != nuphar ]; do shift; done\nshift\n'
            f'exec {shlex.join([*launcher(ranks), str(PROGRAM)])} "$@"',
        }.items():
            (self.folder / name).write_text(text)
            (self.folder / name).chmod(0o755)
        for submitted in 1, 2, 2:
            self.finish(self.start(["env", f"PATH={self.folder}:{os.environ['PATH']}", "job.sh"]))
            self.assertEqual((self.folder / "queue").read_text(), submitted * "job.sh\n")
        self.go("whole", ranks=ranks)
        self.assert_same_bits("whole", "out/wing")

    def test_two_runs_cannot_share_a_folder(self):
        first = self.start(self.command("out", ENDLESS))
        self.wait_for_start()
        self.assertIn("in use", self.go("out", "--overwrite", status=2))
        first.terminate()
        self.finish(first, 75)

    def test_a_full_disk_under_one_rank_ends_all(self):
        """A limit on the size of files gives the same failed writes."""
        self.go("out", "--steps=20")
        good = self.files("out")["checkpoint.h5"]
        for ranks in (1, 3) if HAS_MPI else (1,):
            process = self.start_unwatched(ranks, [ENDLESS, "--resume"])
            self.wait_for_start()
            last = int((self.folder / f"pid.{ranks - 1}").read_text())
            resource.prlimit(last, resource.RLIMIT_FSIZE, (100_000, 100_000))
            self.assertEqual(self.finish(process, 4).count("error: cannot write"), 1)
            self.assertEqual(self.files("out")["checkpoint.h5"], good)
            self.assertFalse([name for name in self.files("out") if name.endswith(".part")])
            self.go("out", "--steps=20", "--resume")
            good = self.files("out")["checkpoint.h5"]

    @needs_mpi
    def test_a_full_disk_under_hdf5_itself_ends_all(self):
        self.case(CHANNEL)
        process = self.start_unwatched(2, [ENDLESS, "--set=output.history_every=1000000"])
        wait_for((self.folder / "out/checkpoint.h5").exists)
        resource.prlimit(int((self.folder / "pid.0").read_text()), resource.RLIMIT_FSIZE, (99, 99))
        self.assertIn("cannot write", self.finish(process, 4))
        self.assertIn("flow/velocity", self.state("out"))

    def test_a_file_that_hdf5_cannot_finish_gives_a_clean_exit(self):
        self.case(CHANNEL)
        self.go("out", "--steps=1")
        good = self.files("out")["checkpoint.h5"]
        for limit in 1500, len(good) // 2, len(good) - 1:
            limited = ["prlimit", f"--fsize={limit}", *self.command("out", "--steps=2", "--resume")]
            self.assertRegex(self.finish(self.start(limited), 4), r"^error: .*checkpoint.h5.*\n$")
            self.assertEqual(self.files("out")["checkpoint.h5"], good)

    def test_a_blow_up_ends_all_ranks_and_keeps_the_last_checkpoint(self):
        ranks = 3 if HAS_MPI else 1
        spot = "if(abs(t - 0.6) < 1e-4, if(hypot(x - 7, y - 1) < 0.1, sqrt(-t), 0), 0)"
        for setting, last_step in [
            (f"fluid.acceleration=['{spot}', 0]", 30),
            (f"scalar=[{{ name = 'c', diffusivity = 0, source = '{spot}' }}]", 40),
        ]:
            self.case(CHANNEL)
            process = self.start_ranks(ranks, [f"--set={setting}", "--overwrite"])
            text = self.finish_ranks(process, ranks, 3)
            step, x = re.search(r"in step (\d+),.* near \(([\d.]+),", text).groups()
            self.assertTrue(30 <= int(step) <= last_step, text)
            self.assertAlmostEqual(float(x), 7, delta=1.2)
            self.assertEqual(self.summary("out")["status"], "failed")
            self.assertEqual(len(self.times("out")), 1)
            self.go("out", f"--set={setting}", "--resume", "--steps=27")

    def test_a_stop_as_a_blow_up_begins_keeps_the_last_checkpoint(self):
        self.case(CHANNEL)
        jolt = "--set=initial.noise=0.01", "--set=time.step=0.8"
        text = self.go("out", *jolt, status=3)
        last = int(re.search(r"in step (\d+),", text)[1]) - 1
        self.go("out", *jolt, "--overwrite", f"--steps={last - 1}")
        good = self.files("out")["checkpoint.h5"]
        self.assertIn("blow-up", self.go("out", *jolt, "--resume", f"--steps={last}"))
        self.assertTrue(self.files("out")["checkpoint.h5"] == good)

    def test_too_long_a_step_fails_within_ten(self):
        self.case(CHANNEL)
        ranks = 2 if HAS_MPI else 1
        text = self.go("out", "--set=time.step=0.8", ranks=ranks, status=3)
        self.assertRegex(text, r"in step \d, at time [\d.]+, near \(")


if __name__ == "__main__":
    unittest.main()
