import json
import os
import random
import ssl
import subprocess
import time
from pathlib import Path

import pytest
from command import MODELS, PATIENCE, QWEN3, TENON, Terminal, output, refusal, report, tenon
from mock_hub import COMMIT, NAME, REPOSITORY, Hub, digest

WEIGHTS = random.Random(1).randbytes(300_000)
GGUF = "Tiny-Q4_K_M.gguf"
FOLDER = {
    "config.json": b"{}",
    "generation_config.json": b"",
    "tokenizer.json": b"{ }",
    "tokenizer_config.json": b"{  }",
    "chat_template.jinja": b"{{ messages }}",
    "model.safetensors": WEIGHTS,
}
UNNEEDED = {"README.md": b"#", "pytorch_model.bin": b"1", "onnx/model.onnx": b"2", "consolidated.safetensors": b"3"}


@pytest.fixture
def start_hub():
    hubs = []

    def start(**options):
        hubs.append(Hub(**options))
        hubs[-1].files = {GGUF: WEIGHTS}
        return hubs[-1]

    yield start
    for hub in hubs:
        hub.stop()


@pytest.fixture
def hub(start_hub, monkeypatch):
    hub = start_hub()
    monkeypatch.delenv("HF_HUB_OFFLINE")
    monkeypatch.setenv("HF_ENDPOINT", hub.url + "/")
    return hub


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "home/.cache/huggingface/hub/models--owner--Tiny-GGUF"


def pull(name=NAME):
    return Path(output("pull", name).removesuffix("\n"))


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def model_files(case):
    return contents(MODELS / case / "hf")


def fill_like_huggingface_hub(cache, files):
    for folder in ("blobs", "refs", f"snapshots/{COMMIT}"):
        (cache / folder).mkdir(parents=True)
    (cache / "refs/main").write_text(COMMIT)
    for name, data in files.items():
        (cache / "blobs" / digest(name, data)).write_bytes(data)
        (cache / "snapshots" / COMMIT / name).symlink_to(f"../../blobs/{digest(name, data)}")


def partial_file(cache):
    return cache / "blobs" / f"{digest(GGUF, WEIGHTS)}.incomplete"


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("api", [{"revision", "tree"}, {"refs", "tree"}, {"tree"}, {"revision"}, set()], ids=str)
def test_folder_lands_in_the_standard_layout_whatever_api_the_server_has(hub, cache, api):
    hub.files, hub.api = FOLDER | UNNEEDED, api
    snapshot = pull()
    assert snapshot == cache / "snapshots" / COMMIT
    assert contents(snapshot) == FOLDER
    assert (cache / "refs/main").read_text() == COMMIT
    assert sorted(os.listdir(cache / "blobs")) == sorted(digest(*file) for file in FOLDER.items())
    for name, data in FOLDER.items():
        assert os.readlink(snapshot / name) == f"../../blobs/{digest(name, data)}"


@pytest.mark.parametrize("api", [{"revision", "tree"}, set()], ids=str)
def test_sharded_safetensors_run_and_then_need_no_network(hub, api):
    hub.files, hub.api = model_files("qwen3moe") | UNNEEDED, api
    words = ("Hi", "-n", 8, "--temp", 0)
    expected = output("run", MODELS / "qwen3moe/hf", *words)
    assert output("run", NAME, *words) == expected
    hub.requests.clear()
    assert output("run", "-hf", REPOSITORY, *words) == expected
    assert hub.requests == []


@pytest.mark.parametrize(
    ("tag", "expected"),
    [
        ("", ["t-Q4_K_M.gguf"]),
        (":q8_0", ["t.Q8_0.gguf"]),
        (":F16", ["tiny-f16.gguf"]),
        (":UD-Q4_K_M", ["UD-Q4_K_M.gguf"]),
        (":Q6_K", ["Q6_K/t-Q6_K-00001-of-00002.gguf", "Q6_K/t-Q6_K-00002-of-00002.gguf"]),
        (":odd name #1.gguf", ["odd name #1.gguf"]),
        ("/blob/main/t-BF16.gguf?download=true", ["t-BF16.gguf"]),
    ],
)
def test_only_the_named_quantisation_is_fetched(hub, cache, tag, expected):
    names = ["mmproj-F16.gguf", "t-BF16.gguf", "tiny-f16.gguf", "UD-Q4_K_M.gguf", "t-Q4_K_M.gguf", "t.Q8_0.gguf"]
    names += ["t-Q6_K_L.gguf", "Q6_K/t-Q6_K-00002-of-00002.gguf", "Q6_K/t-Q6_K-00001-of-00002.gguf", "odd name #1.gguf"]
    hub.files, hub.page_size = {name: name.encode() for name in names}, 3
    assert pull(NAME + tag) == cache / "snapshots" / COMMIT / expected[0]
    assert contents(cache / "snapshots" / COMMIT) == {name: name.encode() for name in [*expected, names[0]]}


def test_the_projector_and_the_draft_come_with_the_model(hub):
    case = MODELS / "gemma4-vision"
    wanted = {name: (case / "model.gguf").read_bytes() for name in (GGUF, "mtp-Tiny-Q8_0.gguf")}
    wanted["mmproj-F16.gguf"] = (case / "mmproj.gguf").read_bytes()
    hub.files = wanted | {"mmproj-F32.gguf": b"1", "mtp-Tiny-BF16.gguf": b"2"}
    assert contents(pull().parent) == wanted
    hub.requests.clear()
    assert {"draft", "projector"} <= report("plan", NAME)["devices"][0].keys()
    assert not {"draft", "projector"} & report("plan", NAME, "--draft", "none", "--no-mmproj")["devices"][0].keys()
    assert hub.requests == []


def test_an_offer_that_cannot_be_used_is_named_and_left_out(hub):
    hub.files = {GGUF: QWEN3.read_bytes(), "mmproj-F16.gguf": (MODELS / "gemma4-vision/mmproj.gguf").read_bytes()}
    assert "going on without" in tenon("run", NAME, "Hi", "-n", 1).messages


def test_default_falls_back_and_is_remembered(hub):
    hub.files = {"t-F32.gguf": b"1", "t-Q8_0.gguf": QWEN3.read_bytes(), "t-Q2_K.gguf": b"3"}
    assert pull().name == "t-Q8_0.gguf"
    hub.requests.clear()
    assert report("show", NAME)["architecture"] == "qwen3"
    assert hub.requests == []


def test_a_cached_quantisation_does_not_stand_in_for_the_default(hub):
    hub.files = {GGUF: QWEN3.read_bytes(), "Tiny-Q8_0.gguf": b"other"}
    pull(NAME + ":Q8_0")
    assert report("show", NAME)["architecture"] == "qwen3"


def test_absent_quantisation_lists_the_choices(hub):
    hub.files |= {"Tiny-Q8_0.gguf": b"1", "mmproj-F16.gguf": b"2"}
    assert "Choose one of: Q4_K_M, Q8_0." in refusal("pull", NAME + ":F16")


def test_usual_gguf_name_is_found_without_a_listing(hub):
    hub.api, hub.files = set(), {"tiny-q8_0.gguf": WEIGHTS}
    assert pull(NAME + ":Q8_0").read_bytes() == WEIGHTS
    assert "usual file names" in refusal("pull", NAME + ":Q2_K")


@pytest.mark.parametrize("form", ["huggingface.co/{}", "https://huggingface.co/{}/", "https://hf.co/{}/tree/main"])
def test_spellings_of_a_name(hub, form):
    assert pull(form.format(REPOSITORY)).read_bytes() == WEIGHTS


@pytest.mark.parametrize("name", ["hf.co/a", "hf.co/../b", "hf.co/a/..", "hf.co/a/b/c", "hf.co/a/b:", "hf.co/a/b:../c"])
def test_malformed_name_asks_nobody(hub, name):
    assert "hf.co/OWNER/REPO" in refusal("pull", name)
    assert hub.requests == []


@pytest.mark.parametrize(
    ("variable", "below"), [("HF_HUB_CACHE", ""), ("HF_HOME", "hub"), ("XDG_CACHE_HOME", "huggingface/hub")]
)
def test_cache_variables(hub, monkeypatch, tmp_path, variable, below):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "last"))
    monkeypatch.setenv(variable, str(tmp_path / "chosen"))
    assert pull().parents[3] == tmp_path / "chosen" / below


def test_complete_cache_of_another_program_needs_no_network(hub, cache):
    fill_like_huggingface_hub(cache, model_files("qwen3"))
    assert report("show", NAME)["tensors"]
    assert hub.requests == []


@pytest.mark.parametrize("absent", ["model.safetensors", "tokenizer.json", "chat_template.jinja"])
def test_partial_cache_of_another_program_is_completed(hub, cache, absent):
    hub.files = model_files("qwen3")
    fill_like_huggingface_hub(cache, {name: data for name, data in hub.files.items() if name != absent})
    tenon("show", NAME)
    assert hub.downloads() == [absent]


def test_pull_follows_a_new_commit_and_mends_a_damaged_blob(hub):
    hub.files = dict(FOLDER)
    (pull() / "model.safetensors").write_bytes(WEIGHTS[::-1])
    hub.commit, hub.files["config.json"], hub.requests = "d1" * 20, b"{ \n}", []
    snapshot = pull()
    assert (snapshot.name, contents(snapshot)) == (hub.commit, hub.files)
    assert hub.downloads() == ["config.json", "model.safetensors"]


def test_cached_copy_serves_while_the_hub_is_down(hub):
    path = pull()
    hub.refusal = (503, {})
    result = tenon("pull", NAME)
    assert result.stdout.decode() == f"{path}\n"
    assert "503" in result.messages and "using the cached copy" in result.messages


def test_offline_mode(hub, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "true")
    assert "HF_HUB_OFFLINE" in refusal("run", NAME, "Hi")
    assert hub.requests == []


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


@pytest.mark.parametrize("source", ["variable", "file"])
def test_token_goes_to_the_endpoint_alone(hub, start_hub, monkeypatch, cache, source):
    if source == "variable":
        monkeypatch.setenv("HF_TOKEN", "hf_secret")
    else:
        cache.parents[1].mkdir(parents=True)
        (cache.parents[1] / "token").write_bytes(b"hf_secret\r\n")
    other = start_hub()
    hub.files = other.files = {"README.md": b"", GGUF: WEIGHTS}
    hub.storage, hub.next_pages, hub.page_size = other.url, other.url, 1
    assert pull().read_bytes() == WEIGHTS
    assert {request.authorization for request in hub.requests} == {"Bearer hf_secret"}
    assert [request.authorization for request in other.requests] == [None, None]


def test_token_cannot_add_a_header(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_secret\r\nRange: bytes=1-")
    message = refusal("pull", NAME)
    assert "token" in message and "hf_secret" not in message


def test_redirects_stay_with_http_and_end(hub, tmp_path):
    hub.storage = f"file://{tmp_path}"
    assert "not HTTP" in refusal("pull", NAME)
    hub.storage = hub.url
    assert "redirected more than" in refusal("pull", NAME)


@pytest.mark.parametrize(
    ("status", "headers", "phrases"),
    [
        (401, {"X-Error-Code": "RepoNotFound"}, ["401", "private", "HF_TOKEN"]),
        (401, {"X-Error-Code": "GatedRepo"}, ["gated", "HF_TOKEN"]),
        (403, {}, ["403", "access"]),
        (404, {}, ["404", "spelling"]),
        (500, {"X-Error-Message": "\x1b[2Jbroken"}, ["500", "\\x1b[2Jbroken"]),
    ],
)
def test_refusals_are_explained(hub, status, headers, phrases):
    hub.refusal = (status, headers)
    message = refusal("pull", NAME)
    assert all(phrase in message for phrase in [REPOSITORY, *phrases]), message


def test_names_from_the_server_stay_inside_the_cache(hub, cache, tmp_path):
    hub.files = {"../../../../escape-Q4_K_M.gguf": b"1", f"{tmp_path}/escape-Q4_K_M.gguf": b"2", "README.md": b""}
    assert "neither" in refusal("pull", NAME)

    index = json.dumps({"weight_map": {"w": "../../../escape.safetensors"}}).encode()
    hub.files = {"config.json": b"{}", "model.safetensors.index.json": index, "../../../escape.safetensors": b"3"}
    assert "outside" in refusal("pull", NAME)

    hub.files, hub.commit = {GGUF: WEIGHTS}, "../../../escape"
    assert "commit" in refusal("pull", NAME)

    hub.commit, hub.etag = COMMIT, lambda *_: "../../../escape"
    assert "not verified" in tenon("pull", NAME).messages
    assert (cache / "blobs" / digest(GGUF, WEIGHTS)).read_bytes() == WEIGHTS
    assert list(tmp_path.rglob("*escape*")) == []


def test_plain_file_server(hub):
    hub.files, hub.api, hub.commit, hub.etag = FOLDER, set(), None, lambda *_: "5f3a-1c"
    assert contents(pull()) == FOLDER


def test_cache_that_cannot_be_made(hub, monkeypatch):
    Path("file").touch()
    monkeypatch.setenv("HF_HOME", "file")
    assert "HF_HUB_CACHE" in refusal("pull", NAME)


def test_proxy(hub, start_hub, monkeypatch):
    proxy = start_hub()
    monkeypatch.setenv("http_proxy", proxy.url)
    assert pull().read_bytes() == WEIGHTS
    assert (hub.requests, proxy.downloads()) == ([], [GGUF])


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "SSL_CERT_DIR"])
def test_certificate_authorities(hub, start_hub, monkeypatch, variable):
    Path("trusted").mkdir()
    make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=hub -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-keyout", "key.pem", "-out", "trusted/hub.pem"], check=True, capture_output=True)
    subprocess.run(["openssl", "rehash", "trusted"], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("trusted/hub.pem", "key.pem")
    monkeypatch.setenv("HF_ENDPOINT", start_hub(tls=tls).url)

    assert "certificate" in refusal("pull", NAME)
    monkeypatch.setenv(variable, "trusted" if variable == "SSL_CERT_DIR" else "trusted/hub.pem")
    assert pull().read_bytes() == WEIGHTS
