"""GPT-2, for the example of an architecture that is built outside the project."""

from pathlib import Path

from .checkpoint import Recipe
from .vocabulary import Vocabulary, byte_level
from .weights import matrix

END = "<|endoftext|>"


def gpt2(case: Path) -> None:
    vocabulary = Vocabulary(byte_level("gpt-2", [END]), bos=END, eos=END)
    sizes = {"n_layer": 2, "n_embd": 36, "n_head": 3, "n_positions": 128, "layer_norm_epsilon": 0.005}
    shapers = {"c_attn.weight": matrix(2.4)}
    Recipe("GPT2LMHeadModel", vocabulary.config() | sizes, vocabulary, shapers=shapers).make(case)


CASES = {"gpt2": gpt2}
