"""Many clients at once, some of whom leave. TENON_SOAK_SECONDS lengthens the first test."""

import os
import random
import re
import shutil
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from pathlib import Path

import pytest
from command import QWEN3, ROOT, wait_until
from serving import CHAT, Server

SECONDS = float(os.environ.get("TENON_SOAK_SECONDS", 2))


def question(number):
    messages = [{"role": "user", "content": f"{number} tests the fit of the tenon " * 8}]
    return {"messages": messages, "seed": number, "temperature": 1, "max_tokens": 12, "ignore_eos": True}


def answer(server, number):
    return server.ask(CHAT, question(number))["choices"][0]["message"]["content"]


def resident_kb(server):
    statuses = (Path(f"/proc/{pid}/status").read_text() for pid in (server.process.pid, *server.workers()))
    return sum(int(re.search(r"VmRSS:\s+(\d+)", status)[1]) for status in statuses)


def test_64_clients_get_their_own_answers():
    def client(seed):
        chance, count, end = random.Random(seed), 0, time.monotonic() + SECONDS / 2
        while time.monotonic() < end:
            number = chance.randrange(len(expected))
            if chance.random() < 0.3:
                connection = server.begin(CHAT, question(number) | {"stream": chance.random() < 0.5, "max_tokens": 999})
                time.sleep(chance.random() / 5)
                connection.close()
            else:
                chunks = server.lines(CHAT, question(number) | {"stream": True})
                pieces = [chunk["choices"][0]["delta"].get("content") or "" for chunk in chunks]
                assert "".join(pieces) == expected[number]
                count += 1
        return count

    with Server(QWEN3, "--kv-type", "f32", "-np", 8) as server, ThreadPoolExecutor(64) as pool:
        expected = [answer(server, number) for number in range(16)]
        assert len(set(expected)) == 16
        sizes = []
        for half in range(2):
            assert sum(pool.map(client, range(64 * half, 64 * half + 64))) > 0
            wait_until(lambda: server.loaded()["model"]["users"] == 0)
            sizes.append(resident_kb(server))
        print(f"resident after each half: {sizes} kB")
        if SECONDS >= 60:  # before that the caches are still filling
            assert sizes[1] < 1.1 * sizes[0]


@pytest.mark.skipif(not shutil.which("haproxy"), reason="haproxy is not on the PATH")
def test_replicas_keep_conversations_and_survive_a_loss():
    with Server(QWEN3, "--kv-type", "f32") as first, Server(QWEN3, "--kv-type", "f32") as second:
        expected = [answer(first, number) for number in range(16)]
        front = copy(first)
        listener = socket.create_server(("127.0.0.1", 0))
        front.port = listener.getsockname()[1]
        places = {"TENON_BIND": f"fd@{listener.fileno()}"}
        places |= {f"TENON_REPLICA_{n}": f"127.0.0.1:{each.port}" for n, each in enumerate((first, second), 1)}
        command = ["haproxy", "-db", "-f", ROOT / "docs/examples/haproxy.cfg"]
        proxy = subprocess.Popen(command, env=os.environ | places, pass_fds=[listener.fileno()])
        try:
            for number in range(20, 32):
                request = question(number)
                opening = front.ask(CHAT, request)["usage"]["prompt_tokens"]
                request["messages"] += [{"role": "assistant", "content": "yes"}, {"role": "user", "content": "more"}]
                assert front.ask(CHAT, request)["usage"]["prompt_tokens_details"]["cached_tokens"] >= opening
            assert b"tokens_predicted_total 0\n" not in second.send("/metrics").read()
            with ThreadPoolExecutor(8) as pool:
                answers = pool.map(lambda number: answer(front, number % 16), range(320))
                assert next(answers) == expected[0]
                second.process.kill()
                second.process.wait()
                assert list(answers) == (20 * expected)[1:]
        finally:
            proxy.terminate()
            listener.close()
