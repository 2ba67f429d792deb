"""The library's source as text, and the edits that put a fault in it."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

# File names to their contents.
Source = dict[str, str]

ATOMICS = "src/sys/atomics.h"
INVARIANTS = "src/core/invariants.c"
FUNCTION = re.compile(r"^(?:\w[^\n]*?\b)?(\w+)\((?!\()[^;{}]*\)\n\{\n.*?^\}", re.M | re.S)
# For each order: the halves that it can lose, and what is then left.
WEAKENINGS = {
    "acquire": {"acquire": "relaxed"},
    "release": {"release": "relaxed"},
    "acq_rel": {"acquire": "release", "release": "acquire"},
}
ORDERS = "|".join(WEAKENINGS)


class Mismatch(Exception):
    """The source is not as an edit expects."""


@dataclass(frozen=True)
class Edit:
    """Replaces text that occurs exactly once in a function."""

    function: str
    old: str
    new: str

    def apply(self, source: Source) -> Source:
        for file, text in source.items():
            if f"{self.function}(" not in text:
                continue
            for function in FUNCTION.finditer(text):
                if function[1] == self.function and function[0].count(self.old) == 1:
                    body = function[0].replace(self.old, self.new)
                    return {**source, file: splice(text, function.span(), body)}
        raise Mismatch(f"{self.function} must have `{self.old}` exactly once")


def splice(text: str, span: tuple[int, int], new: str) -> str:
    return text[:span[0]] + new + text[span[1]:]


def read(tree: Path) -> Source:
    paths = sorted([*tree.glob("src/**/*.[ch]"), *tree.glob("include/*.h")])
    return {str(path.relative_to(tree)): path.read_text() for path in paths}


def write(source: Source, tree: Path) -> None:
    for file, text in source.items():
        (tree / file).parent.mkdir(parents=True, exist_ok=True)
        (tree / file).write_text(text)


def without_comments(text: str) -> str:
    """Everything else stays at its position."""
    return re.sub(r"/\*.*?\*/", lambda comment: " " * len(comment[0]), text, flags=re.S)


def ordered_macros(source: Source) -> dict[str, str]:
    """The atomic operations that order something, and the rest of each one's #define."""
    text = source[ATOMICS].replace("\\\n", "")
    return dict(re.findall(rf"^#define (\w+_(?:{ORDERS}))(\(.*)", text, re.M))


def site_name(code: str, position: int) -> str:
    """FUNCTION:OPERATION-WORD, for the call whose name starts at the position."""
    functions = [f[1] for f in FUNCTION.finditer(code) if f.start() <= position < f.end()]
    call, argument = re.split(r"[(,)]", re.sub(r"\[.*?\]|\([\w ]+\*\)", "", code[position:]))[:2]
    operation = re.sub(rf"^_*atomic_|_(n|explicit|{ORDERS})$", "", call)
    word = re.split(r"\W", argument)[-1]
    return f"{functions[0] if functions else 'macro'}:{operation}-{word}"


def weaken_macros(source: Source, file: str) -> Iterator[tuple[str, str, Source]]:
    macros = ordered_macros(source)
    code = without_comments(source[file])
    for use in re.finditer(rf"\b({'|'.join(macros)})\b", code):
        order = next(order for order in WEAKENINGS if use[0].endswith(order))
        for half, rest in WEAKENINGS[order].items():
            definition = re.sub(rf"(?<=memory_order_){order}\b|\b{order}\b", rest, macros[use[0]])
            yield site_name(code, use.start()), half, {
                **source,
                ATOMICS: f"{source[ATOMICS]}#define weakened{definition}\n",
                file: splice(source[file], use.span(), "weakened"),
            }


def weaken_constants(source: Source, file: str) -> Iterator[tuple[str, str, Source]]:
    code = without_comments(source[file])
    for use in re.finditer(rf"\b(?:__ATOMIC|memory_order)_({ORDERS})\b", code, re.I):
        calls = list(re.finditer(r"\b_*atomic_\w+\(", code[:use.start()]))
        name = site_name(code, (calls[-1] if calls else use).start())
        for half, rest in WEAKENINGS[use[1].lower()].items():
            text = splice(source[file], use.span(), f"__ATOMIC_{rest.upper()}")
            yield name, half, {**source, file: text}


def weakenings(source: Source) -> dict[str, Source]:
    """A copy of the source for each release and each acquire in it, with that one relaxed."""
    found: dict[str, Source] = {}
    seen: Counter[tuple[str, str]] = Counter()
    for file in (file for file in source if file not in (ATOMICS, INVARIANTS)):
        for site, half, mutated in [*weaken_macros(source, file), *weaken_constants(source, file)]:
            seen[site, half] += 1
            ordinal = f"-{seen[site, half]}" if seen[site, half] > 1 else ""
            found[f"{site}{ordinal}:{half}"] = mutated
    return found
