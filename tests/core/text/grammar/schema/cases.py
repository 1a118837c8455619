"""Schemas, each with valid values that its grammar must accept."""

from typing import Any

Schema = dict[str, Any]


def record(required: list[str] | None = None, **properties: Any) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties) if required is None else required}


def string(**keywords: Any) -> Schema:
    return {"type": "string", **keywords}


INTEGER = {"type": "integer"}
NULL = {"type": "null"}

# In the shapes that pydantic and zod give them.
PETS = {
    "$defs": {
        "Cat": record(["lives"], kind={"const": "cat", "default": "cat", "type": "string"}, lives=INTEGER),
        "Dog": record(kind={"const": "dog", "type": "string"}, name=string(title="Name", maxLength=5)),
        "Size": string(enum=["S", "M", 'X"L']),
    },
    **record(
        ["pet"],
        pet={"oneOf": [{"$ref": "#/$defs/Cat"}, {"$ref": "#/$defs/Dog"}], "discriminator": {"propertyName": "kind"}},
        size={"allOf": [{"$ref": "#/$defs/Size"}], "default": "S"},
        age={"anyOf": [{"type": "integer", "exclusiveMinimum": 0}, NULL], "default": None},
        tags={"type": "array", "items": {"$ref": "#/$defs/Size"}, "uniqueItems": True},
    ),
}
TREE = {
    "definitions": {"a/b c": record(["n"], n=INTEGER, kids={"type": "array", "items": {"$ref": "#"}, "maxItems": 2})},
    "$ref": "#/definitions/a~1b%20c",
}
ZOD_EMAIL = r"^(?!\.)(?!.*\.\.)([A-Za-z0-9_'+\-\.]*)[A-Za-z0-9_+-]@([A-Za-z0-9][A-Za-z0-9\-]*\.)+[A-Za-z]{2,}$"
DECIMAL = r"^(?!^[-+.]*$)[+-]?0*(?:\d{0,3}|(?=[\d.]{1,6}0*$)\d{0,3}\.\d{0,2}0*$)"

CASES = [
    ({}, [None, True, -1.5e-7, 'é\n"😀\x01', [], {}, {"a": [1, {"b": None}]}]),
    (True, [0, -(2**63), 2**63 - 1, 1e22, 0.1 + 0.2]),
    ({"type": ["boolean", "null"]}, [False, None]),
    (PETS, [{"pet": {"kind": "dog", "name": "Rex"}, "age": None, "tags": ["S", 'X"L']}, {"pet": {"lives": 9}}]),
    (TREE, [{"n": 1, "kids": [{"n": 2, "kids": []}, {"n": 3}]}]),
    ({"enum": [1, 0.1, "a", None, [1, {"b": 2}], {}], "not": {"const": 1.0}}, [0.1, "a", None, [1, {"b": 2}], {}]),
    (string(enum=["a", "bb", "ccc", 4], minLength=2, pattern="b|a"), ["bb"]),
    (string(minLength=2, maxLength=3), ["漢字", "a\\\n"]),
    (string(maxLength=10000), ["x" * 10000]),
    (string(pattern=r"^[\w-]+$", minLength=3, maxLength=10000), ["a-_" * 3000]),
    (string(pattern=r"^a+b\\\"$", maxLength=6), ['aaab\\"']),
    (string(pattern=r"\d\d"), ["12", "é12\n"]),
    (string(pattern=r"(^a|9$)"), ["ax", "x9"]),
    (string(pattern=r"^\S+\s\D\W[^\s\d]$"), ["é a-b"]),
    (string(pattern=r"^(?=.*[A-Z])(?=.*\d).{4,8}$"), ["aB3d"]),
    (string(pattern=ZOD_EMAIL, format="email"), ["a.b@example.org"]),
    (string(pattern=DECIMAL), ["123.45", "-0.5"]),
    (string(format="uri", minLength=1, maxLength=2083), ["https://example.org:80/a/b%20?c=d#e", "urn:x:1"]),
    (string(format="made-up"), ["anything"]),
    ({"type": "integer", "minimum": -5, "exclusiveMaximum": 1200.5, "multipleOf": 7}, [0, 7, 1197]),
    ({"type": "integer", "minimum": -9007199254740991, "maximum": 9007199254740991}, [9007199254740991]),
    ({"type": "number", "exclusiveMinimum": 0, "maximum": 1}, [1, 1.0, 0.001, 1e-05]),
    ({"type": "number", "exclusiveMinimum": 0.1, "exclusiveMaximum": 0.1000000000000002}, [0.1000000000000001]),
    ({"type": "number", "minimum": -2, "maximum": 2, "multipleOf": 0.25}, [-1.75, 0.5, 2]),
    ({"allOf": [{"multipleOf": 4}, {"multipleOf": 6}], "type": "integer", "not": {"enum": [0, 24]}}, [12, -24, 36]),
    ({"type": "array", "prefixItems": [INTEGER, string()], "minItems": 2, "maxItems": 2}, [[1, "a"]]),
    ({"type": "array", "prefixItems": [NULL, True], "items": False}, [[], [None], [None, 1]]),
    ({"type": "array", "items": NULL, "minItems": 2, "maxItems": 4}, [[None] * 2, [None] * 4]),
    ({"items": {"enum": [1, 1.0, 2, 3]}, "uniqueItems": True, "minItems": 2}, [[1, 3], [1, 2, 3]]),
    ({"type": "object", "additionalProperties": INTEGER, "propertyNames": {"enum": ["a", "b"]}}, [{"b": 1, "a": 2}]),
    ({**record([], a=NULL), "additionalProperties": INTEGER}, [{}, {"a": None, "": 1, "aa": 2}, {"b": 1}]),
    ({**record([], a=NULL, b=NULL, c=NULL), "minProperties": 2, "maxProperties": 2}, [{"a": None, "c": None}]),
    ({"patternProperties": {"^x": INTEGER, "y$": NULL}, "additionalProperties": False}, [{"x1": 1, "ay": None}]),
    ({"allOf": [record(a=INTEGER), record(b=NULL, a={"minimum": 3})]}, [{"a": 3, "b": None}]),
    ({**record([], a=NULL, b=NULL), "oneOf": [{"required": ["a"]}, {"required": ["b"]}]}, [{"a": None}, {"b": None}]),
    ({"oneOf": [string(maxLength=3), string(pattern="^a"), {"type": "array"}]}, ["b", "abcd", []]),
    ({"oneOf": [{"type": "number", "maximum": 5}, {"type": "number", "minimum": 3}]}, [2.5, 5.5]),
    ({"oneOf": [{"const": n, "title": str(n)} for n in range(300)]}, [0, 299]),
    ({**record([], a={"$ref": "#"}, b=NULL), "dependentRequired": {"a": ["b"]}}, [{"a": {}, "b": None}]),
    ({"anyOf": [{"not": {}}, string()]}, ["a"]),
    ({**record([], a=NULL, b=NULL), "dependentRequired": {"a": ["b"]}}, [{}, {"b": None}, {"a": None, "b": None}]),
    (
        {
            **record(k={"enum": [1, 2]}, v=True),
            "if": {"properties": {"k": {"const": 1}}},
            "then": {"properties": {"v": NULL}},
            "else": {"properties": {"v": INTEGER}},
        },
        [{"k": 1, "v": None}, {"k": 2, "v": 5}],
    ),
]
