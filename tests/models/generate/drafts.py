"""Drafts for two of the other cases, with the logits of their first guesses."""

import copy
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import safetensors.torch
import torch
import transformers
from transformers.models.qwen3_5 import modeling_qwen3_5

from . import convert, gemma4, qwen35
from .checkpoint import Checkpoint
from .common import Model, read_json, write_json
from .gguf_file import Gguf, Type
from .weights import randomise

GUESSES = 3
EARLY_POSITION = 5
NEXTN_NAMES = {
    "fc": "eh_proj",
    "norm": "shared_head_norm",
    "pre_fc_norm_embedding": "enorm",
    "pre_fc_norm_hidden": "hnorm",
}


def _record(guess: Callable[[torch.Tensor], Iterator[torch.Tensor]], base: Path, folder: Path) -> None:
    """`guess` takes ids whose last has been chosen but not computed, and yields the logits of each guess."""
    ids = torch.tensor([[int(word) for word in (base / "ids.txt").read_text().split(",")]])
    rows = [row for known in (ids[:, : EARLY_POSITION + 1], ids) for row in guess(known)]
    torch.stack(rows).numpy().astype("<f4").tofile(folder / "draft-logits.f32")


def _make_assistant(base: Checkpoint, folder: Path) -> Checkpoint:
    text = read_json(base.folder / "config.json")["text_config"] | {
        "hidden_size": 24,
        "num_attention_heads": 6,
        "num_hidden_layers": 2,
        "layer_types": [gemma4.SLIDING, gemma4.GLOBAL],
        "vocab_size_per_layer_input": 0,
        "final_logit_softcapping": None,
    }
    config = transformers.Gemma4AssistantConfig(text_config=text, backbone_hidden_size=base.config.hidden_size)
    model = transformers.Gemma4AssistantForCausalLM(config)
    randomise(model, "assistant", gemma4.SHAPERS)
    model.bfloat16().save_pretrained(folder)
    return Checkpoint.load(folder)


def _assistant_gguf(assistant: Checkpoint) -> Gguf:
    settings = gemma4.settings(assistant) | {
        "nextn_predict_layers": assistant.config.num_hidden_layers,
        "embedding_length_out": assistant.model.config.backbone_hidden_size,
    }
    del settings["final_logit_softcapping"]
    tensors = convert.tensors(assistant, gemma4.NAMES) | {
        "rope_freqs.weight": gemma4.global_divisors(assistant.config, settings["attention.key_length"]),
        "nextn.pre_projection.weight": assistant.model.pre_projection.weight.detach().numpy(),
        "nextn.post_projection.weight": assistant.model.post_projection.weight.detach().numpy(),
    }
    return Gguf("gemma4-assistant", settings, {}, tensors)


def _write_assistant(base: Path, folder: Path) -> None:
    checkpoint = Checkpoint.load(base / "hf")
    decoder = checkpoint.model.get_decoder()
    assistant = _make_assistant(checkpoint, folder / "hf")

    def guess(ids: torch.Tensor) -> Iterator[torch.Tensor]:
        known = decoder(input_ids=ids[:, :-1], use_cache=False, return_shared_kv_states=True)
        caches = dict(known.shared_kv_states)
        # The window counts the row's own position, which no cache holds.
        caches[gemma4.SLIDING] = [part[:, :, 1 - decoder.config.sliding_window :] for part in caches[gemma4.SLIDING]]
        token, hidden = ids[:, -1:], known.last_hidden_state[:, -1:]
        for _ in range(GUESSES):
            joined = torch.cat([decoder.embed_tokens(token), hidden], dim=-1)
            position = torch.tensor([[ids.shape[1] - 1]])
            step = assistant.model(inputs_embeds=joined, position_ids=position, shared_kv_states=caches)
            token, hidden = step.logits.argmax(-1), step.last_hidden_state
            yield step.logits[0, 0]

    _record(guess, base, folder)
    _assistant_gguf(assistant).write(folder / "draft.gguf", Type.BF16)


def _make_prediction_layer(checkpoint: Checkpoint) -> Model:
    """transformers has no class for it, so it is put together from the model's own modules."""
    config = copy.deepcopy(checkpoint.config)
    norms = [name for name in NEXTN_NAMES if "norm" in name]
    block = modeling_qwen3_5.Qwen3_5DecoderLayer(config, config.layer_types.index("full_attention"))
    layer = torch.nn.ModuleDict(
        {name: modeling_qwen3_5.Qwen3_5RMSNorm(config.hidden_size, config.rms_norm_eps) for name in norms}
    )
    layer["fc"] = torch.nn.Linear(2 * config.hidden_size, config.hidden_size, bias=False)
    layer["layers"] = torch.nn.ModuleList([block])
    randomise(layer, "mtp", {"pre_fc_norm": qwen35.SHAPERS["norm.weight"], **qwen35.SHAPERS})
    return layer


def _save_with_prediction_layer(checkpoint: Checkpoint, layer: Model, folder: Path) -> None:
    shutil.copytree(checkpoint.folder, folder / "hf")
    weights = safetensors.torch.load_file(folder / "hf/model.safetensors")
    weights |= {f"mtp.{name}": tensor.bfloat16() for name, tensor in layer.state_dict().items()}
    safetensors.torch.save_file(weights, folder / "hf/model.safetensors", {"format": "pt"})
    config = read_json(folder / "hf/config.json")
    config["text_config"]["mtp_num_hidden_layers"] = 1
    write_json(folder / "hf/config.json", config)

    file = qwen35.to_gguf(checkpoint, "qwen35")
    block = file.settings["block_count"]
    file.settings |= {"block_count": block + 1, "nextn_predict_layers": 1}
    for name, tensor in layer.state_dict().items():
        stem = name.removeprefix("layers.0.").removesuffix(".weight")
        stem = qwen35.NAMES[stem] if name.startswith("layers.") else f"nextn.{NEXTN_NAMES[stem]}"
        file.tensors[f"blk.{block}.{stem}.weight"] = (tensor + 1 if "norm" in stem else tensor).numpy()
    file.write(folder / "model.gguf", Type.BF16)


def _write_prediction_layer(base: Path, folder: Path) -> None:
    checkpoint = Checkpoint.load(base / "hf")
    decoder = checkpoint.model.get_decoder()
    layer = _make_prediction_layer(checkpoint)

    def guess(ids: torch.Tensor) -> Iterator[torch.Tensor]:
        known = decoder(input_ids=ids[:, :-1], use_cache=False).last_hidden_state
        hidden = torch.cat([torch.zeros_like(known[:, :1]), known], dim=1)
        for _ in range(GUESSES):
            count = ids.shape[1]
            embedded = layer["pre_fc_norm_embedding"](decoder.embed_tokens(ids))
            x = layer["fc"](torch.cat([embedded, layer["pre_fc_norm_hidden"](hidden)], dim=-1))
            turns = decoder.rotary_emb(x, torch.arange(count)[None, None])
            mask = torch.full((count, count), -torch.inf).triu(1)[None, None]
            y = layer["norm"](layer["layers"][0](x, turns, mask))[:, -1:]
            logits = checkpoint.model.lm_head(y)
            ids, hidden = torch.cat([ids, logits.argmax(-1)], dim=1), torch.cat([hidden, y], dim=1)
            yield logits[0, 0]

    _save_with_prediction_layer(checkpoint, layer, folder)
    _record(guess, base, folder)


def make(folder: Path) -> None:
    models = Path(__file__).parents[1]
    with torch.no_grad():
        _write_assistant(models / "gemma4", folder / "gemma4")
        _write_prediction_layer(models / "qwen35", folder / "qwen35")


CASES = {"drafts": make}
