"""Reading the model that each of an emitter's particles is drawn as."""

from pathlib import Path
from typing import Annotated

from sandbox import limits
from sandbox.geometry.models import MODEL_FILE, read_model
from sandbox.geometry.textured_models import TexturedMesh, textured
from sandbox.schema.assets import Asset, read_with


def _read(path: Path) -> TexturedMesh:
    model, most = read_model(path), limits.PARTICLE_TRIANGLES
    if (count := len(model.triangles)) > most:
        raise ValueError(f"it has {count:,} triangles, and the limit for a particle is {most:,}")
    return textured(model, path)


ParticleModelFile = Annotated[Asset[TexturedMesh], read_with(_read), MODEL_FILE]
