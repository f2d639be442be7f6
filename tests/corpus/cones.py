#!/usr/bin/env python3
"""Check the real materials' cone maps, and count their fetches beside POM's: cones.py BINARY CORPUS

Rays take one step by the baked cones, and are followed through the bilinear surface in small steps. None may go in
and come out again. The same rays must find that cones four times as wide are not safe.
"""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from library import ktx2_levels, main, run

RAYS, SUBSTEPS = 100_000, 24
SMOOTH = {"acg_Rocks011/Rocks011": 1024, "th_cobblestone_color/cobblestone_color": 1024, "brick": 512}
NOISY = {"th_brick_4/brick_4": 1024}
LAYERS = [32, 48, 64, 96, 128, 192, 256, 384]


def filtered(plane: np.ndarray, u: np.ndarray, v: np.ndarray) -> np.ndarray:
    rows, columns = plane.shape
    x, y = u * columns - 0.5, v * rows - 0.5
    left, top = np.floor(x).astype(int), np.floor(y).astype(int)
    s, t = x - left, y - top

    def row(down: int) -> np.ndarray:
        return plane[(top + down) % rows, left % columns] * (1 - s) + plane[(top + down) % rows, (left + 1) % columns] * s

    return row(0) * (1 - t) + row(1) * t


def passes_through(level: np.ndarray, aspect: float, widening: float) -> int:
    heights, cones = np.ascontiguousarray(level[..., 0]), level[..., 1]
    u, v, turn, lift, lean = np.random.default_rng(1).random((5, min(RAYS, 16 * heights.size)))
    ground, cone = filtered(heights, u, v), widening * filtered(cones, u, v)
    # From a hair over the surface to the top, and from steep to all but level.
    gap, run_per_drop = (1 - ground) * 0.001**lift, 0.02 * 1000**lean
    drop = gap * cone / (cone + run_per_drop)
    across = run_per_drop * np.array([np.cos(2 * np.pi * turn), aspect * np.sin(2 * np.pi * turn)])
    was_inside, has_left = np.zeros((2, len(u)), bool)
    for share in np.arange(1, SUBSTEPS + 1) / SUBSTEPS:
        clearance = ground + gap - share * drop - filtered(heights, *(np.array([u, v]) + share * drop * across))
        has_left |= was_inside & (clearance > 1e-9)
        was_inside |= clearance < -1e-9
    return int(has_left.sum())


def measure(binary: str, project: Path, material: str, width: int) -> dict[str, tuple[float, float]]:
    """Each march's mean fetches and miss rate at 75°, with a pixel for each texel."""
    cases = "".join(f"[cases.{steps}]\nsurface = {{ min_steps = {steps}, max_steps = {steps} }}\n" for steps in LAYERS)
    (project / "scenarios/look.toml").write_text(
        f"material = '{material}'\nsnapshot = false\nsize = [256, 128]\ncamera = {{ angle = 75, orthographic = {256 / width} }}\n"
        f"surface = {{ height_ratio = 0.05, mips = false }}\nsweep.'camera.azimuth' = [20, 110, 230]\n"
        f"[cases.cone]\nsurface.technique = 'cone'\n{cases}"
    )
    metrics: dict[str, list[tuple[float, float]]] = {}
    for case in run(binary, project, "test")["cases"]:
        metrics.setdefault(case["name"].split(",")[0], []).append((case["metrics"]["samples"], case["metrics"]["miss_rate"]))
    return {name: tuple(np.mean(views, axis=0)) for name, views in metrics.items()}


def faults(binary: str, _: Path, project: Path) -> Iterator[str]:
    shutil.copy(Path(__file__).resolve().parents[2] / "assets/brick_height.png", project / "assets")
    (project / "relievo.toml").write_text("defaults.outputs = ['cone']")
    (project / "scenarios").mkdir()
    run(binary, project, "bake")
    records = json.loads((project / "baked/manifest.json").read_text())["materials"]
    if len(records) != 14:
        yield f"{len(records)} materials were baked"
    for name, record in records.items():
        levels, aspect = ktx2_levels(project / "baked" / record["outputs"]["cone"]), record["size"][0] / record["size"][1]
        if np.abs(levels[0][..., :1] - ktx2_levels(project / "baked" / record["outputs"]["height"])[0]).max() > 1.01 / 4096:
            yield f"{name}: the cone map's red is not the height"
        if any(counts := [passes_through(level, aspect, 1) for level in levels]):
            yield f"{name}: rays pass through, by level: {counts}"
        if not any(passes_through(level, aspect, 4) for level in levels):
            yield f"{name}: the check cannot tell cones that are too wide"

    for name, width in (SMOOTH | NOISY).items():
        marches = measure(binary, project, name, width)
        fetches, misses = marches["cone"]
        steps = next((steps for steps in LAYERS if marches[str(steps)][1] <= misses), LAYERS[-1])
        print(f"{name}: cones {fetches:.1f} fetches, {misses:.2%} missed; POM of {steps} steps {marches[str(steps)][0]:.1f}, {marches[str(steps)][1]:.2%}")
        if name in SMOOTH and not (misses < 0.005 and fetches <= 16 and marches[str(steps)][0] >= 2.5 * fetches):
            yield f"{name}: cones do not pay as they should"


if __name__ == "__main__":
    main(__doc__, faults)
