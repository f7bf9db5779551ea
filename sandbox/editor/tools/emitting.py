"""Tools that give birth to particles."""

from sandbox.appearance.drawing import Strand
from sandbox.editor import additions
from sandbox.editor.pointer import Pointer
from sandbox.editor.tools.tool import Cursor, Tool
from sandbox.maths.vec import Vec
from sandbox.schema.values import bounds
from sandbox.world.actions import Burst, Scatter

_EVERYTHING = "all bursts"
_MOST = 20_000  # particles in a click, or in a second of spray
_FLIGHT = 0.55  # s that a ball takes to get to where it is aimed


class _Emitting(Tool):
    def emitter(self) -> str:
        """The chosen one. A scene with none is given one."""
        bench = self.bench
        edits = additions.thing(
            bench.world.scene, bench.player.view, "emitters", "emitter", rate=0, spread=180
        )
        return self.option or bench.add(edits)

    def place(self, pointer: Pointer, name: str) -> Vec:
        emitter = self.bench.world.scene.emitters.get(name)
        return pointer.on_solid if emitter and isinstance(emitter.draw, Strand) else pointer.in_air


class Launch(_Emitting):
    name, key, icon = "launch", "2", "\uf135"
    help = "Click to set one off there. Drag to orbit."

    def options(self) -> list[str]:
        scene = self.bench.world.scene
        everything = [_EVERYTHING] * (sum(bool(e.bursts) for e in scene.emitters.values()) > 1)
        return list(dict.fromkeys(filter(None, [scene.play.emitter, *everything, *scene.emitters])))

    def click(self, pointer: Pointer) -> None:
        scene, player, name = self.bench.world.scene, self.bench.player, self.emitter()
        at = self.place(pointer, name)
        if name == scene.play.emitter and scene.play.detonates:
            player.submit(Scatter(name, 1, at, at, (0.0, 0.0, 0.0), dies_at_once=True))
            return
        names = (
            [n for n, e in scene.emitters.items() if e.bursts] if name == _EVERYTHING else [name]
        )
        player.submit(*(Burst(each, self._count(each), at) for each in names))

    def _count(self, name: str) -> int:
        """As many as it usually makes at once."""
        emitters = self.bench.world.scene.emitters
        own = [burst.count for burst in emitters[name].bursts] if name in emitters else []
        inherited = [
            c.count
            for e in emitters.values()
            for c in e.children
            if c.emitter == name and bounds(c.count)[1] > 8
        ]
        steady = emitters[name].rate / 4 if name in emitters else 0
        return min(
            round(bounds((*own, *inherited, max(steady, 1) if steady else 200)[0])[1]), _MOST
        )


class Spray(_Emitting):
    name, key, icon = "spray", "3", "\uf5bd"
    help = "Drag to spray."
    _name, _last, _owed = "", Vec(0, 0, 0), 0.0

    def options(self) -> list[str]:
        scene = self.bench.world.scene
        # One with children, sprayed by the hundred, would bring the machine to its knees.
        return sorted(
            scene.emitters,
            key=lambda n: (bool(scene.emitters[n].children), n != scene.play.emitter),
        )

    def press(self, pointer: Pointer) -> bool:
        self._name = self.emitter()
        self._last, self._owed = self.place(pointer, self._name), 1.0
        return True

    def drag(self, pointer: Pointer) -> None:
        player, emitter = self.bench.player, self.bench.world.scene.emitters.get(self._name)
        if emitter is None:
            return
        rate = min(emitter.rate or (20 if emitter.children else 1500), _MOST)
        self._owed += rate * min(pointer.elapsed, 0.1) * player.time_scale
        count, self._owed = divmod(self._owed, 1)
        if count:
            at = self.place(pointer, self._name)
            player.submit(Scatter(self._name, int(count), self._last, at))
            self._last = at


class Ball(Tool):
    name, key, icon = "ball", "9", "\uf433"
    help = "Click to throw a ball there. Drag to orbit."

    def click(self, pointer: Pointer) -> None:
        bench, scene, lens = self.bench, self.bench.world.scene, pointer.lens
        name = next((n for n in ("ball", "ball-2") if n in scene.emitters), None)
        name = name or bench.add(
            additions.thing(scene, lens.view, "emitters", "ball"), select=False
        )
        start = Vec.of(
            lens.unproject((lens.size[0] / 2, 0.95 * lens.size[1]), lens.view.distance / 4)
        )
        seconds = _FLIGHT * (lens.view.distance / 8) ** 0.5
        velocity = (pointer.on_solid - start) * (1 / seconds) + Vec(0, 9.81 * seconds / 2, 0)
        bench.player.submit(Scatter(name, 1, start, start, velocity))

    def cursor(self, pointer: Pointer) -> Cursor:
        return Cursor([(pointer.at, 3), (pointer.at, 14)])
