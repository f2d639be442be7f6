"""Plants faults in the corpus materials and counts what lint finds: lint_planted.py BINARY SHARED_DIR

Each material is first put right by the corpus table, then taken whole, halved, and cropped. Fails on a
false alarm, on a cure that does not work, or where a rule finds less than its share below.
Needs NumPy and Pillow; sets with EXR maps are left out.
"""

import csv
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from lint import lint, warnings
from PIL import Image

LARGEST = 512
MEASURED = {"inverted-height", "green-flipped", "swapped-channels", "srgb-encoded", "misaligned", "seam"}


@dataclass(frozen=True)
class Maps:
    """Each in 0..1, with a last axis of channels."""

    height: np.ndarray
    normal: np.ndarray
    albedo: np.ndarray
    tiles: bool

    def each(self, change: Callable[[np.ndarray], np.ndarray]) -> "Maps":
        return Maps(change(self.height), change(self.normal), change(self.albedo), self.tiles)


def read(path: Path) -> np.ndarray:
    return np.asarray(Image.open(path).convert("RGBA"), dtype=np.float32) / 255


def resize(texels: np.ndarray, rows: int, columns: int) -> np.ndarray:
    planes = [Image.fromarray(plane).resize((columns, rows), Image.BOX) for plane in texels.transpose(2, 0, 1)]
    return np.stack(planes, axis=2)


def crop(texels: np.ndarray) -> np.ndarray:
    rows, columns = texels.shape[:2]
    return texels[: rows * 5 // 8, columns // 7 : columns * 5 // 6]


def roll(texels: np.ndarray, down: float, right: float) -> np.ndarray:
    return np.roll(texels, (round(down * texels.shape[0]), round(right * texels.shape[1])), axis=(0, 1))


def twice(texels: np.ndarray) -> np.ndarray:
    return resize(np.tile(texels, (2, 2, 1)), *texels.shape[:2])


def encode(linear: np.ndarray) -> np.ndarray:
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def flip(normal: np.ndarray, channel: int) -> np.ndarray:
    return np.where(np.arange(3) == channel, 1 - normal, normal)


def clean(folder: Path, row: dict[str, str]) -> Maps:
    height = read(folder / row["height"])[..., [3 if row["channel"] == "a" else 0]]
    if row["encoded"] == "srgb":
        height = np.where(height <= 0.04045, height / 12.92, ((height + 0.055) / 1.055) ** 2.4)
    normal = read(folder / row["normal"])[..., :3]
    if row["green"] == "swapped":
        normal = flip(normal[..., [1, 0, 2]], 0)
    others = [path for path in sorted(folder.iterdir()) if path.name not in (row["height"], row["normal"])]
    named = [path for path in others if any(word in path.stem.lower() for word in ("_color", "diff", "albedo"))]
    maps = Maps(
        1 - height if row["white"] == "deep" else height,
        flip(normal, 1) if row["green"] == "directx" else normal,
        read((named or others)[0])[..., :3],
        row["seam"] == "no",
    )
    scale = min(1, LARGEST / max(height.shape))
    return maps.each(lambda texels: resize(texels, *(round(side * scale) for side in height.shape[:2])))


def forms(maps: Maps) -> Iterator[tuple[str, Maps]]:
    yield "whole", maps
    yield "half", maps.each(lambda texels: resize(texels, texels.shape[0] // 2, texels.shape[1] // 2))
    yield "crop", replace(maps.each(crop), tiles=False)


# The planted fault, the rule that should find it, and the share of materials in which it must.
PLANTS: dict[str, tuple[Callable[[Maps], Maps], str | None, float]] = {
    "clean": (lambda m: m, None, 0),
    "inverted": (lambda m: replace(m, height=1 - m.height), "inverted-height", 0.95),
    "green": (lambda m: replace(m, normal=flip(m.normal, 1)), "green-flipped", 0.95),
    "swapped": (lambda m: replace(m, normal=m.normal[..., [1, 0, 2]]), "swapped-channels", 0.95),
    "srgb": (lambda m: replace(m, height=encode(m.height)), "srgb-encoded", 0.5),
    "normal shifted": (lambda m: replace(m, normal=roll(m.normal, 0.1, 0.25)), "misaligned", 0.85),
    "normal nudged": (lambda m: replace(m, normal=roll(m.normal, 0, 0.03)), "misaligned", 0.85),
    "normal tiled": (lambda m: replace(m, normal=twice(m.normal)), "misaligned", 0.8),
    "albedo shifted": (lambda m: replace(m, albedo=roll(m.albedo, 0.1, 0.25)), "misaligned", 0.6),
    "albedo tiled": (lambda m: replace(m, albedo=twice(m.albedo)), "misaligned", 0.6),
    "cropped": (lambda m: replace(m.each(crop), tiles=True), "seam", 0.7),
}
CURABLE = ("inverted", "green", "swapped", "srgb")


def write(folder: Path, maps: Maps) -> None:
    folder.mkdir(parents=True)
    Image.fromarray(np.round(maps.height[..., 0] * 65535).astype("u2")).save(folder / "m_height.tif")
    for role in ("normal", "albedo"):
        Image.fromarray(np.round(getattr(maps, role) * 255).astype("u1")).save(folder / f"m_{role}.tga")
    (folder / "m.material.toml").write_text("" if maps.tiles else 'wrap = "clamp"\n')


def main(binary: str, shared: Path) -> int:
    with open(shared / "corpus/materials.tsv", newline="") as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if ".exr" not in row["height"] + row["normal"]]
    found: dict[str, list[str]] = defaultdict(list)
    missed: dict[str, list[str]] = defaultdict(list)
    problems = []
    for row in rows:
        with tempfile.TemporaryDirectory() as folder:
            for form, maps in forms(clean(shared / "corpus/materials" / row["set"], row)):
                for plant, (change, _, _) in PLANTS.items():
                    write(Path(folder, "assets", plant, form), change(maps))
            before = lint(binary, Path(folder))
            after = lint(binary, Path(folder), "--fix", *(f"{plant}/*" for plant in CURABLE))
        fixed = {report["name"]: report for report in after["materials"]}
        # What lint notes in the clean copy is really there: one set's normal map lies a few texels off.
        clean_copy = next(report for report in before["materials"] if report["name"] == "clean/whole/m")
        native = {finding["rule"] for finding in clean_copy["findings"] if finding["severity"] == "note"}
        for report in before["materials"]:
            plant, form, _ = report["name"].split("/")
            rule, case = PLANTS[plant][1], f"{row['set']}:{form}"
            (found if rule in warnings(report) else missed)[plant].append(case)
            if false_alarms := warnings(report) & MEASURED - {rule} - (native & {"misaligned"}):
                problems.append(f"{case}, {plant}: also warns of {sorted(false_alarms)}")
            if plant in CURABLE and rule in warnings(fixed[report["name"]]):
                problems.append(f"{case}, {plant}: --fix leaves it")
    for plant, (_, rule, least) in PLANTS.items():
        if rule:
            hits, total = len(found[plant]), len(found[plant]) + len(missed[plant])
            print(f"{plant:15} {hits} of {total}", *missed[plant], sep="  ")
            if hits < least * total:
                problems.append(f"{plant}: found in under {least:.0%}")
    print(*problems, f"planted faults: {len(problems)} problems", sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2])))
