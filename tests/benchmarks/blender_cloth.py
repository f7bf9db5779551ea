"""Run by Blender: the same cloth, with its default settings, for 2 s at 24 frames a second."""

from time import perf_counter

import bpy

bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.mesh.primitive_grid_add(x_subdivisions=63, y_subdivisions=63, size=2)
sheet = bpy.context.object
sheet.vertex_groups.new(name="pins").add([0, 63], 1, "REPLACE")
sheet.modifiers.new("cloth", "CLOTH").settings.vertex_group_mass = "pins"
bpy.context.scene.frame_set(1)
start = perf_counter()
for frame in range(2, 50):
    bpy.context.scene.frame_set(frame)
print("COST", (perf_counter() - start) / 2)
