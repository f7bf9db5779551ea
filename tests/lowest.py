"""The tests, on the lowest version of each dependency that `pyproject.toml` allows."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
VENV = ROOT / ".venv-lowest"
# Not the whole `test` group, as its linters may need newer libraries than the project does.
TOOLS = ["jsonschema", "pygltflib", "pytest", "pytest-xdist", "tinyvdb", "tomlkit", "uv"]


def uv(*arguments):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", "--no-config", *arguments], check=True)


def lowest_pins(file):
    """Writes them as constraints. After Python 3.11, they are the lowest that have wheels."""
    file.unlink(missing_ok=True)  # Or uv would prefer the versions in it.
    options = "--all-extras", "--resolution=lowest-direct", "--only-binary=:all:", "--no-deps"
    uv("pip", "compile", ROOT / "pyproject.toml", "--python", sys.executable, *options, "-o", file)
    return file


def main(arguments):
    uv("venv", "--clear", "--python", sys.executable, VENV)
    pins = lowest_pins(VENV / "pins.txt")
    uv("pip", "install", "--python", VENV, "-c", pins, "--editable", f"{ROOT}[usd,video]", *TOOLS)
    python = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    return subprocess.call([python, "-m", "pytest", "-q", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
