"""The options of run reach the reply. The parrot's logits are all equal, so biases decide what it says."""

import json
from pathlib import Path

import pytest
from command import QWEN3, output, refusal, tenon

GREEDY = ("-n", 8, "--temp", 0)


@pytest.fixture
def model(parrot):
    return parrot("x")


def bias(model, text, amount):
    [token] = json.loads(output("tokenize", model, "-p", text, "--special"))
    return ("--logit-bias", f"{token}{amount:+}")


def set_template(model, source):
    (model / "chat_template.jinja").write_text(source)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", "77777777"),
        ("--presence-penalty 1.5", "78777777"),
        ("--frequency-penalty 0.7", "77878787"),
        ("--repeat-penalty 2 --repeat-last-n 1", "78787878"),
        ("--repeat-penalty 2 --repeat-last-n 0", "77777777"),
        ("--dry-multiplier 2 --dry-allowed-length 2", "77787777"),
        ("--dry-multiplier 0.3 --dry-base 2 --dry-allowed-length 1 -n 5", "77778"),
        ("--dry-multiplier 2 --dry-penalty-last-n 2", "77777777"),
        ("--dry-multiplier 2 --dry-sequence-breaker 7", "77777777"),
        ("--dry-multiplier 2 --dry-sequence-breaker none", "77787777"),
        ("--presence-penalty 1.5 --stop 9 --stop 87", "7"),
        ("--temp 1 --top-k 2 --typical 0.1", "77777777"),
    ],
)
def test_sampling_options(model, options, expected):
    biases = (*bias(model, "7", 10), *bias(model, "8", 9))
    assert output("run", model, "q", "--raw", *GREEDY, *biases, *options.split()) == expected + "\n"


def test_bans_stop_tokens_and_escapes(model):
    words = ("run", model, "q", *GREEDY)
    assert "x" not in output(*words, *bias(model, "x", -float("inf")))
    assert output(*words, *bias(model, "<|im_end|>", 5)) == ""
    ending = (*bias(model, "<|im_end|>", 5), "--presence-penalty", 9, "-n", 2)
    assert output(*words, *ending, "--ignore-eos").endswith("x\n")
    assert output(*words, *bias(model, "\n", 5)) == "\n" * 8
    assert output(*words, *bias(model, "\n", 5), "--stop", r"\n\n") == ""


def test_truncate_is_reported(model):
    result = tenon("run", model, "q" * 50, "--raw", "-c", 20, "--truncate", "-n", 2, "--temp", 0)
    assert result.stdout == b"xx\n" and "first 32 tokens" in result.messages


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ((), "|||user"),
        (("--reasoning", "off"), "False|||user"),
        (("--reasoning", "on", "--reasoning-effort", "low"), "True|low||user"),
        (("--chat-template-kwargs", '{"extra": 3}', "--system", "s"), "||3|system"),
    ],
)
def test_variables_reach_the_template(model, options, expected):
    shown = "[enable_thinking, reasoning_effort, extra, messages[0].role] | join('|')"
    set_template(model, f"{{{{ raise_exception('(' + {shown} + ')') }}}}")
    assert f"({expected})" in refusal("run", model, "Hi", *options)


def test_system_message_from_a_file():
    Path("system").write_text("Be\nbrief.\n", "utf-16", newline="\r\n")
    expected = output("run", QWEN3, "Hi", "--system", "Be\nbrief.", *GREEDY)
    assert output("run", QWEN3, "Hi", "--system-file", "system", *GREEDY) == expected
