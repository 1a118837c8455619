"""Downloads that are cut, stalled, damaged, killed or run twice."""

import subprocess
import time

import pytest
from command import PATIENCE, TENON, refusal, tenon, wait_until
from mock_hub import NAME, digest
from pulling import FOLDER, GGUF, WEIGHTS, pull
from terminal import Terminal


def partial_file(cache):
    return cache / "blobs" / f"{digest(GGUF, WEIGHTS)}.incomplete"


def test_cut_download_resumes(hub):
    hub.mishaps = ["cut", "busy", "cut"]
    assert pull().read_bytes() == WEIGHTS
    assert [r.range for r in hub.requests[-4:]] == [None, "bytes=150000-", "bytes=150000-", "bytes=225000-"]


def test_server_that_ignores_ranges(hub):
    hub.mishaps, hub.ranges = ["cut"], False
    assert pull().read_bytes() == WEIGHTS


def test_stalled_download_times_out_and_resumes(hub, monkeypatch):
    monkeypatch.setenv("HF_HUB_DOWNLOAD_TIMEOUT", "1")
    hub.mishaps = ["stall"]
    assert pull().read_bytes() == WEIGHTS
    assert hub.requests[-1].range == "bytes=150000-"


@pytest.mark.parametrize("left_over", [b"not the start of it", WEIGHTS + b"more"], ids=["wrong", "too long"])
def test_bad_partial_file_is_replaced(hub, cache, left_over):
    partial_file(cache).parent.mkdir(parents=True)
    partial_file(cache).write_bytes(left_over)
    assert pull().read_bytes() == WEIGHTS


@pytest.mark.parametrize(
    ("mishaps", "cause"),
    [(["corrupt"], "checksum"), (["overlong"], "more than"), (["cut", "wrong range"], "wrong part")],
)
def test_bad_download_is_refused_and_not_kept(hub, cache, mishaps, cause):
    hub.mishaps = mishaps
    assert cause in refusal("pull", NAME)
    assert not (cache / "refs").exists() and not (cache / "snapshots").exists()
    assert pull().read_bytes() == WEIGHTS


def test_small_files_are_verified_too(hub):
    hub.files, hub.etag = FOLDER, lambda name, data: digest(name, data + b" ")
    assert "config.json arrived damaged" in refusal("pull", NAME)


def test_killed_pull_does_not_look_complete(hub, cache, monkeypatch):
    hub.mishaps = ["stall"]
    with subprocess.Popen([TENON, "pull", NAME]) as process:
        wait_until(lambda: partial_file(cache).exists() and partial_file(cache).stat().st_size == 150_000)
        process.kill()
    with monkeypatch.context() as patch:
        patch.setenv("HF_HUB_OFFLINE", "1")
        assert "HF_HUB_OFFLINE" in refusal("show", NAME)
    assert pull().read_bytes() == WEIGHTS
    assert hub.requests[-1].range == "bytes=150000-"


def test_two_pulls_download_once(hub):
    hub.mishaps = ["stall"]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([TENON, "pull", NAME], **options) as first:
        assert hub.stalled.wait(PATIENCE)
        with subprocess.Popen([TENON, "pull", NAME], **options) as second:
            notice = second.stderr.readline()
            hub.release.set()
            paths = {process.communicate(timeout=PATIENCE)[0] for process in (first, second)}
    assert "waiting" in notice
    assert (first.returncode, second.returncode, len(paths)) == (0, 0, 1)
    assert hub.downloads() == [GGUF]


def test_progress_is_for_terminals(hub):
    hub.mishaps = ["stall"]
    with Terminal("pull", NAME) as terminal:
        assert hub.stalled.wait(PATIENCE)
        time.sleep(1)  # quick work gets no bar
        hub.release.set()
        assert GGUF in terminal.expect("% of 300.0 kB")
        assert terminal.finish() == 0
    assert tenon("pull", NAME).messages == ""
