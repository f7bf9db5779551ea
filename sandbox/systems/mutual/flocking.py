"""Reynolds' boids."""

import numpy as np

from sandbox.colliders.broad_phase import ColliderTable, box_of, next_near
from sandbox.colliders.protocol import Arc
from sandbox.colliders.resolver import impact_with
from sandbox.compute.arrays import Array, Indices, Table64
from sandbox.compute.jit import kernel
from sandbox.compute.scheduler import Scheduler
from sandbox.forces.force import Mutual
from sandbox.geometry import neighbours
from sandbox.maths.simd import WIDTH, read, read_vec, total
from sandbox.maths.vec import ZERO, Vec, dot, length, load, store
from sandbox.schema.declarations import NOT_NEGATIVE, POSITIVE, declare, param
from sandbox.schema.motion import Placed
from sandbox.schema.values import Name, Number
from sandbox.simulation.groups import GroupState, joined, split
from sandbox.xpbd.spheres import parting

_BLOCK, _MOST_FEARED = 2048, 30
_MOST_SEEN = 4096  # A bird with more than this around it looks at an even sample of them.
_TAIL = np.repeat([[1.0, 0.0]], WIDTH, axis=1)  # Read from WIDTH - n, it keeps the first n lanes.
_VELOCITY, _ROW = 3, 6


@kernel
def look_around(
    birds: Table64,
    starts: Indices,
    tail: Table64,
    first: int,
    sight: float,
    gains: Vec,
    pull: Table64,
) -> None:
    """`birds` are in the grid's order, with their velocities and rows. `pull` starts at `first`."""
    count, none = starts[len(starts) - 1], read(tail, 0, WIDTH)
    for i in range(first, first + pull.shape[1]):
        point = load(birds, 0, i)
        here = Vec(none + point.x, none + point.y, none + point.z)
        toward = along = away = Vec(none, none, none)
        (x, y, z), weight = neighbours.cell_of(point, sight), none
        stride = neighbours.count_around(x, y, z, 0, starts) // _MOST_SEEN + 1
        for beside in range(9):
            row = neighbours.row_key(y + beside // 3 - 1, z + beside % 3 - 1)
            at, left = neighbours.run_of(row, x, starts)
            while left > 0:
                at = at if at < count else at - count
                taken, stranger = min(left, WIDTH, count - at), read(birds, _ROW, at) - float(row)
                offset = read_vec(read, birds, 0, at) - here
                share = dot(offset, offset) * (1.0 / (sight * sight))
                near = max(1.0 - share - stranger * stranger, 0.0) * read(tail, 0, WIDTH - taken)
                weight, toward = weight + near, toward + offset * near
                along = along + read_vec(read, birds, _VELOCITY, at) * near
                away = away - offset * (near * near / (share + 0.01))
                at, left = at + taken * stride, left - taken * stride
        seen = total(weight)
        if seen == 0.0:  # Its sample has missed even itself.
            store(pull, 0, i - first, ZERO)
            continue
        heading = Vec(total(along.x), total(along.y), total(along.z)) * (1.0 / seen)
        centre = Vec(total(toward.x), total(toward.y), total(toward.z)) * (1.0 / seen)
        room = Vec(total(away.x), total(away.y), total(away.z)) * (gains.x * stride / sight)
        store(
            pull,
            0,
            i - first,
            room + (heading - load(birds, _VELOCITY, i)) * gains.y + centre * (gains.z / sight),
        )


@kernel
def steer(
    position: Table64,
    velocity: Table64,
    goal: Vec,
    homing: float,
    speed: float,
    most: float,
    pull: Table64,
) -> None:
    for i in range(pull.shape[1]):
        home, own = goal - load(position, 0, i), load(velocity, 0, i)
        # One at rest sets off in a way of its own, or those born together would never part.
        way = own * (1.0 / length(own)) if length(own) > 1e-9 else parting(i, 0)
        wish = load(pull, 0, i) + home * homing + (way * speed - own) * 2.0
        store(pull, 0, i, wish * min(most / (length(wish) + 1e-30), 1.0))


@kernel
def avoid(
    position: Table64, colliders: ColliderTable, reach: float, most: float, pull: Table64
) -> None:
    for i in range(pull.shape[1]):
        here = Arc(load(position, 0, i), ZERO, ZERO)
        box = box_of(here, reach)
        row = next_near(colliders, box, -1)
        while row < len(colliders.rows):
            near = impact_with(colliders.rows[row], here, 0.0, 0.0, reach)
            strength = most * min(near.depth / reach, 1.0)
            store(pull, 0, i, load(pull, 0, i) + near.normal * strength)
            row = next_near(colliders, box, row)


@declare
class Flocking(Placed, Mutual):
    """Each keeps clear of those that it sees, matches their heading, and stays with them."""

    type = "flocking"
    kernels = (look_around, avoid, steer, neighbours.sort_into, neighbours.list_pairs)
    sight: Number = param(1.5, "How far each sees", unit="m", limits=POSITIVE, slider=(0.2, 10))
    separation: Number = param(
        1.0, "From each that is close", unit="m/s²", limits=NOT_NEGATIVE, slider=(0, 10)
    )
    alignment: Number = param(
        4.0, "Toward their velocity", unit="1/s", limits=(0, 1e3), slider=(0, 15)
    )
    cohesion: Number = param(
        10.0, "Toward their centre", unit="m/s²", limits=NOT_NEGATIVE, slider=(0, 60)
    )
    speed: Number = param(
        4.0, "At which they cruise", unit="m/s", limits=NOT_NEGATIVE, slider=(0, 30)
    )
    agility: Number = param(
        20.0, "The most that they steer with", unit="m/s²", limits=NOT_NEGATIVE, slider=(0, 100)
    )
    homing: Number = param(
        0.3, "Toward their goal, `position`", unit="1/s²", limits=(0, 1e3), slider=(0, 1)
    )
    wariness: Number = param(
        2.0, "How far off they turn from colliders", unit="m", limits=POSITIVE, slider=(0.1, 20)
    )
    predator: Name | None = param(
        None, "Whose particles they flee", refers_to=("emitters", "bodies")
    )
    fear: Number = param(
        4.0, "How far off they flee it", unit="m", limits=POSITIVE, slider=(0.5, 30)
    )

    def acts_on(self, name: str) -> bool:
        return name != self.predator and super().acts_on(name)

    def pulls(
        self,
        groups: list[GroupState],
        predator: GroupState | None,
        time: float,
        scheduler: Scheduler,
    ) -> list[Array]:
        """Each group's accelerations, (3, n)."""
        position, velocity = joined(groups)
        grid, count = neighbours.grid_of(position, self.sight), position.shape[1]
        birds = np.zeros((7, count + WIDTH))
        gains = Vec(self.separation, self.alignment, self.cohesion)
        birds[:3, :count], birds[_ROW, :count] = grid.points, grid.rows
        birds[_VELOCITY:_ROW, :count] = velocity.take(grid.order, axis=1)
        pull = np.empty((3, count))

        def look(first: int, size: int) -> None:
            look_around(
                birds, grid.starts, _TAIL, first, self.sight, gains, part := np.empty((3, size))
            )
            pull[:, grid.order[first : first + size]] = part

        scheduler.map(look, count, _BLOCK)
        steer(position, velocity, self.centre(time), self.homing, self.speed, self.agility, pull)
        if predator:
            pairs, strides = neighbours.some_pairs(
                self.fear, position, predator.position, scheduler, _MOST_FEARED
            )
            bird, hunter = pairs.T
            away = position[:, bird] - predator.position[:, hunter]
            distance = np.linalg.norm(away, axis=0) + 1e-9
            away *= 3 * self.agility * strides[bird] * (1 / distance - 1 / self.fear)
            pull += [np.bincount(bird, axis, count) for axis in away]
        parts = [np.ascontiguousarray(part) for part in split(pull, groups)]
        for group, part in zip(groups, parts, strict=True):
            avoid(group.position, group.colliders.table, self.wariness, 3 * self.agility, part)
        return parts
