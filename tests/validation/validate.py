"""Runs the cases in cases/validation/, and prints each result beside its reference."""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from measures import MEASURES, Keys, Run

ROOT = Path(__file__).resolve().parents[2]


def case_at(name: str, case: Keys, level: int, folder: Path) -> list[str]:
    """Returns the arguments that give `nuphar run` a case at one level."""
    if "mesh" not in case:
        file = ROOT / "cases" / "validation" / f"{case.get('file', name)}.toml"
        return [str(file), f"--set=parameters.N={level}"]
    command = [os.environ["NUPHAR"], "new", ROOT / case["mesh"], *case["flags"], f"--cells={level}"]
    file = folder / f"{name}.toml"
    file.write_bytes(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    return [str(file)]


def run_level(name: str, case: Keys, level: int) -> dict[str, float]:
    """Runs a case with N = level, and returns the value of each check, or NaN if the run fails."""
    settings = [*case.get("set", []), "output.fields=[]", "output.checkpoint_every=false"]
    print(f"running {name} at N = {level}", file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "out"
        command = [os.environ["NUPHAR"], "run", *case_at(name, case, level, Path(folder))]
        command += ["--quiet", f"--out={out}"]
        done = subprocess.run(
            command + [f"--set={s}" for s in settings], stderr=subprocess.PIPE, text=True
        )
        if done.returncode != 0:
            print(done.stderr, end="", file=sys.stderr)
            return dict.fromkeys(case["checks"], math.nan)
        run = Run(out)
        return {
            quantity: keys.get("times", 1) * MEASURES[keys["measure"]](run, keys)
            + keys.get("plus", 0)
            for quantity, keys in case["checks"].items()
        }


def judged(value: float, reference: float, tolerance: float) -> Keys:
    """Returns the entries of a result row that say whether a value is within its tolerance."""
    passed = abs(value - reference) <= tolerance
    return {"value": value, "reference": reference, "tolerance": tolerance, "passed": passed}


def validate(name: str, case: Keys) -> list[Keys]:
    """Runs a case at all its levels, and returns a row for each check and each order."""
    levels = case["levels"]
    results = [run_level(name, case, level) for level in levels]
    rows = []
    for quantity, keys in case["checks"].items():
        values = [result[quantity] for result in results]
        low, high = (
            keys["reference"] if isinstance(keys["reference"], list) else [keys["reference"]] * 2
        )
        reference = (low + high) / 2
        tolerance = (high - low) / 2 + keys.get("relative", 0) * abs(low) + keys.get("absolute", 0)
        row = {"case": name, "quantity": quantity, **judged(values[-1], reference, tolerance)}
        rows.append(
            row | {"levels": dict(zip(levels, values, strict=True)), "source": case["source"]}
        )
        if "order" in keys:
            ratio = abs((values[-2] - reference) / (values[-1] - reference))
            order = math.log(ratio) / math.log(levels[-1] / levels[-2])
            # The method is of second order. A higher order passes, so only a lower bound applies.
            verdict = judged(order, 2, 2 - keys["order"]) | {"passed": order >= keys["order"]}
            rows.append({"case": name, "quantity": f"order of {quantity}", **verdict})
    return rows


def main() -> int:
    cases = tomllib.loads(
        (ROOT / "cases" / "validation" / "references.toml").read_text(encoding="utf-8")
    )
    parser = argparse.ArgumentParser("scripts/validate", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(cases))
    parser.add_argument("--quick", action="store_true", help="only those that take a CPU seconds")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="override a key in each"
    )
    options = parser.parse_args()
    for name in options.names:
        if name not in cases:
            parser.error(f"there is no case '{name}'. Choose from {', '.join(cases)}.")
    rows = []
    for name in options.names or [n for n in cases if cases[n].get("quick") or not options.quick]:
        settings = {"set": [*cases[name].get("set", []), *options.set]}
        for row in validate(name, cases[name] | settings):
            rows.append(row)
            if not options.json:
                line = "{case:22}{quantity:24}{value:<11.5g}{reference:>9.6g} +- {tolerance:<10.2g}"
                print(line.format(**row) + ("ok" if row["passed"] else "FAILED"), flush=True)
    if options.json:
        # JSON has no NaN, so the values of a failed run become null.
        print(json.dumps(json.loads(json.dumps(rows), parse_constant=lambda _: None), indent=2))
    return 0 if all(row["passed"] for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
