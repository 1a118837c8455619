"""A GGUF writer. The gguf package will not do, since it refuses the tensor type of Ollama's gpt-oss files."""

import struct
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import Any

import numpy as np

from .common import Floats, Json

ALIGNMENT = 32
STRING, ARRAY = 8, 9
NUMBER_TYPES = {"uint16": 2, "uint32": 4, "int32": 5, "float32": 6, "bool": 7}
ALWAYS_F32 = (".bias", "ffn_gate_inp.weight", "ssm_conv1d.weight")


class Type(IntEnum):
    F32 = 0
    F16 = 1
    OLLAMA_MXFP4 = 4
    BF16 = 30
    MXFP4 = 39


FILE_TYPES = {Type.F32: 0, Type.F16: 1, Type.BF16: 32}


@dataclass(frozen=True)
class Stored:
    """A tensor as the file holds it. The shape is in numpy's order."""

    type: Type
    shape: tuple[int, ...]
    data: bytes


def store(values: Floats, kind: Type) -> Stored:
    if kind == Type.BF16:
        data = (np.ascontiguousarray(values).view(np.uint32) >> 16).astype("<u2").tobytes()
    else:
        data = values.astype({Type.F32: "<f4", Type.F16: "<f2"}[kind]).tobytes()
    return Stored(kind, values.shape, data)


@dataclass
class Gguf:
    """`settings` are the keys under the architecture's name. A tensor in `stored` replaces its namesake."""

    architecture: str
    settings: Json
    metadata: Json
    tensors: dict[str, Floats]
    stored: dict[str, Stored] = field(default_factory=dict)

    def write(self, path: Path, matrices: Type) -> None:
        _write_file(path, self._keys(matrices), self._stored_tensors(matrices))

    def write_parts(self, stem: Path, matrices: Type, count: int) -> None:
        tensors = list(self._stored_tensors(matrices).items())
        for part in range(count):
            keys = self._keys(matrices) if part == 0 else {}
            keys["split.no"] = np.uint16(part)
            keys["split.count"] = np.uint16(count)
            keys["split.tensors.count"] = np.int32(len(tensors))
            share = tensors[len(tensors) * part // count : len(tensors) * (part + 1) // count]
            _write_file(stem.with_name(f"{stem.name}-{part + 1:05}-of-{count:05}.gguf"), keys, dict(share))

    def rename(self, old: str, new: str) -> None:
        """Replaces `old` in the names of all tensors."""
        self.tensors = {name.replace(old, new): values for name, values in self.tensors.items()}

    def _keys(self, matrices: Type) -> Json:
        general = {"general.architecture": self.architecture, "general.file_type": FILE_TYPES[matrices]}
        return general | {f"{self.architecture}.{key}": value for key, value in self.settings.items()} | self.metadata

    def _stored_tensors(self, matrices: Type) -> dict[str, Stored]:
        return {
            name: store(values, Type.F32 if values.ndim == 1 or name.endswith(ALWAYS_F32) else matrices)
            for name, values in self.tensors.items()
        } | self.stored


def _string(text: str) -> bytes:
    data = text.encode()
    return struct.pack("<Q", len(data)) + data


def _value(value: Any) -> bytes:
    """Numpy's values keep their type. Python's integers become u32, or i32 in a list, as in llama.cpp's files."""
    if isinstance(value, str):
        return struct.pack("<I", STRING) + _string(value)
    if isinstance(value, list) and isinstance(value[0], str):
        return struct.pack("<IIQ", ARRAY, STRING, len(value)) + b"".join(map(_string, value))
    numbers = np.asarray(value)
    if numbers.dtype == np.int64:
        numbers = numbers.astype(np.int32 if numbers.ndim else np.uint32)
    elif numbers.dtype == np.float64:
        numbers = numbers.astype(np.float32)
    kind = NUMBER_TYPES[numbers.dtype.name]
    head = struct.pack("<IIQ", ARRAY, kind, numbers.size) if numbers.ndim else struct.pack("<I", kind)
    return head + numbers.tobytes()


def _padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % ALIGNMENT)


def _write_file(path: Path, keys: Json, tensors: dict[str, Stored]) -> None:
    header = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(keys))
    header += b"".join(_string(key) + _value(value) for key, value in keys.items())
    body = bytearray()
    for name, tensor in tensors.items():
        rank = len(tensor.shape)
        header += _string(name) + struct.pack(f"<I{rank}QIQ", rank, *reversed(tensor.shape), tensor.type, len(body))
        body += _padded(tensor.data)
    path.write_bytes(_padded(header) + body)
