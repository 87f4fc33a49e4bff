"""Predicts weak scaling on many GPUs from the messages of two small runs. See docs/cluster.md."""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from math import log2, prod
from pathlib import Path

Triple = tuple[int, ...]

EDGE = 512  # Each GPU holds a cube with this many cells along an edge.
AIM = 0.85  # The table's last column gives the bandwidth that this parallel efficiency needs.
WORD = 4  # The bytes in a single-precision number.
CYCLES = 2  # The multigrid cycles in a step: one for each of its two pressure solves.
# A level with fewer cells for each rank than this moves to fewer ranks, as in poisson/level.hpp.
LEAST_ON_CPU = 1 << 9
LEAST_ON_GPU = 1 << 15
# A rank with more cells than this sweeps them while its ghost cells are being exchanged.
LEAST_TO_OVERLAP = 1 << 21
# The grids of the two small runs take this many more sweeps in a step (see poisson/iteration.hpp).
EXTRA_SWEEPS = 2 * CYCLES
# A rank works on this share of its cells while messages are under way.
INTERIOR = (EDGE - 64) * (EDGE - 8) ** 2 / EDGE**3
# Each solve has these exchanges on the finest grid. With each come its numbers for a cell of the
# surface, and the share of a step, from `nuphar bench sphere:6 --profile`, that overlaps it.
# Two exchanges of the velocity overlap the residual and the projection. One of the pressure
# overlaps its update.
OUTSIDE_MULTIGRID = [(1.5, 0.065), (6, 0.08), (2, 0.06)]
# An exchange of the residual overlaps its restriction. Two of the correction overlap a pair of
# sweeps each.
IN_MULTIGRID = [(1, 0.011), (2, 0.043), (1, 0.043)]
SECOND_LEVEL_SWEEP = 0.005

# On two ranks, each holds a cube. An exchange is then one message, with the layers of cells at both
# ends of that cube.
CASE = """domain = {{ min = [0, 0, 0], max = [4, 4, 8], spacing = "4/{edge}" }}
fluid.viscosity = 0.002
boundary.xmin = {{ type = "inflow", velocity = [1, 0, 0] }}
boundary.xmax = "outflow"
boundary.z = "periodic"
body = [{{ name = "ball", shape = "sphere", radius = 0.5, position = [1.5, 2, 4] }}]
numerics.tolerance = {tolerance}
time.end = 1000
"""


@dataclass(frozen=True)
class Level:
    """A multigrid level of `size` cells, divided among the ranks into `parts` along each axis.

    A level that is `regrouped` only passes its values on to fewer ranks, and takes no sweeps.
    """

    size: Triple
    parts: Triple
    regrouped: bool

    @property
    def cells(self) -> float:
        return prod(self.size) / prod(self.parts)

    @property
    def surface(self) -> float:
        """Returns how many cells of a part touch other parts, for the part that has the most."""
        cuts = zip(self.size, self.parts, strict=True)
        return sum(min(count - 1, 2) * self.cells * count / size for size, count in cuts)


@dataclass(frozen=True)
class Counts:
    """What one rank sends in a step.

    `other_exchanges` and `other_bytes` cover everything outside multigrid. The bytes are counted
    for each cell on the surface of the rank's part.
    """

    level_exchanges: float  # The exchanges on each multigrid level.
    other_exchanges: float
    other_bytes: float
    reductions: float


@dataclass(frozen=True)
class Exchanges:
    """Some exchanges of a rank in a step, which are all alike."""

    count: float
    size: float  # The bytes in each.
    work: float = 0  # The share of a step that overlaps each.

    def wait(self, latency: float, bandwidth: float, step: float) -> float:
        """Returns the seconds that the rank waits for them, if a step's work takes `step`."""
        return self.count * max(latency + self.size / bandwidth - INTERIOR * self.work * step, 0)


def split(size: Triple, ranks: int) -> Triple:
    """Returns the parts along each axis, as the solver's partition does for a power of two."""
    powers = [1 << k for k in range(ranks.bit_length())]
    choices = [(x, y, ranks // x // y) for x in powers for y in powers if x * y <= ranks]

    def borders(parts: Triple) -> float:
        cuts = zip(size, parts, (1.9, 1, 1), strict=True)
        return sum(min(count - 1, 2) * weight * count / cells for cells, count, weight in cuts)

    return min(choices, key=borders)


def levels(size: Triple, ranks: int, least: int) -> Iterator[Level]:
    """Yields the multigrid levels of a grid, from the finest to the coarsest."""
    while prod(size) > 1:
        sparse = ranks > 1 and prod(size) < least * ranks
        yield Level(size, split(size, ranks), sparse)
        if sparse:
            ranks = max(prod(size) // (8 * least), 1)
        else:
            size = tuple((cells + 1) // 2 for cells in size)


def bench(program: str, edge: int) -> dict[str, float]:
    """Benchmarks the case on two ranks, at the tightest tolerance that one cycle a solve meets.

    A looser tolerance would let the solver take lighter cycles, which send fewer messages.
    """
    with tempfile.TemporaryDirectory() as folder:
        case = Path(folder) / "count.toml"
        command = ["mpirun", "-n", "2", program, "bench", str(case), "--json"]
        for doublings in range(20):
            case.write_text(CASE.format(edge=edge, tolerance=1e-6 * 2**doublings))
            printed = subprocess.check_output([*command, "--warmup=20", "--steps=2"])
            row: dict[str, float] = json.loads(printed)[0]
            if row["ranks"] == 2 and 2 * row["cycles_per_solve"] == CYCLES:
                return row
    raise SystemExit(f"error: the model needs two ranks and one cycle a solve, and got {row}")


def count(program: str, edge: int = 32) -> Counts:
    """Derives the counts from the difference between runs on two sizes of grid.

    Doubling the edge adds one multigrid level, which gives the exchanges of a level. The bytes of
    the two runs are combined so that the part that grows only with the edge, and not with the area,
    cancels.
    """
    small, large = bench(program, edge), bench(program, 2 * edge)
    each = large["messages_per_step"] - small["messages_per_step"]
    shared = [own for own in levels((edge, edge, 2 * edge), 2, LEAST_ON_CPU) if own.surface > 0]
    in_multigrid = sum(CYCLES if own.regrouped else each for own in shared)
    size = large["message_bytes_per_step"] / 2 - small["message_bytes_per_step"]
    # The coarse levels' surfaces add up to a third of the finest one's.
    layers = each + EXTRA_SWEEPS + (each + CYCLES) / 3
    return Counts(
        level_exchanges=each,
        other_exchanges=small["messages_per_step"] - in_multigrid - EXTRA_SWEEPS,
        other_bytes=size / (2 * edge**2) - layers * WORD,
        reductions=large["reductions_per_step"] + 1,  # One more decides whether to stop.
    )


def traffic(counts: Counts, stack: list[Level]) -> Iterator[Exchanges]:
    """Yields the exchanges of the busiest rank in a step."""
    surface = stack[0].surface
    for numbers, work in OUTSIDE_MULTIGRID + IN_MULTIGRID:
        yield Exchanges(CYCLES, numbers * WORD * surface, work)
    others = counts.other_exchanges - CYCLES * len(OUTSIDE_MULTIGRID)
    size = counts.other_bytes - CYCLES * WORD * sum(numbers for numbers, _ in OUTSIDE_MULTIGRID)
    if others > 0:
        yield Exchanges(others, size * surface / others)
    for own, after in zip(stack[1:], stack[2:], strict=False):
        if own.regrouped:
            yield Exchanges(2 * CYCLES, WORD * after.cells)
        elif own.surface > 0:
            work = SECOND_LEVEL_SWEEP if own.cells > LEAST_TO_OVERLAP else 0
            yield Exchanges(counts.level_exchanges - CYCLES, WORD * own.surface, work)
            # The last exchange of a cycle on each level has two layers of cells.
            yield Exchanges(CYCLES, 2 * WORD * own.surface, work)


def stack_of(gpus: int) -> list[Level]:
    """Returns the multigrid levels for a number of GPUs.

    With each doubling of the GPUs, the domain doubles along z, y and x in turn.
    """
    doublings = gpus.bit_length() - 1
    size = tuple(EDGE << (doublings + axis) // 3 for axis in range(3))
    return list(levels(size, gpus, LEAST_ON_GPU))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="a CPU build of nuphar with MPI")
    for flag, default, meaning in [
        ("--ns-per-cell", 0.139, "a step on one GPU"),
        ("--latency", 20, "microseconds for an exchange, with its launches and waits"),
        ("--bandwidth", 25, "GB/s out of each GPU, and as much in"),
        ("--hop", 3, "microseconds for each doubling of the ranks in a reduction"),
        ("--launch", 5, "microseconds for a kernel on a coarse level"),
    ]:
        parser.add_argument(flag, type=float, default=default, help=f"{meaning} [{default}]")
    options = parser.parse_args()
    counts = count(options.program)
    alone = 1e-9 * options.ns_per_cell * EDGE**3
    latency, bandwidth = 1e-6 * options.latency, 1e9 * options.bandwidth

    print(f"{counts}\nOne GPU takes {1e3 * alone:.1f} ms a step.\n")
    print(f"| GPUs | exchanges | MB | no overlap | with overlap | GB/s for {AIM:.0%} |")
    print("|---|---|---|---|---|---|")
    for gpus in 8, 64, 256, 1024:
        stack = stack_of(gpus)
        more_levels = sum(not own.regrouped for own in stack) - len(stack_of(1))
        base = alone + 1e-6 * counts.reductions * options.hop * log2(gpus)
        base += 1e-6 * more_levels * (counts.level_exchanges + 2 * CYCLES) * options.launch
        sent = list(traffic(counts, stack))
        speeds = [(bandwidth, 0.0), (bandwidth, alone), *((1e9 * n, alone) for n in range(1, 1000))]
        worst, best, *trials = (
            alone / (base + sum(own.wait(latency, speed, step) for own in sent))
            for speed, step in speeds
        )
        needed = next((n for n, share in enumerate(trials, 1) if share >= AIM), "none will do")
        print(
            f"| {gpus:,} | {sum(own.count for own in sent):.0f} "
            f"| {1e-6 * sum(own.count * own.size for own in sent):.0f} "
            f"| {worst:.0%} | {best:.0%} | {needed} |"
        )


if __name__ == "__main__":
    main()
