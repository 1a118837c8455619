"""Hugging Face folders: makes one with random weights, and reads one back."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
import transformers

from . import reference
from .common import Floats, Json, Model, read_json, write_json
from .vocabulary import Vocabulary
from .weights import Shapers, randomise

PAST_ONE_PAGE = 80
PAST_TWO_PAGES = 150


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    model: Model

    @staticmethod
    def load(folder: Path) -> "Checkpoint":
        model_class = getattr(transformers, read_json(folder / "config.json")["architectures"][0])
        plain = {"attn_implementation": "eager", "experts_implementation": "eager"}
        model, report = model_class.from_pretrained(folder, dtype=torch.float32, output_loading_info=True, **plain)
        if any(report.values()):
            raise RuntimeError(f"{folder} does not hold the weights that transformers expects: {report}")
        return Checkpoint(folder, model)

    @property
    def config(self) -> Any:
        return self.model.config.get_text_config()

    def text_weights(self) -> dict[str, Floats]:
        """The language model's weights, named as in memory but without the prefixes of its wrappers."""
        weights = {name: tensor.numpy() for name, tensor in self.model.get_decoder().state_dict().items()}
        if not self.model.config.tie_word_embeddings:
            weights["lm_head.weight"] = self.model.lm_head.weight.detach().numpy()
        return weights


@dataclass(frozen=True)
class Recipe:
    model_class: str
    config: Json
    vocabulary: Vocabulary
    length: int = PAST_ONE_PAGE
    shapers: Shapers = field(default_factory=dict)
    shard_size: str = "1GB"
    fused_experts: bool = False  # One tensor for all experts, as in memory, where transformers would save one each.
    sampling: Json = field(default_factory=dict)
    respell: Callable[[Json], None] | None = None  # Edits config.json into the form of published checkpoints.

    def make(self, case: Path) -> Checkpoint:
        """Writes hf/, ids.txt, logits.f32 and pooled.f32. The numbers are those of the folder as it is read back."""
        model_class = getattr(transformers, self.model_class)
        model = model_class(model_class.config_class(**copy.deepcopy(self.config)))
        randomise(model, case.name, self.shapers)
        self.save(model, case / "hf")
        checkpoint = Checkpoint.load(case / "hf")
        reference.record(checkpoint.model, case, self.length)
        return checkpoint

    def save_text_model(self, checkpoint: Checkpoint, model_class: str, folder: Path) -> None:
        """Saves a multimodal checkpoint's language model by itself, as fine-tuning scripts do."""
        model = getattr(transformers, model_class)(copy.deepcopy(checkpoint.config))
        model.model.load_state_dict(checkpoint.model.get_decoder().state_dict())
        model.lm_head.load_state_dict(checkpoint.model.lm_head.state_dict())
        self.save(model, folder)

    def save(self, model: Model, folder: Path) -> None:
        model.bfloat16().save_pretrained(
            folder, max_shard_size=self.shard_size, save_original_format=not self.fused_experts
        )
        self.vocabulary.save(folder)
        if self.sampling:
            path = folder / "generation_config.json"
            write_json(path, read_json(path) | {"do_sample": True} | self.sampling)
        if self.respell:
            config = read_json(folder / "config.json")
            self.respell(config)
            write_json(folder / "config.json", config)


def spell_as_transformers_4(config: Json) -> None:
    config["torch_dtype"] = config.pop("dtype")
    scaling = config.pop("rope_parameters")
    config["rope_theta"] = scaling.pop("rope_theta")
    config["rope_scaling"] = None if scaling["rope_type"] == "default" else scaling
    del config["transformers_version"]
