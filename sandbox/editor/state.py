"""The workbench: all that the panels, the keys and the tools share. It knows nothing of ImGui."""

import math
import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from time import monotonic
from typing import Any, Literal

import numpy as np

from sandbox.editor import additions, drawings, layout, probe
from sandbox.editor.document import Document
from sandbox.editor.exports import Exports
from sandbox.editor.open_documents import OpenDocuments
from sandbox.editor.playback import Playback
from sandbox.editor.pointer import Pick
from sandbox.editor.preferences import Preferences
from sandbox.errors import SandboxError
from sandbox.maths.vec import Vec
from sandbox.scene.document import Scene
from sandbox.scene.edits import Add, Edit, Remove, Rename, Replace, Set, with_values
from sandbox.scene.loading import load
from sandbox.scene.merging import free_name, merged, names_in
from sandbox.scene.variation import varied
from sandbox.scene.view import View
from sandbox.schema import paths, tree
from sandbox.systems.bodies.kinds.network import Network
from sandbox.systems.bodies.soft_body import SoftBody
from sandbox.world import World, instant_of

Dialog = Literal["browser", "help", "open", "drawing", "save", "form", "picture", "run", "close"]
Request = Literal["quit", "discard and quit", "fullscreen", "screenshot"]
Selection = tuple[str, str]  # A section and a name.
_NOTICE_SECONDS = 4.0
_PICTURED = {"emitters": ("image", "file"), "bodies": ("surface", "image")}
_LASTING = 30.0  # s. Particles that live this long show a change only after a reset.


class EditorState:
    def __init__(self, player: Playback) -> None:
        self.player, self.preferences = player, Preferences.load()
        player.budget = self.preferences.history_megabytes * 2**20
        self.notice, self._notice_until = "", 0.0
        player.say = self.say
        self.shelf = OpenDocuments(player, self.preferences, self.say)
        self.exports = Exports(player, self.say)
        self.tool: str = "select"
        self.dialog: Dialog | None = None
        self.shown = {"panels", "inspector"}
        self.selection: Selection | None = None
        self.wanted: Selection | None = None  # To be selected, once it is in the scene.
        self.solo: Selection | None = None
        self.picked: Pick | None = None
        self.reading: probe.Reading | None = None
        self.is_renaming = False
        self.requests: set[Request] = set()  # For the window to carry out.
        self._before_solo: list[tuple[str, Any]] = []
        self._surprise: tuple[Scene, Scene] | None = None  # What it was made from, and itself.
        self._document: object = None

    @property
    def world(self) -> World:
        assert self.player.world
        return self.player.world

    @property
    def selected(self) -> Any:
        return self.selection and getattr(self.world.scene, self.selection[0]).get(
            self.selection[1]
        )

    @property
    def network(self) -> SoftBody | None:
        """The one that is selected, or else the first."""
        running = instant_of(self.world).bodies.values()
        found = [each for each in running if isinstance(each.body, Network) and each.body.enabled]
        return min(found, key=lambda each: ("bodies", each.name) != self.selection, default=None)

    def refresh(self, is_busy: bool) -> None:
        """Each frame, before any input. While `is_busy`, edits are part of one gesture."""
        document = self.player.document
        if document is not self._document:
            self._document, self.tool = document, document.scene.play.tool
            self.selection = self.wanted = self.solo = self.picked = None
            self._before_solo = []
        if not is_busy:
            document.undo.seal()
        self.shelf.tend(is_busy)
        self.exports.tend()
        if self.wanted and self.wanted[1] in getattr(self.world.scene, self.wanted[0]):
            self.selection, self.wanted = self.wanted, None
        self.selection = self.selection if self.selected else None
        self.reading = self.picked and probe.reading(self.world, self.picked)
        self.notice = self.notice if monotonic() < self._notice_until else ""

    def say(self, text: str) -> None:
        self.notice, self._notice_until = text, monotonic() + _NOTICE_SECONDS + len(text) / 30

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show bad input in the window, and go on."""
        try:
            yield
        except SandboxError as error:
            self.player.error = str(error)

    @property
    def is_checkered(self) -> bool:
        """Whether the picture is shown without its backdrop."""
        order = self.exports.order
        is_ordered = "export" in self.shown and order.transparent and order.can_be_transparent
        return "checkerboard" in self.shown or is_ordered

    def toggle(self, name: str) -> None:
        self.shown ^= {name}

    def add(self, edits: list[Edit], select: bool = True) -> str:
        """Submit what `additions.thing` made, and return the new thing's name."""
        self.player.submit(*edits)
        assert isinstance(edits[0], Add)
        section, name = map(str, paths.parse(edits[0].path))
        self.wanted = (section, name) if select else None
        return name

    def duplicate(self) -> None:
        if not (self.selection and self.selected):
            return
        (section, name), scene = self.selection, self.world.scene
        table = tree.opened(self.selected)
        if "position" in table:
            aside = np.array(self.player.view.axes()[0]) * self.player.view.distance / 10
            table["position"] = additions.rounded(aside + table["position"])
        new = free_name(name.rstrip("0123456789").rstrip("-") or name, names_in(scene, section))
        twins = [
            Set(paths.text(node.keys), [*node.value, new])
            for node in tree.walk(tree.root(scene))
            if node.keys[-1:] == ("targets",)
            and section in ("emitters", "bodies")
            and name in (node.value or ())
        ]
        self.add([Add(paths.text((section, new)), table), *twins])

    def delete(self) -> None:
        if self.selection and self.selected:
            self.player.submit(Remove(paths.text(self.selection)))

    def rename(self, name: str) -> None:
        if self.selection and name != self.selection[1]:
            self.player.submit(Rename(paths.text(self.selection), name))
            self.wanted = self.selection[0], name

    def toggle_solo(self, thing: Selection) -> None:
        """An emitter or a body is drawn alone. For anything else, the rest of its kind are off."""
        scene, (section, name) = self.world.scene, thing
        values = [(path, was) for path, was in self._before_solo if self._exists(path)]
        self.solo, self._before_solo = None if self.solo == thing else thing, []
        if self.solo and section not in ("emitters", "bodies"):
            things = getattr(with_values(scene, values), section)
            self._before_solo = [
                (paths.text((section, n, "enabled")), t.enabled) for n, t in things.items()
            ]
            values += [(paths.text((section, each, "enabled")), each == name) for each in things]
        if values:
            self.player.submit(Replace(with_values(scene, values)))

    def frame_selection(self) -> None:
        view = self.player.view
        points = (
            layout.extent(self.world, *self.selection) if self.selection and self.selected else None
        )
        if points is None:
            self.player.view = view.of(self.world.scene.camera)
            return
        low, high = points.min(axis=0), points.max(axis=0)
        radius = float(np.linalg.norm(high - low)) / 2 or view.distance / 10
        x, y, z = ((low + high) / 2).tolist()
        self.player.view = replace(
            view, target=(x, y, z), distance=1.15 * radius / math.sin(view.fov / 2)
        )

    def keep_view(self) -> None:
        view = self.player.view
        places = [
            ("camera.position", additions.rounded(tuple(view.eye))),
            ("camera.target", additions.rounded(view.target)),
            ("camera.projection", "orthographic" if view.is_orthographic else "perspective"),
        ]
        self.player.submit(Replace(with_values(self.world.scene, places)))

    def reseed(self) -> None:
        self.player.submit(Set("seed", random.randrange(1000)), "reset")

    def surprise(self) -> None:
        """Each varies the scene as it was before the first, so that they do not drift."""
        scene = self.world.scene
        plain = self._surprise[0] if self._surprise and self._surprise[1] == scene else scene
        self._surprise = plain, varied(plain, random.getrandbits(32))
        self.player.submit(Replace(self._surprise[1]))
        if any(
            np.max(emitter.lifetime) > _LASTING and emitter.emits
            for emitter in scene.emitters.values()
        ):
            self.player.submit("reset")

    def mix_in(self, source: str | Path) -> None:
        """Add a scene's effect where the camera aims, on the ground."""
        host, guest, (x, _, z) = self.world.scene, load(source), self.player.view.target
        scene = merged(
            host, guest, Path(source).stem, (x, host.ground.height if host.ground else 0.0, z)
        )
        self.player.submit(Replace(scene))
        theirs = View.of(guest.camera)
        if not 0.4 < theirs.distance / self.player.view.distance < 2.5:  # It would not be seen.
            self.player.view = replace(theirs, target=Vec(*theirs.target) + Vec(x, 0, z))
        new = (
            (s, n)
            for s in ("bodies", "emitters")
            for n in getattr(scene, s)
            if n not in getattr(host, s)
        )
        self.wanted = next(new, None)
        self.say(f"Added {guest.title or source}. F frames it, and Ctrl+Z takes it out.")

    def open_drawing(self, path: Path) -> None:
        scene, report = drawings.scene_for(path)
        self.shelf.show(Document(scene, path.stem))
        self.say(report)

    def take_dropped(self, path: Path) -> None:
        """A scene or a drawing is opened. A model becomes a body, and a picture a thing's look."""
        scene, suffix = self.world.scene, path.suffix.lower()
        if drawings.is_for_formfinding(path, scene):
            self.open_drawing(path)
        elif suffix == ".obj":
            self.add(additions.thing(scene, self.player.view, "bodies", "mesh", file=str(path)))
        elif suffix not in (".png", ".jpg", ".jpeg", ".webp"):
            self.shelf.open(path)
        elif self.selection and (look := _PICTURED.get(self.selection[0])):
            self.player.submit(
                Set(paths.text((*self.selection, "draw")), {"type": look[0], look[1]: str(path)})
            )
        else:
            self.say("Select an emitter or a body first, and then drop the picture on it.")

    def save(self) -> None:
        document = self.player.document
        if document.path is None or not document.can_overwrite:
            self.dialog = "save"  # It asks before it replaces a file that someone else changed.
        else:
            self.shelf.save(document, document.path)

    def close(self) -> None:
        if self.player.world and self.shelf.edited:
            self.dialog = "close"
        else:
            self.requests.add("quit")

    def _exists(self, path: str) -> bool:
        keys = paths.parse(path)
        return tree.descend(tree.root(self.world.scene), keys).keys == keys
