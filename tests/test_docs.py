import re
from pathlib import Path

import pytest

import sandbox
from sandbox.forces import FORCES
from tests import reference

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_reference_is_current():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.page(), "run `tests/run gallery`"


def test_the_gallery_shows_every_scene():
    shown = re.findall(
        r"docs/gallery/([\w-]+)\.jpg", (ROOT / "README.md").read_text(encoding="utf-8")
    )
    assert set(shown) == set(sandbox.bundled())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(FORCES, "_kinds", dict(FORCES))
    text, names = page.read_text(encoding="utf-8"), {}
    assert all((page.parent / link).exists() for link in re.findall(r"\]\(([^)#]+)", text))
    for language, code in re.findall(r"```(toml|python)\n(.*?)```", text, re.DOTALL):
        if language == "toml":
            sandbox.World(sandbox.loads(code)).step()
        else:
            exec(code, names)
