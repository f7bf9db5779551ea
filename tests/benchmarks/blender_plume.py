"""Run by Blender: the plume in Mantaflow, with one substep a frame and an uncompressed cache."""

import sys
import tempfile
from time import perf_counter

import bpy

nx, ny, nz, rate, steps = map(int, sys.argv[sys.argv.index("--") + 1 :])
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.context.scene.render.fps = rate


def fluid(kind):
    modifier = bpy.context.object.modifiers.new("fluid", "FLUID")
    modifier.fluid_type = kind
    return modifier


bpy.ops.mesh.primitive_ico_sphere_add(radius=0.35, location=(0, 0, 0.5))
source = fluid("FLOW").flow_settings
source.flow_type, source.flow_behavior, source.temperature = "SMOKE", "INFLOW", 3
bpy.ops.mesh.primitive_ico_sphere_add(radius=0.6, location=(0, 0, 2.2))
fluid("EFFECTOR")
bpy.ops.mesh.primitive_cube_add(size=1, location=(0, 0, 3), scale=(4, 4, 6))
box, domain = bpy.context.object, fluid("DOMAIN").domain_settings
domain.resolution_max, domain.use_adaptive_timesteps = ny, False
domain.vorticity, domain.use_collision_border_bottom = 0.1, True
with tempfile.TemporaryDirectory() as folder:
    domain.cache_directory, domain.cache_type = folder, "ALL"
    domain.cache_frame_end, domain.openvdb_cache_compress_type = steps, "NONE"
    start = perf_counter()
    bpy.ops.fluid.bake_all()
    print("COST", (perf_counter() - start) / steps)
    bpy.context.scene.frame_set(steps)
    baked = box.evaluated_get(bpy.context.evaluated_depsgraph_get()).modifiers[0].domain_settings
    assert tuple(baked.domain_resolution) == (nx, nz, ny)
    assert max(baked.density_grid[:][nx * nz * (ny // 3) :]) > 0.01, "the plume has not risen"
