"""Two runtimes, and llama.cpp's library, in one process with one namespace of symbols."""

import ctypes
import os
from concurrent.futures import ThreadPoolExecutor
from ctypes import POINTER, byref, c_float, c_int32, c_uint32, c_void_p

import pytest
from command import MODELS, error_of, reference

BOUND = 5e-3  # of a cache in F16
COUNT = 16

tenon = ctypes.CDLL(os.environ["TENON_LIBRARY"], ctypes.RTLD_GLOBAL)


class Run(ctypes.Structure):
    _fields_ = (
        ("size", c_uint32),
        ("sequence", c_uint32),
        ("tokens", c_void_p),
        ("token_count", c_uint32),
        ("logit_rows", c_uint32),
        ("logits", c_void_p),
    )


def ids_of(case):
    return (c_int32 * COUNT)(*reference(case)[0][:COUNT])


def error_of_last_row(case, logits):
    return error_of(logits, reference(case)[1][(COUNT - 1) * len(logits) : COUNT * len(logits)])


def tenon_error(case):
    """A runtime's whole life, from its creation to one row of logits."""
    runtime, model, context = c_void_p(), c_void_p(), c_void_p()
    assert tenon.tenon_runtime_create(None, byref(runtime), None) == 0
    assert tenon.tenon_model_open(runtime, bytes(MODELS / case / "model.gguf"), None, byref(model), None) == 0
    assert tenon.tenon_context_create(model, None, byref(context), None) == 0
    ids = ids_of(case)
    logits = (c_float * tenon.tenon_model_logit_count(model))()
    run = Run(ctypes.sizeof(Run), 0, ctypes.addressof(ids), COUNT, 1, ctypes.addressof(logits))
    assert tenon.tenon_evaluate(context, byref(run), 1, ctypes.sizeof(Run), None) == 0
    tenon.tenon_runtime_free(runtime)
    tenon.tenon_model_free(model)
    tenon.tenon_context_free(context)
    return error_of_last_row(case, logits)


def test_runtimes_come_and_go_beside_each_other():
    with ThreadPoolExecutor(2) as pool:
        assert max(pool.map(tenon_error, ["llama", "qwen35", "llama", "llama", "gptoss", "qwen35"])) < BOUND


class Opaque(ctypes.Structure):
    """Room for any struct that libllama passes by value."""

    _fields_ = (("words", ctypes.c_uint64 * 64),)


def llama_error(library, case):
    llama = ctypes.CDLL(library, ctypes.RTLD_GLOBAL)
    for name in ("model_default_params", "context_default_params", "batch_get_one"):
        getattr(llama, f"llama_{name}").restype = Opaque
    for name in ("model_load_from_file", "init_from_model", "model_get_vocab"):
        getattr(llama, f"llama_{name}").restype = c_void_p
    llama.llama_get_logits_ith.restype = POINTER(c_float)

    llama.llama_backend_init()
    path = bytes(MODELS / case / "model.gguf")
    model = c_void_p(llama.llama_model_load_from_file(path, llama.llama_model_default_params()))
    assert model
    context = c_void_p(llama.llama_init_from_model(model, llama.llama_context_default_params()))
    assert context
    ids = ids_of(case)
    assert llama.llama_decode(context, llama.llama_batch_get_one(ids, COUNT)) == 0
    width = llama.llama_vocab_n_tokens(c_void_p(llama.llama_model_get_vocab(model)))
    return error_of_last_row(case, llama.llama_get_logits_ith(context, -1)[:width])


@pytest.mark.skipif("TENON_LIBLLAMA" not in os.environ, reason="TENON_LIBLLAMA does not name a libllama.so")
def test_libllama_works_beside_them():
    with ThreadPoolExecutor(3) as pool:
        errors = [pool.submit(tenon_error, "llama"), pool.submit(tenon_error, "qwen35")]
        errors.append(pool.submit(llama_error, os.environ["TENON_LIBLLAMA"], "llama"))
        assert max(error.result() for error in errors) < BOUND
    assert tenon_error("llama") < BOUND
