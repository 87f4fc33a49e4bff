"""Small runs of the real solver, which the variable NUPHAR names, and a way to call the program."""

import os
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
from nuphar_post._cli import main

CASES = Path(__file__).parent / "cases"

# Open MPI refuses root, and more ranks than cores, unless it is told.
ENVIRONMENT = os.environ | {
    "OMP_NUM_THREADS": "1",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
}


@pytest.fixture(scope="session")
def solver():
    if "NUPHAR" not in os.environ:
        pytest.exit("set NUPHAR to the solver, as in NUPHAR=build/cpu/bin/nuphar", 2)
    return os.environ["NUPHAR"]


@pytest.fixture(scope="session")
def solve(solver, tmp_path_factory):
    def solve(case, *settings, status=0, ranks=1):
        folder = tmp_path_factory.mktemp(case)
        command = [solver, "run", CASES / f"{case}.toml", "--quiet", "--out", folder]
        if ranks > 1:
            if "MPI: yes" not in subprocess.check_output([solver, "--version"], text=True):
                pytest.skip("this build has no MPI")
            command = ["mpirun", "-n", str(ranks), *command]
        done = subprocess.run(
            command + [f"--set={setting}" for setting in settings],
            capture_output=True,
            text=True,
            env=ENVIRONMENT,
        )
        assert done.returncode == status, done.stderr
        return folder

    return solve


@pytest.fixture(scope="session")
def street(solve):
    return solve("street")


@pytest.fixture(scope="session")
def ball(solve):
    return solve("ball")


@pytest.fixture
def copy(tmp_path):
    """A folder that a test may change, with a name that a shell or FFmpeg would misread."""
    return lambda folder: Path(shutil.copytree(folder, tmp_path / "-a:b 50% $(c) 'é'"))


@pytest.fixture
def post(capfd):
    def post(*arguments, status=0):
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        out, err = capfd.readouterr()
        assert code == status, err
        assert "Traceback" not in err and "ERR|" not in err
        return SimpleNamespace(out=out, err=err, names={Path(p).stem for p in out.splitlines()})

    return post
