#!/bin/sh
# Writes project/ with the relievo 0.1.0 at the absolute path $1: a bake, a cache, an export, the
# snapshot of `a`, and a nightly report in which `b` is new.
set -eu
cd "$(dirname "$0")"
rm -rf project
mkdir -p project/assets project/scenarios
cd project
python3 - <<'PYTHON'
import struct, zlib
rows = [[(x * 7 + y * 3) % 8 * 9000 for x in range(8)] for y in range(8)]
def chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
header = chunk(b"IHDR", struct.pack(">IIBBBBB", 8, 8, 16, 0, 0, 0, 0))
texels = chunk(b"IDAT", zlib.compress(b"".join(struct.pack(">B8H", 0, *row) for row in rows)))
open("assets/a_height.png", "wb").write(b"\x89PNG\r\n\x1a\n" + header + texels + chunk(b"IEND", b""))
open("assets/b.r16", "wb").write(b"".join(struct.pack("<8H", *row) for row in reversed(rows)))
PYTHON
printf 'material = "*"\nsize = [16, 16]\n' > scenarios/look.toml
cat > relievo.toml <<'TOML'
defaults.tile_size = 2
atlas = [{ name = "all", materials = ["*"], levels = 2 }]
export = [{ engine = "godot", out = "game" }]
TOML
"$1" test look/a || true
"$1" accept
"$1" nightly --cache cache || true
rm -r baked/.relievo snapshots/.pending report/.gitignore
