"""What the routes answer and refuse."""

import base64
import math

import pytest
from command import MODELS, PICTURES, QWEN3, output, reference
from scripted import ANSWER, THOUGHT, scripted_model
from serving import CHAT, HELLO, Server


@pytest.fixture
def server():
    with Server(QWEN3, "--kv-type", "f32") as server:
        yield server


def test_echoed_logprobs_are_transformers(server):
    ids, logits = reference("qwen3")
    request = {"prompt": [ids, ids[:9]], "echo": True, "logprobs": 1, "max_tokens": 0}
    whole, part = (choice["logprobs"]["token_logprobs"] for choice in server.ask("/v1/completions", request)["choices"])
    width = len(logits) // len(ids)
    rows = [logits[at * width : (at + 1) * width] for at in range(len(ids) - 1)]
    expected = [row[token] - math.log(sum(map(math.exp, row))) for row, token in zip(rows, ids[1:], strict=True)]
    assert whole[0] is None and whole[1:] == pytest.approx(expected, abs=1e-3)
    assert part[1:] == pytest.approx(expected[:8], abs=1e-3)


def test_a_stream_adds_up_to_the_whole_and_choices_differ(server):
    request = {"messages": HELLO, "seed": 5, "max_tokens": 20, "n": 2, "temperature": 1}
    whole = [choice["message"]["content"] for choice in server.ask(CHAT, request)["choices"]]
    streamed = ["", ""]
    for chunk in server.lines(CHAT, request | {"stream": True}):
        streamed[chunk["choices"][0]["index"]] += chunk["choices"][0]["delta"].get("content") or ""
    assert streamed == whole and whole[0] != whole[1]


def test_llama_servers_routes(server):
    tokens = server.ask("/tokenize", {"content": "the é<|im_end|>"})["tokens"]
    assert server.ask("/detokenize", {"tokens": tokens})["content"] == "the é<|im_end|>"
    assert server.ask("/apply-template", {"messages": HELLO})["prompt"].endswith(
        "hello<|im_end|>\n<|im_start|>assistant\n"
    )
    done = server.ask("/completion", {"prompt": "the", "n_predict": 9, "temperature": 0})
    assert done["content"] + "\n" == output("run", QWEN3, "the", "--raw", "-n", 9, "--temp", 0, "--kv-type", "f32")
    assert server.ask("/props")["total_slots"] == 4
    assert "\nllamacpp:tokens_predicted_total 9\n" in server.send("/metrics").read().decode()


def test_wrong_fields_are_named(server):
    for path, name, value in [
        (CHAT, "temperature", "hot"),
        (CHAT, "stream", 1),
        (CHAT, "mirostat", 2),
        (CHAT, "messages", None),
        (CHAT, "n", 0),
        (CHAT, "samplers", ["top_k"]),
        (CHAT, "guided_regex", "a+"),
        (CHAT, "continue_final_message", True),
        ("/v1/responses", "tools", [{"type": "custom", "name": "patch"}]),
        ("/v1/completions", "suffix", "x"),
        ("/v1/responses", "previous_response_id", "x"),
        ("/v1/messages", "thinking", True),
        ("/api/chat", "format", "yaml"),
        ("/api/chat", "keep_alive", "soon"),
        ("/api/generate", "template", "{{ .Prompt }}"),
    ]:
        request = {"model": "model", "messages": HELLO, "prompt": "a", "input": "a", "max_tokens": 1}
        if path == "/v1/responses":
            del request["prompt"]
        assert name in server.refusal(path, request | {name: value}), (path, name)
    server.ask(CHAT, {"messages": HELLO, "max_tokens": 1, "mirostat": 0, "user": "x", "tools": None})
    error = server.ask(CHAT, {"messages": [{"role": "user", "content": "x" * 3000}], "stream": True}, 400)["error"]
    assert error["code"] == "context_length_exceeded" and "2048" in error["message"]


def test_no_field_of_any_shape_gets_a_500(server):
    names = "model messages prompt input tools tool_choice system stop options format images response_format text"
    values = [0, -1.5, "", "\0", [], [None], [[{}]], [{}], [{"role": "user", "content": [{}, 1]}], {}, {"type": 1}]
    paths = [CHAT, "/v1/completions", "/v1/responses", "/v1/messages", "/v1/embeddings", "/api/chat", "/api/generate"]
    limits = {"max_tokens": 1, "max_output_tokens": 1, "stream": False, "options": {"num_predict": 1, "num_ctx": 40}}
    for path in paths:
        for change in [{name: value} for name in names.split() for value in values]:
            if "options" not in change or change["options"]:
                request = {"model": "model", "messages": HELLO, "prompt": "a", "input": "a"} | limits | change
                assert server.send(path, request).status in (200, 400, 404), (path, change)


def test_every_dialect_shows_a_picture_and_fetches_none():
    model, picture = MODELS / "gemma4-vision/hf", PICTURES / "colour.png"
    expected = output("run", model, "this", "--image", picture, "--temp", 0, "-n", 9).removesuffix("\n")
    digits = base64.b64encode(picture.read_bytes()).decode()
    url = f"data:image/png;base64,{digits}"

    def chat(part):
        messages = [{"role": "user", "content": [part, {"type": "text", "text": "this"}]}]
        return {"messages": messages, "input": messages, "temperature": 0, "max_tokens": 9, "max_output_tokens": 9}

    with Server(model) as server:
        openai = server.ask(CHAT, chat({"type": "image_url", "image_url": {"url": url}}))
        responses = server.ask("/v1/responses", chat({"type": "input_image", "image_url": url}))
        anthropic = server.ask("/v1/messages", chat({"type": "image", "source": {"type": "base64", "data": digits}}))
        options = {"temperature": 0, "num_predict": 9}
        ollama = server.ask(
            "/api/generate", {"prompt": "this", "images": [digits], "options": options, "stream": False}
        )
        assert openai["choices"][0]["message"]["content"] == responses["output"][0]["content"][0]["text"] == expected
        assert anthropic["content"][0]["text"] == ollama["response"] == expected
        prompt = server.ask("/apply-template", chat({"type": "text", "text": "<__media__>"}))["prompt"]
        raw = {"prompt": {"prompt_string": prompt, "multimodal_data": [digits]}, "temperature": 0, "n_predict": 9}
        assert server.ask("/completion", raw)["tokens_evaluated"] == openai["usage"]["prompt_tokens"]
        assert "fetches none" in server.refusal(CHAT, chat({"type": "image_url", "image_url": f"{server.url}/a.png"}))
        assert "PNG" in server.refusal(CHAT, chat({"type": "image_url", "image_url": "data:image/png;base64,AAAA"}))


def test_ollamas_context_carries_a_conversation_on():
    with Server(scripted_model()) as server:
        first = server.ask("/api/generate", {"prompt": "hello", "stream": False})
        second = server.ask("/api/generate", {"prompt": "hello", "stream": False, "context": first["context"]})
        assert second["response"] == ANSWER and second["context"] == 2 * first["context"]


def test_an_assistants_last_message_is_continued(server):
    messages = [*HELLO, {"role": "assistant", "content": "the "}]
    chat = {"messages": messages, "temperature": 0, "max_tokens": 9}
    prompt = server.ask("/apply-template", chat | {"continue_final_message": True})["prompt"]
    assert prompt.endswith("hello<|im_end|>\n<|im_start|>assistant\nthe ")
    expected = server.ask("/completion", {"prompt": prompt, "temperature": 0, "n_predict": 9})["content"]
    ollama = server.ask("/api/chat", chat | {"stream": False, "options": {"temperature": 0, "num_predict": 9}})
    assert server.ask("/v1/messages", chat)["content"][0]["text"] == ollama["message"]["content"] == expected
    assert "has begun" in server.refusal("/api/chat", chat | {"format": "json"})


def test_reasoning_is_counted_and_kept_to_its_budget():
    chat = {"messages": HELLO, "tools": [{"name": "clock"}], "max_tokens": 20}
    with Server(scripted_model()) as server:
        for budget, kinds in ((0, ["tool_use"]), (1, ["thinking", "tool_use"])):
            reply = server.ask("/v1/messages", chat | {"thinking": {"type": "enabled", "budget_tokens": budget}})
            assert [block["type"] for block in reply["content"]] == kinds
        reply = server.ask("/v1/responses", {"input": "think"})
        assert reply["output"][0]["content"][0]["text"] == THOUGHT
        assert reply["usage"]["output_tokens_details"]["reasoning_tokens"] == 2


def test_a_namespaces_tool_is_called_by_its_own_name():
    folder = scripted_model(tool="desk__clock")
    tools = [
        {"type": "web_search"},
        {"type": "namespace", "name": "desk", "tools": [{"type": "function", "name": "clock"}]},
    ]
    with Server(folder) as server:
        call = server.ask("/v1/responses", {"input": "hello", "tools": tools})["output"][-1]
        assert (call["namespace"], call["name"]) == ("desk", "clock")
