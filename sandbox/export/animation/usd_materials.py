"""A part's finish as a `UsdPreviewSurface`. It needs the `usd` extra."""

from typing import Any

from pxr import Gf, Sdf, UsdShade

from sandbox.export.animation.parts import Finish, Texture
from sandbox.export.animation.usd_stage import Stage

_TYPES = Sdf.ValueTypeNames


class Material:
    """Its colour is a texture's, if its first finish has one, or else the prim's `displayColor`."""

    def __init__(self, stage: Stage, owner: Any, finish: Finish) -> None:
        self._stage, self._finish = stage, finish
        self._material = stage.define(UsdShade.Material, owner.GetName(), stage.materials)
        self._surface = self._shader("surface", "UsdPreviewSurface")
        output = self._surface.CreateOutput("surface", _TYPES.Token)
        self._material.CreateSurfaceOutput().ConnectToSource(output)
        if finish.texture:
            self._picture = self._shader("picture", "UsdUVTexture")
            uv = self._reader("st", "float2", _TYPES.Float2)
            self._picture.CreateInput("st", _TYPES.Float2).ConnectToSource(uv)
            self._picture.CreateInput("sourceColorSpace", _TYPES.Token).Set("sRGB")
            color = self._picture.CreateOutput("rgb", _TYPES.Float3)
            if finish.texture.cutoff:
                self._connect(
                    "opacity", _TYPES.Float, self._picture.CreateOutput("a", _TYPES.Float)
                )
        else:
            color = self._reader("displayColor", "float3", _TYPES.Float3)
        if finish.is_blended:
            opacity = self._reader("displayOpacity", "float", _TYPES.Float)
            self._connect("opacity", _TYPES.Float, opacity)
        if finish.is_lit:
            self._connect("diffuseColor", _TYPES.Color3f, color)
        else:
            self._surface.CreateInput("diffuseColor", _TYPES.Color3f).Set(Gf.Vec3f(0))
            self._connect("emissiveColor", _TYPES.Color3f, color)
        self._write(finish)
        self.bind(owner)

    def bind(self, prim: Any) -> None:
        UsdShade.MaterialBindingAPI.Apply(prim).Bind(self._material)

    def update(self, finish: Finish) -> None:
        if finish != self._finish:
            self._finish = finish
            self._write(finish)

    def _write(self, finish: Finish) -> None:
        self._set(self._surface, "roughness", _TYPES.Float, finish.roughness)
        self._set(self._surface, "metallic", _TYPES.Float, float(finish.metal))
        if finish.is_lit:
            self._set(self._surface, "emissiveColor", _TYPES.Color3f, Gf.Vec3f(*finish.emission))
        if finish.texture:
            self._write_texture(finish.texture)
            self._set(self._picture, "scale", _TYPES.Float4, Gf.Vec4f(*finish.color, 1))

    def _write_texture(self, texture: Texture) -> None:
        self._set(self._picture, "file", _TYPES.Asset, self._stage.picture(texture.png))
        for axis in ("wrapS", "wrapT"):
            self._set(self._picture, axis, _TYPES.Token, "repeat" if texture.is_tiled else "clamp")
        if texture.cutoff:
            self._set(self._surface, "opacityThreshold", _TYPES.Float, texture.cutoff)

    def _set(self, shader: Any, name: str, kind: Any, value: object) -> None:
        self._stage.update(shader.CreateInput(name, kind).GetAttr(), value)

    def _connect(self, name: str, kind: Any, source: Any) -> None:
        self._surface.CreateInput(name, kind).ConnectToSource(source)

    def _shader(self, name: str, identifier: str) -> Any:
        shader = self._stage.define(UsdShade.Shader, name, self._material.GetPrim())
        shader.CreateIdAttr(identifier)
        return shader

    def _reader(self, primvar: str, suffix: str, kind: Any) -> Any:
        reader = self._shader(primvar, f"UsdPrimvarReader_{suffix}")
        reader.CreateInput("varname", _TYPES.String).Set(primvar)
        return reader.CreateOutput("result", kind)
