"""Tools that emit particles."""

from sandbox.appearance.drawing import Strand
from sandbox.editor import additions
from sandbox.editor.pointer import Pointer
from sandbox.editor.tools.tool import Cursor, Tool
from sandbox.maths.vec import Vec
from sandbox.schema.values import bounds
from sandbox.systems.emitters.actions import Burst, Scatter

_EVERYTHING = "all bursts"
_MAX_PARTICLES = 20_000  # particles in a click, or in a second of spray
_FLIGHT_TIME = 0.55  # s that a ball takes to get to where it is aimed


class _EmitterTool(Tool):
    def emitter(self) -> str:
        """The chosen emitter's name. One is added if the scene has none."""
        editor = self.editor
        edits = additions.new_object(
            editor.world.scene, editor.playback.view, "emitters", "emitter", rate=0, spread=180
        )
        return self.option or editor.add(edits)

    def place(self, pointer: Pointer, name: str) -> Vec:
        emitter = self.editor.world.scene.emitters.get(name)
        return (
            pointer.on_surface if emitter and isinstance(emitter.draw, Strand) else pointer.in_air
        )


class Launch(_EmitterTool):
    name, key, icon = "launch", "2", "\uf135"
    help = "Click to set one off there. Drag to orbit."

    def options(self) -> list[str]:
        scene = self.editor.world.scene
        everything = [_EVERYTHING] * (sum(bool(e.bursts) for e in scene.emitters.values()) > 1)
        return list(dict.fromkeys(filter(None, [scene.play.emitter, *everything, *scene.emitters])))

    def click(self, pointer: Pointer) -> None:
        scene, playback, name = self.editor.world.scene, self.editor.playback, self.emitter()
        at = self.place(pointer, name)
        if name == scene.play.emitter and scene.play.detonates:
            playback.submit(Scatter(name, 1, at, at, (0.0, 0.0, 0.0), dies_at_once=True))
            return
        names = (
            [n for n, e in scene.emitters.items() if e.bursts] if name == _EVERYTHING else [name]
        )
        playback.submit(*(Burst(each, self._count(each), at) for each in names))

    def _count(self, name: str) -> int:
        """The size of a typical burst from this emitter."""
        emitters = self.editor.world.scene.emitters
        own = [burst.count for burst in emitters[name].bursts] if name in emitters else []
        inherited = [
            c.count
            for e in emitters.values()
            for c in e.children
            if c.emitter == name and bounds(c.count)[1] > 8
        ]
        steady = emitters[name].rate / 4 if name in emitters else 0
        return min(
            round(bounds((*own, *inherited, max(steady, 1) if steady else 200)[0])[1]),
            _MAX_PARTICLES,
        )


class Spray(_EmitterTool):
    name, key, icon = "spray", "3", "\uf5bd"
    help = "Drag to spray."
    _name, _last, _carry = "", Vec(0, 0, 0), 0.0

    def options(self) -> list[str]:
        scene = self.editor.world.scene
        # Emitters with children come last: spraying hundreds would overload the machine.
        return sorted(
            scene.emitters,
            key=lambda n: (bool(scene.emitters[n].children), n != scene.play.emitter),
        )

    def press(self, pointer: Pointer) -> bool:
        self._name = self.emitter()
        self._last, self._carry = self.place(pointer, self._name), 1.0
        return True

    def drag(self, pointer: Pointer) -> None:
        playback, emitter = self.editor.playback, self.editor.world.scene.emitters.get(self._name)
        if emitter is None:
            return
        rate = min(emitter.rate or (20 if emitter.children else 1500), _MAX_PARTICLES)
        self._carry += rate * min(pointer.elapsed, 0.1) * playback.time_scale
        count, self._carry = divmod(self._carry, 1)
        if count:
            at = self.place(pointer, self._name)
            playback.submit(Scatter(self._name, int(count), self._last, at))
            self._last = at


class Ball(Tool):
    name, key, icon = "ball", "9", "\uf433"
    help = "Click to throw a ball there. Drag to orbit."

    def click(self, pointer: Pointer) -> None:
        editor, scene, viewport = self.editor, self.editor.world.scene, pointer.viewport
        name = next((n for n in ("ball", "ball-2") if n in scene.emitters), None)
        name = name or editor.add(
            additions.new_object(scene, viewport.view, "emitters", "ball"), select=False
        )
        start = Vec.of(
            viewport.unproject(
                (viewport.size[0] / 2, 0.95 * viewport.size[1]), viewport.view.distance / 4
            )
        )
        seconds = _FLIGHT_TIME * (viewport.view.distance / 8) ** 0.5
        velocity = (pointer.on_surface - start) * (1 / seconds) + Vec(0, 9.81 * seconds / 2, 0)
        editor.playback.submit(Scatter(name, 1, start, start, velocity))

    def cursor(self, pointer: Pointer) -> Cursor:
        return Cursor([(pointer.at, 3), (pointer.at, 14)])
