"""The memory in which a model answers or embeds."""

import contextlib
import ctypes
import enum
import json
from collections.abc import Mapping, Sequence
from ctypes import byref
from typing import Any, Literal

from tenon import native
from tenon.calls import Error, Handle, Json, Owner, c_array, c_count, c_name, call, call_for_report
from tenon.interrupts import with_progress
from tenon.model import Image, Model
from tenon.native import library
from tenon.reply import Reply

TENON_EMBED_UNNORMALIZED, TENON_EMBED_TRUNCATE = 1, 2


class Pooling(enum.IntEnum):
    MODELS_OWN = 0
    LAST = 1
    MEAN = 2
    FIRST = 3


class Context(Owner):
    """Loads the model, if its plan fits. Up to `sequences` replies share each step. Embedding needs output="hidden"."""

    def __init__(
        self,
        model: Model,
        *,
        length: int = 0,
        sequences: int = 0,
        step_tokens: int = 0,
        kv_type: str | None = None,
        output: Literal["logits", "hidden"] = "logits",
    ) -> None:
        super().__init__(Handle(library.tenon_context_free))
        options = native.tenon_context_options(
            length=c_count(length),
            sequences=c_count(sequences),
            step_tokens=c_count(step_tokens),
            kv_type=c_name(kv_type),
            output=c_name(output),
        )
        with_progress(
            options, lambda: call(library.tenon_context_create, model.handle, byref(options), self.handle.address)
        )

    def plan(self) -> Json:
        return call_for_report(library.tenon_context_plan, self.handle)

    def chat(
        self, messages: str | Sequence[Mapping[str, Any]], *, images: Sequence[Image] = (), **request: Any
    ) -> Reply:
        """A string is one message of the user's, after its images. `request` has the fields of docs/requests.md."""
        if isinstance(messages, str):
            parts = [*({"type": "image"} for _ in images), {"type": "text", "text": messages}]
            messages = [{"role": "user", "content": parts}]
        return self._start({"messages": list(messages), **request}, images)

    def complete(self, prompt: str | Sequence[int], **request: Any) -> Reply:
        """Continues a text, or token ids, without the template."""
        return self._start({"prompt": prompt if isinstance(prompt, str) else list(prompt), **request}, ())

    def _start(self, request: Json, images: Sequence[Image]) -> Reply:
        text, reply = json.dumps(request).encode(), Reply(Handle(library.tenon_reply_free))
        held = [image.handle for image in images]
        pointers = c_array(ctypes.c_void_p, (image._as_parameter_ for image in held))
        arguments = (self.handle, text, len(text), pointers, len(held), reply.handle.address)
        try:
            call(library.tenon_reply_start_with_images, *arguments)
        except KeyboardInterrupt:
            if reply.handle._as_parameter_:  # it has joined the queue, and the traceback keeps it alive
                reply.cancel()
            raise
        return reply

    def embed(
        self,
        texts: Sequence[str],
        *,
        pooling: Pooling = Pooling.MODELS_OWN,
        dimensions: int = 0,
        normalize: bool = True,
        truncate: bool = False,
    ) -> list[list[float]]:
        if isinstance(texts, str):
            raise TypeError("give a list of texts")
        encoded = [text.encode() for text in texts]
        inputs = c_array(
            native.tenon_embed_input, (native.tenon_embed_input(text=text, text_len=len(text)) for text in encoded)
        )
        flags = (not normalize) * TENON_EMBED_UNNORMALIZED | truncate * TENON_EMBED_TRUNCATE
        options = native.tenon_embed_options(pooling=Pooling(pooling), dimensions=c_count(dimensions), flags=flags)
        result, stride = Handle(library.tenon_embeddings_free), ctypes.sizeof(native.tenon_embed_input)
        with_progress(
            options,
            lambda: call(library.tenon_embed, self.handle, inputs, len(inputs), stride, byref(options), result.address),
        )
        embeddings = (library.tenon_embeddings_get(result, index).contents for index in range(len(inputs)))
        return [embedding.values[: embedding.dimensions] for embedding in embeddings]

    def save(self, sequence: int = 0) -> bytes:
        """A reply's last event tells which sequence it used."""
        size = ctypes.c_uint64()
        with contextlib.suppress(Error):  # any but the lack of room comes again
            call(library.tenon_sequence_save, self.handle, c_count(sequence), None, 0, byref(size))
        room = ctypes.create_string_buffer(size.value)
        call(library.tenon_sequence_save, self.handle, sequence, room, len(room), byref(size))
        return room.raw[: size.value]

    def restore(self, saved: bytes, sequence: int = 0) -> None:
        call(library.tenon_sequence_restore, self.handle, c_count(sequence), saved, len(saved))
