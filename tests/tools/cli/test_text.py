"""tokenize, template and run, and the files that they read."""

import json
from pathlib import Path

import pytest
from checkpoints import change_json, copy_of
from command import LLAMA, MODELS, QWEN3, output, refusal, tenon
from terminal import Terminal

GREEDY = ("-n", 12, "--temp", 0)
PROMPT = "Grüße,\nzwei Zeilen 🙂"
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-32"]


def ids(*words, **options):
    return json.loads(output("tokenize", *words, **options))


def vocabulary(case):
    tokenizer = json.loads((MODELS / case / "hf/tokenizer.json").read_text())
    return tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}


def test_tokenize_takes_bytes_as_they_are():
    Path("text").write_bytes(b"\xef\xbb\xbfq\r\n\0")
    assert ids(QWEN3, "-f", "text") == [vocabulary("qwen3")[piece] for piece in "ï»¿qčĊĀ"]
    assert ids(QWEN3, "-f", "-", stdin=b"q") == ids(QWEN3, "-p", "q") == [vocabulary("qwen3")["q"]]
    assert ids(QWEN3, "-p", "") == []
    assert "0xE9" in tenon("tokenize", QWEN3, "-p", b"caf\xe9").messages


def test_tokenize_adds_nothing_unless_asked():
    assert ids(LLAMA, "-p", "a", "--bos") == [1, *ids(LLAMA, "-p", "a")]
    end = vocabulary("qwen3")["<|im_end|>"]
    assert ids(QWEN3, "-p", "<|im_end|>", "--special") == [end]
    assert end not in ids(QWEN3, "-p", "<|im_end|>")


def test_template_of_a_model():
    request = json.dumps({"model": "any", "messages": [{"role": "user", "content": " a\x1b\r\n"}]}).encode()
    expected = "<s><|im_start|>user\n a\x1b\r\n<|im_end|>\n<|im_start|>assistant\n"
    assert output("template", LLAMA, "--request", "-", stdin=request) == expected


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_template_and_request_files_as_editors_save_them(encoding, line_end):
    request = json.dumps({"messages": [{"role": "user", "content": PROMPT}]}, indent=1, ensure_ascii=False)
    Path("request").write_text(request, encoding, newline=line_end)
    Path("template").write_text("é{{ bos_token }}\n{{ messages[0].content }}\n", encoding, newline=line_end)
    assert output("template", "--template-file", "template", "--request", "request") == f"é\n{PROMPT}"


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_prompt_files_as_editors_save_them(encoding, line_end):
    Path("prompt").write_text(PROMPT + "\n", encoding, newline=line_end)
    expected = output("run", QWEN3, PROMPT, *GREEDY)
    assert output("run", QWEN3, "-f", "prompt", *GREEDY) == expected
    assert output("run", QWEN3, *GREEDY, stdin=Path("prompt").read_bytes()) == expected


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("one\ncafé".encode("latin-1"), "line 2 has the byte 0xE9"),
        (b"\xed\xa0\x80", "0xED"),
        ("text".encode("utf-16-le"), "UTF-16 without a byte-order mark"),
        ("text".encode("utf-16")[:-1], "marked as UTF-16LE"),
        (b"\n", "empty"),
    ],
)
def test_unreadable_prompt_names_the_cause(data, cause):
    Path("prompt").write_bytes(data)
    assert cause in refusal("run", QWEN3, "-f", "prompt")


def test_prompt_that_is_no_file_or_no_text():
    assert "No such file" in refusal("run", QWEN3, "-f", "absent")
    assert "Is a directory" in refusal("run", QWEN3, "-f", ".")
    assert "not UTF-8" in refusal("run", QWEN3, b"caf\xe9")
    assert "not UTF-8" in refusal("run", QWEN3, "Hi", "--system", b"caf\xe9")


def test_standard_input_follows_a_prompt_only_when_asked():
    assert output("run", QWEN3, "A", "-f", "-", *GREEDY, stdin=b"B") == output("run", QWEN3, "A\n\nB", *GREEDY)
    assert "-f -" in tenon("run", QWEN3, "A", *GREEDY, stdin=b"B").messages


def test_answer_continues_the_rendered_template():
    prompt = "<|im_start|>system\nBe brief.<|im_end|>\n<|im_start|>user\nHi<|im_end|>\n<|im_start|>assistant\n"
    answer = output("run", QWEN3, "Hi", "--system", "Be brief.", *GREEDY)
    assert answer.strip() and answer == output("run", QWEN3, prompt, "--raw", *GREEDY)


def test_sampling_options_reach_the_sampler():
    def answer(*words):
        return output("run", QWEN3, "Hi", "-n", 12, "--temp", 5, "--top-k", 0, "--top-p", 1, *words)

    greedy = answer("--temp", 0)
    assert answer("--seed", 1) == answer("-s", 1)
    assert len({greedy, answer("--seed", 1), answer("--seed", 2)}) == 3
    assert answer("--top-k", 1) == answer("--top-p", 0.0001) == answer("--min-p", 1) == greedy


def test_limits_of_an_answer(parrot):
    model = parrot("x")
    result = tenon("run", model, "Hi", "--temp", 0, "-n", 5)
    assert (result.stdout, result.messages) == (b"xxxxx\n", "")
    result = tenon("run", model, "q", "--raw", "--temp", 0, "-c", 20)
    assert result.stdout == b"x" * 19 + b"\n"
    assert "context of 20 tokens is full" in result.messages
    message = refusal("run", model, "q" * 50, "--raw", "-c", 20)
    assert "50" in message and "20" in message


def test_a_model_cannot_send_escapes_to_a_terminal(parrot):
    words = ("run", parrot("ě"), "Hi", "--temp", 0, "-n", 2)  # byte-level BPE's spelling of ESC
    assert output(*words) == "\x1b\x1b\n"
    with Terminal(*words) as terminal:
        assert terminal.finish() == 0
        assert terminal.seen.endswith(b"\\x1b\\x1b\r\n")


@pytest.mark.parametrize("case", ["llama", "qwen3"])
def test_an_empty_template_falls_back_on_the_plugins(case):
    folder = copy_of(f"{case}/hf")
    (folder / "chat_template.jinja").unlink(missing_ok=True)
    change_json(folder / "tokenizer_config.json", chat_template="")
    result = tenon("template", folder, "--request", "-", stdin=b'{"messages": [{"role": "user", "content": "Hi"}]}')
    assert result.stdout == b"<|im_start|>user\nHi<|im_end|>\n<|im_start|>assistant\n"
    assert "no chat template" in result.messages
