"""Qwen3, dense and with experts."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import transformers
from tokenizers import processors

from . import convert, ollama, reference
from .checkpoint import Checkpoint, Recipe, spell_as_transformers_4
from .common import Json, read_json, write_json
from .gguf_file import Gguf, Type
from .vocabulary import CHATML, Vocabulary, byte_level

CONTROL = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
VISIBLE = ["<tool_call>", "</tool_call>", "<think>", "</think>"]
EMBEDDED_TEXTS = ["the sea", "Instruct: find the passage\nQuery:Grüße 🙂", "", "the river and the sea, " * 9, "x"]
STOPS = ["<|im_end|>", "<|endoftext|>"]


def to_gguf(checkpoint: Checkpoint, architecture: str) -> Gguf:
    settings = convert.settings(checkpoint.config)
    file = Gguf(architecture, settings, convert.metadata(checkpoint, "qwen2"), convert.tensors(checkpoint))
    convert.split_experts(file)
    return file


def _vocabulary() -> Vocabulary:
    return Vocabulary(byte_level("qwen2", CONTROL, VISIBLE), eos="<|im_end|>", template=CHATML)


def _config(width: int, heads: int, kv_heads: int, head_size: int, **others: Any) -> Json:
    return {
        **_vocabulary().config(padding=7),
        "num_hidden_layers": 2,
        "hidden_size": width,
        "intermediate_size": 64,
        "num_attention_heads": heads,
        "num_key_value_heads": kv_heads,
        "head_dim": head_size,
        "rms_norm_eps": 0.006,
        "max_position_embeddings": 2048,
        "rope_parameters": {"rope_type": "default", "rope_theta": 4000.0},
        **others,
    }


def qwen3(case: Path) -> None:
    config = _config(width=96, heads=6, kv_heads=2, head_size=24, tie_word_embeddings=True)
    sampling = {"temperature": 0.7, "top_k": 12, "top_p": 0.9}
    checkpoint = Recipe("Qwen3ForCausalLM", config, _vocabulary(), sampling=sampling).make(case)
    to_gguf(checkpoint, "qwen3").write(case / "model.gguf", Type.F16)


def qwen3_yarn(case: Path) -> None:
    rope = {"rope_type": "yarn", "rope_theta": 500.0, "factor": 8.0, "original_max_position_embeddings": 256}
    config = _config(width=32, heads=2, kv_heads=1, head_size=40, rope_parameters=rope)
    checkpoint = Recipe("Qwen3ForCausalLM", config, _vocabulary(), respell=spell_as_transformers_4).make(case)
    to_gguf(checkpoint, "qwen3").write(case / "model.gguf", Type.BF16)


def _describe_modules(folder: Path, width: int) -> None:
    """What sentence-transformers adds to a folder."""
    paths = {"Transformer": "", "Pooling": "1_Pooling", "Normalize": "2_Normalize"}
    modules = [
        {"idx": index, "name": str(index), "path": path, "type": f"sentence_transformers.models.{kind}"}
        for index, (kind, path) in enumerate(paths.items())
    ]
    (folder / "modules.json").write_text(json.dumps(modules, indent=2) + "\n", encoding="ascii")
    modes = {f"pooling_mode_{mode}": mode == "lasttoken" for mode in ("cls_token", "mean_tokens", "lasttoken")}
    (folder / "1_Pooling").mkdir()
    write_json(folder / "1_Pooling/config.json", modes | {"word_embedding_dimension": width})


def qwen3_embedding(case: Path) -> None:
    """A base model without an output matrix, whose tokenizer ends each text with a token other than its EOS."""
    vocabulary = _vocabulary()
    end = "<|endoftext|>"
    vocabulary.tokenizer.post_processor = processors.TemplateProcessing(
        single=f"$A {end}", special_tokens=[(end, vocabulary.id(end))]
    )
    config = _config(width=32, heads=2, kv_heads=1, head_size=16, tie_word_embeddings=False)
    checkpoint = Recipe("Qwen3ForCausalLM", config, vocabulary).make(case)
    for name in ("ids.txt", "logits.f32", "pooled.f32"):
        (case / name).unlink()

    tokenizer = transformers.AutoTokenizer.from_pretrained(checkpoint.folder)
    answers = []
    for text in EMBEDDED_TEXTS:
        ids = tokenizer.encode(text)
        last = reference.hidden_states(checkpoint.model, ids)[-1]
        unit = [round(float(value), 7) for value in last / np.linalg.norm(last)]
        answers.append(json.dumps({"text": text, "ids": ids, "embedding": unit}))
    (case / "embeddings.json").write_text("[\n" + ",\n".join(answers) + "\n]\n", encoding="ascii")

    file = to_gguf(checkpoint, "qwen3")
    del file.tensors["output.weight"]
    file.settings["pooling_type"] = 3
    file.metadata["tokenizer.ggml.add_bos_token"] = False
    file.metadata["tokenizer.ggml.add_eos_token"] = True
    file.metadata["tokenizer.ggml.eos_token_id"] = vocabulary.id(end)
    file.write(case / "model.gguf", Type.F16)

    saved_config = read_json(checkpoint.folder / "config.json")
    checkpoint.model.get_decoder().bfloat16().save_pretrained(checkpoint.folder)
    write_json(checkpoint.folder / "config.json", saved_config)
    _describe_modules(checkpoint.folder, config["hidden_size"])


def _spell_as_published(config: Json) -> None:
    spell_as_transformers_4(config)
    config["num_experts"] = config.pop("num_local_experts")


def qwen3moe(case: Path) -> None:
    experts = {"num_experts": 12, "num_experts_per_tok": 4, "moe_intermediate_size": 20, "norm_topk_prob": True}
    config = _config(width=32, heads=3, kv_heads=1, head_size=20, **experts)
    recipe = Recipe("Qwen3MoeForCausalLM", config, _vocabulary(), shard_size="60KB", respell=_spell_as_published)
    file = to_gguf(recipe.make(case), "qwen3moe")
    file.settings["expert_feed_forward_length"] = config["moe_intermediate_size"]
    file.write_parts(case / "model", Type.BF16, count=3)

    del file.settings["expert_feed_forward_length"]
    file.settings["norm_top_k_prob"] = True
    ollama.adapt_tokenizer(file, STOPS)
    file.write(case / "model-ollama.gguf", Type.F16)


def qwen3moe_unnormalized(case: Path) -> None:
    experts = {"num_experts": 6, "num_experts_per_tok": 2, "moe_intermediate_size": 24, "norm_topk_prob": False}
    config = _config(width=32, heads=2, kv_heads=2, head_size=12, num_hidden_layers=3, mlp_only_layers=[1], **experts)
    Recipe("Qwen3MoeForCausalLM", config, _vocabulary()).make(case)


CASES = {
    "qwen3": qwen3,
    "qwen3-embedding": qwen3_embedding,
    "qwen3-yarn": qwen3_yarn,
    "qwen3moe": qwen3moe,
    "qwen3moe-unnormalized": qwen3moe_unnormalized,
}
