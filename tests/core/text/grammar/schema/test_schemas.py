"""Grammars from schemas, against jsonschema and Python's own parsers."""

import datetime
import ipaddress
import json
import re
import uuid

import pytest
from cases import CASES, INTEGER, NULL, PETS, record, string
from jsonschema import Draft202012Validator

GEMMA = {"quote": '<|"|>'}
QWEN = {"open": "<parameter=", "middle": ">\n", "close": "\n</parameter>\n"}


def finished_walks(ask, schema, count=30, syntax=None):
    answer = ask(schema, walks=count, syntax=syntax)
    assert "cause" not in answer
    walks = [text for text in answer["walks"] if text is not None]
    assert len(walks) >= count / 3
    return walks


@pytest.mark.parametrize(("schema", "values"), CASES)
def test_walks_validate_and_valid_values_match(ask, schema, values):
    validator = Draft202012Validator(schema)
    for text in finished_walks(ask, schema):
        assert validator.is_valid(json.loads(text)), text
    assert all(validator.is_valid(value) for value in values)
    layouts = [{}, {"indent": 2}, {"separators": (",", ":")}]
    texts = [json.dumps(value, ensure_ascii=False, **layout) for value in values for layout in layouts]
    assert [text for text, match in zip(texts, ask(schema, texts=texts)["matches"], strict=True) if not match] == []


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        (string(maxLength=1), [r'"\ud83d\uDE00"', r'"\u00e9"', r'"\/"'], [r'"\ud83d"', r'"\u0000"', '"ab"', '"\n"']),
        (string(maxLength=10000), [], ['"' + "x" * 10001 + '"']),
        (string(pattern=r"^\p{Lu}\P{L}\u{1F600}\ud83d\ude00$"), ['"É1😀😀"'], ['"é1😀😀"', '"Éa😀😀"']),
        (string(format="time", pattern=r"^\d\d:\d\d$"), ['"12:30"'], ['"12:30:00Z"']),
        (string(format="date"), ['"2000-02-29"', '"2024-02-29"'], ['"1900-02-29"', '"2023-04-31"']),
        ({"type": "array"}, ["[\n" + " " * 64 + "]"], ["[  ]", "[\n\n]", "[\n" + " " * 65 + "]", " []", "[] "]),
        ({"type": "number", "minimum": 0, "exclusiveMinimum": True}, ["0.5"], ["0", "0.0", "-0.0", "01", "1."]),
        ({"items": [NULL], "additionalItems": INTEGER}, ["[null,1]"], ["[null,null]"]),
        (record([], a=NULL, b=NULL), ['{"b":null}'], ['{"b":null,"a":null}', '{"c":null}', '{"a":null,}']),
    ],
)
def test_exact_texts(ask, schema, good, bad):
    assert ask(schema, texts=good + bad)["matches"] == [True] * len(good) + [False] * len(bad)


@pytest.mark.parametrize(
    ("name", "parse", "example"),
    [
        ("date", datetime.date.fromisoformat, "1999-12-31"),
        ("time", datetime.time.fromisoformat, "23:59:59.5+01:00"),
        ("date-time", datetime.datetime.fromisoformat, "2024-02-29T00:00:00Z"),
        ("uuid", uuid.UUID, "123e4567-e89b-12d3-a456-426614174000"),
        ("ipv4", ipaddress.IPv4Address, "192.0.2.255"),
        ("ipv6", ipaddress.IPv6Address, "2001:db8::8a2e:370:7334"),
    ],
)
def test_formats_parse(ask, name, parse, example):
    for text in finished_walks(ask, string(format=name), 100):
        parse(json.loads(text))
    assert ask(string(format=name), texts=[json.dumps(example)])["matches"] == [True]


def nested(depth, wrap):
    schema = NULL
    for _ in range(depth):
        schema = wrap(schema)
    return schema


@pytest.mark.parametrize(
    ("schema", "code", "start"),
    [
        (record(a={"items": string(), "uniqueItems": True}), "unsupported", "schema.properties.a.uniqueItems:"),
        ({"anyOf": [NULL, {"contains": NULL}]}, "unsupported", "schema.anyOf[1].contains:"),
        ({"$defs": {"a": string(pattern=r"(a)\1")}, "$ref": "#/$defs/a"}, "unsupported", "schema.$defs.a.pattern:"),
        (string(pattern="(?<=a)b"), "unsupported", "schema.pattern: a lookbehind"),
        (string(pattern="(^a)*"), "unsupported", "schema.pattern: an anchor"),
        (string(format="regex"), "unsupported", "schema.format:"),
        ({"multipleOf": 0.1}, "unsupported", "schema.multipleOf:"),
        ({"type": "integer", "minimum": 1e30}, "unsupported", "schema: the numbers"),
        ({"$ref": "other.json"}, "unsupported", "schema.$ref:"),
        ({"oneOf": [INTEGER, {"type": "number"}]}, "unsupported", "schema.oneOf[0]:"),
        ({"minProperties": 2}, "unsupported", "schema.minProperties:"),
        ({"$ref": "#/$defs/a"}, "invalid", "schema.$ref: it points to nothing"),
        ({"type": "text"}, "invalid", "schema.type:"),
        (record(a=3), "invalid", "schema.properties.a:"),
        (string(minLength=-1), "invalid", "schema.minLength:"),
        (string(pattern="[a"), "invalid", "schema.pattern:"),
        (False, "invalid", "schema: no value"),
        (record(a={"$ref": "#"}), "invalid", "schema: no value"),
        (string(pattern="^(aa)+$", minLength=3, maxLength=3), "invalid", "schema: no value"),
        ({"type": "integer", "minimum": 0.2, "maximum": 0.8}, "invalid", "schema: no value"),
        ({"$ref": "#"}, "limit", "schema: it is nested"),
        ({"not": {"$ref": "#"}}, "limit", "schema"),
        (nested(150, lambda inner: {"allOf": [inner]}), "limit", "schema...allOf[0]"),
        ({"allOf": [{"anyOf": [{"minimum": n}, {"maximum": n}]} for n in range(40)]}, "limit", "schema.allOf[12]"),
        (string(pattern="a.{30}$", maxLength=100), "limit", "schema: it takes an automaton"),
        ({"multipleOf": 999983}, "limit", "schema: its multipleOf"),
        (string(pattern="(" * 100000), "limit", "schema.pattern:"),
    ],
)
def test_refusals_give_the_path(ask, schema, code, start):
    answer = ask(schema)
    assert (answer["code"], answer["cause"][: len(start)]) == (code, start)


def test_large_schemas(ask):
    deep = nested(300, lambda inner: {"type": "array", "items": inner})
    assert ask(deep, texts=["[" * 300 + "null" + "]" * 300])["matches"] == [True]
    wide = record([], **{f"key{n}": INTEGER for n in range(1000)})
    assert ask(wide, texts=['{"key3":1,"key999":2}'])["matches"] == [True]
    names = record(a={"enum": [f"name {n}" for n in range(5000)]})
    assert ask(names, texts=['{"a":"name 4999"}'])["matches"] == [True]
    assert ask(names, texts=['{a:<|"|>name 4999<|"|>}'], syntax=GEMMA)["matches"] == [True]


TOOL = record(
    ["text"],
    text=string(minLength=1, maxLength=10000),
    Mode=string(enum=["a b", 'c"d']),
    code=string(pattern="^<.*>$"),
    inner=record(n={"type": "number", "maximum": 3}, list={"type": "array", "items": string()}),
)


def from_gemma(text):
    pieces = text.split(GEMMA["quote"])
    pieces[1::2] = [json.dumps(piece) for piece in pieces[1::2]]
    pieces[::2] = [re.sub(r"(\w+):", r'"\1":', piece) for piece in pieces[::2]]
    return json.loads("".join(pieces))


@pytest.mark.parametrize("schema", [TOOL, PETS])
def test_quoted_syntax_validates(ask, schema):
    for text in finished_walks(ask, schema, syntax=GEMMA):
        Draft202012Validator(schema).validate(from_gemma(text))


def test_quoted_syntax(ask):
    long = "<b>\n" * 2500
    texts = [
        '{Mode:Qc"dQ,text:Q\\Q}',
        f"{{text:Q{long}Q}}",
        f"{{text:Q{long}xQ}}",
        "{text:QaQ,Mode:Qa bQ}",
        "{text:QQQ}",
    ]
    answer = ask(TOOL, texts=[text.replace("Q", GEMMA["quote"]) for text in texts], syntax=GEMMA)
    assert answer["matches"] == [True, True, False, False, False]


def test_member_syntax_validates(ask):
    member = re.compile(r"<parameter=(\w+)>\n(.*?)\n</parameter>\n", re.DOTALL)
    for text in finished_walks(ask, TOOL, syntax=QWEN):
        assert member.sub("", text) == ""
        value = {key: json.loads(value) if key == "inner" else value for key, value in member.findall(text)}
        Draft202012Validator(TOOL).validate(value)


def test_member_syntax(ask):
    texts = [f"<parameter=text>\n{value}\n</parameter>\n" for value in ['"</p>\n', "a</parameter>", ""]]
    assert ask(TOOL, texts=texts, syntax=QWEN)["matches"] == [True, False, False]
    assert ask(record(), texts=[""], syntax=QWEN)["matches"] == [True]
    assert ask(string(), syntax=QWEN)["cause"] == "schema: no object satisfies the schema"
