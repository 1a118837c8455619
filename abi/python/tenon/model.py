"""A model, its vocabulary, and the pictures that it sees."""

import contextlib
import ctypes
from collections.abc import Mapping, Sequence
from ctypes import byref
from functools import cached_property

from tenon import native
from tenon.calls import Error, Handle, Owner, Path, bytes_of, c_array, c_count, c_name, call, call_directly
from tenon.native import library
from tenon.runtime import Runtime

TENON_ZERO = 0xFFFFFFFF
TENON_TEXT_CONTROL, TENON_TEXT_ADD_BOS = 1, 2
DRAFT_KINDS: dict[Path | None, int] = {"lookup": 1, "own": 2}


def layer_count(count: int | None) -> int:
    return 0 if count is None else c_count(count) or TENON_ZERO


class Model(Owner):
    """A GGUF file or a safetensors folder. Only headers are read until it gets a Context.

    `draft` is a path, "lookup" or "own", and `projector` a path or "own". `adapters` has each LoRA's scale, and
    `memory` each device's budget in bytes. What is left out is fitted to the machine."""

    def __init__(
        self,
        path: Path,
        *,
        runtime: Runtime | None = None,
        device: str | None = None,
        threads: int = 0,
        device_layers: int | None = None,
        host_expert_layers: int | None = None,
        memory: Mapping[str, int] | None = None,
        quant: str | None = None,
        adapters: Mapping[Path, float] | None = None,
        draft: Path | None = None,
        projector: Path | None = None,
        allow_zeros: bool = False,
        private_copy: bool = False,
    ) -> None:
        super().__init__(Handle(library.tenon_model_free))
        if any(not 0 < size < 2**63 for size in (memory or {}).values()):
            raise ValueError(f"{memory} has a size that is out of range")
        budgets = [native.tenon_budget(c_name(name), size) for name, size in (memory or {}).items()]
        loras = [native.tenon_adapter(c_name(name), scale) for name, scale in (adapters or {}).items()]
        options = native.tenon_model_options(
            device=c_name(device),
            threads=c_count(threads),
            device_layers=layer_count(device_layers),
            host_expert_layers=layer_count(host_expert_layers),
            budgets=c_array(native.tenon_budget, budgets),
            budget_count=len(budgets),
            quant=c_name(quant),
            adapters=c_array(native.tenon_adapter, loras),
            adapter_count=len(loras),
            draft=None if draft in DRAFT_KINDS else c_name(draft),
            draft_kind=DRAFT_KINDS.get(draft, 0),
            projector=None if projector == "own" else c_name(projector),
            own_projector=projector == "own",
            allow_zeros=allow_zeros,
            private_copy=private_copy,
        )
        call(library.tenon_model_open, (runtime or Runtime()).handle, c_name(path), byref(options), self.handle.address)

    @cached_property
    def _vocab(self) -> ctypes.c_void_p:
        """Valid while the model's handle is held."""
        vocab = ctypes.c_void_p()
        call(library.tenon_model_vocab, self.handle, byref(vocab))
        return vocab

    def tokenize(self, text: str, *, bos: bool = False, control: bool = False) -> list[int]:
        """With `control`, text that spells a control token is that token."""
        _held, data, count = self.handle, text.encode(), ctypes.c_uint64()
        arguments = (self._vocab, data, len(data), bos * TENON_TEXT_ADD_BOS | control * TENON_TEXT_CONTROL)
        with contextlib.suppress(Error):  # any but the lack of room comes again
            call_directly(library.tenon_tokenize, *arguments, None, 0, byref(count))
        ids = (ctypes.c_int32 * count.value)()
        call_directly(library.tenon_tokenize, *arguments, ids, len(ids), byref(count))
        return list(ids)

    def detokenize(self, ids: Sequence[int], *, control: bool = False) -> str:
        _held, array = self.handle, c_array(ctypes.c_int32, map(c_count, ids))
        text, flags = Handle(library.tenon_text_free), control * TENON_TEXT_CONTROL
        call_directly(library.tenon_detokenize, self._vocab, array, len(array), flags, text.address)
        return bytes_of(text).decode(errors="replace")


class Image(Owner):
    """A picture for a model with a projector. `rgb` has three bytes for each pixel, the top row first."""

    def __init__(self, model: Model, rgb: bytes, width: int, height: int) -> None:
        super().__init__(Handle(library.tenon_image_free))
        if len(rgb) != 3 * width * height:
            raise ValueError(f"{width} by {height} pixels take {3 * width * height} bytes, not {len(rgb)}")
        call(library.tenon_image_create, model.handle, rgb, c_count(width), c_count(height), 0, self.handle.address)
