"""What the editor does to a live network: edits to its anchors, and writing its form."""

from pathlib import Path
from typing import Any

from sandbox.compute.arrays import Array
from sandbox.editor.additions import rounded
from sandbox.errors import SandboxError
from sandbox.formfinding.writing import Outputs, write_files
from sandbox.scene.edits import Edit, Set
from sandbox.schema import paths, tree
from sandbox.systems.bodies.networks.actor import NetworkBody


def anchor_moved(actor: NetworkBody, node: int, place: Array) -> list[Edit]:
    """The edits that move an anchor to a world-space `place`. None for any other node."""
    return [] if actor.model.moving[node] else [_shift(actor, node, place)]


def anchor_toggled(actor: NetworkBody, node: int) -> list[Edit]:
    """Anchor a node where it is, or free it. Only freeing turns a rule into node numbers."""
    body, keys = actor.settings, ("bodies", actor.name)
    if not actor.model.pinned[node]:
        choices = [body.anchors] if isinstance(body.anchors, str) else body.anchors
        anchored = Set(paths.text((*keys, "anchors")), [*choices, node])
        return [_shift(actor, node, actor.state.position[:, node]), anchored]
    anchors = body.chosen(body.anchors)
    fewer = {
        "anchors": anchors[anchors != node].tolist() if node in anchors else body.anchors,
        "pins": [pin for pin in body.pins if pin != node],
        "shifts": [tree.opened(shift) for shift in body.shifts if shift.node != node],
    }
    return [Set(paths.text((*keys, key)), value) for key, value in fewer.items()]


def export(actor: NetworkBody, path: Path, what: str = "form") -> str:
    """Write one of the `Outputs` of a network's current form, and return a message for the user."""
    body, form = actor.settings, actor.form()
    if path.resolve() == body.file.path:
        raise SandboxError(f"{path.name} is the drawing itself: choose another name")
    if path.resolve() in (slide.source for slide in body.slides):
        raise SandboxError(f"{path.name} is what nodes slide on: choose another name")
    wanted: dict[str, Any] = {what: path}
    written = write_files(Outputs(up=body.up, **wanted), form.net, form.shape)
    said = f"Wrote {' and '.join(map(str, written.files))}."
    said += " The net had not settled." * (not form.settled)
    if actor.state.flattening:
        said += f" Flattening leaves up to {form.shape.residual:.3g} N out of balance."
    return "\n".join([said, *(note[0].upper() + note[1:] for note in written.notes())])


def _shift(actor: NetworkBody, node: int, place: Array) -> Edit:
    body = actor.settings
    shifts = {shift.node: shift.by for shift in body.shifts}
    shifts[node] = rounded(body.to_drawing(place) - body.net.nodes[node])
    listed = [{"node": number, "by": by} for number, by in shifts.items()]
    return Set(paths.text(("bodies", actor.name, "shifts")), listed)
