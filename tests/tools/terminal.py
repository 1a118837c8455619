"""Types at the command, as a user does."""

import os
import pty
import select
import termios

from command import PATIENCE, TENON, wait_until


class Terminal:
    """The command on a pseudo-terminal of its own, where Ctrl-C is a signal."""

    def __init__(self, *words):
        self.seen = b""
        self.unread = 0
        self.pid, self.descriptor = pty.fork()
        if self.pid == 0:
            try:
                termios.tcsetwinsize(0, (24, 100))
                os.execv(TENON, [TENON, *map(str, words)])
            finally:
                os._exit(127)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.close(self.descriptor)
        if self.pid:
            os.kill(self.pid, 9)
            os.waitpid(self.pid, 0)

    def read(self):
        assert select.select([self.descriptor], [], [], PATIENCE)[0], self.seen
        try:
            more = os.read(self.descriptor, 65536)
        except OSError:
            more = b""
        self.seen += more
        return more

    def expect(self, text):
        """Returns what came before `text`."""
        while (at := self.seen.find(text.encode(), self.unread)) < 0:
            assert self.read(), self.seen
        before = self.seen[self.unread : at]
        self.unread = at + len(text.encode())
        return before.decode()

    def type(self, keys):
        os.write(self.descriptor, keys.encode())

    def finish(self):
        while self.read():
            pass
        status = os.waitpid(self.pid, 0)[1]
        self.pid = 0
        return os.waitstatus_to_exitcode(status)


def await_prompt(terminal, prompt=">>> "):
    """Returns what came before it. The prompt is drawn just before the editor takes over the keyboard."""
    before = terminal.expect(prompt)
    wait_until(lambda: not termios.tcgetattr(terminal.descriptor)[3] & termios.ICANON)
    return before


def say(terminal, keys):
    terminal.type(keys + "\r")
    terminal.expect("\n")
    return await_prompt(terminal).strip()
