"""Writes three cases of n^3 cells that measure what complex geometry costs.

Usage: python3 cases/bench/geometry.py FOLDER [n]
"""

import sys
from pathlib import Path

import numpy as np

CASE = """domain = {{ min = [0, 0, 0], max = [8, 8, 8], cells = [{n}, {n}, {n}] }}
fluid.viscosity = 0.002
boundary = {{ xmin = {{ type = "inflow", velocity = [1, 0, 0] }}, xmax = "outflow" }}
time.end = 1000
output.fields = []
body = [{{ name = "a", {body} }}]
"""
BODIES = {
    "sphere": 'shape = "sphere", radius = 1, position = [3, 4, 4]',
    "mesh": 'shape = "mesh", file = "ball.stl", position = [3, 4, 4], rotation = ["t/2", 0, "t/4"]',
    "spheres": 'shape = "sphere", radius = 0.125, copies = "places.csv"',
}


def write_ball(path: Path, rings: int = 500) -> None:
    """Writes a bumpy ball of radius 1 as a binary STL file of 4 rings^2 triangles."""
    down, around = np.meshgrid(
        np.linspace(0, np.pi, rings + 1), np.linspace(0, 2 * np.pi, 2 * rings + 1), indexing="ij"
    )
    radius = 1 + 0.08 * np.sin(down) ** 2 * np.sin(6 * down) * np.sin(5 * around)
    x = (
        np.stack(
            [np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)], axis=-1
        )
        * radius[..., None]
    )
    halves = [(x[:-1, :-1], x[1:, :-1], x[1:, 1:]), (x[:-1, :-1], x[1:, 1:], x[:-1, 1:])]
    corners = np.concatenate([np.stack(half, axis=2).reshape(-1, 3, 3) for half in halves])
    facets = np.zeros(len(corners), [("normal", "<f4", 3), ("x", "<f4", (3, 3)), ("spare", "<u2")])
    facets["x"] = corners
    path.write_bytes(bytes(80) + len(facets).to_bytes(4, "little") + facets.tobytes())


def write_places(path: Path, count: int = 5000) -> None:
    """Writes a CSV file of random centres, all over the domain, for spheres that do not overlap."""
    chance = np.random.default_rng(1)
    places = np.empty((count, 3))
    found = 0
    while found < count:
        places[found] = chance.uniform(0.25, 7.75, 3)
        found += bool((np.linalg.norm(places[:found] - places[found], axis=1) >= 0.25).all())
    np.savetxt(path, places, "%.5f", ",", header="x,y,z", comments="")


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    write_ball(folder / "ball.stl")
    write_places(folder / "places.csv")
    for name, body in BODIES.items():
        cells = sys.argv[2] if len(sys.argv) > 2 else 512
        (folder / f"{name}.toml").write_text(CASE.format(n=cells, body=body))
