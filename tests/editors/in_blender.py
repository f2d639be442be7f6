"""Imports a .glb in Blender, and prints which inputs of its shader are fed: blender -b -P in_blender.py -- FILE"""

import json
import sys

import bpy
import numpy

# Debian 12's Blender still uses this name, which its NumPy has dropped.
numpy.bool = bool

bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath=sys.argv[-1])
(material,) = bpy.data.materials
(shader,) = (node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
linked = sorted(socket.name.removesuffix(" Color") for socket in shader.inputs if socket.is_linked)
print("imported", json.dumps({"linked": linked, "images": sum(image.size[0] > 0 for image in bpy.data.images)}))
