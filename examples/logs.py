"""Borrows log files from logs.c. Use after close raises an exception instead of crashing.

Usage: python3 logs.py PATH/TO/logs.so
"""

import atexit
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

    def close(self) -> bool:
        """Returns whether this call was the one that closed it."""
        with suppress(ClosedError):
            check(self._library.log_close(self._handle))
            return True
        return False


def require(ok: bool, problem: str) -> None:
    if not ok:
        sys.exit(problem)


def count_open_files() -> int:
    return len(os.listdir("/proc/self/fd"))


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


def close_from_several_threads(library: ctypes.CDLL, directory: Path) -> None:
    before = count_open_files()
    logs = [Log(library, directory / f"log{number}") for number in range(100)]

    def close_all() -> int:
        return sum(log.close() for log in logs)

    with ThreadPoolExecutor() as pool:
        closers = [pool.submit(close_all) for _ in range(4)]
    require(sum(closer.result() for closer in closers) == len(logs), "a log was closed twice")
    require(count_open_files() == before, "a file is still open")
    print(f"{len(closers)} threads closed {len(logs)} logs, each once")


def write_from_a_child(library: ctypes.CDLL, path: Path) -> None:
    with closing(Log(library, path)) as log:
        child = os.fork()
        if child == 0:
            log.write("child")
            os._exit(0 if log.close() else 1)
        require(os.waitpid(child, 0)[1] == 0, "the child failed")
        log.write("parent")
    require(path.read_text() == "child\nparent\n", "the shared log is wrong")
    print("a forked child closed its copy of a log, and the parent's stayed open")


def stop(library: ctypes.CDLL) -> None:
    before = count_open_files()
    check(library.logs_stop())
    print(f"logs that were closed at exit: {before - count_open_files()}")


def main() -> None:
    require(len(sys.argv) == 2, "usage: logs.py PATH/TO/logs.so")
    library = load(sys.argv[1])
    check(library.logs_start())
    atexit.register(stop, library)
    with tempfile.TemporaryDirectory() as directory:
        write_after_close(library, Path(directory))
        close_during_writes(library, Path(directory, "shared"))
        close_from_several_threads(library, Path(directory))
        write_from_a_child(library, Path(directory, "forked"))
        for name in "left", "open":
            Log(library, Path(directory, name)).write("never closed")


if __name__ == "__main__":
    main()
