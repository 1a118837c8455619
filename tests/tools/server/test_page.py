"""The page, in headless Chromium, driven through its debugging pipe."""

import base64
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from serving import ANSWER, Server, scripted_model, wait_until


class Browser:
    def __init__(self, url):
        flags = "--headless --no-sandbox --disable-gpu --disable-dev-shm-usage"
        flags += " --disable-background-networking --no-proxy-server"
        command = f"exec chromium {flags} --user-data-dir=profile --remote-debugging-pipe 3<&0 4>&1 >/dev/null 2>&1"
        self.process = subprocess.Popen(command, shell=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.session = {}
        target = self.call("Target.createTarget", url=url)
        self.session = self.call("Target.attachToTarget", flatten=True, **target)

    def call(self, method, **params):
        self.process.stdin.write(
            json.dumps({"id": 1, "method": method, "params": params} | self.session).encode() + b"\0"
        )
        self.process.stdin.flush()
        while True:
            message = json.loads(b"".join(iter(lambda: self.process.stdout.read(1) or b"\0", b"\0")))
            if "id" in message:
                return message.get("result", {})

    def run(self, script):
        return self.call("Runtime.evaluate", expression=script).get("result", {}).get("value")

    def text_of(self, selector):
        return wait_until(lambda: self.run(f"document.querySelector('{selector}')?.textContent"))

    def photograph(self, name):
        Path(name).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on the PATH")
def test_chat_and_machine():
    with Server(scripted_model()) as server:
        assert server.send("/").read() == b"Ollama is running"
        browser = Browser(server.url)
        try:
            assert browser.text_of("#model option") == "scripted"
            browser.run("byId('question').value = 'What time is it?'; byId('send').click()")
            assert "tokens at" in browser.text_of(".turn .note")
            assert browser.text_of(".answer") == ANSWER, "markup stays text"
            browser.photograph("chat.png")
            browser.run("byId('show-machine').click()")
            assert "cpu" in browser.text_of("#devices") and "qwen3" in browser.text_of("#plugins")
            assert browser.run("document.querySelectorAll('.bar span').length") == 3
            browser.photograph("machine.png")
        finally:
            browser.process.stdin.close()
            browser.process.terminate()
            os.waitpid(browser.process.pid, 0)
