"""Records in expected/ what Python's jinja2, set up by transformers, renders for the tests' templates.

Usage: generate.py [FOLDER]. FOLDER holds published chat templates; only digests of their output are kept.
"""

import argparse
import copy
import json
from pathlib import Path
from typing import Any

from transformers.utils import chat_template_utils

HERE = Path(__file__).parent
VISIBLE_SPACES = str.maketrans("⏎␍⇥", "\n\r\t")

# Published templates print today's date, so a macro hides strftime_now(). oracle_test.c adds the same.
FIXED_DATE = "{% macro strftime_now(format) %}2025-05-01{% endmacro %}"

Json = dict[str, Any]


def variables_of(request: Json) -> Json:
    """The variables that docs/templates.md promises."""
    messages = copy.deepcopy(request["messages"])
    for message in messages:
        for call in message.get("tool_calls") or []:
            if isinstance(call["function"]["arguments"], str):
                call["function"]["arguments"] = json.loads(call["function"]["arguments"])
    variables = {
        "messages": messages,
        "tools": request.get("tools"),
        "documents": None,
        "add_generation_prompt": request.get("add_generation_prompt", True),
        "bos_token": "<s>",
        "eos_token": "</s>",
    }
    if "reasoning_effort" in request:
        variables["reasoning_effort"] = request["reasoning_effort"]
    return {**variables, **request.get("chat_template_kwargs", {})}


def render(source: str, request: Json) -> str | None:
    """None if the template fails."""
    variables = variables_of(request)
    try:
        return str(chat_template_utils._compile_jinja_template(source).render(variables))
    except Exception:  # noqa: BLE001 - a template can raise any of Python's errors
        return None


def digest(text: str | None) -> str | None:
    """64-bit FNV-1a."""
    if text is None:
        return None
    state = 0xCBF29CE484222325
    for byte in text.encode():
        state = (state ^ byte) * 0x100000001B3 % 2**64
    return f"{state:016x}"


def read_snippets() -> list[str]:
    lines = (HERE / "snippets.txt").read_text(encoding="utf-8").split("\n")
    return [line.translate(VISIBLE_SPACES) for line in lines if line and not line.startswith("#")]


def render_folder(folder: Path, prefix: str, requests: Json) -> dict[str, dict[str, str | None]]:
    return {
        path.name: {name: render(prefix + path.read_text("utf-8"), request) for name, request in requests.items()}
        for path in sorted(folder.glob("*.jinja"))
    }


def record(name: str, results: Json) -> None:
    text = json.dumps(results, indent=1, ensure_ascii=False)
    (HERE / "expected" / name).write_text(text + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    folder = parser.parse_args().folder

    requests = json.loads((HERE / "requests.json").read_text(encoding="utf-8"))
    data = requests.pop("data")
    record("snippets.json", {snippet: render(snippet, data) for snippet in read_snippets()})
    record("chats.json", render_folder(HERE / "chats", "", requests))
    if folder:
        published = render_folder(folder, FIXED_DATE, requests)
        digests = {file: {name: digest(text) for name, text in texts.items()} for file, texts in published.items()}
        record("published.json", digests)


if __name__ == "__main__":
    main()
