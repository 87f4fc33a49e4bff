import json
import math

import numpy as np
import pytest
from nuphar_post import Run
from nuphar_post._converge import study
from nuphar_post._measures import measures, with_uncertainty
from nuphar_post._signals import Signal
from pytest import approx


def sampled(function):
    edges = np.append(0, np.cumsum(np.random.default_rng(1).uniform(0.01, 0.09, 1000)))
    return Signal(edges, function((edges[1:] + edges[:-1]) / 2))


def test_coefficients_are_the_solvers(street):
    run = Run(street)
    (expected,) = run.summary["bodies"].values()
    drag, lift = measures(run, None, ()).values()
    assert drag.signal.mean == approx(expected["cd_mean"], rel=1e-3)
    assert drag.signal.uncertainty == approx(expected["cd_error"], rel=0.1)
    assert lift.signal.rms == approx(expected["cl_rms"], rel=5e-3)
    assert lift.strouhal == approx(expected["strouhal"], rel=1e-4)
    assert drag.is_steady and lift.is_steady


def test_means_leave_out_the_start_up_that_the_run_found(street):
    run = Run(street)
    run.summary.update(until={"goal": "converged"}, means_since=7.0)
    assert [m.signal.edges[0] for m in measures(run, None, ()).values()] == [7, 7]
    assert [m.signal.edges[0] for m in measures(run, 9, ()).values()] == [9, 9]


def test_drag_and_lift_follow_the_stream(street):
    along_x, turned = Run(street), Run(street)
    turned.summary["reference"] |= {"drag": [0, -1, 0], "lift": [1, 0, 0]}
    x, y = (measure.signal.mean for measure in measures(along_x, None, ()).values())
    found = {name[-2:]: m.signal.mean for name, m in measures(turned, None, ()).items()}
    assert found == approx({"Cd": -y, "Cl": x})


def test_a_sine_on_uneven_steps():
    signal = sampled(lambda t: 2 + 0.3 * np.sin(math.tau * 0.37 * t))
    assert signal.mean == approx(2, abs=signal.uncertainty)
    assert signal.uncertainty < 0.03
    assert signal.frequency(2) == approx(0.37, rel=1e-3)
    assert signal.spectrum()[1].max() == approx(0.3, rel=0.01)


@pytest.mark.parametrize("memory", [-0.95, 0, 0.9])
def test_noise_has_no_frequency(memory):
    kicks = np.random.default_rng(3).normal(size=2000)
    noise = np.convolve(kicks, memory ** np.arange(100.0), "valid")
    assert Signal(np.arange(len(noise) + 1), noise).frequency(1) is None


def test_a_thinned_history_keeps_its_frequency():
    time = np.arange(200)
    signal = Signal(np.arange(201), np.sin(math.tau * time / 6.3), steps_per_value=10)
    assert signal.frequency(1) == approx(1 / 6.3, rel=1e-3)


def test_the_interval_holds_the_true_mean_19_times_in_20():
    noise = np.random.default_rng(2).normal(size=(400, 1000))
    signals = [Signal(np.arange(982), np.convolve(row, np.ones(20), "valid")) for row in noise]
    assert np.mean([abs(s.mean) < s.uncertainty for s in signals]) == approx(0.95, abs=0.03)


@pytest.mark.parametrize(
    "function, steady",
    [
        (lambda t: 1 + 0.2 * np.sin(t), True),
        (lambda t: 1 + 1e-4 * t / 50, True),
        (lambda t: 1 + np.exp(-t / 5), False),
        (lambda t: 1 + 0.01 * np.exp(t / 15) * np.sin(t), False),
    ],
)
def test_steadiness(function, steady):
    assert sampled(function).is_steady(1) == steady


def test_rounding_follows_the_uncertainty():
    assert with_uncertainty(1.59496, 0.0123) == "1.595 ± 0.012"
    assert with_uncertainty(-1e-5, 0.25) == "0.00 ± 0.25"
    assert with_uncertainty(0, 0) == "0"


def test_uneven_refinement_gives_the_order_and_the_limit():
    widths = [1, 0.7, 0.3]
    found = study("q", widths, [5 - 2 * width**1.5 for width in widths], 0)
    assert (found.order, found.extrapolated) == approx((1.5, 5))


@pytest.mark.parametrize(
    "values, remark",
    [
        ([1, 3, 2], "not monotonic"),
        ([1, 2, 4], "not converging"),
        ([1, 1, 1.001], "equal within"),
        ([1, 2, 2], "finer grids agree"),
        ([1, 2, math.nan], "not finite"),
    ],
)
def test_no_order_is_made_up(values, remark):
    found = study("q", [4, 2, 1], values, 0.01)
    assert found.order is None and remark in found.remark


def test_converge_finds_an_exact_solution(solve, post):
    folders = [solve("decay", f"parameters.n={n}") for n in (12, 8, 20)]
    printed = post("converge", *folders, "--json", "--column", "kinetic_energy")
    (row,) = json.loads(printed.out)
    # Each row of the history stands for the step before it.
    exact = np.mean(np.exp(-0.4 * np.linspace(0.502, 1, 250)) / 4)
    assert row["order"] == approx(2, abs=0.05)
    assert abs(row["extrapolated"] - exact) < abs(row["values"][-1] - exact) / 50
    assert f"{row['extrapolated']:.6g}" in post("converge", *folders).out

    other = solve("decay", "domain.max=[3, 3]")
    assert "different domains" in post("converge", other, *folders[1:], status=2).err
    assert "same cells" in post("converge", folders[1], *folders[1:], status=2).err
