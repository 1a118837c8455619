"""Adapters, against PEFT."""

from pathlib import Path

import pytest
from checkpoints import change_json, change_tensors, copy_of, overwrite
from command import LLAMA, MODELS, QWEN3, error_of, llama_cpp_logits, logits, reference, refusal, report, tenon

ADAPTERS = sorted(
    str(path.relative_to(MODELS)) for name in ("peft", "adapter.gguf") for path in MODELS.glob(f"lora/*/{name}")
)
PEFT = MODELS / "lora/llama/peft"
GGUF = MODELS / "lora/llama/adapter.gguf"
Q_PROJ = "base_model.model.model.layers.0.self_attn.q_proj"
OUT = Path("out.gguf")


@pytest.mark.parametrize("adapter", ADAPTERS)
def test_an_adapter_gives_pefts_logits_on_every_dialect(adapter):
    ids, expected = reference(Path(adapter).parent)
    case = MODELS / Path(adapter).parent.name
    assert error_of(logits(case / "hf", ids=ids), expected) > 0.1
    for base in (case / "hf", *case.glob("model*.gguf")):
        if "mxfp4" not in base.name and "quant" not in base.name:
            assert error_of(logits(base, "--lora", MODELS / adapter, ids=ids), expected) <= 1e-4, base


@pytest.mark.parametrize("adapter", ADAPTERS)
def test_a_merged_adapter_gives_pefts_logits(adapter):
    ids, expected = reference(Path(adapter).parent)
    tenon("convert", MODELS / Path(adapter).parent.name / "hf", "--lora", MODELS / adapter, "--type", "f32", "-o", OUT)
    assert error_of(logits(OUT, ids=ids), expected) <= 1e-4


def test_merging_keeps_the_type_unless_told():
    written = report("convert", MODELS / "llama/hf", "--lora", PEFT, "-o", OUT)
    assert {each["type"] for each in written["tensors"] if len(each["shape"]) == 2} == {"BF16"}


def test_scales_multiply_and_adapters_add_up():
    ids, expected = reference("lora/llama")
    both = ("--lora-scaled", f"{PEFT}:1.5", "--lora-scaled", f"{GGUF}:-0.5")
    assert error_of(logits(LLAMA, *both, ids=ids), expected) <= 1e-4
    tenon("convert", LLAMA, *both, "-o", OUT)
    assert error_of(logits(OUT, ids=ids), expected) <= 1e-4
    assert logits(LLAMA, "--lora-scaled", f"{PEFT}:0", ids=ids) == logits(LLAMA, ids=ids)


def test_an_adapter_stays_exact_beside_quantised_weights():
    ids, expected = reference("lora/gptoss")
    adapted = logits(MODELS / "gptoss/hf", "--quant", "q8_0", "--lora", MODELS / "lora/gptoss/peft", ids=ids[:1])
    assert 0 < error_of(adapted, expected[: len(adapted)]) <= 6e-2


def test_the_plan_counts_an_adapter():
    plain, adapted = (report("plan", LLAMA, *words)["devices"][0]["weights"] for words in ((), ("--lora", GGUF)))
    assert adapted > plain


def test_llama_cpp_takes_the_gguf_adapter_alike(llama_cpp):
    ids, theirs = llama_cpp_logits(llama_cpp, LLAMA, "a text", "--lora", GGUF)
    assert error_of(logits(LLAMA, "--lora", GGUF, ids=ids)[-len(theirs) :], theirs) <= 1e-4


@pytest.mark.parametrize(
    ("model", "adapter", "cause"),
    [
        (QWEN3, GGUF, "for the architecture llama, but the model's is qwen3"),
        (MODELS / "llama3/model.gguf", GGUF, "do not fit the model's shape"),
        (MODELS / "llama3/hf", PEFT, "the model that the adapter was trained on"),
        (LLAMA, LLAMA, "is no LoRA adapter"),
        (LLAMA, "nowhere", "does not exist"),
        (PEFT, PEFT, "is a LoRA adapter, not a model"),
    ],
)
def test_what_does_not_belong_together_is_refused(model, adapter, cause):
    assert cause in refusal("plan", model, "--lora", adapter)


@pytest.mark.parametrize(
    "setting",
    [{"use_dora": True}, {"peft_type": "IA3"}, {"target_parameters": ["x"]}, {"init_lora_weights": "pissa_niter_4"}],
)
def test_other_methods_are_refused_by_name(setting):
    adapter = copy_of("lora/llama/peft")
    change_json(adapter / "adapter_config.json", **setting)
    message = refusal("plan", LLAMA, "--lora", adapter)
    assert next(iter(setting)) in message and "merge_and_unload" in message


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (overwrite(f"{Q_PROJ}.lora_A.weight", 8, b"\0\0\xc0\x7f"), "q_proj.lora_A.weight in"),
        (
            lambda tensors: tensors.pop(f"{Q_PROJ}.lora_B.weight"),
            "lora_B is missing for model.layers.0.self_attn.q_proj",
        ),
        (
            lambda tensors: tensors.update({f"{Q_PROJ}.lora_magnitude_vector": ("F32", [1], b"1234")}),
            "lora_magnitude_vector",
        ),
    ],
)
def test_a_damaged_adapter_is_refused(change, cause):
    assert cause in refusal("plan", LLAMA, "--lora", change_tensors(copy_of("lora/llama/peft"), change))


def test_a_fresh_adapter_changes_nothing():
    def clear(tensors):
        tensors |= {name: (*rest, bytes(len(data))) for name, (*rest, data) in tensors.items() if "_B" in name}

    adapter = change_tensors(copy_of("lora/gptoss/peft"), clear)
    model = MODELS / "gptoss/model.gguf"
    assert error_of(logits(model, "--lora", adapter, ids=[3, 4]), logits(model, ids=[3, 4])) <= 1e-5
