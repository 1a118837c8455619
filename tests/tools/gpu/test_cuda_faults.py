"""Whatever the driver does, the caller gets an error that names the device and the plugin."""

import subprocess

from command import LLAMA, PATIENCE, TENON, output, refusal
from gpus import cuda, emulator_report

ANSWER = ("run", LLAMA, "a", "--raw", "-n", 2, "--temp", 0, "-b", 1, "-c", 64, "--device", "cuda:0")


def test_each_driver_call_may_fail():
    """The first, a middle and the last call of each function. A failure that only freeing meets changes nothing."""
    expected = output(*ANSWER, env=cuda())
    calls = emulator_report()["calls"]
    assert len(calls) > 30
    for name, count in calls.items():
        for number in {1, (count + 1) // 2, count}:
            env = cuda(fail=f"{name}:{number}")
            result = subprocess.run(
                [TENON, *map(str, ANSWER)], env=env, capture_output=True, text=True, timeout=PATIENCE
            )
            tally = emulator_report()
            case = f"{name}, call {number}: {result.stderr}"
            assert (tally["injected"], tally["leaks"], tally["complaints"]) == (name, 0, 0), case
            if result.returncode == 0:
                assert result.stdout == expected, case
            else:
                assert result.returncode == 1 and "tenon: error: " in result.stderr and "cuda13" in result.stderr, case


def test_a_fault_in_a_kernel_names_the_operations():
    output(*ANSWER, env=cuda(mishap="fault", mishap_launch=10_000))  # so that the probe has passed
    message = refusal(*ANSWER, env=cuda(mishap="fault", mishap_launch=5))
    assert all(part in message for part in ("cuda:0", "cuda13", "illegal memory access", "rms_norm/1"))


def test_memory_that_another_program_took_is_an_error():
    message = refusal(*ANSWER, "--memory", "cuda:0=8G", env=cuda(memory=100_000))
    assert all(part in message for part in ("cuda:0", "cuda13", "out of memory", "allocating"))
