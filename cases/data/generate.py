"""Writes the files in this folder, which the bundled cases name as "bundled:NAME"."""

import math
import random
from pathlib import Path

Point = tuple[float, float, float]
Ring = list[Point]

SIDES = 20


def blade(angle: float) -> list[Ring]:
    """Sections from root to tip, each wrapped around the x axis on a helix."""
    pitch = 0.9
    rings = []
    for k in range(14):
        out = math.sin(math.pi / 2 * k / 13)
        radius = 0.07 + 0.43 * out
        chord = (0.14 + 0.26 * out) * math.sqrt(1.01 - out**4)
        thickness = 0.06 - 0.035 * out
        slope = math.atan2(pitch, 2 * math.pi * radius)
        ring = []
        for n in range(SIDES):
            along = chord / 2 * math.cos(2 * math.pi * n / SIDES)
            across = thickness / 2 * math.sin(2 * math.pi * n / SIDES)
            turn = angle + (along * math.cos(slope) + across * math.sin(slope)) / radius
            x = across * math.cos(slope) - along * math.sin(slope)
            ring.append((x, radius * math.cos(turn), radius * math.sin(turn)))
        rings.append(ring)
    return rings


def hub() -> list[Ring]:
    """A spheroid along x, which the roots of the blades reach into."""
    turns = [2 * math.pi * n / SIDES for n in range(SIDES)]
    profile = [
        (-0.22 * math.cos(a), 0.11 * math.sin(a)) for a in (0.1 + 0.245 * k for k in range(13))
    ]
    return [[(x, r * math.cos(turn), r * math.sin(turn)) for turn in turns] for x, r in profile]


def propeller() -> str:
    """Four closed shells that overlap, of diameter 1."""
    lines = ["# A three-bladed propeller, from generate.py"]
    first = 1
    for rings in [hub()] + [blade(2 * math.pi * n / 3) for n in range(3)]:
        lines += [f"v {x:.4f} {y:.4f} {z:.4f}" for ring in rings for x, y, z in ring]
        end = first + SIDES * (len(rings) - 1)
        faces = [list(range(first, first + SIDES))[::-1], list(range(end, end + SIDES))]
        for start in range(first, end, SIDES):
            for n in range(SIDES):
                a, b = start + n, start + (n + 1) % SIDES
                faces.append([a, b, b + SIDES, a + SIDES])
        lines += ["f " + " ".join(map(str, face)) for face in faces]
        first = end + SIDES
    return "\n".join(lines) + "\n"


def car() -> str:
    """A body after Ahmed, Ramm and Faltin (1984), with a slant of 25 degrees and without legs."""
    length, half_width, floor, roof, radius = 1.044, 0.1945, 0.05, 0.338, 0.1
    slant, angle = 0.222, math.radians(25)
    # Each section has its x, and how far its sides and its roof are drawn in.
    nose = [math.pi / 2 * k / 12 for k in range(13)]
    sections = [(radius * (1 - math.cos(a)), *[radius * (1 - math.sin(a))] * 2) for a in nose]
    sections += [(length - slant * math.cos(angle), 0, 0), (length, 0, slant * math.sin(angle))]
    lines = ["# A simple car, in metres, from generate.py"]
    for x, inset, drop in sections:
        y, low, high = half_width - inset, floor + inset, roof - drop
        corners = (-y, low), (y, low), (y, high), (-y, high)
        lines += [f"v {x:.5f} {y:.5f} {z:.5f}" for y, z in corners]
    end = 4 * len(sections) - 3
    lines += ["f 4 3 2 1", f"f {end} {end + 1} {end + 2} {end + 3}"]
    for start in range(1, end, 4):
        for n in range(4):
            a, b = start + n, start + (n + 1) % 4
            lines.append(f"f {a} {b} {b + 4} {a + 4}")
    return "\n".join(lines) + "\n"


def packing(count: int = 600, side: float = 10) -> str:
    """Spheres of diameter 1, dropped at random into a periodic cube where they fit."""
    chance = random.Random(1)
    centres: list[Point] = []
    while len(centres) < count:
        x, y, z = (side * chance.random() for _ in range(3))
        gaps = (
            [math.remainder(a - b, side) for a, b in zip((x, y, z), other, strict=True)]
            for other in centres
        )
        if all(math.hypot(*gap) >= 1 for gap in gaps):
            centres.append((x, y, z))
    return "x,y,z\n" + "".join(f"{x:.4f},{y:.4f},{z:.4f}\n" for x, y, z in centres)


def pulse(period: float = 0.8) -> str:
    """A made-up beat in a neck artery: a steady flow, a sharp systole and a small second wave."""
    lines = ["time (s),flow (ml/s)"]
    for n in range(81):
        t = period * n / 80
        waves = (7.5, 0.14, 0.05), (1.5, 0.36, 0.06)
        flow = 3.5 + sum(size * math.exp(-(((t - at) / width) ** 2)) for size, at, width in waves)
        lines.append(f"{t:.2f},{flow:.2f}")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("propeller.obj").write_text(propeller())
    Path(__file__).with_name("car.obj").write_text(car())
    Path(__file__).with_name("packed-bed.csv").write_text(packing())
    Path(__file__).with_name("pulse.csv").write_text(pulse())
