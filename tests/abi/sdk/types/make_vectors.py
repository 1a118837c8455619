"""Writes vectors.txt: a checksum of what the `gguf` package decodes from seeded random blocks of each type.

Run it without arguments. types_test.c makes the same blocks, enough of them to meet every codebook entry.
"""

from pathlib import Path

import gguf
import numpy as np
from numpy.typing import NDArray

TYPES = (
    "F32 F16 BF16 Q4_0 Q4_1 Q5_0 Q5_1 Q8_0 Q2_K Q3_K Q4_K Q5_K Q6_K "
    "IQ1_S IQ1_M IQ2_XXS IQ2_XS IQ2_S IQ3_XXS IQ3_S IQ4_NL IQ4_XS MXFP4"
)
BLOCK_COUNT = 2048
CANONICAL_NAN = 0x7FC00000


def random_bytes(seed: int, count: int) -> NDArray[np.uint8]:
    """The low byte of each number that tests/support/random.h draws."""
    bits = np.uint64(seed) + np.arange(1, count + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.asarray(bits ^ (bits >> np.uint64(31)), dtype=np.uint64).astype(np.uint8)


def checksum(weights: NDArray[np.float32]) -> int:
    """FNV-1a over the weights' bits, with all zeros alike and all NaNs alike."""
    words = np.where(np.isnan(weights), CANONICAL_NAN, np.where(weights == 0, 0, weights.view(np.uint32)))
    state = 0xCBF29CE484222325
    for word in words.ravel().tolist():
        state = (state ^ word) * 0x100000001B3 % 2**64
    return state


def describe(name: str) -> str:
    kind = gguf.GGMLQuantizationType[name]
    block_weights, block_bytes = gguf.GGML_QUANT_SIZES[kind]
    blocks = random_bytes(kind.value, BLOCK_COUNT * block_bytes)
    with np.errstate(all="ignore"):
        weights = gguf.quants.dequantize(blocks, kind)
    return f"{name} {kind.value} {block_weights} {block_bytes} {checksum(weights):016x}\n"


if __name__ == "__main__":
    Path(__file__).with_name("vectors.txt").write_text("".join(map(describe, TYPES.split())))
