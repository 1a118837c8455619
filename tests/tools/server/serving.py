"""Runs `tenon serve` on a free port of loopback, and makes a model whose replies are scripted."""

import contextlib
import http.client
import json
import re
import subprocess
import tempfile
import time
from array import array
from pathlib import Path

from checkpoints import change_json, change_tensors, copy_of
from command import PATIENCE, TENON

THOUGHT, CALL, ANSWER = "Let me see.", '{"name": "clock", "arguments": {"zone": "utc"}}', "It is <b>noon</b> é."
PARAMETERS = {"type": "object", "properties": {"zone": {"type": "string"}}, "required": ["zone"]}
HELLO = [{"role": "user", "content": "hello"}]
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


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


class Server:
    def __init__(self, *words):
        self.log = Path(tempfile.mkstemp(dir=".")[1])
        with self.log.open("w") as log:
            words = ["serve", "--port", 0, "-t", 1, "--allow-zeros", *words]
            self.process = subprocess.Popen([TENON, *map(str, words)], stderr=log)
        self.port = int(wait_until(lambda: re.search(r"listening on \S+:(\d+)", self.messages()))[1])
        self.url = f"http://127.0.0.1:{self.port}"
        wait_until(lambda: self.send("/health").status == 200)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.process.terminate()
            assert self.process.wait(PATIENCE) == 0, self.log.read_text()

    def messages(self):
        assert self.process.poll() is None, self.log.read_text()
        return self.log.read_text()

    def begin(self, path, body=None, method=None, headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        data = body if body is None or isinstance(body, bytes) else json.dumps(body)
        connection.request(method or ("GET" if body is None else "POST"), path, data, headers or {})
        return connection

    def send(self, *request, **options):
        return self.begin(*request, **options).getresponse()

    def ask(self, path, body=None, status=200, **options):
        response = self.send(path, body, **options)
        text = response.read().decode()
        assert response.status == status, text
        return json.loads(text) if text else None

    def refusal(self, path, body=None, status=400, **options):
        error = self.ask(path, body, status, **options)["error"]
        return error if isinstance(error, str) else error["message"]

    def lines(self, path, body):
        """The objects of a stream of either kind."""
        return [
            json.loads(line) for line in re.findall(r"^(?:data: )?(\{.*)$", self.send(path, body).read().decode(), re.M)
        ]

    def loaded(self):
        return {model["name"]: model for model in self.ask("/tenon/loaded")["models"]}

    def workers(self):
        found = []
        for path in Path("/proc").glob("[0-9]*/status"):
            with contextlib.suppress(OSError):  # it has ended meanwhile
                if f"\nPPid:\t{self.process.pid}\n" in path.read_text(errors="replace"):
                    found.append(int(path.parent.name))
        return found
