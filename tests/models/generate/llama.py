"""Llama 2 and 3, Mistral and Mixtral, which all have the architecture `llama` in GGUF."""

from pathlib import Path
from typing import Any

import numpy as np

from . import convert, ollama
from .checkpoint import PAST_TWO_PAGES, Checkpoint, Recipe, spell_as_transformers_4
from .common import Floats, Json
from .gguf_file import Gguf, Type
from .vocabulary import CHATML, Vocabulary, adding_bos, byte_level, sentencepiece

LLAMA3_MARKERS = ["<|begin_of_text|>", "<|end_of_text|>", "<|start_header_id|>", "<|end_header_id|>", "<|eot_id|>"]
LLAMA3_TEMPLATE = (
    "{{ bos_token }}{% for message in messages %}"
    "{{ '<|start_header_id|>' + message.role + '<|end_header_id|>\\n\\n' + message.content + '<|eot_id|>' }}"
    "{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|start_header_id|>assistant<|end_header_id|>\\n\\n' }}{% endif %}"
)


def pair_neighbours(rows: Floats, head_size: int) -> Floats:
    """Hugging Face rotates element j of a head with j + D/2, and this architecture 2j with 2j + 1."""
    return rows.reshape(-1, 2, head_size // 2, *rows.shape[1:]).swapaxes(1, 2).reshape(rows.shape)


def _llama3_divisors(config: Any) -> Floats:
    rope = config.rope_parameters
    wavelengths = 2 * np.pi * rope["rope_theta"] ** (np.arange(0, config.head_dim, 2) / config.head_dim)
    turns = rope["original_max_position_embeddings"] / wavelengths
    kept = np.interp(turns, [rope["low_freq_factor"], rope["high_freq_factor"]], [0, 1])
    return np.asarray(1 / (kept + (1 - kept) / rope["factor"]), np.float32)


def to_gguf(checkpoint: Checkpoint, rule: str | None = None) -> Gguf:
    config = checkpoint.config
    file = Gguf("llama", convert.settings(config), convert.metadata(checkpoint, rule), convert.tensors(checkpoint))
    file.settings |= {"vocab_size": config.vocab_size, "rope.dimension_count": config.head_dim}
    if getattr(config, "sliding_window", None):
        file.settings["attention.sliding_window"] = config.sliding_window
    for name, values in file.tensors.items():
        if ".attn_q." in name or ".attn_k." in name:
            file.tensors[name] = pair_neighbours(values, config.head_dim)
    if config.rope_parameters["rope_type"] == "llama3":
        file.tensors["rope_freqs.weight"] = _llama3_divisors(config)
    convert.split_experts(file)
    return file


def _config(vocabulary: Vocabulary, width: int, heads: int, kv_heads: int, **others: Any) -> Json:
    return {
        **vocabulary.config(),
        "num_hidden_layers": 2,
        "hidden_size": width,
        "intermediate_size": 56,
        "num_attention_heads": heads,
        "num_key_value_heads": kv_heads,
        "head_dim": width // heads,
        "rms_norm_eps": 0.005,
        "max_position_embeddings": 2048,
        **others,
    }


def _chat_vocabulary() -> Vocabulary:
    tokenizer = sentencepiece(["<|im_start|>", "<|im_end|>"])
    return Vocabulary(tokenizer, bos="<s>", eos="</s>", template="{{ bos_token }}" + CHATML, template_in_config=True)


def llama(case: Path) -> None:
    vocabulary = _chat_vocabulary()
    config = _config(vocabulary, width=64, heads=8, kv_heads=2, intermediate_size=96)
    file = to_gguf(Recipe("LlamaForCausalLM", config, vocabulary).make(case))
    for implied in ("attention.key_length", "attention.value_length", "rope.freq_base", "vocab_size"):
        del file.settings[implied]
    file.write(case / "model.gguf", Type.F32)


def llama3(case: Path) -> None:
    tokenizer = adding_bos(byte_level("llama-bpe", LLAMA3_MARKERS), "<|begin_of_text|>")
    vocabulary = Vocabulary(tokenizer, bos="<|begin_of_text|>", eos="<|eot_id|>", template=LLAMA3_TEMPLATE)
    stops = ["<|end_of_text|>", "<|eot_id|>"]
    rope = {
        "rope_type": "llama3",
        "rope_theta": 900.0,
        "factor": 6.0,
        "low_freq_factor": 1.5,
        "high_freq_factor": 5.0,
        "original_max_position_embeddings": 96,
    }
    config = _config(vocabulary, width=60, heads=3, kv_heads=1, rope_parameters=rope, tie_word_embeddings=True)
    config["eos_token_id"] = [vocabulary.id(stop) for stop in stops]
    file = to_gguf(
        Recipe("LlamaForCausalLM", config, vocabulary, respell=spell_as_transformers_4).make(case), "llama-bpe"
    )
    file.write(case / "model.gguf", Type.BF16)

    file.settings["attention.head_dim"] = config["head_dim"]
    ollama.adapt_tokenizer(file, stops)
    file.write(case / "model-ollama.gguf", Type.F16)


def _spell_as_llama2(config: Json) -> None:
    spell_as_transformers_4(config)
    config["rope_scaling"]["type"] = config["rope_scaling"].pop("rope_type")
    del config["head_dim"], config["num_key_value_heads"]


def llama_linear(case: Path) -> None:
    vocabulary = Vocabulary(sentencepiece(), bos="<s>", eos="</s>")
    rope = {"rope_type": "linear", "rope_theta": 700.0, "factor": 2.5}
    config = _config(
        vocabulary, width=36, heads=3, kv_heads=3, rope_parameters=rope, attention_bias=True, mlp_bias=True
    )
    file = to_gguf(Recipe("LlamaForCausalLM", config, vocabulary, respell=_spell_as_llama2).make(case))
    del file.settings["attention.head_count_kv"]
    file.write(case / "model.gguf", Type.F16)


def llama_yarn(case: Path) -> None:
    vocabulary = _chat_vocabulary()
    rope = {"rope_type": "yarn", "rope_theta": 300.0, "factor": 4.0, "original_max_position_embeddings": 512}
    config = _config(vocabulary, width=48, heads=2, kv_heads=1, rope_parameters=rope, tie_word_embeddings=True)
    to_gguf(Recipe("LlamaForCausalLM", config, vocabulary).make(case)).write(case / "model.gguf", Type.F16)


def mistral(case: Path) -> None:
    vocabulary = _chat_vocabulary()
    rope = {"rope_type": "default", "rope_theta": 2500.0}
    config = _config(vocabulary, width=32, heads=4, kv_heads=2, head_dim=20, sliding_window=37, rope_parameters=rope)
    checkpoint = Recipe("MistralForCausalLM", config, vocabulary, length=PAST_TWO_PAGES).make(case)
    to_gguf(checkpoint).write(case / "model.gguf", Type.BF16)


def mixtral(case: Path) -> None:
    vocabulary = _chat_vocabulary()
    experts = {"num_local_experts": 5, "num_experts_per_tok": 2, "intermediate_size": 24}
    config = _config(vocabulary, width=40, heads=5, kv_heads=1, **experts)
    to_gguf(Recipe("MixtralForCausalLM", config, vocabulary).make(case)).write(case / "model.gguf", Type.F16)


CASES = {
    "llama": llama,
    "llama3": llama3,
    "llama-linear": llama_linear,
    "llama-yarn": llama_yarn,
    "mistral": mistral,
    "mixtral": mixtral,
}
