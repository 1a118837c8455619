"""Seeded random schemas, ranges and patterns, against jsonschema and re."""

import itertools
import json
import os
import random
import re

from jsonschema import Draft202012Validator

ROUNDS = int(os.environ.get("GRAMMAR_ROUNDS", "200"))
VALUES = [None, True, 0, 1, 2.0, 2.5, -3, "", "a", "ab", [], [1], [1, "a"], {}, {"a": 1}, {"a": "a", "b": None}]
TYPES = ["null", "boolean", "integer", "number", "string", "array", "object"]
BOUNDS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"]
COUNTS = ["minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"]


def random_schema(rng, depth, may_recur=False):
    def same():
        return random_schema(rng, depth - 1)

    def inner():
        return random_schema(rng, depth - 1, may_recur=True)

    if rng.random() < 0.1:
        return rng.choice([True, False, {"$ref": "#"} if may_recur else {}])
    makers = [
        lambda: {"type": rng.choice(TYPES)},
        lambda: {"type": rng.sample(TYPES, 3)},
        lambda: {"const": rng.choice(VALUES)},
        lambda: {"enum": rng.sample(VALUES, 6)},
        lambda: {rng.choice(BOUNDS): rng.choice([-3, 0, 1, 2.5])},
        lambda: {"multipleOf": rng.choice([2, 3, 0.5])},
        lambda: {rng.choice(COUNTS): rng.randrange(3)},
        lambda: {"pattern": rng.choice(["a", "^a", "^[ab]*$"])},
        lambda: {"required": rng.sample("abc", rng.randint(1, 2))},
        lambda: {"uniqueItems": True},
        lambda: {"dependentRequired": {"a": ["b"]}},
    ]
    if depth > 0:
        makers += 2 * [
            lambda: {rng.choice(["anyOf", "oneOf", "allOf"]): [same(), same()]},
            lambda: {"oneOf": [same(), same(), same()]},
            lambda: {"not": same()},
            lambda: {"if": same(), "then": same(), "else": same()},
            lambda: {"properties": {key: inner() for key in rng.sample("abc", rng.randint(1, 2))}},
            lambda: {rng.choice(["items", "additionalProperties", "propertyNames"]): inner()},
            lambda: {"prefixItems": [inner(), inner()]},
            lambda: {"patternProperties": {rng.choice(["^a", "b"]): inner()}},
        ]
    return {key: value for _ in range(rng.randint(1, 3)) for key, value in rng.choice(makers)().items()}


def test_whatever_is_generated_validates(ask):
    checked = 0
    for seed in range(ROUNDS):
        schema = random_schema(random.Random(seed), 2)
        answer = ask(schema, walks=6, texts=map(json.dumps, VALUES))
        assert answer.get("code") != "limit", (seed, json.dumps(schema), answer)
        values = [json.loads(text) for text in answer.get("walks", []) if text is not None]
        values += itertools.compress(VALUES, answer.get("matches", []))
        for value in values:
            assert Draft202012Validator(schema).is_valid(value), (seed, json.dumps(schema), value)
        checked += len(values)
    assert checked > 4 * ROUNDS


def test_ranges_are_exact(ask):
    for seed in range(ROUNDS // 2):
        rng = random.Random(seed)
        scale = 10 ** rng.randrange(7)
        low, high = sorted(round(rng.uniform(-scale, scale), rng.choice([None, 1, 3])) for _ in range(2))
        kind = rng.choice(["integer", "number"])
        schema = {"type": kind, rng.choice(BOUNDS[::2]): low, rng.choice(BOUNDS[1::2]): high}
        probes = [bound + offset for bound in (low, 0, high) for offset in (-1, -0.001, 0, 0.001, 1)]
        probes = [round(probe, None if kind == "integer" else 4) for probe in probes]
        answer = ask(schema, walks=5, texts=map(json.dumps, probes))
        valid = Draft202012Validator(schema).is_valid
        assert answer.get("matches", [False] * len(probes)) == [valid(probe) for probe in probes], schema
        assert all(valid(json.loads(text)) for text in answer.get("walks", [])), schema


def random_pattern(rng, depth, has_assertions):
    if depth == 0 or rng.random() < 0.2:
        return rng.choice(["a", "b", ".", "[^a]", "ab", *(["^", "$"] if has_assertions else [])])
    shape = rng.choice(["{}{}", "{}{}", "({}|{})", "({})?{}", *(["(?={}){}", "(?!{}){}"] if has_assertions else [])])
    if rng.random() < 0.25:
        return f"(?:{random_pattern(rng, depth - 1, False)})" + rng.choice(["*", "+?", "{2}", "{1,2}"])
    return shape.format(*(random_pattern(rng, depth - 1, has_assertions) for _ in range(2)))


def test_patterns_are_exact(ask):
    texts = ["".join(letters) for length in range(5) for letters in itertools.product("ab", repeat=length)]
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        pattern = rng.choice(["", "^"]) + random_pattern(rng, 3, True) + rng.choice(["", "$"])
        least, most = rng.choice([(0, 10**10), (2, 10**10), (1, 3)])
        schema = {"type": "string", "pattern": pattern, "minLength": least, "maxLength": most}
        answer = ask(schema, texts=map(json.dumps, texts))
        expected = [least <= len(text) <= most and bool(re.search(pattern, text)) for text in texts]
        assert answer.get("matches", [False] * len(texts)) == expected, (schema, answer.get("cause"))
