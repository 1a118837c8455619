"""Whole models on GPUs, against transformers."""

import json

import pytest
from command import MODELS, PICTURES, QWEN3, ROOT, error_of, logits, output, reference, report, tenon
from gpus import F16_CACHE_BOUND, F32_BOUND, QUANTISED_BOUND, SANITIZED, check_logits, cuda, emulator_report, vulkan

FIXTURES = ROOT.parent / "shared/fixtures/models"
FAMILIES = ["llama", "qwen3moe", "qwen35moe", "gemma4-e", "gemma4-moe", "gptoss"]
OTHERS = ["llama3", "llama-yarn", "mistral", "mixtral", "qwen3", "qwen3-yarn", "qwen35", "gemma4"]
EXACT = ("--kv-type", "f32")
GREEDY = ("--raw", "--temp", 0, "-n", 12, "--ignore-eos", *EXACT)

whole_build = pytest.mark.skipif(SANITIZED, reason="a sanitized build has one target, and sees only the host's side")


@pytest.mark.parametrize("model", FAMILIES + OTHERS)
def test_cuda_logits(model):
    check_logits(f"{model}/hf", "--device", "cuda:0", *EXACT, "--batch", 19, env=cuda())
    check_logits(f"{model}/hf", "--device", "cuda:0", env=cuda(), bound=F16_CACHE_BOUND)


@whole_build
@pytest.mark.parametrize(("toolkit", "sm"), [("cuda12", 61), ("cuda12", 75), ("cuda13", 90)])
@pytest.mark.parametrize("model", ["qwen35moe/model.gguf", "gemma4-e/model.gguf"])
def test_cuda_code_paths(model, toolkit, sm):
    env = cuda(sm=sm, plugins=[toolkit])
    check_logits(model, "--device", "cuda:0", env=env, bound=F16_CACHE_BOUND)
    check_logits(model, "--device", "cuda:0", *EXACT, "--batch", 1, env=env, count=6)


@whole_build
@pytest.mark.parametrize(
    "model", sorted(FIXTURES.glob("*/model.gguf")) or [None], ids=lambda path: path and path.parent.name
)
def test_cuda_extra_fixtures(model):
    if not model:
        pytest.skip("the extra fixtures are not beside the checkout")
    bound = QUANTISED_BOUND if model.parent.name == "gptoss" else F16_CACHE_BOUND
    check_logits(model, "--device", "cuda:0", env=cuda(), bound=bound)


@pytest.mark.parametrize("device", [cuda, vulkan], ids=["cuda", "vulkan"])
@pytest.mark.parametrize("case", ["llama", "qwen3moe"])
def test_adapters(case, device):
    ids, expected = reference(f"lora/{case}")
    words = ("--lora", MODELS / "lora" / case / "peft", "--device", f"{device.__name__}:0")
    assert error_of(logits(MODELS / case / "hf", *words, ids=ids, env=device()), expected) <= F32_BOUND


def test_cuda_quantised_experts():
    check_logits("gptoss/model-mxfp4.gguf", "--device", "cuda:0", env=cuda(), bound=QUANTISED_BOUND)


@pytest.mark.parametrize(
    "words",
    [("--device", "cuda:0,cuda:1", "-ts", "1,1"), ("-ngl", 1), ("--cpu-moe",)],
    ids=["two", "layers", "experts"],
)
@pytest.mark.parametrize("model", ["qwen35moe/hf", "gemma4-moe/hf"])
def test_cuda_splits(model, words):
    env = cuda(sm="80,80")
    check_logits(model, *words, *EXACT, "--batch", 19, env=env)
    users = [
        device["name"] for device in report("plan", MODELS / model, *words, env=env)["devices"] if device["weights"]
    ]
    assert sorted(users) == (["cuda:0", "cuda:1"] if "-ts" in words else ["cpu", "cuda:0"])


@pytest.mark.parametrize(
    "sampling", [(), ("--temp", 0.9, "--top-k", 40, "--seed", 7), ("--repeat-penalty", 1.3)], ids=str
)
def test_cuda_replies_as_the_host_does_with_one_replay_a_step(sampling):
    words = ("run", QWEN3, "Once upon a time", *GREEDY, *sampling)
    assert output(*words, "--device", "cuda:0", env=cuda()) == output(*words, "--device", "cpu")
    tally = emulator_report()
    assert (tally["graph_launches"], tally["pageable_bytes"], tally["leaks"], tally["complaints"]) == (12, 0, 0, 0)


def test_cuda_integrated_memory_is_the_hosts():
    devices = report("devices", env=cuda(integrated=1, memory=10**7))
    gpu, host = (next(each for each in devices if each["name"] == name) for name in ("cuda:0", "cpu"))
    assert gpu["memory_total"] == host["memory_total"]


@pytest.mark.parametrize("model", ["qwen35moe"] if SANITIZED else FAMILIES)
def test_vulkan_logits(model):
    check_logits(f"{model}/hf", "--device", "vulkan:0", *EXACT, env=vulkan())


@whole_build
def test_vulkan_split_with_the_host():
    check_logits("gptoss/model-mxfp4.gguf", "--device", "vulkan:0", "-ngl", 1, env=vulkan(), bound=QUANTISED_BOUND)


@whole_build
def test_vulkan_replies_as_the_host_does():
    words = ("run", QWEN3, "Once upon a time", *GREEDY)
    assert output(*words, "--device", "vulkan:0", env=vulkan()) == output(*words, "--device", "cpu")


@pytest.mark.parametrize("device", ["cuda", pytest.param("vulkan", marks=whole_build)])
def test_concurrent_sequences(device):
    def numbers(printed):
        return [number for line in printed.splitlines() for number in json.loads(line)]

    texts = ("-p", "one", "-p", "two and three", "-p", "four, five, six and seven")
    words = ("embed", MODELS / "qwen35/hf", *texts, "--pooling", "last", "--parallel", 3, *EXACT)
    ours = numbers(output(*words, "--device", device, env=cuda() if device == "cuda" else vulkan()))
    assert ours == pytest.approx(numbers(output(*words)), abs=1e-4) and len(ours) > 3


@pytest.mark.parametrize("device", [cuda, pytest.param(vulkan, marks=whole_build)], ids=["cuda", "vulkan"])
@pytest.mark.parametrize(
    ("model", "draft"),
    [
        ("gemma4/hf", MODELS / "drafts/gemma4/draft.gguf"),
        ("drafts/qwen35/hf", "own"),
        ("qwen35moe/hf", MODELS / "qwen35moe/hf"),
    ],
    ids=["assistant", "prediction", "model"],
)
def test_drafts_change_no_answer(model, draft, device):
    words = ("run", MODELS / model, "the fit", *GREEDY)
    drafted = tenon(*words, "--draft", draft, "--draft-tokens", 2, "--device", f"{device.__name__}:0", env=device())
    on_host = tenon(*words, "--draft", draft, "--draft-tokens", 2, "--device", "cpu")
    assert drafted.stdout == tenon(*words, "--device", "cpu").stdout
    assert drafted.messages == on_host.messages, "the same guesses are accepted, and no node is left on the host"


@pytest.mark.parametrize("device", [cuda, pytest.param(vulkan, marks=whole_build)], ids=["cuda", "vulkan"])
@pytest.mark.parametrize("case", ["gemma4-vision", "qwen35-vision"])
def test_images_give_the_hosts_answer(case, device):
    words = (MODELS / case / "hf", "--image", PICTURES / "colour.png", "--image-max-tokens", 16)
    on_device = ("--device", f"{device.__name__}:0")
    question = ("and this", *GREEDY[1:])
    assert output("run", *words, *question, *on_device, env=device()) == output("run", *words, *question)
    assert report("plan", *words, *on_device, env=device())["host_kernels"] == []
