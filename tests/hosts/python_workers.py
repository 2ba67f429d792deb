"""The workers that multiprocessing forks can use a table that a parent's thread is churning."""

import ctypes
import multiprocessing
import sys
import threading
from ctypes import byref, c_size_t, c_uint32, c_uint64, c_void_p

WORKERS = 100
SECOND = 10**9

# It may have been built for another C library or word size, or with a sanitizer.
try:
    library = ctypes.CDLL(sys.argv[1])
except OSError as error:
    print(error)
    sys.exit(77)


class Options(ctypes.Structure):
    _fields_ = [("name", c_void_p), ("value_size", c_size_t), ("value_align", c_size_t),
                ("initial_capacity", c_uint64), ("max_capacity", c_uint64),
                ("destructor", c_void_p), ("context", c_void_p), ("flags", c_uint32),
                ("zeroes", c_uint64 * 16)]


table = c_void_p()
may_stop = threading.Event()


def remove_new_value() -> c_uint64:
    handle = c_uint64()
    assert library.hantab_insert(table, None, byref(handle)) == 0
    assert library.hantab_remove(table, handle) == 0
    return handle


def churn() -> None:
    while not may_stop.is_set():
        remove_new_value()


def work(_: int) -> int:
    return int(library.hantab_wait(table, remove_new_value(), c_uint64(30 * SECOND)))


options = Options(destructor=ctypes.cast(ctypes.CDLL(None).free, c_void_p))
assert library.hantab_create_sized(byref(options), c_size_t(ctypes.sizeof(options)),
                                   byref(table)) == 0
churner = threading.Thread(target=churn, daemon=True)
churner.start()
with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
    assert pool.map_async(work, range(WORKERS), chunksize=1).get(100) == [0] * WORKERS
may_stop.set()
churner.join()
