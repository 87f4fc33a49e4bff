"""Checks files over 4 GiB: large_files.py FOLDER CELLS COMMAND...

COMMAND is nuphar, after any launcher. With 568 for CELLS it needs 20 GB of memory, and as much room
in FOLDER. That is too much for the suite.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import h5py
import numpy as np


def vti_array(path, n):
    with path.open("rb") as file:
        start = file.read(4096).index(b'"raw">\n_') + 8
        file.seek(start)
        size = int.from_bytes(file.read(8), "little")
        assert size == 24 * n**3
        file.seek(size, 1)
        assert file.read() == b"\n</AppendedData>\n</VTKFile>\n"
    return np.memmap(path, "f8", "r", start + 8, (n, n, n, 3))


def check(out, n, program):
    def run(*arguments):
        began = time.monotonic()
        case = Path(__file__).with_suffix(".toml")
        flags = "--quiet", "--steps=1", f"--out={out}", f"--set=parameters.n={n}"
        subprocess.run([*program, "run", case, *flags, *arguments], check=True)
        print(f"a run of {time.monotonic() - began:.1f} s")

    run()
    vti = vti_array((out / "fields/000000.vti").rename(out / "first.vti"), n)
    run("--resume", "--set=output.format=vtkhdf", "--set=output.checkpoint_every=false")
    paths = out / "first.vti", out / "fields/000000.vtkhdf", out / "checkpoint.h5"
    places = (np.arange(n) + 0.5) * 2 * np.pi / n
    with h5py.File(paths[1]) as resumed, h5py.File(paths[2]) as checkpoint:
        for k in {*range(0, n, 50), *range(n - 16, n)}:
            x, y, z = np.meshgrid(places, places, places[k])
            exact = np.dstack([np.sin(z) + np.cos(y), np.sin(x) + np.cos(z), np.sin(y) + np.cos(x)])
            np.testing.assert_allclose(vti[k], exact, 0, 1e-4)
            np.testing.assert_array_equal(resumed["VTKHDF/CellData/velocity"][k], vti[k])
            w = checkpoint["flow/velocity"][2, k + 2 : k + 4, 2:-2, 2:-2]
            np.testing.assert_allclose(w.mean(axis=0), vti[k, ..., 2], 0, 1e-14)
    for path in paths:
        print(f"{path.name}: {path.stat().st_size / 2**30:.2f} GiB, right")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir=sys.argv[1]) as folder:
        check(Path(folder), int(sys.argv[2]), sys.argv[3:])
