"""Borrows log files from logs.c. Use after close raises an exception instead of crashing.

Usage: python3 logs.py PATH/TO/logs.so
"""

import ctypes
import errno
import os
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

Handle = ctypes.c_uint64


class ClosedError(ValueError):
    """The log has been closed."""


def check(error: int) -> None:
    if error == errno.EBADF:
        raise ClosedError("the log has been closed")
    if error:
        raise OSError(error, os.strerror(error))


def load(path: str) -> ctypes.CDLL:
    library = ctypes.CDLL(path)
    # Without these, ctypes would cut a handle down to an int.
    library.log_open.argtypes = [ctypes.c_char_p, ctypes.POINTER(Handle)]
    library.log_write.argtypes = [Handle, ctypes.c_char_p]
    library.log_close.argtypes = [Handle]
    return library


class Log:
    """Needs no lock and no "closed" flag: the handle knows."""

    def __init__(self, library: ctypes.CDLL, path: Path) -> None:
        self._library = library
        self._handle = Handle()
        check(library.log_open(bytes(path), ctypes.byref(self._handle)))

    def write(self, line: str) -> None:
        check(self._library.log_write(self._handle, line.encode()))

    def close(self) -> None:
        with suppress(ClosedError):
            check(self._library.log_close(self._handle))


def require(ok: bool, problem: str) -> None:
    if not ok:
        sys.exit(problem)


def write_after_close(library: ctypes.CDLL, directory: Path) -> None:
    with closing(Log(library, directory / "old")) as old:
        old.write("first")
    with closing(Log(library, directory / "new")) as new:
        new.write("second")
        try:
            old.write("too late")
        except ClosedError as error:
            print(f"a write after close raised {error!r}")
        else:
            sys.exit("a closed log took a line")
        old.close()
        new.write("third")
    require((directory / "old").read_text() == "first\n", "the old log is wrong")
    require((directory / "new").read_text() == "second\nthird\n", "the new log is wrong")


def close_during_writes(library: ctypes.CDLL, path: Path) -> None:
    """ctypes drops the interpreter's lock for each call, so these calls do overlap."""
    log = Log(library, path)
    busy = threading.Event()

    def write_until_closed() -> int:
        written = 0
        with suppress(ClosedError):
            while True:
                log.write("line")
                written += 1
                if written == 100:
                    busy.set()
        return written

    with ThreadPoolExecutor() as pool, closing(log):
        writers = [pool.submit(write_until_closed) for _ in range(3)]
        require(busy.wait(60), "the writers never got going")
    total = sum(writer.result() for writer in writers)
    require(path.read_text() == "line\n" * total, "a line was lost")
    print(f"closed under {len(writers)} writers, with all {total} accepted lines in the file")


def main() -> None:
    require(len(sys.argv) == 2, "usage: logs.py PATH/TO/logs.so")
    library = load(sys.argv[1])
    check(library.logs_start())
    with tempfile.TemporaryDirectory() as directory:
        write_after_close(library, Path(directory))
        close_during_writes(library, Path(directory, "shared"))
        check(library.logs_stop())


if __name__ == "__main__":
    main()
