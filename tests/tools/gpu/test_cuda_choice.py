"""Which plugin gets a GPU."""

import pytest
from command import LLAMA, output, refusal, report, tenon
from gpus import SANITIZED, cuda, with_plugins

BOTH = ("cuda12", "cuda13")
ANSWER = ("run", LLAMA, "a", "--raw", "-n", 1, "--temp", 0)

pytestmark = pytest.mark.skipif(SANITIZED, reason="a sanitized build has one toolkit and one target")


def winner_and_reasons(env):
    devices = report("devices", env=env)
    entry = next((each for each in devices if each["name"] == "cuda:0"), devices[-1])
    reasons = {each["plugin"]: each["reason"] for each in entry["rejected"]}
    return (entry["plugin"] if entry["name"] == "cuda:0" else None), reasons


@pytest.mark.parametrize(
    ("driver", "sm", "winner", "reasons"),
    [
        (11080, 80, None, {"cuda12": "older than 12.0", "cuda13": "older than 12.0"}),
        (12090, 52, None, {"cuda12": "no code for compute capability 5.2", "cuda13": "needs a driver for CUDA 13"}),
        (13000, 60, None, {"cuda12": "no code", "cuda13": "no code"}),
        (12090, 62, None, {"cuda12": "no code"}),
        (12090, 72, None, {"cuda12": "no code"}),
        (12000, 61, "cuda12", {"cuda13": "needs a driver"}),
        (13000, 61, "cuda12", {"cuda13": "no code for compute capability 6.1"}),
        (13000, 70, "cuda12", {"cuda13": "no code"}),
        *[(12000, sm, "cuda12", {"cuda13": "needs a driver"}) for sm in (75, 86, 87, 90)],
        *[(12080, sm, "cuda12", {"cuda13": "needs a driver"}) for sm in (103, 120, 121)],
        (12080, 101, None, {"cuda12": "cannot compile the PTX of 12.9"}),
        (12090, 101, "cuda12", {"cuda13": "needs a driver"}),
        *[(13000, sm, "cuda13", {"cuda12": ""}) for sm in (75, 80, 88, 89, 90, 100, 103, 120, 121)],
        (13000, 110, "cuda13", {"cuda12": "no code for compute capability 11.0"}),
        (13010, 130, "cuda13", {"cuda12": ""}),
    ],
)
def test_the_decision_table(driver, sm, winner, reasons):
    chosen, given = winner_and_reasons(cuda(driver, sm, BOTH))
    assert chosen == winner
    for plugin, reason in reasons.items():
        assert reason in given[plugin]


def test_compiling_for_an_unknown_chip_is_announced():
    assert "the driver compiles the PTX" in tenon(*ANSWER, env=cuda(13010, 130, BOTH)).messages


def test_thor_with_only_cuda_12_falls_back_unless_it_was_asked_for():
    env = cuda(13000, 110, ["cuda12"])
    result = tenon(*ANSWER, env=env)
    assert result.stdout.decode() == output(*ANSWER, "--device", "cpu")
    assert "no code for compute capability 11.0" in result.messages and "backend-cpu.so instead" in result.messages
    assert "no code for compute capability 11.0" in refusal(*ANSWER, "--device", "cuda:0", env=env)


@pytest.mark.parametrize(
    ("mishap", "reason"),
    [("crash", "crashed"), ("hang", "hung"), ("wrong", "wrong result"), ("fault", "illegal memory")],
)
def test_a_failed_probe_costs_only_that_plugin(mishap, reason):
    env = cuda(13000, 80, BOTH, mishap=mishap, mishap_toolkit=13)
    env["TENON_PROBE_SECONDS"] = "3" if mishap == "hang" else "60"
    result = tenon(*ANSWER, "--device", "cuda:0", env=env)
    assert result.stdout.decode() == output(*ANSWER, "--device", "cpu")
    assert reason in result.messages and "backend-cuda12.so instead" in result.messages


@pytest.mark.parametrize(
    ("settings", "reason"),
    [({"driver": "stub"}, "stub"), ({"sm": "none"}, "no device"), ({"init_error": 803}, "do not match")],
    ids=str,
)
def test_a_driver_without_devices_gives_its_reason(settings, reason):
    chosen, given = winner_and_reasons(cuda(plugins=BOTH, **settings))
    assert chosen is None and reason in given["cuda12"] and reason in given["cuda13"]


def test_an_unloadable_driver_is_only_a_reason(tmp_path):
    (tmp_path / "libcuda.so.1").write_text("not a library")
    assert "no NVIDIA driver" in winner_and_reasons(with_plugins(*BOTH, LD_LIBRARY_PATH=str(tmp_path)))[1]["cuda13"]
