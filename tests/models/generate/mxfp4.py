"""MXFP4: blocks of 32 four-bit floats that share a power of two."""

from dataclasses import dataclass

import numpy as np

from .common import Bytes, Floats
from .gguf_file import Stored, Type

BLOCK = 32
EXPONENT_BIAS = 127
SIGN = 8
MAGNITUDES = np.array([0, 0.5, 1, 1.5, 2, 3, 4, 6], np.float32)


def _pack(low: Bytes, high: Bytes) -> Bytes:
    return np.asarray(low | high << 4, np.uint8)


@dataclass(frozen=True)
class Blocks:
    scales: Bytes  # [..., blocks]
    codes: Bytes  # [..., blocks, 32]

    @staticmethod
    def nearest(values: Floats) -> "Blocks":
        """Loses nothing if `values` came from blocks."""
        blocks = values.reshape(*values.shape[:-1], -1, BLOCK)
        exponents = np.ceil(np.log2(np.abs(blocks).max(axis=-1) / MAGNITUDES[-1]))
        scaled = np.abs(blocks) / np.exp2(exponents)[..., None]
        codes = np.abs(scaled[..., None] - MAGNITUDES).argmin(axis=-1) + SIGN * (blocks < 0)
        return Blocks((exponents + EXPONENT_BIAS).astype(np.uint8), codes.astype(np.uint8))

    def values(self) -> Floats:
        levels = np.concatenate([MAGNITUDES, -MAGNITUDES])
        blocks = levels[self.codes] * np.exp2(self.scales.astype(np.float32) - EXPONENT_BIAS)[..., None]
        return np.asarray(blocks.reshape(*self.scales.shape[:-1], -1), np.float32)

    def packed_by_neighbours(self) -> Bytes:
        """Byte i holds weights 2i and 2i + 1: the order of checkpoints and of Ollama's own type."""
        return _pack(self.codes[..., 0::2], self.codes[..., 1::2])

    def packed_by_halves(self) -> Bytes:
        """Byte i holds weights i and i + 16: llama.cpp's order."""
        return _pack(self.codes[..., : BLOCK // 2], self.codes[..., BLOCK // 2 :])


def store(values: Floats, kind: Type) -> Stored:
    blocks = Blocks.nearest(values)
    packed = blocks.packed_by_neighbours() if kind == Type.OLLAMA_MXFP4 else blocks.packed_by_halves()
    return Stored(kind, values.shape, np.concatenate([blocks.scales[..., None], packed], axis=-1).tobytes())
