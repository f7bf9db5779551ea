"""The buffers that all particles have, in the rows where kernels expect them."""

from itertools import accumulate

import numpy as np

from sandbox.compute.arrays import Table32
from sandbox.compute.buffers import Buffer
from sandbox.compute.jit import inline

BUFFERS = (
    Buffer("position", 3),  # m
    Buffer("velocity", 3),  # m/s
    Buffer("age"),  # s. Negative for a particle that will be born later in this step.
    Buffer("lifetime"),  # s
    Buffer("previous", 3),  # The position a step ago, kept only when something will read it.
    Buffer("id", type=np.uint32),
    Buffer("color"),  # sRGB as the whole number 0xRRGGBB, which a float32 holds exactly.
    Buffer("size"),  # m
    Buffer("opacity"),
)
POSITION, VELOCITY, AGE, LIFETIME, PREVIOUS, ID, COLOR, SIZE, OPACITY, _ = accumulate(
    (buffer.width for buffer in BUFFERS), initial=0
)
FOAM = Buffer("foam")  # Drops have this too: the air that each has trapped, from 0 to 1.
# What is flammable has this: its heat, which is 1 while it is alight, from 0 to 1 as it is about to
# catch, and negative while it is wet; and the share of it that has burnt.
BURN = Buffer("burn", 2)
# What is drawn with an orientation has this: the normal of its latest hit, or zeros; how far it has
# come to lie on that, from 0 to 1; its latest direction of flight; and its seconds in the air.
POSE = Buffer("pose", 8)
CONTACT, SETTLED, HEADING, AIRTIME = 0, 3, 4, 7  # Its rows.
WHITE = 0xFFFFFF


@inline
def id_of(pool: Table32, i: int) -> int:
    return int(np.float32(pool[ID, i]).view(np.uint32))
