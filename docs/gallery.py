#!/usr/bin/env python3
"""Write docs/pitfalls.md from the sample's scenarios and a run of them: gallery.py BINARY

The pictures are the accepted snapshots, so the run must pass.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
FIRST = ["grazing-angles", "tiling-mismatch", "pdo-shadow-acne", "translucent-fallback"]
COLUMNS = 4
INTRODUCTION = """# Pitfalls

Each entry is a file in `scenarios/`, with a case named `pitfall` that shows the fault and one named `remedy` that
clears it. To try one on your own material, copy it and `scenarios/_base.toml` into your project and change
`material`. The metrics are defined in [techniques.md](techniques.md#metrics).

`make gallery` writes this page from the scenarios' first two lines and a run of `relievo test`.
"""

Case = dict[str, Any]


def table(scenario: str, cases: list[Case]) -> str:
    def row(cells: list[str]) -> str:
        return "| " + " | ".join(cells) + " |\n"

    def figures(case: Case) -> str:
        metrics = dict.fromkeys(check["metric"] for check in case["checks"])
        return ", ".join(f"`{metric}` {round(case['metrics'][metric], 4):.3g}" for metric in metrics)

    pictures = [f"![{case['name']}](../snapshots/{scenario}/{case['name']}.png)" for case in cases]
    names = row([case["name"] for case in cases]) + row(["---"] * len(cases))
    return names + (row(pictures) if cases[0].get("snapshot") else "") + row([figures(case) for case in cases])


def entry(scenario: str, description: str, cases: list[Case]) -> str:
    lines = (ROOT / "scenarios" / f"{scenario}.toml").read_text(encoding="utf-8").splitlines()
    symptom, cure = (line.removeprefix("# ") for line in lines[:2])
    tables = [table(scenario, cases[start : start + COLUMNS]) for start in range(0, len(cases), COLUMNS)]
    label = "**Cure.** " if any(case["name"] == "remedy" for case in cases) else ""
    link = f"[`{scenario}`](../scenarios/{scenario}.toml)"
    return "\n".join([f"## {description}\n", f"{link}: {symptom}\n", *tables, f"{label}{cure}\n"])


def main(binary: str) -> None:
    run = subprocess.run([binary, "-C", str(ROOT), "test", "--json"], stdout=subprocess.PIPE, check=False)
    if run.returncode:
        sys.exit("the scenarios do not pass; run `relievo test`")
    report = json.loads(run.stdout)
    names = FIRST + sorted(set(report["scenarios"]) - set(FIRST), key=lambda name: (name == "material-check", name))
    entries = [
        entry(name, report["scenarios"][name], [case for case in report["cases"] if case["scenario"] == name])
        for name in names
    ]
    (ROOT / "docs" / "pitfalls.md").write_text("\n".join([INTRODUCTION, *entries]), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
