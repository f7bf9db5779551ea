"""The parts of XPBD that bodies, grains and liquids have in common."""
