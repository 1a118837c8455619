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


def test_reasoning_goes_to_standard_error(model):
    set_template(model, "{{ messages[-1].content }}<think>")
    result = tenon("run", model, "q", *GREEDY)
    assert result.stdout == b""
    assert result.messages.startswith("x" * 8 + "\n\n") and "still reasoning" in result.messages
    biases = (*bias(model, "7", 10), *bias(model, "</think>", 9), "--presence-penalty", 20)
    result = tenon("run", model, "q", *GREEDY, "-n", 3, *biases)
    assert (result.stdout, result.messages) == (b"x\n", "7\n\n")


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_schemas_and_grammars_bind_the_answer(model, encoding, line_end):
    schema = json.dumps({"enum": ["Grüße"]}, indent=1, ensure_ascii=False)
    grammar = '# A comment\nroot ::= "é" digit\ndigit ::= "4"\n'
    Path("schema").write_text(schema, encoding, newline=line_end)
    Path("grammar").write_text(grammar, encoding, newline=line_end)
    words = ("run", model, "q", "--temp", 0, "-n", 60, "--reasoning", "off")
    assert json.loads(output(*words, "-j", schema)) == json.loads(output(*words, "-jf", "schema")) == "Grüße"
    assert output(*words, "--grammar", grammar) == output(*words, "--grammar-file", "grammar") == "é4\n"


def test_a_bad_schema_or_grammar_names_the_cause():
    Path("schema").write_text('{\n"type": }')
    assert "schema is not JSON: line 2" in refusal("run", QWEN3, "q", "--json-schema-file", "schema")
    assert "--json-schema-file" in refusal("run", QWEN3, "q", "--json-schema", "schema.json")
    assert "missing" in refusal("run", QWEN3, "q", "--grammar", "root ::= missing")
    assert "empty" in refusal("run", QWEN3, "q", "--grammar", "")
