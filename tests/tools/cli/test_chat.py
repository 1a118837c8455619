"""The interactive chat: editing, history, commands and Ctrl-C."""

from command import QWEN3
from terminal import Terminal, await_prompt, say

GREEDY = ("-n", 12, "--temp", 0)
UP, LEFT, BACKSPACE, CTRL_C, CTRL_D = "\x1b[A", "\x1b[D", "\x7f", "\x03", "\x04"


def single_answer(*words):
    with Terminal("run", QWEN3, *words, *GREEDY) as terminal:
        assert terminal.finish() == 0
        return terminal.seen.decode().rpartition("\x1b[K")[2].strip()


def test_editing_history_and_clear():
    expected = single_answer("héllo 世界")
    with Terminal("run", QWEN3, *GREEDY) as terminal:
        await_prompt(terminal)
        assert say(terminal, f"héllo 界é{BACKSPACE}{LEFT}世") == expected
        assert say(terminal, UP) != expected, "the second answer also depends on the first turn"
        say(terminal, "/clear")
        assert say(terminal, UP + UP) == expected
        assert "/exit" in say(terminal, "/unknown")
        terminal.type("/exit\r")
        assert terminal.finish() == 0


def test_backslash_continues_a_message_and_clear_keeps_the_system_message():
    with Terminal("run", QWEN3, "--system", "Be brief.", *GREEDY) as terminal:
        await_prompt(terminal)
        say(terminal, "/clear")
        terminal.type("one\\\r")
        await_prompt(terminal, "... ")
        assert say(terminal, "two") == single_answer("one\ntwo", "--system", "Be brief.")


def test_ctrl_c_stops_only_the_answer(parrot):
    with Terminal("run", parrot("x"), "--temp", 0, "-c", 100_000) as terminal:
        await_prompt(terminal)
        for _ in range(2):
            terminal.type("go\r")
            terminal.expect("xxxxx")
            terminal.type(CTRL_C)
            assert "context" not in await_prompt(terminal)

        terminal.type("never sent")
        terminal.expect("never sent")
        terminal.type(CTRL_C)
        assert "xx" not in await_prompt(terminal)
        terminal.type(CTRL_D)
        assert terminal.finish() == 0


def test_chat_outlives_a_long_turn_and_a_full_context(parrot):
    with Terminal("run", parrot("x"), "--temp", 0, "-c", 72, "-n", 16) as terminal:
        await_prompt(terminal)
        assert say(terminal, "one") == "x" * 16
        refused = say(terminal, "q" * 80)
        assert "error" in refused and "72" in refused
        later = say(terminal, "two") + say(terminal, "three")
        assert "forgets the oldest" in later and later.count("x" * 16) == 2
        terminal.type(CTRL_D)
        assert terminal.finish() == 0


def test_reasoning_reaches_the_next_turn(parrot):
    model = parrot("x")
    source = "{{ raise_exception(messages[1] | tojson) if messages | length > 1 }}q<think>"
    (model / "chat_template.jinja").write_text(source)
    with Terminal("run", model, "--temp", 0, "-n", 3) as terminal:
        await_prompt(terminal)
        assert "still reasoning" in say(terminal, "one")
        assert '"content": "", "reasoning_content": "xxx"' in say(terminal, "two")
