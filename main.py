"""Runs the sandbox from a clone. If this Python lacks its libraries, they are installed in `.venv`.

Once installed, `python -m sandbox` and `particle-sandbox` are the same command.
"""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
_LIBRARIES = """PIL charset_normalizer cloudpickle ezdxf filelock imgui_bundle moderngl numba
    platformdirs psutil pydantic pygame pyglm rich scipy typer"""


def prepared_python(*groups: str) -> Path:
    """The Python of `.venv`, with the project and these dependency groups installed."""
    if sys.hexversion < 0x030B0000:
        sys.exit("Particle Sandbox needs Python 3.11 or later.")
    import tomllib

    python = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    project = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    receipt = VENV / f"installed-{hashlib.sha256(f'{groups}{project}'.encode()).hexdigest()[:12]}"
    if receipt.exists() and python.exists():
        return python
    print(f"Installing into {VENV}. This happens once, and takes a minute or two.", file=sys.stderr)
    # This also mends an environment that uv made, which has no pip.
    if subprocess.call([sys.executable, "-m", "venv", VENV]):
        sys.exit("Python could not make it. On Debian or Ubuntu: sudo apt install python3-venv")
    declared = tomllib.loads(project)
    extras = [each for name in groups for each in declared["dependency-groups"][name]]
    extras += (
        [] if shutil.which("ffmpeg") else declared["project"]["optional-dependencies"]["video"]
    )
    if subprocess.call([python, "-m", "pip", "install", "--quiet", "--editable", ROOT, *extras]):
        sys.exit("The installation failed, for the reason above.")
    receipt.touch()
    return python


if __name__ == "__main__":
    if not all(map(find_spec, _LIBRARIES.split())):
        command = [str(prepared_python()), "-m", "sandbox", *sys.argv[1:]]
        if os.name == "nt":  # There `execv` would hand the console back at once.
            signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is the command's to handle.
            sys.exit(subprocess.call(command))
        os.execv(command[0], command)

    from sandbox.cli import main

    main()
