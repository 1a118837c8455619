"""The official clients, end to end."""

import os
import shutil
import subprocess

import anthropic
import ollama
import openai
import pydantic
import pytest
from command import PATIENCE, QWEN3, report
from scripted import ANSWER, PARAMETERS, THOUGHT, scripted_model
from serving import HELLO, Server

CLOCK = {"name": "clock", "description": "Tells the time.", "parameters": PARAMETERS}
TOOLS = [{"type": "function", "function": CLOCK}]
both_ways = pytest.mark.parametrize("streams", [False, True], ids=["whole", "streamed"])


@pytest.fixture
def server():
    with Server(scripted_model(), QWEN3, "--api-key", "key") as server:
        yield server


@pytest.fixture
def gpt(server):
    return openai.OpenAI(base_url=f"{server.url}/v1", api_key="key", max_retries=0)


@both_ways
def test_openai_chat_round_trip(gpt, streams):
    def ask(messages):
        request = {"model": "scripted", "messages": messages, "tools": TOOLS}
        if not streams:
            return gpt.chat.completions.create(**request)
        state = openai.lib.streaming.chat.ChatCompletionStreamState()
        for chunk in gpt.chat.completions.create(**request, stream=True, stream_options={"include_usage": True}):
            state.handle_chunk(chunk)
        return state.get_final_completion()

    (choice,) = ask(HELLO).choices
    (call,) = choice.message.tool_calls
    assert (choice.finish_reason, choice.message.reasoning_content) == ("tool_calls", THOUGHT)
    assert (call.function.name, call.function.arguments.replace(" ", "")) == ("clock", '{"zone":"utc"}')
    result = {"role": "tool", "tool_call_id": call.id, "content": "noon"}
    second = ask([*HELLO, choice.message.model_dump(), result])
    assert (second.choices[0].message.content, second.choices[0].finish_reason) == (ANSWER, "stop")
    assert 0 < second.usage.prompt_tokens_details.cached_tokens < second.usage.prompt_tokens


def test_openai_schemas_embeddings_models_and_errors(gpt):
    class Verdict(pydantic.BaseModel):
        fits: bool

    parsed = gpt.chat.completions.parse(model="model", messages=HELLO, response_format=Verdict, seed=1)
    assert isinstance(parsed.choices[0].message.parsed, Verdict)
    vector = gpt.embeddings.create(model="model", input=["one", "two"]).data[1].embedding
    assert vector == pytest.approx(report("embed", QWEN3, "two", "--pooling", "last")["data"][0]["embedding"], abs=1e-5)
    assert [model.id for model in gpt.models.list()] == ["scripted", "model"]
    with pytest.raises(openai.NotFoundError):
        gpt.chat.completions.create(model="other", messages=HELLO)
    with pytest.raises(openai.AuthenticationError):
        gpt.with_options(api_key="wrong").models.list()


@both_ways
def test_openai_responses_round_trip(gpt, streams):
    def ask(items):
        request = {"model": "scripted", "input": items, "tools": [{"type": "function", **CLOCK}]}
        if not streams:
            return gpt.responses.create(**request)
        with gpt.responses.stream(**request) as stream:
            return stream.get_final_response()

    thought, call = ask("hello").output
    assert (thought.content[0].text, call.name) == (THOUGHT, "clock")
    result = {"type": "function_call_output", "call_id": call.call_id, "output": "noon"}
    assert ask([*HELLO, thought.model_dump(), call.model_dump(), result]).output_text == ANSWER


@both_ways
def test_anthropic_round_trip(server, streams):
    client = anthropic.Anthropic(base_url=server.url, api_key="key", max_retries=0)
    shared = {"model": "scripted", "system": "be brief", "tools": [{"name": "clock", "input_schema": PARAMETERS}]}

    def ask(messages):
        if not streams:
            return client.messages.create(messages=messages, max_tokens=50, **shared)
        with client.messages.stream(messages=messages, max_tokens=50, **shared) as stream:
            return stream.get_final_message()

    first = ask(HELLO)
    thought, call = first.content
    assert (first.stop_reason, thought.thinking, call.input) == ("tool_use", THOUGHT, {"zone": "utc"})
    assert client.messages.count_tokens(messages=HELLO, **shared).input_tokens == first.usage.input_tokens
    result = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": call.id, "content": "noon"}]}
    second = ask([*HELLO, {"role": "assistant", "content": first.content}, result])
    assert (second.stop_reason, second.content[0].text) == ("end_turn", ANSWER)


@both_ways
def test_ollama_round_trip(server, streams):
    client = ollama.Client(server.url, headers={"Authorization": "Bearer key"})

    def ask(messages):
        reply = client.chat("scripted", messages, tools=TOOLS, stream=streams)
        return [line.message for line in reply] if streams else [reply.message]

    pieces = ask(HELLO)
    (caller,) = [piece for piece in pieces if piece.tool_calls]
    assert "".join(piece.thinking or "" for piece in pieces) == THOUGHT
    assert caller.tool_calls[0].function.arguments == {"zone": "utc"}
    result = {"role": "tool", "tool_name": "clock", "content": "noon"}
    assert "".join(piece.content for piece in ask([*HELLO, caller, result])) == ANSWER

    assert client.generate("scripted", "hello").response == ANSWER
    assert [model.model for model in client.list().models] == ["scripted:latest", "model:latest"]
    assert "tools" in client.show("scripted").capabilities
    assert len(client.ps().models) == len(client.embed("model", ["one", "two"]).embeddings) == 2


@pytest.mark.skipif(not shutil.which("ollama"), reason="the ollama command is not on the PATH")
def test_the_ollama_command():
    with Server(scripted_model()) as server:
        options = {"env": os.environ | {"OLLAMA_HOST": server.url}, "input": "", "text": True, "timeout": PATIENCE}
        assert "scripted:latest" in subprocess.check_output(["ollama", "list"], **options)
        assert "qwen3" in subprocess.check_output(["ollama", "show", "scripted"], **options)
        assert ANSWER in subprocess.check_output(["ollama", "run", "scripted", "hello"], **options)
