"""Nuphar inside another program, which may start and end Kokkos and MPI itself."""

import unittest

from runs import HAS_MPI, PROGRAM, Runs, launcher, needs_mpi

RANKS = (1, 2) if HAS_MPI else (1,)


class Embedded(Runs):
    def printed(self, order, ranks=1, status=0):
        command = [*launcher(ranks), PROGRAM.with_name("embedded"), order]
        return self.finish(self.start(command), status)

    def lines(self, order, ranks=1):
        lines = self.printed(order, ranks).splitlines()
        return [line for line in lines if line.startswith(("ranks", "drag"))]

    def drag(self):
        return self.lines("outlive")[0]

    def test_a_runtime_may_follow_another(self):
        for ranks in RANKS:
            self.assertEqual(self.lines("twice", ranks), [f"ranks {ranks} sum 256"] * 2 * ranks)

    def test_a_simulation_may_outlive_its_runtime(self):
        drag = self.drag()
        for ranks in RANKS:
            self.assertEqual(self.lines("outlive", ranks), [drag] * 2 * ranks)

    def test_the_program_may_start_and_end_kokkos(self):
        self.assertEqual(self.lines("own-kokkos"), ["ranks 1 sum 256"])
        self.assertEqual(self.lines("no-runtime"), ["ranks 1 sum 256"])

    def test_the_environment_stays_as_it_was(self):
        self.assertEqual(self.printed("environment").split()[0], "same")

    @needs_mpi
    def test_a_failure_on_one_rank_ends_all(self):
        self.assertIn("the last rank gives up", self.printed("one-fails", 3, status=4))

    @needs_mpi
    def test_several_ranks_need_a_runtime(self):
        self.assertIn("no nuphar::Runtime", self.printed("no-runtime", 2, status=2))

    @needs_mpi
    def test_the_program_may_end_mpi_before_the_runtime(self):
        self.assertEqual(self.lines("own-mpi", 2), ["ranks 2 sum 256"] * 2)

    @needs_mpi
    def test_a_runtime_may_take_some_of_the_ranks(self):
        expected = [self.drag()] * 2 + ["ranks 2 sum 256"] * 2
        self.assertEqual(sorted(self.lines("some-ranks", 3)), expected)

    @needs_mpi
    def test_simulations_on_threads_keep_their_messages_apart(self):
        self.assertEqual(self.lines("threads", 2), [self.drag()] * 4)

    @needs_mpi
    def test_tasks_that_mpi_does_not_join_are_an_error(self):
        process = self.start(["env", "SLURM_STEP_NUM_TASKS=4", *self.command("out")])
        self.assertIn("--mpi=pmix", self.finish(process, 2))


if __name__ == "__main__":
    unittest.main()
