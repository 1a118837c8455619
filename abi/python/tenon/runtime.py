"""Plugins, devices, and files as files."""

import ctypes
import logging
from collections.abc import Sequence
from ctypes import byref

from tenon import native
from tenon.calls import Handle, Json, Owner, Path, c_array, c_name, call, call_for_json, call_for_report
from tenon.interrupts import with_progress
from tenon.native import library


def log_notice(_user: int | None, text: int, length: int) -> None:
    logging.getLogger("tenon").warning("%s", ctypes.string_at(text, length).decode(errors="replace"))


NOTICE = native.Notice(log_notice)  # the library keeps the pointer


class Runtime(Owner):
    """The plugins that were found. Notices go to the logger "tenon"."""

    def __init__(self, plugin_folders: Sequence[Path] = ()) -> None:
        super().__init__(Handle(library.tenon_runtime_free))
        folders = c_array(ctypes.c_char_p, map(c_name, plugin_folders))
        options = native.tenon_runtime_options(plugin_folders=folders, plugin_folder_count=len(folders), notice=NOTICE)
        call(library.tenon_runtime_create, byref(options), self.handle.address)

    def plugins(self) -> Json:
        return call_for_report(library.tenon_runtime_plugins, self.handle)

    def devices(self) -> list[Json]:
        return list(call_for_json(library.tenon_runtime_devices, self.handle))

    def inspect(self, path: Path) -> Json:
        return call_for_report(library.tenon_inspect, self.handle, c_name(path))

    def check(self, path: Path) -> Json:
        options = native.tenon_check_options()
        return with_progress(
            options, lambda: call_for_report(library.tenon_check, self.handle, c_name(path), byref(options))
        )

    def convert(self, path: Path, output: Path, type: str | None = None, *, importance: Path | None = None) -> Json:
        """`type` is a mix such as "Q4_K_M"; with None each matrix keeps its own."""
        options = native.tenon_convert_options(importance=c_name(importance))
        arguments = (self.handle, c_name(path), c_name(output), c_name(type), byref(options))
        return with_progress(options, lambda: call_for_report(library.tenon_convert, *arguments))
