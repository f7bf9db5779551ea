"""A scene with its effects' emitters and forces as its own, for work that looks at all of them."""

from sandbox.scene.document import Scene, with_footprint
from sandbox.scene.effects import SEPARATOR
from sandbox.scene.footprint import footprint_of
from sandbox.schema import paths
from sandbox.schema.frozen_map import FrozenMap
from sandbox.schema.tree import altered


def flattened(scene: Scene) -> Scene:
    """It plays the same, but cannot be saved. An effect that has a track stays one."""
    if not scene.effects:
        return scene
    tracked = {paths.parse(track.path)[:2] for track in scene.tracks.values()}
    kept = {name: each for name, each in scene.effects.items() if ("effects", name) in tracked}
    own = *scene.emitters, *scene.bodies
    forces = {
        name: altered(force, targets=(*own, *(scene.gases if force.stirs_gases else ())))
        if force.targets is None
        else force
        for name, force in scene.forces.items()
    }
    emitters = dict(scene.emitters)
    for name, effect in scene.effects.items():
        if name in kept:
            continue
        prefab = effect.prefab(name)
        emitters |= prefab.emitters
        for emitter, felt in prefab.forces.items():
            for key, force in felt.items():
                alone = altered(force, targets=(emitter,))
                is_led = hasattr(force, "wind_from")  # Its wind has been taken already.
                forces[emitter + SEPARATOR + key] = (
                    altered(alone, wind_from=None) if is_led else alone
                )
    flat = altered(
        scene, emitters=FrozenMap(emitters), forces=FrozenMap(forces), effects=FrozenMap(kept)
    )
    return with_footprint(flat, footprint_of(flat))


def flattened_pose(posed: Scene) -> Scene:
    """Of a scene whose tracks have been applied already, with no effect left."""
    return flattened(altered(posed, tracks=FrozenMap())) if posed.effects else posed
