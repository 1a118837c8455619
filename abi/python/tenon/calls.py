"""Calling the library: errors, ownership, and arguments."""

import ctypes
import enum
import json
import os
from collections.abc import Callable, Iterable
from typing import Any, Self

from tenon.interrupts import interruptibly
from tenon.native import library

Json = dict[str, Any]
Path = str | os.PathLike[str]


class Status(enum.IntEnum):
    INVALID = 1
    NO_MEMORY = 2
    IO = 3
    NOT_FOUND = 4
    DAMAGED = 5
    UNSUPPORTED = 6
    TOO_SMALL = 7
    LIMIT = 8
    CANCELLED = 9
    PLUGIN = 10
    DEVICE = 11
    BUSY = 12


class Error(Exception):
    """`code` is one of Status, or a number that a later library added."""

    def __init__(self, code: int, cause: str, remedy: str) -> None:
        super().__init__(code, cause, remedy)
        self.code, self.cause, self.remedy = code, cause, remedy

    def __str__(self) -> str:
        return f"{self.cause}; {self.remedy}"


class Handle:
    """Owns one of the library's objects. A call that was given it keeps it alive, whatever other threads do."""

    def __init__(self, free: Callable[[ctypes.c_void_p], None]) -> None:
        self._as_parameter_ = ctypes.c_void_p()
        self.address = ctypes.byref(self._as_parameter_)
        self.free = free

    def __del__(self) -> None:
        self.free(self._as_parameter_)


class Owner:
    """Gives up its handle when it is closed or collected. What was made from it stays usable."""

    def __init__(self, handle: Handle) -> None:
        self._handle: Handle | None = handle

    @property
    def handle(self) -> Handle:
        if (handle := self._handle) is None:
            raise ValueError(f"the {type(self).__name__} is closed")
        return handle

    def close(self) -> None:
        self._handle = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def call_directly(function: Callable[..., int], *arguments: Any) -> None:
    """Saves a thread, for a function that is quick and gives no notice."""
    error = Handle(library.tenon_error_free)
    if status := function(*arguments, error.address):
        cause, remedy = library.tenon_error_cause(error), library.tenon_error_remedy(error)
        raise Error(status, cause.decode(errors="replace"), remedy.decode(errors="replace"))


def call(function: Callable[..., int], *arguments: Any) -> None:
    interruptibly(lambda: call_directly(function, *arguments))


def bytes_of(text: Handle) -> bytes:
    return ctypes.string_at(library.tenon_text_data(text), library.tenon_text_length(text))


def call_for_json(function: Callable[..., int], *arguments: Any) -> Any:
    text = Handle(library.tenon_text_free)
    call(function, *arguments, text.address)
    return json.loads(bytes_of(text))


def call_for_report(function: Callable[..., int], *arguments: Any) -> Json:
    report: Json = call_for_json(function, *arguments)
    return report


def c_name(name: Path | None) -> bytes | None:
    encoded = None if name is None else os.fsencode(name)
    if encoded and b"\0" in encoded:
        raise ValueError(f"{name!r} holds a NUL")
    return encoded


def c_count(number: int) -> int:
    """ctypes would wrap it around."""
    if not 0 <= number < 2**32:
        raise ValueError(f"{number} is out of range")
    return number


def c_array(kind: Any, items: Iterable[Any]) -> "ctypes.Array[Any]":
    listed = list(items)
    array: ctypes.Array[Any] = (kind * len(listed))(*listed)
    return array
