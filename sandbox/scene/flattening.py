"""A scene with its effects' emitters and forces as its own, for work that looks at all of them."""

from sandbox.scene.document import Scene, with_footprint
from sandbox.scene.effects import SEPARATOR
from sandbox.scene.footprint import footprint_of
from sandbox.scene.prefabs import changed
from sandbox.schema.frozen_map import FrozenMap


def flattened(scene: Scene) -> Scene:
    """It plays the same, but cannot be saved."""
    if not scene.effects:
        return scene
    own = *scene.emitters, *scene.bodies
    forces = {
        name: changed(force, targets=(*own, *(scene.gases if force.stirs_gases else ())))
        if force.targets is None
        else force
        for name, force in scene.forces.items()
    }
    emitters = dict(scene.emitters)
    for name, effect in scene.effects.items():
        prefab = effect.prefab(name)
        emitters |= prefab.emitters
        for emitter, felt in prefab.forces.items():
            for key, force in felt.items():
                alone = changed(force, targets=(emitter,))
                is_led = hasattr(force, "wind_from")  # Its wind has been taken already.
                forces[emitter + SEPARATOR + key] = (
                    changed(alone, wind_from=None) if is_led else alone
                )
    flat = changed(
        scene, emitters=FrozenMap(emitters), forces=FrozenMap(forces), effects=FrozenMap()
    )
    return with_footprint(flat, footprint_of(flat))
