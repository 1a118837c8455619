"""The page, in headless Chromium, driven through its debugging pipe."""

import base64
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from command import MODELS, PICTURES, wait_until
from scripted import ANSWER, THOUGHT, scripted_model
from serving import Server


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


@pytest.fixture
def visit():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on the PATH")
    opened = []

    def open_page(server):
        opened.append(Browser(server.url))
        return opened[-1]

    yield open_page
    for browser in opened:
        browser.process.stdin.close()
        browser.process.terminate()
        os.waitpid(browser.process.pid, 0)


def test_chat_and_machine(visit):
    with Server(scripted_model()) as server:
        assert server.send("/").read() == b"Ollama is running"
        browser = visit(server)
        assert browser.text_of("#model option") == "scripted"
        browser.run("byId('question').value = 'What time is it?'; byId('send').click()")
        assert "tokens at" in browser.text_of(".turn .note")
        assert browser.text_of(".answer") == ANSWER, "markup stays text"
        wait_until(lambda: browser.text_of("#send") == "Send")
        browser.run("byId('question').value = 'think'; byId('send').click()")
        browser.text_of(".turn:nth-child(4) .note")
        assert browser.text_of("details:not([hidden])") == "Reasoning" + THOUGHT
        browser.photograph("chat.png")
        browser.run("byId('show-machine').click()")
        assert "cpu" in browser.text_of("#devices") and "qwen3" in browser.text_of("#plugins")
        assert browser.run("document.querySelectorAll('.bar span').length") == 3
        browser.photograph("machine.png")


def test_a_picture_reaches_the_model(visit):
    with Server(MODELS / "gemma4-vision/hf", "-c", 400) as server:
        messages = [{"role": "user", "content": "this"}]
        words_alone = server.ask("/v1/messages/count_tokens", {"messages": messages})["input_tokens"]
        browser = visit(server)
        browser.text_of("#model option")
        chooser = browser.call("Runtime.evaluate", expression="byId('pictures')")["result"]["objectId"]
        browser.call("DOM.setFileInputFiles", objectId=chooser, files=[str(PICTURES / "colour.png")])
        wait_until(lambda: browser.run("document.querySelector('#attached img')?.naturalWidth"))
        browser.run("byId('question').value = 'this'; byId('send').click()")
        assert int(re.search(r"(\d+) prompt tokens", browser.text_of(".turn .note"))[1]) > words_alone + 2
        assert browser.run("document.querySelector('.turn.user img').naturalWidth") > 0
        browser.photograph("picture.png")
