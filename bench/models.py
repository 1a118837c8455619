#!/usr/bin/env python3
"""Makes GGUF files for timing: the shapes and tensor types of published models, with random weights."""

import argparse
import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import random_gguf
from random_gguf import Int32, Tensor, Value

NORMAL_TOKEN, CONTROL_TOKEN = Int32(1), Int32(3)


@dataclass(frozen=True)
class Sizes:
    layers: int
    width: int
    hidden: int  # of a feed-forward network, or of an expert
    heads: int
    cached_heads: int
    head: int
    tokens: int


def vocabulary(size: int) -> dict[str, Value]:
    """Bytes as GPT-2 spells them, one merge, filler, and a token that both begins and ends a text."""
    printable = [code for code in range(256) if chr(code).isprintable() and code != ord(" ")]
    spelled = [chr(code) for code in printable] + [chr(256 + i) for i in range(256 - len(printable))]
    filler = [f"word{number}" for number in range(size - len(spelled) - 2)]
    return {
        "tokenizer.ggml.model": "gpt2",
        "tokenizer.ggml.pre": "gpt-2",
        "tokenizer.ggml.tokens": [*spelled, "th", *filler, "<|endoftext|>"],
        "tokenizer.ggml.token_type": [NORMAL_TOKEN] * (size - 1) + [CONTROL_TOKEN],
        "tokenizer.ggml.merges": ["t h"],
        "tokenizer.ggml.bos_token_id": size - 1,
        "tokenizer.ggml.eos_token_id": size - 1,
    }


class Model:
    """A file in the making. Tensors go to the layer that was last entered."""

    def __init__(self, architecture: str, sizes: Sizes, usual_type: str, table_type: str) -> None:
        self.architecture, self.sizes, self.usual_type = architecture, sizes, usual_type
        self.prefix, self.sensitive_type = "", usual_type
        self.tensors: list[Tensor] = []
        self.keys: dict[str, Value] = {
            "block_count": sizes.layers,
            "context_length": 32768,
            "embedding_length": sizes.width,
            "feed_forward_length": sizes.hidden,
            "attention.head_count": sizes.heads,
            "attention.head_count_kv": sizes.cached_heads,
            "attention.key_length": sizes.head,
            "attention.value_length": sizes.head,
            "attention.layer_norm_rms_epsilon": 1e-6,
            "rope.freq_base": 1e6,
        }
        self.random("token_embd.weight", table_type, sizes.tokens, sizes.width)
        self.norms(sizes.width, "output_norm")

    def enter(self, layer: int) -> None:
        """Q4_K_M gives values and down projections 6 bits at both ends of the model, and in a third of the rest."""
        first, end = self.sizes.layers // 8, self.sizes.layers * 7 // 8
        is_plain = first <= layer < end and (layer - first) % 3 != 2
        self.prefix = f"blk.{layer}."
        self.sensitive_type = "Q6_K" if self.usual_type == "Q4_K" and not is_plain else self.usual_type

    def random(self, name: str, tensor_type: str, *shape: int) -> None:
        self.tensors.append(Tensor(self.prefix + name, tensor_type, shape))

    def fixed(self, name: str, numbers: list[float]) -> None:
        self.tensors.append(Tensor(self.prefix + name, "F32", (len(numbers),), numbers))

    def norms(self, width: int, *names: str) -> None:
        for name in names:
            self.fixed(f"{name}.weight", [1.0] * width)

    def attention(self, head: int, queries_per_head: int = 1) -> None:
        sizes = self.sizes
        self.random("attn_q.weight", self.usual_type, queries_per_head * sizes.heads * head, sizes.width)
        self.random("attn_k.weight", self.usual_type, sizes.cached_heads * head, sizes.width)
        self.random("attn_v.weight", self.sensitive_type, sizes.cached_heads * head, sizes.width)
        self.random("attn_output.weight", self.usual_type, sizes.width, sizes.heads * head)

    def feed_forward(self, hidden: int, suffix: str = "", experts: tuple[int, ...] = (), only_type: str = "") -> None:
        for name in ("gate", "up"):
            self.random(f"ffn_{name}{suffix}.weight", only_type or self.usual_type, *experts, hidden, self.sizes.width)
        self.random(f"ffn_down{suffix}.weight", only_type or self.sensitive_type, *experts, self.sizes.width, hidden)

    def write(self, path: Path, repeating: bool = False) -> None:
        metadata: dict[str, Value] = {"general.architecture": self.architecture, "general.name": path.stem}
        metadata |= {f"{self.architecture}.{key}": value for key, value in self.keys.items()}
        random_gguf.write(path, metadata | vocabulary(self.sizes.tokens), self.tensors, repeating)


def dense(architecture: str, sizes: Sizes, usual_type: str) -> Model:
    model = Model(architecture, sizes, usual_type, "Q8_0" if usual_type == "Q8_0" else "Q6_K")
    if architecture == "llama":
        model.keys["rope.dimension_count"] = sizes.head
        model.norms(sizes.head // 2, "rope_freqs")
    for layer in range(sizes.layers):
        model.enter(layer)
        model.norms(sizes.width, "attn_norm", "ffn_norm")
        if architecture == "qwen3":
            model.norms(sizes.head, "attn_q_norm", "attn_k_norm")
        model.attention(sizes.head)
        model.feed_forward(sizes.hidden)
    return model


def gptoss(sizes: Sizes, experts: int) -> Model:
    model = Model("gpt-oss", sizes, "Q8_0", "Q8_0")
    model.keys |= {
        "expert_count": experts,
        "expert_used_count": 4,
        "expert_feed_forward_length": sizes.hidden,
        "attention.sliding_window": 128,
        "rope.scaling.type": "yarn",
        "rope.scaling.factor": 8.0,
        "rope.scaling.original_context_length": 4096,
    }
    model.random("output.weight", "Q8_0", sizes.tokens, sizes.width)
    for layer in range(sizes.layers):
        model.enter(layer)
        model.norms(sizes.width, "attn_norm", "post_attention_norm")
        model.norms(sizes.heads, "attn_sinks")
        first_matrix = len(model.tensors)
        model.attention(sizes.head)
        model.random("ffn_gate_inp.weight", "F32", experts, sizes.width)
        model.feed_forward(sizes.hidden, "_exps", (experts,), "MXFP4")
        for matrix in model.tensors[first_matrix:]:
            zeros = [0.0] * math.prod(matrix.shape[:-1])
            model.tensors.append(Tensor(matrix.name.replace(".weight", ".bias"), "F32", matrix.shape[:-1], zeros))
    return model


def gemma4(sizes: Sizes, sharing_layers: int, layer_input: int) -> Model:
    """Every fifth layer sees all tokens, with `sizes.head`. The others have a window, and heads of half that."""
    model = Model("gemma4", sizes, "Q4_K", "Q4_K")
    windowed = [(layer + 1) % 5 != 0 for layer in range(sizes.layers)]
    hidden = [sizes.hidden] * (sizes.layers - sharing_layers) + [2 * sizes.hidden] * sharing_layers
    model.keys |= {
        "feed_forward_length": [Int32(size) for size in hidden],
        "embedding_length_per_layer_input": layer_input,
        "final_logit_softcapping": 30.0,
        "attention.shared_kv_layers": sharing_layers,
        "attention.sliding_window": 512,
        "attention.sliding_window_pattern": windowed,
        "attention.key_length_swa": sizes.head // 2,
        "attention.value_length_swa": sizes.head // 2,
        "rope.dimension_count": sizes.head,
        "rope.dimension_count_swa": sizes.head // 2,
        "rope.freq_base_swa": 1e4,
    }
    model.random("per_layer_token_embd.weight", "Q5_K", sizes.tokens, sizes.layers * layer_input)
    model.random("per_layer_model_proj.weight", "BF16", sizes.layers * layer_input, sizes.width)
    model.norms(layer_input, "per_layer_proj_norm")
    model.fixed("rope_freqs.weight", [1.0 if 8 * pair < sizes.head else 1e30 for pair in range(sizes.head // 2)])
    for layer in range(sizes.layers):
        head = sizes.head // 2 if windowed[layer] else sizes.head
        model.enter(layer)
        model.norms(sizes.width, "attn_norm", "post_attention_norm", "ffn_norm", "post_ffw_norm", "post_norm")
        model.norms(head, "attn_q_norm")
        model.fixed("attn_k_norm.weight", [1 / math.sqrt(head)] * head)  # nothing else scales the scores
        model.fixed("layer_output_scale.weight", [0.5])
        model.attention(head)
        model.feed_forward(hidden[layer])
        model.random("inp_gate.weight", "F32", layer_input, sizes.width)
        model.random("proj.weight", "F32", sizes.width, layer_input)
    return model


def delta_rule(model: Model, key_heads: int, value_heads: int, head: int) -> None:
    width, channels = model.sizes.width, (2 * key_heads + value_heads) * head
    model.keys |= {
        "ssm.conv_kernel": 4,
        "ssm.state_size": head,
        "ssm.group_count": key_heads,
        "ssm.time_step_rank": value_heads,
        "ssm.inner_size": value_heads * head,
    }
    model.random("attn_qkv.weight", model.sensitive_type, channels, width)
    model.random("attn_gate.weight", model.usual_type, value_heads * head, width)
    model.random("ssm_alpha.weight", model.usual_type, value_heads, width)
    model.random("ssm_beta.weight", model.usual_type, value_heads, width)
    model.random("ssm_conv1d.weight", "F32", channels, 4)
    model.random("ssm_dt.bias", "F32", value_heads)
    model.fixed("ssm_a", [-(number + 1) / value_heads for number in range(value_heads)])
    model.norms(head, "ssm_norm")
    model.random("ssm_out.weight", model.usual_type, width, value_heads * head)


def qwen35moe(sizes: Sizes, experts: int) -> Model:
    model = Model("qwen35moe", sizes, "Q4_K", "Q4_K")
    model.keys |= {
        "expert_count": experts,
        "expert_used_count": 8,
        "expert_feed_forward_length": sizes.hidden,
        "expert_shared_feed_forward_length": sizes.hidden,
        "full_attention_interval": 4,
        "rope.dimension_count": 64,
        "rope.dimension_sections": [Int32(pairs) for pairs in (11, 11, 10, 0)],
    }
    model.random("output.weight", "Q6_K", sizes.tokens, sizes.width)
    for layer in range(sizes.layers):
        model.enter(layer)
        model.norms(sizes.width, "attn_norm", "post_attention_norm")
        if (layer + 1) % 4 == 0:
            model.norms(sizes.head, "attn_q_norm", "attn_k_norm")
            model.attention(sizes.head, queries_per_head=2)  # the second is a gate
        else:
            delta_rule(model, sizes.heads, 2 * sizes.heads, sizes.head // 2)
        model.random("ffn_gate_inp.weight", "F32", experts, sizes.width)
        model.random("ffn_gate_inp_shexp.weight", "F32", sizes.width)
        model.feed_forward(sizes.hidden, "_exps", (experts,))
        model.feed_forward(sizes.hidden, "_shexp")
    return model


MODELS: dict[str, Callable[[], Model]] = {
    "qwen3-0.6b-q8_0": lambda: dense("qwen3", Sizes(28, 1024, 3072, 16, 8, 128, 151936), "Q8_0"),
    "qwen3-0.6b-q4_k_m": lambda: dense("qwen3", Sizes(28, 1024, 3072, 16, 8, 128, 151936), "Q4_K"),
    "llama-1b-q4_0": lambda: dense("llama", Sizes(16, 2048, 8192, 32, 8, 64, 128256), "Q4_0"),
    "qwen3-4b-q4_k_m": lambda: dense("qwen3", Sizes(36, 2560, 9728, 32, 8, 128, 151936), "Q4_K"),
    "gemma4-e2b-q4_k_m": lambda: gemma4(Sizes(35, 1536, 6144, 8, 1, 512, 262144), 20, 256),
    "gptoss-20b-4l-mxfp4": lambda: gptoss(Sizes(4, 2880, 2880, 64, 8, 64, 201088), 32),
    "qwen35moe-35b-4l-q4_k_m": lambda: qwen35moe(Sizes(4, 2048, 512, 16, 2, 256, 248320), 256),
}

# Only made when named.
LARGE_MODELS: dict[str, Callable[[], Model]] = {
    "llama-7b-q4_0": lambda: dense("llama", Sizes(32, 4096, 11008, 32, 32, 128, 32000), "Q4_0"),
}


def main() -> None:
    known = MODELS | LARGE_MODELS
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Names: {', '.join(known)}.")
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="files that are already there are kept")
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: the first seven, which take 13 GB")
    parser.add_argument("--repeating", action="store_true", help="repeat the weights, so that the files compress")
    options = parser.parse_args()
    for name in set(options.names) - set(known):
        parser.error(f"no model is named {name}; the names are {', '.join(known)}")
    try:
        options.folder.mkdir(parents=True, exist_ok=True)
        for name in options.names or MODELS:
            path = options.folder / f"{name}.gguf"
            if not path.exists():
                known[name]().write(path, options.repeating)
            print(path, flush=True)
    except OSError as error:
        sys.exit(f"models.py: {error}")


if __name__ == "__main__":
    main()
