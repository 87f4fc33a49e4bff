"""The framework's examples and tests, on several ranks."""

import unittest

from runs import PROGRAM, Runs, launcher, needs_mpi


@needs_mpi
class Framework(Runs):
    def printed(self, name, ranks, *arguments):
        return self.finish(self.start([*launcher(ranks), PROGRAM.with_name(name), *arguments]))

    def test_examples_give_the_result_of_one_rank_on_three(self):
        for name in "shock_tube", "cahn_hilliard", "maxwell", "particles", "own_closure":
            arguments = ["4"] if name == "own_closure" else []
            one, three = (self.printed(name, n, *arguments).split()[2::3] for n in (1, 3))
            self.assertGreater(len(one), 2)
            for a, b in zip(map(float, one), map(float, three), strict=True):
                self.assertAlmostEqual(a, b, delta=1e-12 + 1e-5 * abs(a), msg=name)

    def test_the_librarys_tests_hold_on_three_ranks(self):
        suites = "--gtest_filter=Staggered.*:Particles.*:Closures.*:Helmholtz.*:Cycle.*"
        self.assertEqual(self.printed("nuphar_tests", 3, suites).count("[  PASSED  ]"), 3)


if __name__ == "__main__":
    unittest.main()
