"""libhantab's commands and printers for gdb. They only read memory, so they work on a core.

gdb runs all its scripts in one namespace, hence the prefix on every global name.

SPDX-License-Identifier: MIT
"""
from __future__ import annotations

import struct
from typing import Iterator

import gdb
import gdb.printing


class HantabMemory:
    """The program's memory, in its own byte order and word size."""

    def __init__(self) -> None:
        self.order = ">" if "big" in str(gdb.execute("show endian", to_string=True)) else "<"
        self.word_size = gdb.lookup_type("void").pointer().sizeof

    def records(self, address: int, fields: str, count: int) -> Iterator[tuple[int, ...]]:
        """fields is in the notation of the struct module, with P for a pointer or a size_t."""
        record = struct.Struct(self.order + fields.replace("P", "IQ"[self.word_size == 8]))
        address %= 1 << 8 * self.word_size
        try:
            data = gdb.selected_inferior().read_memory(address, record.size * count)
        except gdb.MemoryError:
            raise gdb.GdbError(f"cannot read the memory at {address:#x}") from None
        return record.iter_unpack(bytes(data))

    def record(self, address: int, fields: str) -> tuple[int, ...]:
        return next(self.records(address, fields, 1))


class HantabTable:
    """Reads slots through the layouts of hantab_inline.h, which need no debug information."""

    SLOT_SIZE = 16
    SLOTS_PER_READ = 4096
    # The state word: see src/core/slot.h.
    FREE, PENDING, DEAD, LIVE = range(4)
    KEYED = 1 << 29
    SHARED = 1 << 25
    HOLDS = 1 << 28 | (1 << 25) - 1

    def __init__(self, address: int) -> None:
        self.memory = HantabMemory()
        (index_limit, self.pages, self.page_shift, self.limit, self.index_mask,
         self.index_bits) = self.memory.record(address, "PPIIII")
        if not (0 < self.index_bits <= 32 and self.index_mask == (1 << self.index_bits) - 1
                and self.page_shift < 32 and index_limit <= self.limit <= self.index_mask + 1
                and (self.pages or not self.limit)):
            raise gdb.GdbError(f"there is no table at {address:#x}")
        self.private = self.with_debug_information(address)
        if self.private is not None:
            self.limit = int(self.private["directory"]["limit"])
        elif self.pages and not self.limit:
            raise gdb.GdbError(
                "this table cannot be read without libhantab's debug information: it has "
                "HANTAB_DEBUG or HANTAB_DESTROY_AT_ONCE, runs under ThreadSanitizer, or is unused")

    @staticmethod
    def with_debug_information(address: int) -> gdb.Value | None:
        # By way of a function, because the program's own struct hantab is incomplete.
        create = gdb.lookup_global_symbol("hantab_create_sized")
        if create is None or create.type is None or not create.type.fields():
            return None
        result = create.type.fields()[-1].type
        return None if result is None else gdb.Value(address).cast(result.target()).dereference()

    def name(self) -> str | None:
        return None if self.private is None else self.private["name"].string(errors="replace")

    def slot_address(self, index: int) -> int:
        page = self.pages + (index >> self.page_shift) * self.memory.word_size
        return self.memory.record(page, "P")[0] + index * self.SLOT_SIZE

    def slots(self, address: int, count: int) -> Iterator[tuple[int, ...]]:
        return self.memory.records(address, f"QP{8 - self.memory.word_size}x", count)

    @staticmethod
    def phase(state: int) -> int:
        return state >> 30 & 3

    def get(self, handle: int) -> int:
        index = handle & self.index_mask
        if index >= self.limit:
            return 0
        state, value = next(self.slots(self.slot_address(index), 1))
        is_live = state >> 32 == handle >> self.index_bits and self.phase(state) == self.LIVE
        return value if is_live else 0

    def entries(self) -> Iterator[tuple[int, int]]:
        step = min(1 << self.page_shift, self.SLOTS_PER_READ)
        known_empty = None
        for first in range(0, self.limit, step):
            address = self.slot_address(first)
            # All absent pages share one placeholder, and a sparse table has up to a million.
            if address == known_empty:
                continue
            is_empty = True
            slots = self.slots(address, min(step, self.limit - first))
            for index, (state, value) in enumerate(slots, first):
                if self.phase(state) == self.LIVE:
                    is_empty = False
                    yield state >> 32 << self.index_bits | index, value
            if is_empty:
                known_empty = address

    def explain(self, handle: int) -> str:
        """Follows hantab_explain in src/api/inspect.c."""
        if self.private is None:
            raise gdb.GdbError("hantab explain needs libhantab's debug information")
        layout = self.private["layout"]
        index, stamp = handle & self.index_mask, handle >> self.index_bits
        generations, first = int(layout["generation_mask"]), int(layout["first_stamp"])
        wraps = int(layout["last_stamp"]) == (1 << 64) - 1
        is_latest = False

        def uses(of: int) -> int:
            return of - first if of >= first else of - first + generations

        if handle == 0:
            reason = "not a handle: it is HANTAB_NONE"
        elif stamp & generations == 0:
            reason = "not a handle: generation zero is never issued"
        elif (stamp ^ first) & ~generations:
            reason = "not this table's: it has another tag, or bits above the table's layout"
        elif index >= self.limit:
            reason = "not this table's: its index has never been used"
        else:
            state, _ = next(self.slots(self.slot_address(index), 1))
            latest = state >> 32
            is_latest = latest == stamp
            if is_latest:
                reason = self.explain_own_state(state)
            elif latest == 0:
                reason = "removed or never issued: its slot is unused"
            elif not wraps and uses(stamp) > uses(latest):
                reason = "not this table's: its slot has not reached that generation"
            else:
                reason = "removed, and its slot has been reused"
        if not is_latest and handle >> 53 and float(handle) == handle:
            reason += ("; if it has been a double, as in JSON, it was rounded: "
                       "index_bits 24 and generation_bits 29 fit one")
        return (f"handle {handle:#x} (index {index}, generation {stamp & generations}) "
                f'in "{self.name()}": {reason}')

    def explain_own_state(self, state: int) -> str:
        phase = self.phase(state)
        if phase == self.LIVE:
            if state & self.SHARED:
                return "live, until its last reference is released"
            return "live, and owned by a key" if state & self.KEYED else "live"
        if phase == self.PENDING:
            return "prepared, not yet published"
        if phase == self.DEAD:
            if state & self.HOLDS:
                return "removed, but still referenced"
            return "removed, and waiting to be collected"
        return "removed, and its slot is unused"


def hantab_plain(value: gdb.Value) -> gdb.Value:
    """Without references and typedefs."""
    if value.type.strip_typedefs().code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF):
        value = value.referenced_value()
    if value.is_optimized_out:
        raise gdb.GdbError("that value has been optimized out")
    return value.cast(value.type.strip_typedefs())


def hantab_member(value: gdb.Value, name: str) -> gdb.Value | None:
    """Of a struct, its bases, or what a pointer points to."""
    try:
        return value[name]
    except gdb.error:
        return None


def hantab_unwrap(value: gdb.Value, cxx_member: str) -> gdb.Value:
    """The C value inside a class of hantab.hpp, or a struct of HANTAB_TYPED."""
    value = hantab_plain(value)
    inner = hantab_member(value, cxx_member)
    if inner is None and value.type.code == gdb.TYPE_CODE_STRUCT:
        fields = value.type.fields()
        inner = value[fields[0]] if len(fields) == 1 else None
    return value if inner is None else hantab_plain(inner)


def hantab_table_address(given: gdb.Value) -> int:
    value = hantab_unwrap(given, "native_")
    if value.type.code not in (gdb.TYPE_CODE_PTR, gdb.TYPE_CODE_INT):
        raise gdb.GdbError(f"expected a table or its address, not a value of type {given.type}")
    return int(value)


def hantab_handle_bits(given: gdb.Value) -> int:
    value = hantab_unwrap(given, "bits_")
    if value.type.code != gdb.TYPE_CODE_INT:
        raise gdb.GdbError(f"expected a handle, not a value of type {given.type}")
    return int(value) % (1 << 64)


def hantab_value_pointer(owner: gdb.Value, address: int) -> gdb.Value:
    """A T * if the owner is a class of hantab.hpp, or else a void *."""
    kind = hantab_plain(owner).type
    if kind.code == gdb.TYPE_CODE_PTR:
        kind = kind.target().strip_typedefs()
    is_cxx = (kind.unqualified().tag or "").startswith("hantabxx::")
    target = kind.template_argument(0) if is_cxx else gdb.lookup_type("void")
    return gdb.Value(address).cast(target.pointer())


def hantab_evaluate(expression: str) -> gdb.Value:
    try:
        value = gdb.parse_and_eval(expression)
        value.fetch_lazy()
        return value
    except gdb.error as error:
        raise gdb.GdbError(str(error)) from None


def hantab_awaited_readers(readers: gdb.Value) -> Iterator[int]:
    """Their thread IDs. Follows grace_list_awaited in src/sys/grace.c."""
    depth_mask = (1 << 4 * HantabMemory().word_size) - 1
    one_section = 2 * (depth_mask + 1)
    chunk = readers["first_chunk"].address
    while int(chunk):
        for i in range(chunk["readers"].type.range()[1] + 1):
            reader = chunk["readers"][i]
            if not int(reader["counter"]):
                return
            count, awaited = int(reader["counter"].dereference()), int(reader["awaited"])
            if awaited and count & depth_mask and count ^ awaited < one_section:
                yield int(reader["id"])
        chunk = chunk["next"]


class HantabGet(gdb.Function):
    """$hantab_get(TABLE, HANDLE): the entry's pointer or the address of its copy, or else 0."""

    def invoke(self, *arguments: gdb.Value) -> gdb.Value:
        if len(arguments) != 2:
            raise gdb.GdbError("usage: $hantab_get(TABLE, HANDLE)")
        address, handle = hantab_table_address(arguments[0]), hantab_handle_bits(arguments[1])
        value = HantabTable(address).get(handle) if address else 0
        return hantab_value_pointer(arguments[0], value)


class HantabCommands(gdb.Command):
    """Inspect libhantab's tables and readers. See also "help function hantab_get"."""

    def invoke(self, argument: str, from_tty: bool) -> None:
        raise gdb.GdbError("usage: hantab explain TABLE HANDLE | entries TABLE | readers")


class HantabExplain(gdb.Command):
    """Say whether a handle is live, and if not, why.
Usage: hantab explain TABLE HANDLE
Put an expression that has spaces in quotes."""

    def invoke(self, argument: str, from_tty: bool) -> None:
        words = gdb.string_to_argv(argument)
        if len(words) != 2:
            raise gdb.GdbError("usage: hantab explain TABLE HANDLE")
        address = hantab_table_address(hantab_evaluate(words[0]))
        handle = hantab_handle_bits(hantab_evaluate(words[1]))
        print(HantabTable(address).explain(handle) if address else f"handle {handle:#x}: no table")


class HantabEntries(gdb.Command):
    """List the handle and the value of each live entry, in slot order.
Usage: hantab entries TABLE"""

    def invoke(self, argument: str, from_tty: bool) -> None:
        if not argument:
            raise gdb.GdbError("usage: hantab entries TABLE")
        address = hantab_table_address(hantab_evaluate(argument))
        if not address:
            raise gdb.GdbError("the table is null")
        count = 0
        for count, (handle, value) in enumerate(HantabTable(address).entries(), 1):
            print(f"handle {handle:#x}: {value:#x}")
        print(f"{count} live")


class HantabReaders(gdb.Command):
    """List the threads whose read sections a grace period is waiting for.
Usage: hantab readers"""

    LOOK_INTERVAL = 2000  # in nanoseconds: see src/sys/grace.c

    def invoke(self, argument: str, from_tty: bool) -> None:
        if argument:
            raise gdb.GdbError("usage: hantab readers")
        threads = {thread.ptid[1]: thread for thread in gdb.selected_inferior().threads()}
        if not threads:
            raise gdb.GdbError("there is no process or core")
        symbol = gdb.lookup_global_symbol("hantab_own_readers")
        if symbol is None or symbol.type is None or symbol.type.code != gdb.TYPE_CODE_STRUCT:
            raise gdb.GdbError("hantab readers needs libhantab's debug information")
        try:
            readers = symbol.value()
            start = int(readers["started_at"])
            # A core has no clock, so this is the wait as of the library's last look at it.
            waited = max(int(readers["next_look"]) - self.LOOK_INTERVAL - start, 0) // 10**6
            awaited = list(hantab_awaited_readers(readers)) if start else []
        except gdb.MemoryError as error:
            raise gdb.GdbError(str(error)) from None
        for lwp in awaited:
            thread = threads.get(lwp)
            name = f' "{thread.name}"' if thread and thread.name else ""
            number = f" (gdb's thread {thread.num})" if thread else ""
            print(f"thread {lwp}{name}: waited for at least {waited} ms{number}")
        if not awaited:
            print("no grace period is waiting for a reader")


class HantabHandlePrinter:
    def __init__(self, value: gdb.Value) -> None:
        self.bits = int(value["bits_"])

    def to_string(self) -> str:
        return f"handle {self.bits:#x}" if self.bits else "null handle"


class HantabRefPrinter:
    """Shows the value's address and not the value, as references can form cycles."""

    noun = "ref"

    def __init__(self, value: gdb.Value) -> None:
        self.value = value

    def to_string(self) -> str:
        raw = self.value["raw_"]
        if not int(raw["table"]):
            return f"empty {self.noun}"
        return f"{self.noun} to handle {int(raw['handle']):#x}"

    def children(self) -> Iterator[tuple[str, gdb.Value]]:
        raw = self.value["raw_"]
        if int(raw["table"]):
            yield "get()", hantab_value_pointer(self.value, int(raw["value"]))


class HantabKeyPrinter(HantabRefPrinter):
    noun = "key"

    def __init__(self, value: gdb.Value) -> None:
        super().__init__(value["kept_"])


class HantabTablePrinter:
    def __init__(self, value: gdb.Value) -> None:
        self.value = value
        self.table = None
        self.summary = "null table"
        # A backtrace prints tables that have yet to be constructed.
        try:
            address = hantab_table_address(value)
            if address:
                self.table = HantabTable(address)
                name = self.table.name()
                self.summary = f'table "{name}"' if name else "table"
        except (gdb.GdbError, gdb.error) as error:
            self.summary = f"<{error}>"

    def to_string(self) -> str:
        return self.summary

    def children(self) -> Iterator[tuple[str, gdb.Value]]:
        for handle, address in self.table.entries() if self.table else ():
            yield f"[{handle:#x}]", hantab_value_pointer(self.value, address).dereference()


def hantab_register() -> None:
    HantabGet("hantab_get")
    HantabCommands("hantab", gdb.COMMAND_DATA, gdb.COMPLETE_COMMAND, True)
    HantabExplain("hantab explain", gdb.COMMAND_DATA, gdb.COMPLETE_EXPRESSION)
    HantabEntries("hantab entries", gdb.COMMAND_DATA, gdb.COMPLETE_EXPRESSION)
    HantabReaders("hantab readers", gdb.COMMAND_DATA, gdb.COMPLETE_NONE)

    printers = gdb.printing.RegexpCollectionPrettyPrinter("hantab")
    printers.add_printer("handle", "^hantabxx::handle<.*>$", HantabHandlePrinter)
    printers.add_printer("ref", "^hantabxx::ref<.*>$", HantabRefPrinter)
    printers.add_printer("key", "^hantabxx::key<.*>$", HantabKeyPrinter)
    printers.add_printer("table", "^hantabxx::(counted_|ptr_)?table<.*>$", HantabTablePrinter)
    gdb.printing.register_pretty_printer(gdb.current_objfile(), printers, replace=True)


hantab_register()
