import sys
from pathlib import Path

from tests.bundled_sets import indoors, landscapes, outdoors
from tests.bundled_sets.builder import Builder

FOLDER = Path(__file__).parents[2] / "assets" / "sets"

for make in (*indoors.SETS, *outdoors.SETS, *landscapes.SETS):
    if make.__name__ in sys.argv[1:] or not sys.argv[1:]:
        make(builder := Builder())
        builder.write(FOLDER / f"{make.__name__.replace('_', '-')}.glb")
