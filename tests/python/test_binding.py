"""The Python binding, from the source tree."""

import ctypes
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import tenon
from checkpoints import copy_of
from command import MODELS, QWEN3, ROOT, output, report
from scripted import ANSWER, PARAMETERS, THOUGHT, scripted_model
from serving import HELLO
from tenon import Context, Finish, Kind, Model, native


def test_structs_and_numbers_are_those_of_the_headers():
    layout = (ROOT / "tests/abi/1.0/layout.inc").read_text()
    structs = [value for name, value in vars(native).items() if name.startswith("tenon_")]
    assert len(structs) > 10
    for struct in structs:
        assert f"({struct.__name__}, {ctypes.sizeof(struct)})" in layout
        for name in {name for name, _ in struct._fields_} - {"reserved"}:
            member = getattr(struct, name)
            assert f"MEMBER({struct.__name__}, {name}, {member.offset}, {member.size})" in layout
    for prefix, kind in {"ERR": tenon.Status, "EVENT": Kind, "FINISH": Finish}.items():
        numbers = re.findall(rf"TENON_{prefix}_(\w+), (\d+)", layout)
        assert {name: int(value) for name, value in numbers} == kind.__members__


def test_a_stream_is_what_the_command_prints():
    with Model(QWEN3) as model:
        context = Context(model)
    events = list(context.chat("é?", max_tokens=12, temperature=0, logprobs=True, top_logprobs=2))
    text = "".join(event.text for event in events if event.kind == Kind.TEXT)
    assert text + "\n" == output("run", QWEN3, "é?", "-n", 12, "--temp", 0)
    tokens = [event for event in events if event.kind == Kind.TOKEN]
    assert len(tokens) == events[-1].generated_tokens
    assert all(max(event.top_logprobs.values()) == event.logprob for event in tokens)
    with pytest.raises(ValueError, match="closed"):
        model.tokenize("a")


def test_a_tool_round_trip():
    context = Context(Model(scripted_model(), threads=1, allow_zeros=True))
    tools = [{"type": "function", "function": {"name": "clock", "parameters": PARAMETERS}}]
    message = context.chat(HELLO, tools=tools).message()
    (call,) = message["tool_calls"]
    assert (message["reasoning_content"], json.loads(call["function"]["arguments"])) == (THOUGHT, {"zone": "utc"})
    result = {"role": "tool", "tool_call_id": call["id"], "content": "noon"}
    assert context.chat([*HELLO, message, result], tools=tools).text() == ANSWER


def test_embeddings_and_tokens():
    path = MODELS / "qwen3-embedding/model.gguf"
    model = Model(path)
    vectors = Context(model, output="hidden", sequences=2).embed(["one", "two"])
    assert vectors[1] == pytest.approx(report("embed", path, "two")["data"][0]["embedding"], abs=1e-3)
    assert model.tokenize("the\0é") and model.detokenize(model.tokenize("the\0é")) == "the\0é"


def test_pictures():
    model = Model(MODELS / "gemma4-vision/hf", projector="own", draft="lookup")
    context, pictures = Context(model), [tenon.Image(model, bytes([level] * 12), 2, 2) for level in (0, 255)]
    dark, light = (
        next(context.chat("this", images=[picture], logprobs=True, seed=1, max_tokens=1)) for picture in pictures
    )
    assert dark.logprob != light.logprob
    with pytest.raises(ValueError, match="12 bytes"):
        tenon.Image(model, b"", 2, 2)


def test_files_and_saved_sequences():
    runtime = tenon.Runtime()
    assert runtime.convert(QWEN3.parent / "hf", "out.gguf", "F16")["type"] == "F16"
    assert runtime.check("out.gguf")["sound"] and runtime.inspect("out.gguf")["plugin"] == "qwen3"
    assert "cpu" in [device["name"] for device in runtime.devices()] and runtime.plugins()["plugins"]
    model = Model("out.gguf", runtime=runtime, adapters={MODELS / "lora/qwen3/peft": 0.5}, memory={"cpu": 2**30})
    first, second = Context(model, length=64), Context(model, length=64)
    assert first.plan()["context"] == 64
    first.complete([5, 6, 7, 8], max_tokens=0).text()
    second.restore(first.save())
    assert next(second.complete([5, 6, 7, 8, 9], max_tokens=0)).cached_tokens == 4


def test_errors_have_their_code_and_notices_are_logged(caplog):
    with pytest.raises(tenon.Error, match="absent.gguf does not exist") as caught:
        Model("absent.gguf")
    assert caught.value.code == tenon.Status.NOT_FOUND and caught.value.remedy
    folder = copy_of("qwen3/hf")
    (folder / "chat_template.jinja").unlink()
    context = Context(Model(folder))
    with pytest.raises(tenon.Error, match="temprature"):
        context.chat("a", temprature=1)
    with pytest.raises(ValueError, match="range"):
        Model(QWEN3, threads=2**32 + 1)
    context.chat("a", max_tokens=1).text()
    assert "has no chat template" in caplog.text


def test_threads_share_a_context():
    context = Context(Model(QWEN3), sequences=4, kv_type="f32")

    def answer(seed):
        return context.chat("hello", seed=seed, temperature=2, max_tokens=20).text()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(answer, range(16))) == [answer(seed) for seed in range(16)]
