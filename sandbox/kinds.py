"""The typed classes that scenes are made of. Each takes the keys of its table in a scene file."""

from sandbox.appearance.drawing import (
    Ball,
    Bird,
    Liquid,
    MeshParticle,
    Picture,
    Ribbon,
    Sand,
    Sprite,
    Strand,
    Streak,
)
from sandbox.appearance.look import ExtraDrawing
from sandbox.appearance.volumes import VolumeLook
from sandbox.colliders.box import Box
from sandbox.colliders.capsule import Capsule
from sandbox.colliders.mesh import MeshCollider
from sandbox.colliders.plane import Plane
from sandbox.colliders.sphere import Sphere
from sandbox.colliders.terrain import Terrain
from sandbox.forces.attractor import Attractor
from sandbox.forces.blast import Blast
from sandbox.forces.buoyancy import Buoyancy
from sandbox.forces.drag import Drag
from sandbox.forces.electric import Electric
from sandbox.forces.flows.grid import GridFlow
from sandbox.forces.flows.shear import ShearFlow
from sandbox.forces.flows.sphere import SphereFlow
from sandbox.forces.flows.uniform import UniformFlow
from sandbox.forces.gather import Gather
from sandbox.forces.gravity import Gravity
from sandbox.forces.gusts import Gusts
from sandbox.forces.magnetic import Magnetic
from sandbox.forces.quadratic_drag import QuadraticDrag
from sandbox.forces.regions.box import BoxRegion
from sandbox.forces.regions.sphere import SphereRegion
from sandbox.forces.stokes import Stokes
from sandbox.forces.turbulence import Turbulence
from sandbox.forces.vortex import Vortex
from sandbox.forces.wall import Wall
from sandbox.formfinding.relaxation.design import (
    CurveSlide,
    EqualLengths,
    Film,
    LineSlide,
    MeshSlide,
    PlaneSlide,
    SetForce,
    SetLength,
)
from sandbox.geometry.figures.kinds import ImageFigure, MeshFigure, TextFigure
from sandbox.scene.document import Scene
from sandbox.scene.effects import Effect
from sandbox.scene.marks import Label, Line, Ruler
from sandbox.scene.material import Material
from sandbox.scene.measures.measure import Measure, Plot
from sandbox.scene.play import Control, Play
from sandbox.scene.settings import Camera, Fog, Ground, Render, Simulation, Sky, Stroboscope, Sun
from sandbox.scene.surroundings import Hills, Skyline
from sandbox.scene.tracks.track import Track
from sandbox.schema.materials import Windows
from sandbox.schema.motion import Linear, Orbit, Oscillate, Spline
from sandbox.simulation.burning import Flammable
from sandbox.simulation.children import BodyChild, Child
from sandbox.simulation.sounds import BodySound, Sound
from sandbox.systems.bodies.constraints.goals import Angle, OnLine, OnPlane, OnSphere
from sandbox.systems.bodies.drawing import Diagram, Dots, Surface, Trail, Tubes
from sandbox.systems.bodies.kinds.balloon import Balloon
from sandbox.systems.bodies.kinds.block import Block
from sandbox.systems.bodies.kinds.cloth import Cloth
from sandbox.systems.bodies.kinds.cloud import Cloud
from sandbox.systems.bodies.kinds.fillings import FilledBox, FilledSphere, OrbitingDisc, Plummer
from sandbox.systems.bodies.kinds.graph import Graph
from sandbox.systems.bodies.kinds.mesh import MeshBody
from sandbox.systems.bodies.kinds.network import LayerStrength, Load, Network, Planarizing, Shift
from sandbox.systems.bodies.kinds.points import Points
from sandbox.systems.bodies.kinds.rope import Rope
from sandbox.systems.bodies.pins import Attachment, Motor, Seam, Tie
from sandbox.systems.emitters.emitter import Emitter
from sandbox.systems.emitters.schedule import Burst
from sandbox.systems.emitters.shapes.ball import Hemisphere, SphereShape
from sandbox.systems.emitters.shapes.box import BoxShape, LineShape, Point
from sandbox.systems.emitters.shapes.circle import Disc, Ring
from sandbox.systems.emitters.shapes.cone import Cone
from sandbox.systems.emitters.shapes.figures import ImageShape, TextShape
from sandbox.systems.emitters.shapes.surface import ColliderSurface, MeshSurface
from sandbox.systems.gases.gas import Gas, GasSlice, GasSource, Streaks
from sandbox.systems.media.kinds import Fluid, Grains
from sandbox.systems.mutual.flocking import Flocking
from sandbox.systems.mutual.hard_spheres import HardSpheres
from sandbox.systems.mutual.inverse_square import Coulomb, Gravitation
from sandbox.systems.rigid.body import Rigid
from sandbox.systems.rigid.joints.kinds import BallJoint, DistanceJoint, FixedJoint, Hinge, Slider
from sandbox.systems.rigid.shapes import (
    RigidBox,
    RigidCapsule,
    RigidCylinder,
    RigidMesh,
    RigidSphere,
)
from sandbox.systems.trees.trees import Trees
from sandbox.systems.walkers.walkers import Walkers

__all__ = [
    "Angle",
    "Attachment",
    "Attractor",
    "Ball",
    "BallJoint",
    "Balloon",
    "Bird",
    "Blast",
    "Block",
    "BodyChild",
    "BodySound",
    "Box",
    "BoxRegion",
    "BoxShape",
    "Buoyancy",
    "Burst",
    "Camera",
    "Capsule",
    "Child",
    "Cloth",
    "Cloud",
    "ColliderSurface",
    "Cone",
    "Control",
    "Coulomb",
    "CurveSlide",
    "Diagram",
    "Disc",
    "DistanceJoint",
    "Dots",
    "Drag",
    "Effect",
    "Electric",
    "Emitter",
    "EqualLengths",
    "ExtraDrawing",
    "FilledBox",
    "FilledSphere",
    "Film",
    "FixedJoint",
    "Flammable",
    "Flocking",
    "Fluid",
    "Fog",
    "Gas",
    "GasSlice",
    "GasSource",
    "Gather",
    "Grains",
    "Graph",
    "Gravitation",
    "Gravity",
    "GridFlow",
    "Ground",
    "Gusts",
    "HardSpheres",
    "Hemisphere",
    "Hills",
    "Hinge",
    "ImageFigure",
    "ImageShape",
    "Label",
    "LayerStrength",
    "Line",
    "LineShape",
    "LineSlide",
    "Linear",
    "Liquid",
    "Load",
    "Magnetic",
    "Material",
    "Measure",
    "MeshBody",
    "MeshCollider",
    "MeshFigure",
    "MeshParticle",
    "MeshSlide",
    "MeshSurface",
    "Motor",
    "Network",
    "OnLine",
    "OnPlane",
    "OnSphere",
    "Orbit",
    "OrbitingDisc",
    "Oscillate",
    "Picture",
    "Planarizing",
    "Plane",
    "PlaneSlide",
    "Play",
    "Plot",
    "Plummer",
    "Point",
    "Points",
    "QuadraticDrag",
    "Render",
    "Ribbon",
    "Rigid",
    "RigidBox",
    "RigidCapsule",
    "RigidCylinder",
    "RigidMesh",
    "RigidSphere",
    "Ring",
    "Rope",
    "Ruler",
    "Sand",
    "Scene",
    "Seam",
    "SetForce",
    "SetLength",
    "ShearFlow",
    "Shift",
    "Simulation",
    "Sky",
    "Skyline",
    "Slider",
    "Sound",
    "Sphere",
    "SphereFlow",
    "SphereRegion",
    "SphereShape",
    "Spline",
    "Sprite",
    "Stokes",
    "Strand",
    "Streak",
    "Streaks",
    "Stroboscope",
    "Sun",
    "Surface",
    "Terrain",
    "TextFigure",
    "TextShape",
    "Tie",
    "Track",
    "Trail",
    "Trees",
    "Tubes",
    "Turbulence",
    "UniformFlow",
    "VolumeLook",
    "Vortex",
    "Walkers",
    "Wall",
    "Windows",
]
