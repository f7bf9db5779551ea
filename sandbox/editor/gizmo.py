"""Moving and turning the selected thing, with ImGuizmo."""

import numpy as np
from imgui_bundle import imgui, imguizmo
from pyglm import glm

from sandbox.editor import layout
from sandbox.editor.additions import rounded
from sandbox.editor.pointer import Lens
from sandbox.editor.state import EditorState
from sandbox.maths import rotations
from sandbox.scene.edits import Move, Set
from sandbox.schema import paths

im_guizmo = imguizmo.im_guizmo  # In imgui-bundle 1.92.5 it cannot be imported by its path.


def manipulate(bench: EditorState, lens: Lens, rotates: bool) -> bool:
    """Show the gizmo, if the selection has a place. Returns whether it wants the pointer."""
    if not (bench.selection and (placed := layout.anchor(bench.selected))):
        return False
    (inner, table), view = placed, lens.view
    key, centre = layout.turning_key(table), layout.centre(table, bench.world.time)
    rotates = rotates and key is not None
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = layout.turn_of(table), centre
    projection = view.projection(lens.size[0] / lens.size[1])
    if view.is_orthographic:
        projection = glm.dmat4(1 / view.distance) * projection
    else:  # It casts rays to the far plane, which the picture's own projection does not have.
        projection[2, 2] = -1.0002
    seen, lensed, posed = (
        im_guizmo.Matrix16(np.ravel(columns).tolist())
        for columns in (view.view_matrix().to_list(), projection.to_list(), pose.T)
    )
    im_guizmo.set_drawlist(imgui.get_background_draw_list())
    im_guizmo.set_orthographic(view.is_orthographic)
    im_guizmo.set_rect(0, 0, *lens.size)
    im_guizmo.set_gizmo_size_clip_space(0.13)
    im_guizmo.allow_axis_flip(False)
    operation = im_guizmo.OPERATION.rotate if rotates else im_guizmo.OPERATION.translate
    if im_guizmo.manipulate(seen, lensed, operation, im_guizmo.MODE.world, posed):
        pose = np.array(posed.values, float).reshape(4, 4).T
        value = pose[:3, 3] - centre + table.position
        if rotates:
            value = (
                np.round(rotations.to_angles(pose[:3, :3]), 1) if key == "rotation" else pose[:3, 1]
            )
        changed = key if rotates and key else "position"
        if np.isfinite(value).all():
            edit = Set if bench.player.paused else Move  # Nothing travels while time stands still.
            path = paths.text((*bench.selection, *inner, changed))
            bench.player.submit(edit(path, rounded(value)))
    return bool(im_guizmo.is_using() or im_guizmo.is_over())
