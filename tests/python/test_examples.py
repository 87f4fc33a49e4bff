"""The examples on coarse grids, the manual's code, and the package's description of itself."""

import ast
import inspect
import re
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest

import nuphar
import nuphar.gym

ROOT = Path(__file__).resolve().parents[2]

# The angle, Cd and Cl of Kouser et al. 2021.
POLAR = np.array([[0, 0.121, 0], [5, 0.130, 0.247], [10, 0.165, 0.414]])


@pytest.fixture
def example(run):
    def example(name, *arguments):
        lines = run("python", ROOT / f"cases/python/{name}.py", *arguments).stdout.splitlines()
        print(*lines, sep="\n")
        return np.loadtxt([line for line in lines if not line[0].isalpha()]), lines[-1]

    return example


def test_a_coarse_polar_lies_somewhat_above_the_published_one(example):
    table, _ = example("polar", "--cells", "48")
    # A thickened trailing edge adds to the drag and to the lift.
    assert (table > POLAR - 1e-3).all() and (table < 1.3 * POLAR + 1e-3).all()


@pytest.mark.skipif(nuphar.backend != "cuda", reason="this takes ten minutes without a GPU")
def test_the_full_polar_is_within_five_percent(example):
    table, _ = example("polar")
    assert (abs(table - POLAR) <= np.maximum(0.05 * POLAR, 0.005)).all()


def test_feedback_halves_the_fluctuations_of_the_lift(example):
    (free, steered), _ = example("feedback", "--cells", "10")
    assert 0.2 < free[2] < 0.35
    assert steered[2] < free[2] / 2 and steered[1] < free[1]


def test_the_optimiser_finds_a_minimum_within_its_bounds(example):
    table, verdict = example("optimise", "--cells", "10")
    aspect, cd = table[table[:, 1].argmin()]
    assert table[1:, 0].min() < aspect < table[:, 0].max()
    assert cd < 0.85 * table[0, 1]
    assert float(re.search(r"is ([\d.]+),", verdict)[1]) == pytest.approx(aspect, abs=0.3)


def test_the_code_in_the_manual_runs():
    blocks = re.findall(
        r"^```python\n(.*?)^```", (ROOT / "docs/python.md").read_text(), re.M | re.S
    )
    names = {}
    exec("\n".join(blocks), names)
    assert names["sim"].time > 0 and names["reward"] < 0


def test_the_stub_has_what_the_module_has():
    def declared(scope):
        return {getattr(n, "name", None) or n.target.id: n for n in scope.body if is_member(n)}

    def is_member(node):
        return isinstance(node, ast.AnnAssign | ast.ClassDef | ast.FunctionDef)

    def public(names):
        return {name for name in names if not name.startswith("_")}

    stub = declared(ast.parse(Path(nuphar.__file__).with_name("_core.pyi").read_text()))
    assert public(stub) == public(vars(nuphar._core))
    for name, node in stub.items():
        if isinstance(node, ast.ClassDef):
            assert public(declared(node)) == public(vars(getattr(nuphar._core, name)))


def test_the_package_describes_itself():
    assert version("nuphar") == nuphar.__version__
    for module in (nuphar, nuphar.gym):
        for item in filter(inspect.isclass, (getattr(module, name) for name in module.__all__)):
            members = [m for name, m in vars(item).items() if not name.startswith("_")]
            public = [m for m in members if callable(m) or isinstance(m, property)]
            assert [m for m in [item, *public] if not m.__doc__] == []
