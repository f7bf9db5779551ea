"""The bundled scenes as the home screen, the browser and N list them."""

import math
import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from sandbox.files.access import bundled_folder
from sandbox.scene.loading import BUNDLED_FOLDER, bundled


class Listing(NamedTuple):
    name: str
    title: str
    description: str
    category: str
    order: float
    has_only_particles: bool  # It has no body and no gas.

    @property
    def thumbnail(self) -> Path:
        return bundled_folder("assets") / "thumbnails" / f"{self.name}.jpg"


@cache
def categories() -> dict[str, list[Listing]]:
    """By `order`, and then by name. A category goes where its first scene does."""
    groups: dict[str, list[Listing]] = {}
    for listing in sorted(map(_listing, bundled()), key=lambda each: each.order):
        groups.setdefault(listing.category, []).append(listing)
    return groups


def listings() -> list[Listing]:
    return [listing for group in categories().values() for listing in group]


def _listing(name: str) -> Listing:
    """Only its text is read. Loading every scene would read all their models too."""
    table = tomllib.loads((BUNDLED_FOLDER / f"{name}.toml").read_text(encoding="utf-8"))
    title, about, category = (table.get(key, "") for key in ("title", "description", "category"))
    is_plain = not ("bodies" in table or "gases" in table)
    return Listing(name, title, about, category, table.get("order", math.inf), is_plain)
