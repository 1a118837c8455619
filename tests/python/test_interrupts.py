"""Ctrl-C in each long call. The signal is sent from within the call, so no test depends on timing."""

import gc
import logging
import os
import signal
import threading
import time
import weakref
from pathlib import Path

import pytest
from checkpoints import change_tensors, copy_of
from command import MODELS, PATIENCE, QWEN3
from scripted import ANSWER, scripted_model
from tenon import Context, Finish, Kind, Model, Runtime, native, reply

TEXTS = ["one", "two", "three"]
GREEDY = {"max_tokens": 8, "temperature": 0}


@pytest.fixture(autouse=True)
def usual_handler():
    """A process that a shell starts in the background ignores SIGINT."""
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, earlier)


def press_ctrl_c(thread=None):
    signal.pthread_kill((thread or threading.main_thread()).ident, signal.SIGINT)


def interrupt(work, press=press_ctrl_c):
    """Presses Ctrl-C at the work's first report of progress, and holds it there until the binding tells it to stop."""
    answers, make_callback = [], native.Progress

    def hold(ask):
        def report(*numbers):
            if not answers:
                press()
                deadline = time.monotonic() + PATIENCE
                while not ask(*numbers) and time.monotonic() < deadline:
                    time.sleep(0.001)
            answers.append(ask(*numbers))
            return answers[-1]

        return make_callback(report)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(native, "Progress", hold)
        work()
    assert answers == [True], "the library was told to stop, and went no further"


@pytest.fixture
def ctrl_c_in_a_notice():
    class Pressing(logging.Handler):
        def emit(self, record):
            logging.getLogger("tenon").removeHandler(self)
            press_ctrl_c()

    handler = Pressing()
    logging.getLogger("tenon").addHandler(handler)
    yield
    logging.getLogger("tenon").removeHandler(handler)


def test_a_load_stops_and_can_be_done_again():
    model = Model(QWEN3)
    interrupt(lambda: Context(model))
    assert Context(model).chat("hello", **GREEDY).text() == Context(Model(QWEN3)).chat("hello", **GREEDY).text()


def test_an_embedding_stops_and_the_context_stays_usable():
    context = Context(Model(MODELS / "qwen3-embedding/model.gguf"), output="hidden")
    expected = context.embed(TEXTS)
    interrupt(lambda: context.embed(TEXTS))
    assert context.embed(TEXTS) == expected


def test_a_check_stops():
    runtime = Runtime()
    interrupt(lambda: runtime.check(QWEN3))
    assert runtime.check(QWEN3)["sound"]


def test_a_conversion_stops_and_leaves_the_earlier_file():
    Path("out.gguf").write_text("earlier")
    interrupt(lambda: Runtime().convert(QWEN3, "out.gguf", "Q8_0"))
    assert (os.listdir(), Path("out.gguf").read_text()) == (["out.gguf"], "earlier")


def test_the_signal_may_reach_another_thread():
    interrupt(lambda: Runtime().check(QWEN3), press=lambda: press_ctrl_c(threading.current_thread()))


def test_an_interrupted_load_does_not_keep_its_model():
    model = Model(QWEN3)
    handle = weakref.ref(model.handle)
    gc.disable()
    try:
        interrupt(lambda: Context(model))
        model.close()
        assert handle() is None
    finally:
        gc.enable()


@pytest.mark.usefixtures("ctrl_c_in_a_notice")
def test_opening_a_model_does_not_lose_it():
    folder = change_tensors(copy_of("llama/hf"), lambda tensors: tensors.update({"optimizer.m": ("F32", [1], b"1234")}))
    with pytest.raises(KeyboardInterrupt):
        Model(folder)


@pytest.mark.usefixtures("ctrl_c_in_a_notice")
def test_the_search_for_plugins_does_not_lose_it():
    Path("loop").symlink_to("loop")
    with pytest.raises(KeyboardInterrupt):
        Runtime(["loop"])


@pytest.mark.usefixtures("ctrl_c_in_a_notice")
def test_a_reply_that_was_starting_is_never_computed():
    folder = copy_of("qwen3/hf")
    (folder / "chat_template.jinja").unlink()
    context = Context(Model(folder))
    with pytest.raises(KeyboardInterrupt) as caught:
        context.chat("hello", **GREEDY)
    assert list(context.chat("hello", **GREEDY))[-1].cached_tokens == 0
    assert caught.traceback, "which holds the first reply, as it does at Python's prompt"


def test_a_reply_stops_while_its_prompt_is_read(monkeypatch):
    """The whole prompt would take hours."""
    context = Context(Model(scripted_model(), threads=1, allow_zeros=True), length=2**20, step_tokens=32)
    endless, read_event = context.complete([5] * 1_000_000), reply.read_event
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(reply, "read_event", lambda handle: press_ctrl_c() or read_event(handle))
        next(endless)
    assert endless.text() == "" and endless.events[-1].finish == Finish.CANCELLED
    assert context.chat("hello").text() == ANSWER


def test_waiting_for_the_text_stops_between_events(monkeypatch):
    context = Context(Model(scripted_model(), threads=1, allow_zeros=True), length=2**20)
    endless, read_next = context.complete("a"), reply.Reply.__next__

    def read_and_press(self):
        event = read_next(self)
        if len(self.events) == 1:
            press_ctrl_c()
        return event

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(reply.Reply, "__next__", read_and_press)
        endless.text()
    assert (endless.events[-1].kind, endless.events[-1].finish) == (Kind.DONE, Finish.CANCELLED)
