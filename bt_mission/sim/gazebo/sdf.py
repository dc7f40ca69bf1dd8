"""Pieces of SDF, as text."""

from collections.abc import Sequence
from typing import NamedTuple

Vector = Sequence[float]


def tag(kind: str, *content: object, **attributes: str) -> str:
    opening = " ".join([kind, *(f'{key}="{value}"' for key, value in attributes.items())])
    return f"<{opening}>{''.join(map(_text, content))}</{kind}>\n"


def _text(content: object) -> str:
    if isinstance(content, tuple):
        return " ".join(map(str, content))
    return str(content).lower() if isinstance(content, bool) else str(content)


def values(**children: object) -> str:
    return "".join(tag(name, value) for name, value in children.items())


def at(x: float = 0.0, y: float = 0.0, z: float = 0.0, yaw: float = 0.0) -> str:
    return tag("pose", (x, y, z, 0, 0, yaw))


def system(name: str, *content: str, **settings: object) -> str:
    """One of Gazebo's own systems, such as DiffDrive."""
    words = "".join(f"-{letter.lower()}" if letter.isupper() else letter for letter in name)
    library = "-linearbatteryplugin" if name == "LinearBatteryPlugin" else words
    identity = {"filename": f"gz-sim{library}-system", "name": f"gz::sim::systems::{name}"}
    return tag("plugin", *content, values(**settings), **identity)


class Shape(NamedTuple):
    """A primitive, placed in its link."""

    geometry: str
    pose: str = at()

    def visual(self, name: str, colour: Vector) -> str:
        material = tag("material", values(ambient=(*colour, 1), diffuse=(*colour, 1)))
        return tag("visual", self.pose, tag("geometry", self.geometry), material, name=name)

    def collision(self, name: str, friction: float = 1.0) -> str:
        surface = tag("surface", tag("friction", tag("ode", values(mu=friction, mu2=friction))))
        return tag("collision", self.pose, tag("geometry", self.geometry), surface, name=name)

    def solid(self, name: str, colour: Vector, friction: float = 1.0) -> str:
        return self.visual(f"{name}_visual", colour) + self.collision(name, friction)


def box(x: float, y: float, z: float, pose: str = at()) -> Shape:
    return Shape(tag("box", values(size=(x, y, z))), pose)


def sphere(radius: float, pose: str = at()) -> Shape:
    return Shape(tag("sphere", values(radius=radius)), pose)


def cylinder(radius: float, length: float, pose: str = at()) -> Shape:
    return Shape(tag("cylinder", values(radius=radius, length=length)), pose)


def inertial(mass: float, size: Vector, pose: str = at()) -> str:
    """That of a solid box."""
    x, y, z = (mass * side * side / 12 for side in size)
    inertia = tag("inertia", values(ixx=y + z, iyy=x + z, izz=x + y))
    return tag("inertial", pose, values(mass=mass), inertia)
