"""Random weights under which every part of a model matters."""

import re
import zlib
from collections.abc import Callable, Mapping
from typing import TypeAlias

import numpy as np
import torch

from .common import Floats, Model

Shaper: TypeAlias = Callable[[Floats], Floats]
"""Turns standard normal noise into a weight."""

Shapers: TypeAlias = Mapping[str, Shaper]
"""Keyed by a pattern to search for in a weight's name. The first that matches is used."""

SMALLEST_NORMAL_F16 = 2.0**-14


def generator(label: str) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(label.encode()))


def around(centre: float, reach: float) -> Shaper:
    return lambda noise: (centre + reach * np.tanh(noise)).astype(np.float32)


def matrix(gain: float) -> Shaper:
    """Inputs of size 1 give outputs of size `gain`."""
    return lambda noise: noise * np.float32(gain / np.sqrt(noise.shape[-1]))


DEFAULTS: Shapers = {
    r"bias$": around(0, 0.5),
    r"norm|ln_|scale$|scalar$": around(1, 0.5),
    r"[qk]_proj|mlp\.gate\.|router": matrix(1.4),
    r"": matrix(1),
}


def _exact_in_16_bits(values: Floats) -> torch.Tensor:
    """Rounds to numbers that both F16 and BF16 hold, so that one set of logits serves for every file."""
    rounded = torch.as_tensor(values).bfloat16().float()
    return torch.where(rounded.abs() < SMALLEST_NORMAL_F16, 0.0, rounded)


def randomise(model: Model, seed: str, shapers: Shapers) -> None:
    rules = [*shapers.items(), *DEFAULTS.items()]
    for name, tensor in model.state_dict().items():
        noise = generator(f"{seed}/{name}").standard_normal(tuple(tensor.shape), dtype=np.float32)
        shaper = next(shaper for pattern, shaper in rules if re.search(pattern, name))
        tensor.copy_(_exact_in_16_bits(shaper(noise)))
