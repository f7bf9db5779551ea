"""Constants of nature, after CODATA 2018."""

GRAVITATION = 6.6743e-11  # m³/(kg s²)
COULOMB = 8.9875517923e9  # N m²/C²
