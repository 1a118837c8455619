"""plan, and the options that say where a model goes."""

import pytest
from command import MODELS, QWEN3, output, refusal, report, tenon

LOADING = [
    ("run", "Hi", "-n", 1),
    ("plan",),
    ("embed", "Hi", "--pooling", "last"),
    ("logits", "--ids", "1,2", "-o", "out"),
    ("perplexity", "-f", MODELS / "qwen3/hf/config.json", "-c", 64),
    ("bench", "-p", 2, "-n", 2, "-r", 1),
]


def host(*words):
    return report("plan", QWEN3, "--device", "cpu", *words)["devices"][0]


def test_plan_adds_up_and_follows_the_options():
    plan = report("plan", QWEN3, "-c", 1024, "--device", "cpu")
    cpu = plan["devices"][0]
    assert (plan["context"], cpu["name"]) == (1024, "cpu")
    assert cpu["total"] == cpu["weights"] + cpu["state"] + cpu["scratch"]
    assert host("-c", 1024, "--parallel", 3)["state"] >= 3 * cpu["state"]
    states = [host("-c", 1024, "--kv-type", kind)["state"] for kind in ("q4_0", "q8_0", "f16", "f32")]
    assert states == sorted(set(states)) and states[2] == cpu["state"]
    assert host("-c", 1024, "-ctk", "q8_0", "-ctv", "Q8_0")["state"] == states[1]


@pytest.mark.parametrize(
    ("size", "expected"),
    [
        ("123456789", 123456789),
        ("8G", 8 << 30),
        ("1.5GiB", 3 << 29),
        ("2GB", 2 * 10**9),
        ("512m", 1 << 29),
        ("1T", 1 << 40),
    ],
)
def test_sizes(size, expected):
    assert host("--memory", f"cpu={size}")["available"] == expected


def test_a_budget_shortens_an_open_context_and_refuses_a_fixed_one():
    full = report("plan", QWEN3, "--device", "cpu")
    budget = f"cpu={full['devices'][0]['total'] - 1}"
    fitted = report("plan", QWEN3, "--device", "cpu", "--memory", budget)
    assert fitted["context"] < full["context"]
    table = output("plan", QWEN3, "--device", "cpu", "--memory", budget)
    assert fitted["fitted"][0] in table and f"of {fitted['context']} tokens" in table
    assert table.splitlines()[1].startswith("cpu ")
    assert budget[4:] in refusal("plan", QWEN3, "--device", "cpu", "--memory", budget, "-c", full["context"])


@pytest.mark.parametrize("words", LOADING, ids=lambda words: words[0])
def test_every_command_that_loads_takes_the_model_options(words):
    command = (words[0], QWEN3, *words[1:], "--device", "cpu")
    tenon(*command, "--cpu-moe", "-ngl", 0, "--parallel", 2, "-ctk", "q8_0", "--memory", "cpu=1G")
    assert "budget" in refusal(*command, "--memory", "cpu=1K")
    assert "host" in tenon(*command, "-ngl", "all").messages
    assert "nowhere:1" in refusal(*command, "--device", "nowhere:1,nowhere:2")
