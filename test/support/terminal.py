"""A pseudo-terminal, for the tests of the prompt and of Ctrl-C."""
import fcntl
import os
import pty
import select
import signal
import struct
import subprocess
import termios

from .environment import PATIENCE

PROMPT = "heapsql> "
CONTINUATION = "...> "


def hear_ctrl_c():
    """The tests may have been started with SIGINT ignored, which a child would inherit."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


class Terminal:
    """The program on a pseudo-terminal, which is its controlling terminal."""

    def __init__(self, command, columns, **options):
        self.master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", 24, columns, 0, 0))

        def take_terminal():
            hear_ctrl_c()
            fcntl.ioctl(slave, termios.TIOCSCTTY, 0)

        options = {"stdin": slave, "stdout": slave, "stderr": slave, **options}
        self.process = subprocess.Popen(command, start_new_session=True, preexec_fn=take_terminal, **options)
        os.close(slave)
        self.unread = b""

    def receive(self, timeout=PATIENCE):
        """Returns whether more output came."""
        if not select.select([self.master], [], [], timeout)[0]:
            return False
        try:
            data = os.read(self.master, 1 << 16)
        except OSError:  # The program has gone.
            return False
        self.unread += data
        return bool(data)

    def take(self, size):
        taken, self.unread = self.unread[:size], self.unread[size:]
        return taken.decode().replace("\r\n", "\n")

    def expect(self, text):
        """Returns the output up to the end of `text`."""
        wanted = text.replace("\n", "\r\n").encode()
        while wanted not in self.unread:
            if not self.receive():
                raise AssertionError(f"{text!r} never came after {self.unread[-2000:]!r}")
        return self.take(self.unread.index(wanted) + len(wanted))

    def send(self, keys):
        os.write(self.master, keys.encode())

    def enter(self, line, prompt=PROMPT):
        """Types a line and returns what it printed before the next prompt."""
        self.send(line + "\n")
        self.expect("\n")
        return self.expect(prompt)[:-len(prompt)]

    def finish(self):
        """Returns the exit code and the rest of the output."""
        while self.receive():
            pass
        return self.process.wait(PATIENCE), self.take(len(self.unread))

    def close(self):
        with self.process:
            self.process.kill()
        os.close(self.master)
