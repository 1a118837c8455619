"""The structs and functions of <tenon/tenon.h> that the binding uses, under their C names."""

import ctypes
import os
from ctypes import CFUNCTYPE, POINTER, Structure, c_char_p, c_double, c_float, c_int32, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any

SONAME = "libtenon.so.1"

Notice = CFUNCTYPE(None, c_void_p, c_void_p, c_uint64)
Progress = CFUNCTYPE(c_int32, c_void_p, c_uint64, c_uint64)


class Sized(Structure):
    def __init__(self, **members: Any) -> None:
        super().__init__(size=ctypes.sizeof(self), **members)


class tenon_runtime_options(Sized):
    _fields_ = [
        ("size", c_uint32),
        ("plugin_folder_count", c_uint32),
        ("plugin_folders", POINTER(c_char_p)),
        ("notice", Notice),
        ("notice_user", c_void_p),
    ]


class tenon_budget(Structure):
    _fields_ = [("device", c_char_p), ("bytes", c_uint64)]


class tenon_adapter(Structure):
    _fields_ = [("path", c_char_p), ("scale", c_double)]


class tenon_model_options(Sized):
    _fields_ = [
        ("size", c_uint32),
        ("threads", c_uint32),
        ("device", c_char_p),
        ("device_layers", c_uint32),
        ("host_expert_layers", c_uint32),
        ("split", POINTER(c_float)),
        ("split_count", c_uint32),
        ("budget_count", c_uint32),
        ("budgets", POINTER(tenon_budget)),
        ("projector", c_char_p),
        ("own_projector", c_uint32),
        ("image_tokens", c_uint32),
        ("quant", c_char_p),
        ("adapters", POINTER(tenon_adapter)),
        ("adapter_count", c_uint32),
        ("allow_zeros", c_uint32),
        ("draft", c_char_p),
        ("draft_kind", c_uint32),
        ("draft_tokens", c_uint32),
        ("private_copy", c_uint32),
        ("reserved", c_uint32),
    ]


class tenon_context_options(Sized):
    _fields_ = [
        ("size", c_uint32),
        ("length", c_uint32),
        ("sequences", c_uint32),
        ("step_tokens", c_uint32),
        ("step_outputs", c_uint32),
        ("checkpoints", c_uint32),
        ("kv_type", c_char_p),
        ("progress", Progress),
        ("progress_user", c_void_p),
        ("output", c_char_p),
    ]


class tenon_event(Structure):
    _fields_ = [
        ("size", c_uint32),
        ("kind", c_uint32),
        ("text", c_void_p),
        ("text_len", c_uint64),
        ("prompt_tokens", c_uint32),
        ("cached_tokens", c_uint32),
        ("cut_tokens", c_uint32),
        ("generated_tokens", c_uint32),
        ("finish", c_uint32),
        ("sequence", c_uint32),
        ("tool_name", c_char_p),
        ("token", c_int32),
        ("logprob", c_float),
        ("top_tokens", POINTER(c_int32)),
        ("top_logprobs", POINTER(c_float)),
        ("top_count", c_uint64),
        ("drafted_tokens", c_uint32),
        ("accepted_tokens", c_uint32),
        ("reasoning_tokens", c_uint32),
        ("reserved", c_uint32),
    ]


class tenon_embed_input(Sized):
    _fields_ = [
        ("size", c_uint32),
        ("token_count", c_uint32),
        ("tokens", POINTER(c_int32)),
        ("text", c_char_p),
        ("text_len", c_uint64),
    ]


class tenon_embed_options(Sized):
    _fields_ = [
        ("size", c_uint32),
        ("pooling", c_uint32),
        ("dimensions", c_uint32),
        ("flags", c_uint32),
        ("progress", Progress),
        ("progress_user", c_void_p),
    ]


class tenon_embedding(Structure):
    _fields_ = [
        ("size", c_uint32),
        ("pooling", c_uint32),
        ("values", POINTER(c_float)),
        ("rows", c_uint32),
        ("dimensions", c_uint32),
        ("tokens", c_uint32),
        ("cut_tokens", c_uint32),
    ]


class tenon_check_options(Sized):
    _fields_ = [("size", c_uint32), ("allow_zeros", c_uint32), ("progress", Progress), ("progress_user", c_void_p)]


class tenon_convert_options(Sized):
    _fields_ = [
        ("size", c_uint32),
        ("flags", c_uint32),
        ("threads", c_uint32),
        ("override_count", c_uint32),
        ("overrides", c_void_p),
        ("output_type", c_char_p),
        ("embedding_type", c_char_p),
        ("importance", c_char_p),
        ("adapters", POINTER(tenon_adapter)),
        ("adapter_count", c_uint32),
        ("reserved", c_uint32),
        ("progress", Progress),
        ("progress_user", c_void_p),
    ]


# Each of these also takes a last `tenon_error **`, and returns a status.
FALLIBLE: dict[str, list[Any]] = {
    "tenon_runtime_create": [c_void_p, c_void_p],
    "tenon_runtime_plugins": [c_void_p, c_void_p],
    "tenon_runtime_devices": [c_void_p, c_void_p],
    "tenon_inspect": [c_void_p, c_char_p, c_void_p],
    "tenon_check": [c_void_p, c_char_p, c_void_p, c_void_p],
    "tenon_convert": [c_void_p, c_char_p, c_char_p, c_char_p, c_void_p, c_void_p],
    "tenon_model_open": [c_void_p, c_char_p, c_void_p, c_void_p],
    "tenon_model_vocab": [c_void_p, c_void_p],
    "tenon_tokenize": [c_void_p, c_char_p, c_uint64, c_uint32, c_void_p, c_uint64, c_void_p],
    "tenon_detokenize": [c_void_p, c_void_p, c_uint64, c_uint32, c_void_p],
    "tenon_image_create": [c_void_p, c_char_p, c_uint32, c_uint32, c_uint64, c_void_p],
    "tenon_context_create": [c_void_p, c_void_p, c_void_p],
    "tenon_context_plan": [c_void_p, c_void_p],
    "tenon_reply_start_with_images": [c_void_p, c_char_p, c_uint64, c_void_p, c_uint32, c_void_p],
    "tenon_reply_next": [c_void_p, c_void_p],
    "tenon_embed": [c_void_p, c_void_p, c_uint32, c_uint32, c_void_p, c_void_p],
    "tenon_sequence_save": [c_void_p, c_uint32, c_void_p, c_uint64, c_void_p],
    "tenon_sequence_restore": [c_void_p, c_uint32, c_char_p, c_uint64],
}

# Each of these takes one handle.
RESULTS: dict[str, Any] = {
    "tenon_error_cause": c_char_p,
    "tenon_error_remedy": c_char_p,
    "tenon_text_data": c_void_p,
    "tenon_text_length": c_uint64,
    "tenon_reply_cancel": None,
    **{
        f"tenon_{kind}_free": None
        for kind in ("error", "text", "runtime", "model", "image", "context", "reply", "embeddings")
    },
}


def load() -> ctypes.CDLL:
    """TENON_LIBRARY, or else the wheel's own, or else the system's."""
    own = Path(__file__).parent / "lib" / SONAME
    loaded = ctypes.CDLL(os.environ.get("TENON_LIBRARY") or (str(own) if own.exists() else SONAME))
    for name, parameters in FALLIBLE.items():
        getattr(loaded, name).argtypes = [*parameters, c_void_p]
        getattr(loaded, name).restype = c_int32
    for name, result in RESULTS.items():
        getattr(loaded, name).argtypes = [c_void_p]
        getattr(loaded, name).restype = result
    loaded.tenon_embeddings_get.argtypes = [c_void_p, c_uint32]
    loaded.tenon_embeddings_get.restype = POINTER(tenon_embedding)
    return loaded


library = load()
