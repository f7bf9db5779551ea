"""Other people's files, which may be beside a clone but are never in it."""

from pathlib import Path

import pytest

OTHERS_FILES = Path(__file__).parents[2] / "shared" / "data"
needs_others_files = pytest.mark.skipif(
    not OTHERS_FILES.is_dir(), reason="other people's files are not beside this clone"
)
