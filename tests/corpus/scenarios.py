#!/usr/bin/env python3
"""Run the sample's scenarios on real materials: scenarios.py BINARY CORPUS

The four main scenarios must show their pitfall and clear it on a scanned rock, and the material check must
fail exactly the materials that the corpus's table gives a seam.
"""

import csv
import shutil
from collections.abc import Iterator
from pathlib import Path

from library import main, run

SCENARIOS = Path(__file__).resolve().parents[2] / "scenarios"
MAIN = ["grazing-angles", "tiling-mismatch", "pdo-shadow-acne", "translucent-fallback"]
ROCK = "acg_Rocks011/*"


def faults(binary: str, corpus: Path, project: Path) -> Iterator[str]:
    (project / "scenarios").mkdir()
    shutil.copy(SCENARIOS / "material-check.toml", project / "scenarios")
    for name in MAIN:
        text = (SCENARIOS / f"{name}.toml").read_text(encoding="utf-8")
        text = text.replace('material = "brick"', f'material = "{ROCK}"\nsnapshot = false')
        (project / "scenarios" / f"{name}.toml").write_text(text, encoding="utf-8")

    with (corpus / "materials.tsv").open(encoding="utf-8") as table:
        seamed = {row["set"]: row["seam"] == "yes" for row in csv.DictReader(table, delimiter="\t")}
    cases = run(binary, project, "test")["cases"]
    if {case["scenario"] for case in cases} != {*MAIN, "material-check"}:
        yield "not every scenario ran"
    for case in cases:
        sound = case["scenario"] in MAIN or not seamed[case["material"].split("/")[0]]
        if case["status"] != ("pass" if sound else "fail"):
            yield f"{case['scenario']}/{case['name']}: {case['status']}, {case.get('error') or case['checks']}"


if __name__ == "__main__":
    main(__doc__, faults)
