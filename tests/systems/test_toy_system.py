"""A whole system in one file. No other file knows of it, and it works with all of them."""

import copy
from typing import NamedTuple

import numpy as np
import pytest

import sandbox
from sandbox.appearance.items import Rods
from sandbox.colliders.sphere import Sphere
from sandbox.forces.force import RATE, Matter
from sandbox.history.rewind import RewindHistory
from sandbox.maths import colors
from sandbox.maths.vec import ZERO, Vec, dot
from sandbox.schema.declarations import declare, param
from sandbox.schema.values import Number
from sandbox.simulation.bodies import BODIES, BaseBody
from sandbox.simulation.colliders import RigidState
from sandbox.simulation.energy import Energy
from sandbox.simulation.handles import Handle
from sandbox.simulation.system import Actor, System
from sandbox.systems import registry
from sandbox.world import watch
from tests.worlds import GRAVITY, G, run, world_of


@declare
class Marble(BaseBody):
    """A free ball."""

    type = "marble"
    radius: Number = param(0.5, "Of the ball", unit="m")
    mass: Number = param(10.0, "Of the ball", unit="kg")
    restitution: Number = param(1.0, "Of particles off it")
    friction: Number = param(0.0, "Against particles")


class MarbleState(NamedTuple):
    position: Vec
    velocity: Vec = ZERO
    spin: Vec = ZERO


class MarbleActor(Actor):
    def __init__(self, name, settings, shared):
        super().__init__(name, settings, shared)
        self.state = MarbleState(Vec(*settings.position))
        self.configure(settings)

    def configure(self, marble):
        self.settings = marble
        self.shape = Sphere(
            radius=marble.radius, restitution=marble.restitution, friction=marble.friction
        )

    def save(self):
        return self.state

    def restore(self, state):
        self.state = state

    def energy(self):
        return Energy(self.settings.mass * dot(self.state.velocity, self.state.velocity) / 2, 0.0)


class MarbleHandle(Handle):
    @property
    def state(self):
        return self._actor.state


class MarbleSystem(System):
    section, kinds, handle = "bodies", (Marble,), MarbleHandle

    def create(self, name, settings):
        return MarbleActor(name, settings, self.shared)

    def publish(self, tick):
        for name, actor in self.actors.items():
            (position, velocity, spin), mass = actor.state, actor.settings.mass
            state = RigidState(position, velocity, spin=spin, inverse_mass=1 / mass)
            self.shared.colliders.publish(("bodies", name), actor.shape, state)

    def finish(self, tick):
        for name, actor in self.actors.items():
            (position, velocity, spin), marble = actor.state, actor.settings
            linear, angular = self.shared.colliders.impulse_on(("bodies", name))
            field = self.shared.fields.net_force(name, Matter(marble.mass, marble.radius, 0.0))
            gain = Vec.of(field.uniform[:RATE, 0]) * tick.length + linear * (1 / marble.mass)
            spin += angular * (1 / (0.4 * marble.mass * marble.radius**2))
            actor.state = MarbleState(position + velocity * tick.length, velocity + gain, spin)

    def render_items(self, actor, when):
        centre = np.array([actor.state.position])
        yield Rods.balls(centre, actor.settings.radius, colors.linear("red"))


@pytest.fixture(autouse=True)
def _registered():
    systems, kinds = list(registry.SYSTEMS), copy.deepcopy(vars(BODIES))
    registry.register(MarbleSystem)
    yield
    registry.SYSTEMS[:] = systems
    vars(BODIES).update(kinds)


MARBLE = {"marble": {"type": "marble"}}
SHOT = {"position": [-2, 0, 0], "direction": [1, 0, 0], "speed": 10, "lifetime": 99}
HOSE = SHOT | {"rate": 2000, "duration": 0.3, "spread": 12, "mass": 0.002}


def momentum(world):
    total = np.multiply(world.bodies["marble"].state.velocity, world.scene.bodies["marble"].mass)
    for name, particles in world.emitters.items():
        total += particles.velocity.sum(axis=0, dtype=float) * world.scene.emitters[name].mass
    return total


def test_it_is_stepped_in_the_scenes_fields():
    world = world_of(bodies=MARBLE, forces=GRAVITY)
    run(world, 1)
    assert world.bodies["marble"].state.velocity == pytest.approx((0, -G, 0))
    assert world.energy("marble").kinetic == pytest.approx(10 * G**2 / 2)


def test_a_particle_hits_it_as_one_free_mass_hits_another():
    world = world_of(bodies=MARBLE, emitters={"shot": SHOT | {"mass": 2}})
    world.burst("shot", 1)
    run(world, 0.5)
    assert world.emitters["shot"].velocity[0, 0] == pytest.approx(10 * (2 - 10) / 12, rel=1e-5)
    assert world.bodies["marble"].state.velocity.x == pytest.approx(10 * 2 * 2 / 12, rel=1e-5)


def test_a_glancing_hit_spins_it():
    rough = {"marble": {"type": "marble", "friction": 1, "mass": 1000}}
    world = world_of(bodies=rough, emitters={"shot": SHOT | {"position": [-2, 0.3, 0]}})
    world.burst("shot", 1)
    run(world, 0.4)
    marble, shot = world.bodies["marble"].state, world.emitters["shot"]
    about_origin = np.cross(shot.position[0], shot.velocity[0])
    about_origin += 1000 * np.cross(marble.position, marble.velocity)
    assert marble.spin.z < -0.01
    assert about_origin[2] + 0.4 * 1000 * 0.25 * marble.spin.z == pytest.approx(-3, rel=0.01)


@pytest.mark.parametrize("forces", [{}, {"grains": {"type": "grains"}}], ids=["sparks", "grains"])
@pytest.mark.parametrize("others", [0, 20], ids="{} other colliders".format)
def test_a_hose_pushes_it_and_momentum_is_kept(forces, others):
    far = {f"c{k}": {"type": "sphere", "position": [k, 50, 0]} for k in range(others)}
    hose = HOSE | {"radius": 0.002}
    world = world_of(bodies=MARBLE, emitters={"hose": hose}, forces=forces, colliders=far)
    run(world, 0.6)
    fired = world.emitters["hose"].born * 0.002 * 10 * (1 + np.cos(np.radians(12))) / 2
    assert world.bodies["marble"].state.velocity.x > 0.4
    assert momentum(world)[0] == pytest.approx(fired, rel=0.01)


@pytest.mark.parametrize("solver", ["xpbd", "verlet"])
def test_a_soft_body_pushes_it_and_momentum_is_kept(solver):
    node = {"type": "points", "position": [-1, 0, 0], "velocity": [3, 0, 0], "solver": solver}
    world = world_of(bodies=MARBLE | {"node": node})
    run(world, 0.5)
    assert world.bodies["marble"].state.velocity.x > 0.2
    assert momentum(world)[0] + world.bodies["node"].velocity[0, 0] == pytest.approx(3)


def test_its_collider_stays_where_its_system_puts_it():
    far = {"marble": {"type": "marble", "position": [0, 9, 0]}}
    world = world_of(bodies=far, emitters={"shot": SHOT | {"position": [0.1, 0, 0], "speed": 0}})
    world.burst("shot", 1)
    world.set("bodies.marble.position", [0, 9.1, 0])
    world.step()
    assert world.emitters["shot"].position[0] == pytest.approx([0.1, 0, 0])


def test_it_is_rewound_edited_and_saved(tmp_path):
    world = world_of(bodies=MARBLE, emitters={"hose": HOSE})
    history, states = RewindHistory(world), []
    watch(world, history.stepped)
    for step in range(60):
        if step == 30:
            history.apply(sandbox.scene.edits.Set("bodies.marble.mass", 2))
        world.step()
        states.append(world.bodies["marble"].state)
    assert len(set(states)) > 30
    for step in (25, 50, 1, 60):
        history.seek(step)
        assert world.bodies["marble"].state == states[step - 1]
    sandbox.save(world.scene, tmp_path / "toy.toml")
    assert sandbox.load(tmp_path / "toy.toml").bodies["marble"] == Marble(mass=2)


def test_its_impulses_do_not_depend_on_the_threads():
    cloud = SHOT | {"position": [-0.7, 0, 0], "spread": 60, "mass": 1e-5}
    states = set()
    for threads in (1, 2, 5):
        world = world_of(threads=threads, bodies=MARBLE, emitters={"cloud": cloud})
        world.burst("cloud", 200_000)
        world.step(6)
        states.add(world.bodies["marble"].state)
    assert len(states) == 1
    assert states.pop().velocity.x > 0


@pytest.mark.usefixtures("context")
def test_it_is_drawn_where_it_is():
    camera = {"position": [0, 0, 6], "target": [0, 0, 0]}
    world = world_of(bodies=MARBLE, forces=GRAVITY, camera=camera)

    def red_row():
        red, green, _ = np.moveaxis(
            np.asarray(sandbox.render_image(world, (160, 120)))[..., :3], 2, 0
        )
        rows, _ = np.nonzero(red.astype(int) - green > 40)
        assert len(rows) > 200
        return rows.mean()

    before = red_row()
    run(world, 0.5)
    assert before == pytest.approx(60, abs=4)
    assert red_row() > before + 15
