"""Runs `tenon serve` on a free port of loopback."""

import contextlib
import http.client
import json
import re
import subprocess
import tempfile
from pathlib import Path

from command import PATIENCE, TENON, wait_until

HELLO = [{"role": "user", "content": "hello"}]
CHAT = "/v1/chat/completions"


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
