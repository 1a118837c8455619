"""Which files a name stands for, and how they are found."""

import os

import pytest
from command import MODELS, QWEN3, output, refusal, report, tenon
from mock_hub import COMMIT, NAME, REPOSITORY, digest
from pulling import FOLDER, GGUF, WEIGHTS, contents, model_files, pull

UNNEEDED = {"README.md": b"#", "pytorch_model.bin": b"1", "onnx/model.onnx": b"2", "consolidated.safetensors": b"3"}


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


def test_plain_file_server(hub):
    hub.files, hub.api, hub.commit, hub.etag = FOLDER, set(), None, lambda *_: "5f3a-1c"
    assert contents(pull()) == FOLDER
