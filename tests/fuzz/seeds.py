"""Writes the fuzz targets' first inputs, from the project's own cases: seeds.py FOLDER."""

import re
import struct
import sys
from pathlib import Path

CASES = Path(__file__).parents[2] / "cases"
FACES = 24


def seeds() -> dict[str, list[bytes]]:
    cases = [path.read_bytes() for path in sorted(CASES.rglob("*.toml"))]
    formulas = {text for case in cases for text in re.findall(rb'"([^"\n]*[*/^(][^"\n]*)"', case)}

    rows = [line.split() for line in (CASES / "data/propeller.obj").read_text().splitlines()]
    vertices = [row[1:] for row in rows if row[0] == "v"]
    faces = [[vertices[int(n) - 1] for n in row[1:]] for row in rows if row[0] == "f"][:FACES]
    obj = facets = ""
    binary = bytes(80) + struct.pack("<I", len(faces))
    for face in faces:
        corners = [" ".join(x) + "\n" for x in face]
        obj += "v ".join(["", *corners])
        obj += "f" + "".join(f" {n}/1" for n in range(-len(face), 0)) + "\n"
        facets += "vertex ".join(["facet normal 0 0 0\nouter loop\n", *corners])
        facets += "endloop\nendfacet\n"
        binary += struct.pack("<12x9f2x", *(float(c) for x in face[:3] for c in x))

    places = (CASES / "data/packed-bed.csv").read_text().splitlines()
    side = [f"{x} {y}" for x, y, _ in faces[0]]
    tables = ["\n".join(places[:count]) for count in (4, 5, 20)]
    tables += [table.replace(",", ";").replace(".", ",") for table in tables]
    tables.append("\n".join(["Lednicer", f"{len(side)}. 2.", *side, side[0], side[-1]]))
    header = b"{'descr': '<u2', 'fortran_order': False, 'shape': (2, 3, 4), }\n"
    return {
        "case": cases,
        "formula": sorted(formulas),
        "npy": [b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + bytes(range(48))],
        "obj": [obj.encode()],
        "polygon": [table.encode() for table in tables],
        "stl": [f"solid a\n{facets}endsolid a\n".encode(), binary],
    }


for target, inputs in seeds().items():
    folder = Path(sys.argv[1]) / target
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(inputs):
        (folder / f"seed{number}").write_bytes(seed)
