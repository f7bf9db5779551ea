"""Moving and rotating the selected object, with ImGuizmo."""

import numpy as np
from imgui_bundle import imgui, imguizmo
from pyglm import glm

from sandbox.editor import placement
from sandbox.editor.additions import rounded
from sandbox.editor.pointer import Viewport
from sandbox.editor.state import EditorState
from sandbox.maths import rotations
from sandbox.scene.edits import Move, Set
from sandbox.schema import paths
from sandbox.systems.gases.gas import Gas

im_guizmo = imguizmo.im_guizmo  # In imgui-bundle 1.92.5 it cannot be imported by its path.


def manipulate(editor: EditorState, viewport: Viewport, rotates: bool) -> bool:
    """Show the gizmo, if the selection has a position. Returns whether it captures the mouse."""
    if not (editor.selection and (placed := placement.anchor(editor.selected))):
        return False
    (inner, table), view = placed, viewport.view
    if editor.part:
        inner, table = editor.part[2:], placement.parts_of(editor.selected)[editor.part[2:]]
    key, centre = placement.rotation_key(table), placement.centre(table, editor.world.time)
    rotates = rotates and key is not None
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = placement.rotation_of(table), centre
    projection = view.projection(viewport.size[0] / viewport.size[1])
    if view.is_orthographic:
        projection = glm.dmat4(1 / view.distance) * projection
    else:  # ImGuizmo casts rays to the far plane, and ours is at infinity.
        projection[2, 2] = -1.0002
    view_matrix, projection_matrix, pose_matrix = (
        im_guizmo.Matrix16(np.ravel(columns).tolist())
        for columns in (view.view_matrix().to_list(), projection.to_list(), pose.T)
    )
    im_guizmo.set_drawlist(imgui.get_background_draw_list())
    im_guizmo.set_orthographic(view.is_orthographic)
    im_guizmo.set_rect(0, 0, *viewport.size)
    im_guizmo.set_gizmo_size_clip_space(0.13)
    _set_style(is_faint=editor.picked is not None)
    im_guizmo.allow_axis_flip(False)
    operation = im_guizmo.OPERATION.rotate if rotates else im_guizmo.OPERATION.translate
    if im_guizmo.manipulate(
        view_matrix, projection_matrix, operation, im_guizmo.MODE.world, pose_matrix
    ):
        pose = np.array(pose_matrix.values, float).reshape(4, 4).T
        value = pose[:3, 3] - centre + table.position
        if rotates:
            value = (
                np.round(rotations.to_angles(pose[:3, :3]), 1) if key == "rotation" else pose[:3, 1]
            )
        changed = key if rotates and key else "position"
        if np.isfinite(value).all() and isinstance(table, Gas):
            editor.playback.submit(
                *placement.moves_of_gas(editor.selection[1], table, rounded(value))
            )
        elif np.isfinite(value).all():
            edit = Set if editor.playback.paused else Move  # A `Move` needs time to pass.
            path = paths.text((*editor.selection, *inner, changed))
            editor.playback.submit(edit(path, rounded(value)))
    return bool(im_guizmo.is_using() or im_guizmo.is_over())


def _set_style(is_faint: bool) -> None:
    """Hairlines with no heads, beside a picked thing's arrows, are not taken for forces."""
    style = im_guizmo.get_style()
    style.translation_line_thickness, style.translation_line_arrow_size = (
        (1, 0) if is_faint else (3, 6)
    )
    style.rotation_line_thickness, style.rotation_outer_line_thickness = (
        (1, 1) if is_faint else (2, 3)
    )
    style.center_circle_size = 0 if is_faint else 6
