#!/usr/bin/env python3
"""Export the real materials to every engine, and hold each channel against its source: export.py BINARY CORPUS

Sources are decoded by Pillow. It cannot read EXR, so those maps are held against the Unreal export's.
"""

import io
import json
import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from library import ktx2_levels, main, run, unit
from PIL import Image

ENGINES = ["unreal", "unity", "godot", "bevy", "babylon", "playcanvas", "gltf"]
Maps = dict[str, np.ndarray]


def read(file: Path | io.BytesIO) -> np.ndarray:
    if isinstance(file, Path) and file.suffix == ".ktx2":
        return ktx2_levels(file)[0]
    if isinstance(file, Path) and file.suffix == ".dds":
        data = file.read_bytes()
        return unit(np.ndarray(struct.unpack_from("<2I", data, 12), "<f2", data, 148))
    image = Image.open(file)
    return unit(np.array(image).astype("u2") if image.mode.startswith("I") else np.array(image.convert("RGBA")))


def files(folder: Path, name: str) -> Maps:
    """By the word for the map in each file's name."""
    if not (folder / f"{name}.glb").exists():
        paths = (path for path in folder.glob(f"{name}_*") if path.suffix in (".png", ".ktx2", ".dds"))
        return {path.stem.rsplit("_")[-1]: read(path) for path in paths}
    data = (folder / f"{name}.glb").read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    document, buffer = json.loads(data[20 : 20 + length]), data[28 + length :]
    views = {image["name"].rsplit("_")[-1]: document["bufferViews"][image["bufferView"]] for image in document["images"]}
    return {word: read(io.BytesIO(buffer[view["byteOffset"] :][: view["byteLength"]])) for word, view in views.items()}


def exported(engine: str, found: Maps) -> Maps:
    """Undoes the engine's packing, as the manual gives it."""
    flips = {"unreal": [0, 1], "babylon": [1, 1]}.get(engine, [0, 0])
    maps = {"normal": np.abs(found["normal"][..., :2] - flips), "albedo": found.get("albedo")}
    match engine:
        case "bevy":
            maps["height"] = 1 - found["depth"]
        case "babylon":
            maps["height"] = found["normal"][..., 3:]
        case _:
            maps["height"] = found["height"][..., 1:2] if engine == "unity" else found["height"][..., :1]
    if "mask" in found:
        maps |= {"occlusion": found["mask"][..., 1:2], "roughness": 1 - found["mask"][..., 3:]}
    if "orm" in found:
        maps |= {"occlusion": found["orm"][..., :1], "roughness": found["orm"][..., 1:2]}
    return {role: texels[..., :3] for role, texels in maps.items() if texels is not None}


def source(path: Path, role: str) -> np.ndarray:
    texels = read(path)
    if role == "normal":
        return np.abs(texels[..., :2] - [0, "DX" in path.stem])
    return texels[..., :3] if role == "albedo" else texels[..., 3:] if path.suffix == ".tga" else texels[..., :1]


def faults(binary: str, _: Path, project: Path) -> Iterator[str]:
    for engine in ENGINES:
        outcomes = run(binary, project, "export", "--engine", engine, "--out", str(project / engine))["exports"][0]["materials"]
        if [outcome["status"] for outcome in outcomes] != ["exported"] * 13:
            yield f"{engine}: {[outcome['error'] for outcome in outcomes]}"
    checked, worst = 0, {".jpg": 0.0, "other": 0.0}
    for name, record in json.loads((project / "baked/manifest.json").read_text())["materials"].items():
        exports = {engine: exported(engine, files(project / engine, name)) for engine in ENGINES}
        for role, file in record["sources"].items():
            path = project / "assets" / file
            expected = exports["unreal"][role] if path.suffix == ".exr" else source(path, role)
            for engine, maps in exports.items():
                # Babylon's height has the size of the normal map that it lies in.
                repeats = maps[role].shape[0] // expected.shape[0] if (engine, role) == ("babylon", "height") else 1
                errors = 255 * np.abs(maps[role][::repeats, ::repeats] - expected)
                # JPEG's decoders may differ by a code, and by more where they upsample colour.
                error, kind = (errors.mean(), ".jpg") if path.suffix == ".jpg" else (errors.max(), "other")
                checked, worst[kind] = checked + 1, max(worst[kind], error)
                if not error <= 1.001:
                    yield f"{name}, {engine}: the {role} is {error:.2f} codes of 255 off"
    print(f"{checked} maps; the worst mean error from a JPEG is {worst['.jpg']:.2f} codes, and the worst other texel {worst['other']:.2f}")


if __name__ == "__main__":
    main(__doc__, faults)
