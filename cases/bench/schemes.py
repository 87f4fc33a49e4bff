"""Times the two schemes of schemes.cpp in JAX. The lines named `check` must agree with its own.

Usage: python3 cases/bench/schemes.py [CELLS]
"""

import importlib
import sys
import time
from collections.abc import Callable
from typing import Any

jax = importlib.import_module("jax")
jnp = jax.numpy
Fields = list[Any]


def timed(step: Callable[[Fields], Fields], state: Fields) -> tuple[float, Fields]:
    """Returns the milliseconds of one step, after a few that are not timed, and the last state."""
    compiled = jax.jit(step, donate_argnums=0)
    start = 0.0
    for n in range(23):
        if n == 3:
            jax.block_until_ready(state)
            start = time.perf_counter()
        state = compiled(state)
    jax.block_until_ready(state)
    return 1e3 * (time.perf_counter() - start) / 20, state


def along(axis: int, values: Any) -> Any:
    return values.reshape([-1 if j == axis else 1 for j in range(3)])


def maxwell_step(fields: Fields) -> Fields:
    """The first three fields are E, and the others B. The arrays include the conducting sides."""

    def curl(f: Fields, j: int, difference: Callable[[Any, int], Any]) -> Any:
        a, b = (j + 1) % 3, (j + 2) % 3
        return difference(f[b], a) - difference(f[a], b)

    def padded(f: Any, axis: int) -> Any:
        return jnp.pad(jnp.diff(f, axis=axis), [(int(j == axis),) * 2 for j in range(3)])

    e, b = fields[:3], fields[3:]
    b = [b[j] - curl(e, j, lambda f, axis: jnp.diff(f, axis=axis)) / 2 for j in range(3)]
    return [e[k] + curl(b, k, padded) / 2 for k in range(3)] + b


def time_maxwell(n: int) -> None:
    middles = jnp.cos(jnp.pi * (jnp.arange(n) + 0.5) / n)
    borders = jnp.sin(jnp.pi * jnp.arange(n + 1) / n)
    e = []
    for k in range(3):
        x, y, z = (along(j, middles if j == k else borders) for j in range(3))
        e.append((2 if k == 0 else -1) * x * y * z)
    b = [jnp.zeros([n + (k == j) for k in range(3)]) for j in range(3)]
    milliseconds, fields = timed(maxwell_step, e + b)
    print(f"maxwell_ms = {milliseconds:.3f}\nmaxwell_check = {jnp.sum(fields[4] ** 2) / n**3:.5g}")


def weno(a: Any, b: Any, c: Any, d: Any, e: Any) -> Any:
    values = 2 * a - 7 * b + 11 * c, -b + 5 * c + 2 * d, 2 * c + 5 * d - e
    slopes = a - 4 * b + 3 * c, b - d, 3 * c - 4 * d + e
    bends = a - 2 * b + c, b - 2 * c + d, c - 2 * d + e
    rough = [13 * bend**2 + 3 * slope**2 for bend, slope in zip(bends, slopes, strict=True)]
    weights = [(1, 6, 3)[k] * (1 + abs(rough[0] - rough[2]) / (rough[k] + 1e-20)) for k in range(3)]
    return sum(w * v for w, v in zip(weights, values, strict=True)) / (6 * sum(weights))


def euler_loss(q: Fields) -> Fields:
    """Returns the divergence of the fluxes, for a spacing of 1."""
    pressure = 0.4 * (q[4] - (q[0] ** 2 + q[1] ** 2 + q[2] ** 2) / (2 * q[3]))
    loss: Fields = [0] * 5
    for j in range(3):
        flux = [q[j] / q[3] * part for part in q]
        flux[j] += pressure
        flux[4] += pressure * q[j] / q[3]
        for k in range(5):
            up = [jnp.roll(flux[k] + 2.5 * q[k], 3 - n, j) for n in range(5)]
            down = [jnp.roll(flux[k] - 2.5 * q[k], n - 2, j) for n in range(5)]
            face = (weno(*up) + weno(*down)) / 2
            loss[k] += jnp.roll(face, -1, j) - face
    return loss


def weno_step(start: Fields) -> Fields:
    q = start
    for weight in 1, 1 / 4, 2 / 3:
        terms = zip(start, q, euler_loss(q), strict=True)
        q = [base + weight * (now - base - 0.1 * loss) for base, now, loss in terms]
    return q


def time_weno(n: int) -> None:
    phase = 2 * jnp.pi * sum(along(j, (jnp.arange(n) + 0.5) / n) for j in range(3))
    density = 1 + 0.2 * jnp.sin(phase)
    gas = [density + 0, 0 * density, 0 * density, density, 2.5 + density / 2]
    milliseconds, q = timed(weno_step, gas)
    print(f"weno_ms = {milliseconds:.3f}\nweno_check = {jnp.mean(q[3] * jnp.cos(phase)):.5g}")


if __name__ == "__main__":
    cells = int(sys.argv[1]) if len(sys.argv) > 1 else 384
    time_maxwell(cells)
    time_weno(cells)
