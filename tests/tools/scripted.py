"""A model whose replies are known, for tests of reasoning and tool calls."""

import json
from array import array

from checkpoints import change_json, change_tensors, copy_of

THOUGHT, CALL, ANSWER = "Let me see.", '{"name": "clock", "arguments": {"zone": "utc"}}', "It is <b>noon</b> é."
PARAMETERS = {"type": "object", "properties": {"zone": {"type": "string"}}, "required": ["zone"]}
TEMPLATE = (
    "{% if tools %}{{ tools | tojson }}{% endif %}{% for message in messages %}"
    "<|im_start|>{{ message.role }}\n{{ message.content }}{% for call in message.tool_calls or [] %}"
    "<tool_call>{{ call.function | tojson }}</tool_call>{% endfor %}<|im_end|>\n{% endfor %}"
    "{% if enable_thinking is false %}<think></think>{% endif %}"
    "{% set last = messages[-1] %}"
    "{{ '<|ask|>' if (tools and last.role != 'tool') or last.content == 'think' else '<|tell|>' }}"
)
SCRIPTS = [
    ["<|ask|>", "<think>", THOUGHT, "</think>", "<tool_call>", CALL, "</tool_call>", "<|im_end|>"],
    ["<|tell|>", ANSWER[:6], ANSWER[6:], "<|im_end|>"],
]


def scripted_model(tool="clock"):
    """With tools, or told "think", it thinks and calls one; else it answers. After other tokens it says "la "."""
    folder = copy_of("qwen3/hf", "scripted")
    scripts = [[token.replace("clock", tool) for token in script] for script in SCRIPTS]
    added = json.loads((folder / "tokenizer.json").read_text())["added_tokens"]
    ids = {token["content"]: token["id"] for token in added}
    for text in [token for script in scripts for token in script if token not in ids] + ["la "]:
        ids[text] = max(ids.values()) + 1
        added.append(added[-1] | {"id": ids[text], "content": text, "special": text.startswith("<|")})
    change_json(folder / "tokenizer.json", added_tokens=added)
    change_json(folder / "config.json", tie_word_embeddings=False)
    (folder / "chat_template.jinja").write_text(TEMPLATE)

    def rewire(tensors):
        count, width = tensors["model.embed_tokens.weight"][1]
        table, output = (array("f", bytes(4 * count * width)) for _ in range(2))
        steps = {ids[a]: ids[b] for script in scripts for a, b in zip(script, script[1:], strict=False)}
        columns = {token: column for column, token in enumerate(steps, 1)}
        for token in range(count):
            table[token * width + columns.get(token, 0)] = 1
            output[steps.get(token, ids["la "]) * width + columns.get(token, 0)] = 5
        tensors["model.embed_tokens.weight"] = ("F32", [count, width], table.tobytes())
        tensors["lm_head.weight"] = ("F32", [count, width], output.tobytes())
        tensors["model.norm.weight"] = ("F32", [width], array("f", [1] * width).tobytes())
        for name, (kind, shape, data) in tensors.items():
            if "o_proj" in name or "down_proj" in name:
                tensors[name] = (kind, shape, bytes(len(data)))

    return change_tensors(folder, rewire)
