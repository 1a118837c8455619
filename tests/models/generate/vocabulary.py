"""Small working tokenizers, learnt from one paragraph and saved as a Hugging Face folder holds them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from tokenizers import AddedToken, Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors

from .common import Json, write_json

CORPUS = (
    "the joiner cuts the tenon and then the mortise, and tests the fit of the one in the other. "
    "when the joint is tight there is no need of a nail in it. the user asks and the assistant answers, "
    "and in the evening the shavings are swept into the stove. hello to the world, hello to the wood."
)
SPACE = "\u2581"
BYTE_TOKENS = [f"<0x{byte:02X}>" for byte in range(256)]

_SUFFIX = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)"
_LEAD = r"[^\r\n\p{L}\p{N}]?"
_BLANKS = r"\s*[\r\n]+|\s+(?!\S)|\s+"
_UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
_LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_CASED_WORD = f"{_LEAD}{_UPPER}*{_LOWER}+{_SUFFIX}?|{_LEAD}{_UPPER}+{_LOWER}*{_SUFFIX}?"

# Keyed by tokenizer.ggml.pre. The rule "gpt-2" is built into ByteLevel.
SPLIT_PATTERNS = {
    "llama-bpe": _SUFFIX + "|" + _LEAD + r"\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|" + _BLANKS,
    "qwen2": _SUFFIX + "|" + _LEAD + r"\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|" + _BLANKS,
    "qwen35": _SUFFIX + "|" + _LEAD + r"[\p{L}\p{M}]+|\p{N}| ?[^\s\p{L}\p{M}\p{N}]+[\r\n]*|" + _BLANKS,
    "gpt-4o": _CASED_WORD + r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|" + _BLANKS,
}

CHATML = (
    "{% for message in messages %}"
    "{{ '<|im_start|>' + message.role + '\\n' + message.content + '<|im_end|>\\n' }}"
    "{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{% endif %}"
)


@dataclass(frozen=True)
class Vocabulary:
    tokenizer: Tokenizer
    eos: str
    bos: str | None = None
    template: str | None = None
    template_in_config: bool = False  # As before transformers 5, which gives it a file of its own.

    def id(self, token: str) -> int:
        return int(self.tokenizer.get_vocab()[token])

    def config(self, padding: int = 0) -> Json:
        """The keys of config.json that follow from the tokenizer. `padding` rows of the embedding have no token."""
        return {
            "vocab_size": self.tokenizer.get_vocab_size() + padding,
            "bos_token_id": self.id(self.bos) if self.bos else None,
            "eos_token_id": self.id(self.eos),
        }

    def save(self, folder: Path) -> None:
        self.tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
        config = {"tokenizer_class": "PreTrainedTokenizerFast", "bos_token": self.bos, "eos_token": self.eos}
        if self.template and self.template_in_config:
            config["chat_template"] = self.template
        elif self.template:
            (folder / "chat_template.jinja").write_text(self.template, encoding="utf-8")
        write_json(folder / "tokenizer_config.json", config)


def _join_pair(word: list[str], pair: tuple[str, str]) -> list[str]:
    joined: list[str] = []
    for piece in word:
        if joined and (joined[-1], piece) == pair:
            joined[-1] += piece
        else:
            joined.append(piece)
    return joined


def _learn_merges(space: str, count: int) -> list[tuple[str, str]]:
    words = [list(space + word.strip(".,")) for word in CORPUS.split()]
    merges = []
    for _ in range(count):
        pair = Counter(pair for word in words for pair in pairwise(word)).most_common(1)[0][0]
        merges.append(pair)
        words = [_join_pair(word, pair) for word in words]
    return merges


def _numbered(tokens: Iterable[str]) -> dict[str, int]:
    return {token: index for index, token in enumerate(dict.fromkeys(tokens))}


def _add_markers(tokenizer: Tokenizer, control: Sequence[str], visible: Sequence[str] = ()) -> None:
    tokenizer.add_special_tokens([AddedToken(token, normalized=False, special=True) for token in control])
    tokenizer.add_tokens([AddedToken(token, normalized=False, special=False) for token in visible])


def adding_bos(tokenizer: Tokenizer, bos: str) -> Tokenizer:
    special_tokens = [(bos, tokenizer.token_to_id(bos))]
    tokenizer.post_processor = processors.TemplateProcessing(single=f"{bos} $A", special_tokens=special_tokens)
    return tokenizer


def byte_level(rule: str, control: Sequence[str], visible: Sequence[str] = ()) -> Tokenizer:
    """BPE over bytes, with words split by `rule`."""
    merges = _learn_merges("\u0120", 37)
    vocab = _numbered([*sorted(pre_tokenizers.ByteLevel.alphabet()), *map("".join, merges)])
    tokenizer = Tokenizer(models.BPE(vocab, merges, ignore_merges=rule in ("llama-bpe", "gpt-4o")))
    spelling = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=rule == "gpt-2")
    if rule == "gpt-2":
        tokenizer.pre_tokenizer = spelling
    else:
        splitting = pre_tokenizers.Split(Regex(SPLIT_PATTERNS[rule]), "isolated")
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence([splitting, spelling])
    if rule in ("qwen2", "qwen35"):
        tokenizer.normalizer = normalizers.NFC()
    tokenizer.decoder = decoders.ByteLevel()
    _add_markers(tokenizer, control, visible)
    return tokenizer


def _with_byte_fallback(first: Sequence[str], space_prefix: bool) -> Tokenizer:
    pieces = list(map("".join, _learn_merges(SPACE, 24)))
    vocab = _numbered([*first, *BYTE_TOKENS, *pieces, *sorted(set(CORPUS.replace(" ", SPACE)))])
    # SentencePiece joins any two neighbours that spell a piece, so every way to cut a piece is a merge.
    cuts = [(piece[:at], piece[at:]) for piece in pieces for at in range(1, len(piece))]
    merges = [(left, right) for left, right in cuts if left in vocab and right in vocab]
    tokenizer = Tokenizer(models.BPE(vocab, merges, unk_token="<unk>", fuse_unk=True, byte_fallback=True))
    marking = normalizers.Replace(" ", SPACE)
    decoding = [decoders.Replace(SPACE, " "), decoders.ByteFallback(), decoders.Fuse()]
    tokenizer.normalizer = normalizers.Sequence([normalizers.Prepend(SPACE), marking]) if space_prefix else marking
    tokenizer.decoder = decoders.Sequence([*decoding, decoders.Strip(" ", 1, 0)] if space_prefix else decoding)
    return tokenizer


def sentencepiece(control: Sequence[str] = ()) -> Tokenizer:
    """Llama 2's kind: the lower a piece's id, the higher its score."""
    first = ["<unk>", "<s>", "</s>"]
    tokenizer = _with_byte_fallback(first, space_prefix=True)
    _add_markers(tokenizer, [*first, *control])
    return adding_bos(tokenizer, "<s>")


def character_level(control: Sequence[str]) -> Tokenizer:
    """Gemma 4's kind: BPE over characters, with no words and no space in front."""
    tokenizer = _with_byte_fallback(control, space_prefix=False)
    tokenizer.pre_tokenizer = pre_tokenizers.Split(" ", "merged_with_previous")
    _add_markers(tokenizer, control)
    return tokenizer
