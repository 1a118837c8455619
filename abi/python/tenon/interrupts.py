"""Ctrl-C. Python handles signals only on the main thread, not during a C call, and loses them inside a callback."""

import ctypes
import threading
from collections.abc import Callable
from concurrent import futures
from typing import TypeVar

from tenon import native

Result = TypeVar("Result")

# A signal that reaches another thread doesn't wake the main one.
WAKE_SECONDS = 0.05


def fulfil(outcome: futures.Future[Result], work: Callable[[], Result]) -> None:
    if not outcome.set_running_or_notify_cancel():
        return
    try:
        outcome.set_result(work())
    except BaseException as failure:
        outcome.set_exception(failure)
        del outcome  # the failure's traceback has this frame, and a cycle would keep the model in memory


def interruptibly(work: Callable[[], Result], cancel: Callable[[], object] = lambda: None) -> Result:
    """Another thread does the work. Ctrl-C calls `cancel`, and is raised once the work has ended."""
    if threading.current_thread() is not threading.main_thread():
        return work()
    outcome: futures.Future[Result] = futures.Future()
    helper = threading.Thread(target=fulfil, args=(outcome, work))
    try:
        helper.start()
        while helper.is_alive():
            helper.join(WAKE_SECONDS)
    except BaseException:
        cancel()
        if not outcome.cancel():
            outcome.exception()  # waits; after an interrupted join(), Python 3.11 may take the thread for ended
        raise
    try:
        return outcome.result()
    finally:
        del outcome  # as in fulfil()


def with_progress(options: ctypes.Structure, work: Callable[[], Result]) -> Result:
    """For a call that the `progress` of its options can cancel."""
    cancelled = threading.Event()
    options.progress = native.Progress(lambda _user, _done, _total: cancelled.is_set())
    return interruptibly(work, cancelled.set)
