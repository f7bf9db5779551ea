"""Paths to values, such as `emitters.spray.bursts[0].count`: TOML dotted keys, with indices."""

import functools
import json
import re
import tomllib

from sandbox.errors import Problem, SceneError

Keys = tuple[str | int, ...]

_KEY = r"""(?P<key>"(?:[^"\\]|\\.)*"|'[^']*'|[^.\[\]"']+?)"""
_PART = re.compile(rf"\s*{_KEY}\s*(?P<indices>(?:\[\d+\])*)\s*(?:\.(?=.)|\Z)")


def parse(path: str) -> Keys:
    if keys := isinstance(path, str) and _parse(path):
        return keys
    raise SceneError(Problem(str(path), "expected a path such as emitters.spray.rate"))


@functools.lru_cache(maxsize=4096)
def _parse(path: str) -> Keys | None:
    keys: list[str | int] = []
    at = 0
    while part := _PART.match(path, at):
        key, at = part["key"], part.end()
        try:
            keys.append(tomllib.loads(f"key = {key}")["key"] if key[0] in "\"'" else key)
        except tomllib.TOMLDecodeError:
            break
        keys += map(int, re.findall(r"\d+", part["indices"]))
        if at == len(path):
            return tuple(keys)
    return None


def text(keys: Keys) -> str:
    return "".join(map(_part, keys)).removeprefix(".")


def _part(key: str | int) -> str:
    if isinstance(key, int):
        return f"[{key}]"
    return f".{key}" if re.fullmatch(r"[\w-]+", key) else f".{json.dumps(key, ensure_ascii=False)}"
