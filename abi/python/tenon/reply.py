"""A reply, as a stream of events."""

import contextlib
import ctypes
import enum
import threading
import uuid
from dataclasses import dataclass
from typing import Self

from tenon import native
from tenon.calls import Handle, Json, Owner, call
from tenon.interrupts import interruptibly
from tenon.native import library


class Kind(enum.IntEnum):
    TEXT = 1
    DONE = 2
    REASONING = 3
    TOOL_CALL = 4
    TOKEN = 5
    PROMPT_TOKEN = 6


class Finish(enum.IntEnum):
    STOP = 1
    MAX_TOKENS = 2
    CONTEXT = 3
    CANCELLED = 4
    STOP_STRING = 5
    TOOL_CALLS = 6


@dataclass(frozen=True)
class Event:
    """As tenon_event. `kind` is one of Kind and `finish` of Finish, or a number that a later library added."""

    kind: int
    text: str
    tool_name: str
    finish: int
    sequence: int
    token: int
    logprob: float
    top_logprobs: dict[int, float]
    prompt_tokens: int
    cached_tokens: int
    cut_tokens: int
    generated_tokens: int
    reasoning_tokens: int
    drafted_tokens: int
    accepted_tokens: int


def read_event(reply: Handle) -> Event:
    pointer = ctypes.POINTER(native.tenon_event)()
    call(library.tenon_reply_next, reply, ctypes.byref(pointer))
    event = pointer.contents
    members = {name: getattr(event, name) for name in Event.__annotations__}
    members["text"] = ctypes.string_at(event.text, event.text_len).decode()
    members["tool_name"] = event.tool_name.decode()
    members["top_logprobs"] = {event.top_tokens[i]: event.top_logprobs[i] for i in range(event.top_count)}
    return Event(**members)


class Reply(Owner):
    """Iterate for the events, or ask for the whole message. Ctrl-C cancels it within a step, and so does closing it."""

    def __init__(self, handle: Handle) -> None:
        super().__init__(handle)
        self.events: list[Event] = []  # so far
        self._reading = threading.Lock()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Event:
        return interruptibly(self._read, self.cancel)

    def _read(self) -> Event:
        with self._reading:  # the library's event lives only until the next is read
            if self.events and self.events[-1].kind == Kind.DONE:
                raise StopIteration
            self.events.append(read_event(self.handle))
            return self.events[-1]

    def cancel(self) -> None:
        """From any thread."""
        with contextlib.suppress(ValueError):
            library.tenon_reply_cancel(self.handle)

    def close(self) -> None:
        self.cancel()
        super().close()

    def text(self, kind: Kind = Kind.TEXT) -> str:
        """Waits for the end."""
        interruptibly(lambda: list(self), self.cancel)
        return "".join(event.text for event in self.events if event.kind == kind)

    def message(self) -> Json:
        """Waits for the end. The result can join the messages of the next request."""
        message: Json = {"role": "assistant", "content": self.text()}
        if reasoning := self.text(Kind.REASONING):
            message["reasoning_content"] = reasoning
        for event in self.events:
            if event.kind == Kind.TOOL_CALL:
                function = {"name": event.tool_name, "arguments": event.text}
                call_id = uuid.uuid4().hex[:9]  # some templates take no other length
                message.setdefault("tool_calls", []).append({"id": call_id, "type": "function", "function": function})
        return message
