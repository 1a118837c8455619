"""Guards, limits, loading and unloading, crashes, and stopping."""

import os
import shutil
import signal
import socket
from pathlib import Path

import pytest
from checkpoints import change_json, copy_of
from command import BUILD, LLAMA, PATIENCE, QWEN3, refusal, report, wait_until
from scripted import scripted_model
from serving import CHAT, HELLO, Server

SHORT = {"messages": HELLO, "max_tokens": 1}
ENDLESS = {"model": "scripted", "prompt": "a"}


def endless_server(*words):
    return Server(scripted_model(), "-c", 1_000_000, "-np", 1, *words)


def test_guards():
    with Server(QWEN3, "--api-key", "key", "--allow-origin", "https://app.example", "--allow-host", "box") as server:

        def status(**headers):
            return server.send("/v1/models", headers={"x-api-key": "key"} | headers).status

        assert [status(), status(**{"x-api-key": "ke"}), server.send("/health").status] == [200, 401, 200]
        assert [status(Host=name) for name in ("box:1", "localhost", "evil.example")] == [200, 200, 403]
        origins = ["https://app.example", "http://localhost:3000", "http://localhost.evil.example", "null"]
        assert [status(Origin=origin) for origin in origins] == [200, 200, 403, 403]
        preflight = server.send(CHAT, method="OPTIONS", headers={"Origin": origins[0]})
        assert (preflight.status, preflight.getheader("Access-Control-Allow-Origin")) == (204, origins[0])


def test_limits_and_names_that_are_paths():
    Path("models").mkdir()
    shutil.copy(QWEN3, "outside.gguf")
    with Server("--models-dir", "models", "--timeout", 3) as server:
        assert "deep" in server.refusal(CHAT, b"[" * 300)
        assert "not JSON" in server.refusal(CHAT, b"{")
        server.refusal(CHAT, b"", 413, headers={"Content-Length": str(2**26 + 1)})
        server.refusal("/nothing", status=404)
        for name in ("../outside", "outside.gguf", str(QWEN3)):
            server.refusal(CHAT, SHORT | {"model": name}, 404)
        with socket.create_connection(("127.0.0.1", server.port), PATIENCE) as slow:
            slow.sendall(b"POST / HTTP/1.1\r\n")
            assert slow.recv(1) == b""


def test_a_full_queue_refuses_and_clients_that_leave_free_it():
    with endless_server("--max-queue", 2) as server:
        waiting = [server.begin("/v1/completions", ENDLESS) for _ in range(2)]
        wait_until(lambda: server.loaded()["scripted"]["users"] == 2)
        refused = server.send(CHAT, SHORT)
        assert (refused.status, refused.getheader("Retry-After")) == (503, "1")
        for connection in waiting:
            connection.close()
        wait_until(lambda: server.send(CHAT, SHORT).status == 200)


def test_a_crash_fails_only_its_own_model():
    with endless_server("--models-dir", QWEN3.parent) as server:
        (worker,) = server.workers()
        stream = server.send("/v1/completions", ENDLESS | {"stream": True})
        server.ask(CHAT, SHORT | {"model": "model"})
        os.kill(worker, signal.SIGKILL)
        assert "the process of scripted ended: it was killed" in stream.read().decode()
        server.ask(CHAT, SHORT | {"model": "model"})
        server.ask(CHAT, SHORT | {"model": "scripted"})


def test_a_plugin_that_crashes_fails_only_its_own_model(monkeypatch):
    Path("plugins").mkdir()
    shutil.copy(BUILD / "tests/fakes/arch-fake-crashing.so", "plugins")
    monkeypatch.setenv("TENON_PLUGIN_PATH", str(Path("plugins").absolute()))
    change_json(copy_of("qwen3/hf", "models/bad") / "config.json", model_type="quokka")
    with Server(QWEN3, "--models-dir", "models") as server:
        assert "Aborted" in server.refusal("/api/chat", SHORT | {"model": "bad"}, 500)
        assert len(server.ask("/api/tags")["models"]) == 2
        server.ask("/api/show", {"model": "bad"})
        assert "Aborted" in server.refusal("/tenon/devices", status=500)
        server.ask(CHAT, SHORT | {"model": "model"})


def test_models_give_way_to_each_other_and_expire():
    Path("models").mkdir()
    for name in "ab":
        shutil.copy(LLAMA, f"models/{name}.gguf")
    total = report("plan", LLAMA, "-np", 4, "-t", 1)["devices"][0]["total"]
    with Server("--models-dir", "models", "--memory", f"cpu={total + 1000}") as server:
        for name in "ab":
            server.ask(CHAT, SHORT | {"model": name})
            assert list(server.loaded()) == [name] and server.loaded()[name]["plan"]["fitted"] == []
        server.ask("/api/generate", {"model": "b", "keep_alive": "50ms"})
        wait_until(lambda: not server.loaded())


def test_num_ctx_reloads_nothing():
    folder = copy_of("qwen3/hf")
    change_json(folder / "config.json", max_position_embeddings=20000)
    with Server(folder) as server:
        workers = server.workers()
        for length, tokens, status in ((100, 150, 400), (9000, 8500, 200), (100, 150, 400)):
            request = {"prompt": "x" * tokens, "stream": False, "options": {"num_ctx": length, "num_predict": 1}}
            server.ask("/api/generate", request, status)
        assert server.workers() == workers
        assert server.ask("/api/ps")["models"][0]["context_length"] == 9000


def test_a_plugin_that_is_dropped_in_serves_the_next_load(monkeypatch):
    for part in ("bin", "lib"):
        shutil.copytree(
            BUILD / part, part, symlinks=True, ignore=shutil.ignore_patterns("arch-qwen3.so", "*conformance")
        )
    monkeypatch.setenv("LD_LIBRARY_PATH", str(Path("lib").absolute()))
    with Server("--models-dir", QWEN3.parent) as server:
        assert "qwen3" in server.refusal(CHAT, SHORT | {"model": "model"}, 500)
        shutil.copy(BUILD / "lib/tenon/arch-qwen3.so", "lib/tenon")
        server.ask(CHAT, SHORT | {"model": "model"})


def test_sigterm_drains():
    with endless_server() as server:
        (worker,) = server.workers()
        os.kill(worker, signal.SIGSTOP)
        connection = server.begin(CHAT, {"messages": HELLO})
        wait_until(lambda: server.loaded()["scripted"]["users"] == 1)
        server.process.terminate()
        wait_until(lambda: server.send("/health").status == 503)
        server.refusal(CHAT, SHORT, 503)
        os.kill(worker, signal.SIGCONT)
        assert connection.getresponse().status == 200
        assert server.process.wait(PATIENCE) == 0
        with pytest.raises(ProcessLookupError):
            os.kill(worker, 0)


def test_a_model_that_cannot_load_ends_the_start():
    Path("bad.gguf").write_text("<html>")
    assert "cannot load bad" in refusal("serve", "bad.gguf", "--port", 0)
