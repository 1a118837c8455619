"""Chooses a case's token ids and records transformers' logits for them."""

from pathlib import Path

import numpy as np
import torch

from .common import Floats, Model
from .weights import generator

# The least gap between the last expert chosen and the first passed over, in standard deviations of a token's scores.
# It is wide enough that an F16 cache or 8-bit activations do not change which experts run.
ROUTING_MARGIN = 0.15
MOST_REDRAWS = 5000


def logits(model: Model, ids: list[int]) -> Floats:
    with torch.no_grad():
        rows: Floats = model(input_ids=torch.tensor([ids]), use_cache=False).logits[0].numpy()
    return rows


def hidden_states(model: Model, ids: list[int]) -> Floats:
    with torch.no_grad():
        rows: Floats = model.get_decoder()(input_ids=torch.tensor([ids]), use_cache=False).last_hidden_state[0].numpy()
    return rows


def record_pooled(model: Model, ids: list[int], folder: Path) -> None:
    states = hidden_states(model, ids)
    np.stack([states[-1], states.mean(axis=0), states[0]]).astype(np.dtype("<f4")).tofile(folder / "pooled.f32")


def _near_ties(model: Model, ids: list[int]) -> list[int]:
    """The positions at which some layer's choice of experts is too close to call."""
    positions: set[int] = set()

    def inspect(router: torch.nn.Module, _inputs: object, outputs: tuple[torch.Tensor, ...]) -> None:
        scores, _, chosen = outputs
        if type(router).__name__ == "Gemma4TextRouter":  # It alone returns probabilities.
            scores = scores.log()
        ranked = scores.sort(descending=True).values
        used = chosen.shape[-1]
        gaps = (ranked[:, used - 1] - ranked[:, used]) / scores.std(dim=-1)
        positions.update(torch.nonzero(gaps < ROUTING_MARGIN).flatten().tolist())

    routers = [module for module in model.modules() if type(module).__name__.endswith("Router")]
    hooks = [router.register_forward_hook(inspect) for router in routers]
    logits(model, ids)
    for hook in hooks:
        hook.remove()
    return sorted(positions)


def _choose_ids(model: Model, seed: str, length: int) -> list[int]:
    placeholders = {getattr(model.config, f"{medium}_token_id", None) for medium in ("image", "video", "audio")}
    allowed = [token for token in range(model.config.get_text_config().vocab_size) if token not in placeholders]
    random = generator(seed)
    ids: list[int] = random.choice(allowed, length).tolist()
    for _ in range(MOST_REDRAWS):
        ties = _near_ties(model, ids)
        if not ties:
            return ids
        for position in ties:
            ids[position] = int(random.choice(allowed))
    raise RuntimeError(f"{seed}: found no ids without near ties in routing")


def record(model: Model, folder: Path, length: int) -> None:
    ids = _choose_ids(model, folder.name, length)
    (folder / "ids.txt").write_text(",".join(map(str, ids)) + "\n", encoding="ascii")
    logits(model, ids).astype(np.dtype("<f4")).tofile(folder / "logits.f32")
    record_pooled(model, ids, folder)
