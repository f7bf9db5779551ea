"""The state that panels, commands and tools share. It does not depend on ImGui."""

import math
import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any, Literal

import moderngl
import numpy as np
from numpy.typing import ArrayLike

from sandbox.editor import additions, drawings, keying, placement, presets, probe
from sandbox.editor.actors import networks_of
from sandbox.editor.document import Document
from sandbox.editor.dropped_models import DroppedModel
from sandbox.editor.exports import Exports
from sandbox.editor.hierarchy import Selection
from sandbox.editor.late_reads import LateReads
from sandbox.editor.open_documents import OpenDocuments
from sandbox.editor.palette import Palette
from sandbox.editor.playback import Playback
from sandbox.editor.pointer import Pick
from sandbox.editor.preferences import Preferences
from sandbox.editor.reactions import Reactions
from sandbox.errors import SandboxError
from sandbox.geometry import models
from sandbox.maths.vec import Vec
from sandbox.render.pipeline import Pixel, read_depth
from sandbox.scene.document import Scene
from sandbox.scene.edits import Add, Edit, Remove, Rename, Replace, Set, with_values
from sandbox.scene.effects import files_of
from sandbox.scene.flattening import flattened
from sandbox.scene.loading import load
from sandbox.scene.merging import free_name, merged, names_in
from sandbox.scene.tracks.posing import camera_channels
from sandbox.scene.variation import varied
from sandbox.scene.view import View
from sandbox.schema import paths, tree
from sandbox.schema.objects import MOVING
from sandbox.schema.paths import Keys
from sandbox.systems.bodies.networks.actor import NetworkBody
from sandbox.world import World, devices_of, instant_of

Dialog = Literal[
    "browser",
    "help",
    "open",
    "drawing",
    "model",
    "effect",
    "save",
    "form",
    "cutting_list",
    "panels",
    "picture",
    "run",
    "close",
]
Request = Literal["quit", "discard and quit", "fullscreen", "screenshot"]
DRAWN = (*MOVING, "effects")  # The sections whose objects can be drawn alone.
_NOTICE_SECONDS = 4.0
_IMAGE_DRAW_KEYS = {"emitters": ("image", "file"), "bodies": ("surface", "image")}
_LONG_LIFETIME = 30.0  # s. Particles that live this long show a change only after a reset.


class EditorState:
    def __init__(self, playback: Playback) -> None:
        self.playback, self.preferences = playback, Preferences.load()
        playback.budget = self.preferences.history_megabytes * 2**20
        self.notice, self._notice_until = "", 0.0
        playback.notify = self.notify
        self.documents = OpenDocuments(playback, self.preferences, self.notify)
        self.exports = Exports(playback, self.notify)
        self.palette = Palette(partial(setattr, playback, "error"))
        self.tool: str = "select"
        self.dialog: Dialog | None = None
        self.dropped_model: DroppedModel | None = None  # What the dialog "model" asks about.
        self.shown = {"panels", "inspector"}
        self.selection: Selection | None = None
        self._part: Keys = ()
        self.pending_selection: Selection | None = None  # Selected once it exists.
        self.solo: Selection | None = None
        self.picked: Pick | None = None
        self.reading: probe.Reading | None = None
        self.late_reads, self.particle_count = LateReads(), 0
        self.is_home = False  # The home screen covers the scene.
        self.has_left_home = False  # Esc then leads back there.
        self._reactions = Reactions()
        self.is_renaming = False
        self.drawing_problem = ""
        self.dismissed = ""  # A message of the world's that the user has seen, and cannot mend.
        self.requests: set[Request] = set()  # For the window to carry out.
        self._before_solo: list[tuple[str, Any]] = []
        self._surprise: tuple[Scene, Scene] | None = None  # The original and its variation.
        self._document: object = None

    @property
    def world(self) -> World:
        assert self.playback.world
        return self.playback.world

    @property
    def posed(self) -> Scene:
        """The scene with the values that its tracks have now. It is to be shown, not edited."""
        return instant_of(self.world).scene

    @property
    def selected(self) -> Any:
        return self.selection and getattr(self.posed, self.selection[0]).get(self.selection[1])

    @property
    def part(self) -> Keys:
        """The path of the selected gas's source that was clicked, or ()."""
        keys = self._part
        is_there = keys[:2] == self.selection and keys[2:] in placement.parts_of(self.selected)
        return keys if is_there else ()

    def select(self, keys: Keys) -> None:
        """An object, or a part of one."""
        self.selection, self._part = (str(keys[0]), str(keys[1])), keys

    @property
    def network(self) -> NetworkBody | None:
        """The selected network, or else the first."""
        found = [each for each in networks_of(self.world).values() if each.settings.enabled]
        return min(found, key=lambda each: ("bodies", each.name) != self.selection, default=None)

    def refresh(self, is_busy: bool) -> None:
        """Call each frame, before input. While `is_busy`, edits join one undo group."""
        document = self.playback.document
        if document is not self._document:
            self._document, self.tool = document, document.scene.play.tool
            self.selection = self.pending_selection = self.solo = self.picked = None
            self._before_solo = []
        if self.is_home and self.documents.has_new_choice and not self.playback.is_opening:
            self.leave_home()
        if not is_busy:
            document.undo.end_group()
        self.documents.update(is_busy)
        self.exports.update()
        if self.pending_selection and self.pending_selection[1] in getattr(
            self.world.scene, self.pending_selection[0]
        ):
            self.selection, self.pending_selection = self.pending_selection, None
        self.selection = self.selection if self.selected else None
        self._part = self.part
        self.late_reads.begin_frame()
        self.particle_count = probe.particle_count(self.world, self.late_reads)
        self.reading = self.picked and probe.reading(self.world, self.picked, self.late_reads)
        if self.picked and self.reading:
            self.reading = self._reactions.added_to(self.reading, self.world, self.picked)
        self.dismissed = self.dismissed and devices_of(self.world).message
        self.notice = self.notice if monotonic() < self._notice_until else ""

    def read_depth(self, target: moderngl.Framebuffer, pixel: Pixel) -> float:
        """For `Pipeline.depth_at`. A tool that is held must not stall a GPU that is stepping."""
        gpu = devices_of(self.world).busy_gpu
        return self.late_reads.depth(gpu, target, pixel) if gpu else read_depth(target, pixel)

    def notify(self, text: str) -> None:
        self.notice, self._notice_until = text, monotonic() + _NOTICE_SECONDS + len(text) / 30

    @contextmanager
    def reporting_errors(self) -> Iterator[None]:
        """Show a `SandboxError` in the window instead of raising it."""
        try:
            yield
        except SandboxError as error:
            self.playback.error = str(error)

    @property
    def is_checkered(self) -> bool:
        """Whether the picture is shown without its backdrop."""
        settings = self.exports.settings
        exports_transparent = (
            "export" in self.shown and settings.transparent and settings.can_be_transparent
        )
        return "checkerboard" in self.shown or exports_transparent

    def go_home(self) -> None:
        self.is_home, self.documents.has_new_choice = True, False

    def leave_home(self) -> None:
        self.is_home, self.has_left_home = False, True

    def toggle(self, name: str) -> None:
        self.shown ^= {name}

    def compare(self, path: str, value: Any) -> None:
        """Run a twin beside the scene, which keeps this value. Both start again."""
        comparison = self.playback.comparison
        comparison.begin([*(each for each in comparison.values if each[0] != path), (path, value)])
        self.playback.submit("reset")
        self.notify(
            "The right side keeps this value. Change it for the left, and R starts both again."
        )

    def add(self, edits: list[Edit], select: bool = True) -> str:
        """Submit the edits from `additions.new_object`, and return the object's name."""
        self.playback.submit(*edits)
        assert isinstance(edits[0], Add)
        section, name = map(str, paths.parse(edits[0].path))
        self.pending_selection = (section, name) if select else None
        return name

    def add_object(self, section: str, kind: str, at: ArrayLike | None = None) -> None:
        """A force that needs particles of its own, as a fluid does, comes with its preset."""
        if section == "forces" and (preset := presets.showing(kind)):
            self.add_preset(preset, at, "forces")
        else:
            self.add(additions.new_object(self.world.scene, self.playback.view, section, kind, at))

    def add_preset(
        self, preset: Scene, foot: ArrayLike | None = None, section: str = "emitters"
    ) -> None:
        """Its first object in `section` is selected."""
        before = self.world.scene
        after = presets.with_preset(before, self.playback.view, preset, foot)
        self.playback.submit(Replace(after))
        new = (name for name in getattr(after, section) if name not in getattr(before, section))
        self.pending_selection = section, next(new)

    def add_effect(self, file: str | Path) -> None:
        """Raises `SandboxError` if that scene cannot be one."""
        edit = additions.new_effect(self.world.scene, self.playback.view, file)
        included = [asset.path for asset in files_of(edit.value["file"])]
        if self.playback.document.path in included:
            raise SandboxError(f"{file}: a scene cannot be an effect in itself")
        self.add([edit])

    def edit_keys(self, *edits: Edit) -> None:
        """Edit tracks, with the time stopped and the timeline in view."""
        self.playback.paused = True
        self.shown.add("timeline")
        self.playback.submit(*edits)

    def duplicate(self) -> None:
        if not (self.selection and self.selected) or self.selection[0] == "tracks":
            return
        (section, name), scene = self.selection, self.world.scene
        offset = np.array(self.playback.view.axes()[0]) * self.playback.view.distance / 10
        if part := self.part:
            sources = self.selected.sources
            position = additions.rounded(offset / 2 + sources[part[3]].position)
            copy = replace(sources[part[3]], position=position)
            self.playback.submit(Set(paths.text(part[:3]), [*sources, copy]))
            return
        table, moves = tree.opened(self.selected), []
        new = free_name(name.rstrip("0123456789").rstrip("-") or name, names_in(scene, section))
        if table.get("position") is not None:
            position = additions.rounded(offset + table["position"])
            if section == "gases":
                moves = placement.moves_of_gas(new, self.selected, position)
            else:
                table["position"] = position
        target_edits = [
            Set(paths.text(node.keys), [*node.value, new])
            for node in tree.walk(tree.root(scene))
            if node.keys[-1:] == ("targets",) and section in MOVING and name in (node.value or ())
        ]
        self.add([Add(paths.text((section, new)), table), *moves, *target_edits])

    def delete(self) -> None:
        if self.selection and self.selected:
            self.playback.submit(Remove(paths.text(self.part or self.selection)))
            self._part = ()

    def rename(self, name: str) -> None:
        if self.selection and name != self.selection[1]:
            self.playback.submit(Rename(paths.text(self.selection), name))
            self.pending_selection = self.selection[0], name

    def toggle_solo(self, obj: Selection) -> None:
        """Draw it alone. For a force or a collider, disable the rest of the section."""
        scene, (section, name) = self.world.scene, obj
        values = [(path, was) for path, was in self._before_solo if self._exists(path)]
        self.solo, self._before_solo = None if self.solo == obj else obj, []
        if self.solo and section not in DRAWN:
            objects = getattr(with_values(scene, values), section)
            self._before_solo = [
                (paths.text((section, n, "enabled")), t.enabled) for n, t in objects.items()
            ]
            values += [(paths.text((section, each, "enabled")), each == name) for each in objects]
        if values:
            self.playback.submit(Replace(with_values(scene, values)))

    def frame_selection(self) -> None:
        view = self.playback.view
        points = (
            placement.extent(self.world, *self.selection)
            if self.selection and self.selected
            else None
        )
        if points is None:
            self.playback.show_scene_camera()
            return
        low, high = points.min(axis=0), points.max(axis=0)
        radius = float(np.linalg.norm(high - low)) / 2 or view.distance / 10
        x, y, z = ((low + high) / 2).tolist()
        self.playback.view = replace(
            view, target=(x, y, z), distance=1.15 * radius / math.sin(view.fov / 2)
        )

    def save_view_as_camera(self) -> None:
        view = self.playback.view
        if camera_channels(self.world.scene):
            self.edit_keys(*keying.camera_keys(self.world, view))
            return
        values = [
            ("camera.position", additions.rounded(tuple(view.eye))),
            ("camera.target", additions.rounded(view.target)),
            ("camera.projection", "orthographic" if view.is_orthographic else "perspective"),
        ]
        self.playback.submit(Replace(with_values(self.world.scene, values)))

    def reseed(self) -> None:
        self.playback.submit(Set("seed", random.randrange(1000)), "reset")

    def surprise(self) -> None:
        """Vary the scene at random. Repeats start from the same original, so they do not drift."""
        scene = self.world.scene
        original = self._surprise[0] if self._surprise and self._surprise[1] == scene else scene
        self._surprise = original, varied(original, random.getrandbits(32))
        self.playback.submit(Replace(self._surprise[1]))
        if any(
            np.max(emitter.lifetime) > _LONG_LIFETIME and emitter.emits
            for emitter in flattened(scene).emitters.values()
        ):
            self.playback.submit("reset")

    def merge_scene(self, source: str | Path) -> None:
        """Add a scene's effect where the camera aims, on the ground."""
        current, added, (x, _, z) = self.world.scene, load(source), self.playback.view.target
        scene = merged(
            current,
            added,
            Path(source).stem,
            (x, current.ground.height if current.ground else 0.0, z),
        )
        self.playback.submit(Replace(scene))
        its_view = View.of(added.camera)
        if not 0.4 < its_view.distance / self.playback.view.distance < 2.5:  # Far out of scale.
            self.playback.view = replace(its_view, target=Vec(*its_view.target) + Vec(x, 0, z))
        new = (
            (s, n)
            for s in ("gases", "bodies", "emitters", "effects")
            for n in getattr(scene, s)
            if n not in getattr(current, s)
        )
        self.pending_selection = next(new, None)
        self.notify(f"Added {added.title or source}. F frames it, and Ctrl+Z takes it out.")

    def open_drawing(self, path: Path) -> None:
        scene, report = drawings.scene_for(path)
        self.documents.show(Document(scene, path.stem))
        self.notify(report)

    def handle_dropped_file(self, path: Path) -> None:
        """Open a scene or a drawing, offer a model's uses, or texture the selection."""
        scene, suffix = self.world.scene, path.suffix.lower()
        if drawings.is_for_formfinding(path, scene):
            self.open_drawing(path)
        elif suffix in models.SUFFIXES:
            self.dropped_model, self.dialog = DroppedModel.read(path), "model"
        elif suffix not in (".png", ".jpg", ".jpeg", ".webp"):
            self.documents.open(path)
        elif self.selection and (draw := _IMAGE_DRAW_KEYS.get(self.selection[0])):
            self.playback.submit(
                Set(paths.text((*self.selection, "draw")), {"type": draw[0], draw[1]: str(path)})
            )
        else:
            self.notify("Select an emitter or a body first, and then drop the picture on it.")

    def save(self) -> None:
        document = self.playback.document
        if document.path is None or not document.can_overwrite:
            self.dialog = "save"  # The dialog asks before it overwrites a file changed elsewhere.
        else:
            self.documents.save(document, document.path)

    def close(self) -> None:
        if self.playback.world and self.documents.edited:
            self.dialog = "close"
        else:
            self.requests.add("quit")

    def _exists(self, path: str) -> bool:
        keys = paths.parse(path)
        return tree.descend(tree.root(self.world.scene), keys).keys == keys
