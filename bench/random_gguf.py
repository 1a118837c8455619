"""Writes GGUF files whose weights are random bits under fixed scales, which cost as much to multiply as real ones."""

import math
import random
import struct
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

ALIGNMENT = 32
CHUNK_BYTES = 1 << 24
PERIOD_BYTES = 1 << 14  # within what gzip remembers
ARRAY = 9


class Int32(int):
    """A plain int is written as unsigned."""


Scalar = bool | int | float | str
Value = Scalar | Sequence[Scalar]

# Python's type: GGUF's number for it, and the format of struct.
SCALARS: dict[type, tuple[int, str]] = {int: (4, "I"), Int32: (5, "i"), float: (6, "f"), bool: (7, "?"), str: (8, "")}


class TensorType(NamedTuple):
    number: int
    block_weights: int
    block_bytes: int
    scales_at: int
    scales: Callable[[float], bytes]  # those that give a block's random levels a mean of 0 and this deviation


def halves(*factors: float) -> Callable[[float], bytes]:
    return lambda deviation: b"".join(struct.pack("<e", deviation * factor) for factor in factors)


def uniform_deviation(levels: int) -> float:
    return levels / math.sqrt(12)


def with_minimum(levels: int) -> Callable[[float], bytes]:
    """A weight is d * scale * level - dmin * minimum, with a scale and a minimum of 6 bits each."""
    mean_level = (levels - 1) / 2
    deviation = math.hypot(
        64 / math.sqrt(3) * uniform_deviation(levels), math.sqrt(2) * uniform_deviation(64) * mean_level
    )
    return halves(1 / deviation, mean_level / deviation)


def power_of_two(deviation: float) -> bytes:
    return bytes([127 + round(math.log2(deviation / 3))])  # the 16 levels of MXFP4 deviate by about 3


TYPES = {
    "F32": TensorType(0, 1, 4, 0, halves()),
    "BF16": TensorType(30, 1, 2, 0, halves()),
    "Q4_0": TensorType(2, 32, 18, 0, halves(1 / uniform_deviation(16))),
    "Q8_0": TensorType(8, 32, 34, 0, halves(1 / uniform_deviation(256))),
    "Q4_K": TensorType(12, 256, 144, 0, with_minimum(16)),
    "Q5_K": TensorType(13, 256, 176, 0, with_minimum(32)),
    "Q6_K": TensorType(14, 256, 210, 208, halves(1 / uniform_deviation(256) / uniform_deviation(64))),
    "MXFP4": TensorType(39, 32, 17, 0, power_of_two),
}


class Tensor(NamedTuple):
    name: str
    type: str
    shape: tuple[int, ...]  # the length of a row comes last
    numbers: Sequence[float] = ()  # of F32; random if empty

    @property
    def size(self) -> int:
        return math.prod(self.shape) // TYPES[self.type].block_weights * TYPES[self.type].block_bytes


def random_floats(count: int, width: int, deviation: float, generator: random.Random) -> bytes:
    """Both types end in a byte of sign and upper exponent. With that exponent fixed, magnitudes span two octaves."""
    data = bytearray(generator.randbytes(count * width))
    exponent = (127 + math.floor(math.log2(deviation))) // 2
    data[width - 1 :: width] = data[width - 1 :: width].translate(bytes(byte & 0x80 | exponent for byte in range(256)))
    return bytes(data)


def random_blocks(count: int, kind: TensorType, deviation: float, generator: random.Random) -> bytes:
    if kind.block_weights == 1:
        return random_floats(count, kind.block_bytes, deviation, generator)
    data = bytearray(generator.randbytes(count * kind.block_bytes))
    for at, byte in enumerate(kind.scales(deviation), kind.scales_at):
        data[at :: kind.block_bytes] = bytes([byte]) * count
    return bytes(data)


def chunks_of(tensor: Tensor, repeating: bool) -> Iterator[bytes]:
    """A random matrix keeps the size of what it multiplies."""
    if tensor.numbers:
        yield struct.pack(f"<{len(tensor.numbers)}f", *tensor.numbers)
        return
    kind = TYPES[tensor.type]
    generator = random.Random(tensor.name)
    blocks, at_once = tensor.size // kind.block_bytes, CHUNK_BYTES // kind.block_bytes
    for done in range(0, blocks, at_once):
        count = min(at_once, blocks - done)
        period = PERIOD_BYTES // kind.block_bytes - 1 if repeating else count
        pattern = random_blocks(period, kind, tensor.shape[-1] ** -0.5, generator)
        yield (pattern * math.ceil(count / period))[: count * kind.block_bytes]


def encode_scalar(value: Scalar) -> bytes:
    if isinstance(value, str):
        return struct.pack("<Q", len(value.encode())) + value.encode()
    return struct.pack("<" + SCALARS[type(value)][1], value)


def encode_value(value: Value) -> bytes:
    if isinstance(value, Scalar):
        return struct.pack("<I", SCALARS[type(value)][0]) + encode_scalar(value)
    return struct.pack("<IIQ", ARRAY, SCALARS[type(value[0])][0], len(value)) + b"".join(map(encode_scalar, value))


def padding(length: int) -> bytes:
    return bytes(-length % ALIGNMENT)


def write(path: Path, metadata: dict[str, Value], tensors: Sequence[Tensor], repeating: bool = False) -> None:
    """The file appears only once it is whole."""
    unfinished = path.with_name(path.name + ".part")
    with unfinished.open("wb") as file:
        file.write(b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(metadata)))
        for key, value in metadata.items():
            file.write(encode_scalar(key) + encode_value(value))
        offset = 0
        for tensor in tensors:
            rank, number = len(tensor.shape), TYPES[tensor.type].number
            file.write(encode_scalar(tensor.name))
            file.write(struct.pack(f"<I{rank}QIQ", rank, *reversed(tensor.shape), number, offset))
            offset += tensor.size + len(padding(tensor.size))
        for tensor in tensors:
            file.write(padding(file.tell()))
            file.writelines(chunks_of(tensor, repeating))
        file.write(padding(file.tell()))
    unfinished.replace(path)
