"""Drafts and pictures on the command line."""

import re

import pytest
from command import LLAMA, MODELS, PICTURES, QWEN3, output, refusal, tenon
from terminal import Terminal, await_prompt, say

GREEDY = ("--temp", 0, "-n", 31, "--ignore-eos")
SEEING = MODELS / "gemma4-vision"
PICTURE = PICTURES / "colour.png"


@pytest.mark.parametrize("draft", ["lookup", "own", MODELS / "qwen35/hf"], ids=["lookup", "own", "model"])
def test_a_draft_changes_no_answer(draft):
    words = ("run", MODELS / "drafts/qwen35/model.gguf", "the fit", *GREEDY)
    assert output(*words, "--draft", draft) == output(*words)


def test_acceptance_is_reported():
    messages = tenon("run", QWEN3, "the fit", *GREEDY, "--draft", QWEN3, "--draft-tokens", 2).messages
    assert "20 of 20 guesses accepted (100%), for 31 tokens" in messages


def test_a_draft_that_does_not_fit_is_an_error():
    words = ("plan", QWEN3, "-c", 2048, "--kv-type", "f32", "-b", 8)
    total = int(re.search(r'"total": (\d+)', output(*words, "--json"))[1])
    tenon(*words, "--memory", f"cpu={total}")
    assert "draft" in refusal(*words, "--memory", f"cpu={total}", "--draft", QWEN3)


def test_the_plan_names_both():
    text = output("plan", SEEING / "model.gguf", "--mmproj", SEEING / "mmproj.gguf", "--draft", SEEING / "hf")
    assert "\nDraft: " in text and "\nProjector: " in text


def test_a_picture_counts_and_every_packaging_sees_the_same():
    words = ("and this", *GREEDY, "--image-max-tokens", 70, "--image")
    expected = output("run", SEEING / "hf", *words, PICTURE)
    assert output("run", SEEING / "model-ollama.gguf", *words, PICTURE) == expected
    assert output("run", SEEING / "model.gguf", "--mmproj", SEEING / "mmproj.gguf", *words, PICTURE) == expected
    assert output("run", SEEING / "hf", *words, PICTURES / "grey.png") != expected


@pytest.mark.parametrize(
    ("model", "picture", "phrase"),
    [
        (SEEING / "model.gguf", PICTURE, "mmproj"),
        (LLAMA, PICTURE, "image"),
        (SEEING / "hf", SEEING / "ids.txt", "PNG"),
        (SEEING / "hf", "absent.png", "absent.png"),
    ],
    ids=["no projector", "no vision", "no picture", "no file"],
)
def test_a_picture_that_cannot_be_shown_is_an_error(model, picture, phrase):
    assert phrase in refusal("run", model, "and this", "--image", picture)


def test_a_chat_shows_a_picture_with_the_next_message():
    with Terminal("run", SEEING / "hf", *GREEDY) as terminal:
        await_prompt(terminal)
        without = say(terminal, "and this")
        say(terminal, "/clear")
        assert "absent.png" in say(terminal, "/image absent.png")
        assert "next message" in say(terminal, f"/image {PICTURE}")
        assert say(terminal, "and this") != without
        say(terminal, "/clear")
        assert say(terminal, "and this") == without
