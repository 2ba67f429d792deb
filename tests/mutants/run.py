"""Puts faults in a copy of the library, one at a time, and sees that the tests catch each.

Run it from the build directory, as make mutants does.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Optional

import source
import table
from table import Check, Scenario, Suite, Survives

TOP = Path(__file__).resolve().parents[2]
OUT = Path("tests/mutants/build")
SUITE_PROGRAMS = ("api", "internals")
TIME_LIMIT_SECONDS = 1800
EVERY_SCENARIO = Scenario("")


class Trouble(Exception):
    """A check gave no verdict, which must not count as catching anything."""


@dataclass(frozen=True)
class Mutant:
    name: str
    source: source.Source
    check: Check


def execute(command: list[str], **variables: str) -> subprocess.CompletedProcess[str]:
    # An outer make's job server is not passed on, and Check must not be told to skip tests.
    environment = {name: value for name, value in os.environ.items()
                   if name != "MAKEFLAGS" and not name.startswith("CK_")}
    try:
        return subprocess.run(command, env={**environment, **variables}, text=True,
                              errors="replace", stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                              timeout=TIME_LIMIT_SECONDS, check=False)
    except subprocess.TimeoutExpired as error:
        raise Trouble(str(error)) from error


def make(*arguments: str) -> None:
    result = execute([os.environ.get("MAKE", "make"), "-s", *arguments])
    if result.returncode != 0:
        raise Trouble(f"it does not build:\n{result.stdout}")


def verdict(result: subprocess.CompletedProcess[str], passed: str, failed: str) -> Optional[str]:
    failure = re.search(failed, result.stdout, re.M)
    if result.returncode == 1 and failure:
        return failure[1]
    if result.returncode == 0 and re.search(passed, result.stdout, re.M):
        return None
    raise Trouble(f"{result.args[0]} gave no verdict (status {result.returncode}):\n"
                  f"{result.stdout}")


def explore(tree: Path, scenarios: list[str]) -> Optional[str]:
    """The first failure, if any. With no names, it runs every scenario."""
    make("races-program", f"RACES_TREE={tree}")
    result = execute([str(tree / "races-build/races"), "--fail-fast", *scenarios])
    return verdict(result, r" 0 failed$", r"^FAIL (\S+: .*)")


def program_with(suite: str) -> str:
    """A suite is the file of the same name, and a program is named after its folder."""
    for program in SUITE_PROGRAMS:
        if (TOP / "tests" / program / f"{suite}.c").exists():
            return program
    raise Trouble(f"none of {', '.join(SUITE_PROGRAMS)} has a suite {suite}")


def run_suite(tree: Path, suite: str) -> Optional[str]:
    program = str(tree / program_with(suite))
    make(program)
    result = execute([program], CK_RUN_SUITE=suite)
    # Check marks a failure in the fixture with S, and that is where an unmet expect shows.
    return verdict(result, r"^100%: Checks: [1-9]", r"^\S+:\d+:[FES]:[^:]*:(\w+):")


def first_failure(name: str, text: source.Source, checks: list[Check]) -> Optional[str]:
    tree = OUT / re.sub(r"\W", "-", name)
    scenarios = sorted({check.name for check in checks if isinstance(check, Scenario)})
    failure = None
    source.write(text, tree)
    if scenarios:
        failure = explore(tree, [] if EVERY_SCENARIO in checks else scenarios)
    for suite in sorted({check.name for check in checks if isinstance(check, Suite)}):
        failure = failure or run_suite(tree, suite)
    return failure


def check_to_run(mutant: Mutant) -> Check:
    return EVERY_SCENARIO if isinstance(mutant.check, Survives) else mutant.check


def judge(mutant: Mutant) -> tuple[str, str]:
    """A verdict, in capitals if it is a bad one, and the grounds."""
    try:
        failure = first_failure(mutant.name, mutant.source, [check_to_run(mutant)])
    except Trouble as trouble:
        return "BROKEN", str(trouble)
    if not isinstance(mutant.check, Survives):
        if failure:
            return "caught", failure
        return "SURVIVED", f"{mutant.check.name or 'every scenario'} passes"
    if failure:
        return "MISLISTED", f"it should survive, but {failure}"
    return "excused", mutant.check.reason


def list_mutants(original: source.Source) -> tuple[list[Mutant], list[str]]:
    """All that apply, and wherever the table and the source disagree."""
    weakenings = source.weakenings(original)
    mutants = [Mutant(name, text, table.ORDERINGS.get(name, EVERY_SCENARIO))
               for name, text in weakenings.items()]
    problems = [f"{name} is not in the table" for name in weakenings if name not in table.ORDERINGS]
    problems += [f"{name} is not in the source" for name in table.ORDERINGS
                 if name not in weakenings]
    for name, (edit, check) in table.FAULTS.items():
        try:
            mutants.append(Mutant(name, edit.apply(original), check))
        except source.Mismatch as mismatch:
            problems.append(f"{name} no longer applies: {mismatch}")
    return mutants, problems


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="NAME",
                        help="only the mutants whose names contain one of these")
    parser.add_argument("--quick", action="store_true", help="only the most telling")
    parser.add_argument("--search", action="store_true",
                        help="try every scenario, to find one for the table")
    parser.add_argument("--list", action="store_true", help="print the names and their checks")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    return parser.parse_args()


def select(mutants: list[Mutant], arguments: argparse.Namespace) -> list[Mutant]:
    return [replace(mutant, check=EVERY_SCENARIO) if arguments.search else mutant
            for mutant in mutants
            if (mutant.check.is_quick or not arguments.quick)
            and any(part in mutant.name for part in arguments.parts or [""])]


def try_all(original: source.Source, mutants: list[Mutant], jobs: int) -> bool:
    shutil.rmtree(OUT, ignore_errors=True)
    failure = first_failure("unmutated", original, [check_to_run(mutant) for mutant in mutants])
    if failure:
        raise Trouble(failure)
    print("The unmutated copy passes.", flush=True)

    verdicts = []
    with ThreadPoolExecutor(jobs) as pool:
        for mutant, (word, grounds) in zip(mutants, pool.map(judge, mutants)):
            print(f"{word:9} {mutant.name:60} {grounds}", flush=True)
            verdicts.append(word)
    totals = ", ".join(f"{verdicts.count(word)} {word}" for word in sorted(set(verdicts)))
    print(f"{len(mutants)} mutants: {totals}. Their copies are in {OUT}.")
    return all(word.islower() for word in verdicts)


def main() -> int:
    arguments = parse_arguments()
    original = source.read(TOP)
    mutants, problems = list_mutants(original)
    mutants = select(mutants, arguments)
    if not mutants:
        problems.append("no mutant has such a name; try --list")
    elif arguments.list:
        print("\n".join(f"{mutant.name:60} {mutant.check}" for mutant in mutants))
    else:
        try:
            if not try_all(original, mutants, arguments.jobs):
                problems.append("the verdicts in capitals need settling; see table.py")
        except Trouble as trouble:
            problems.append(f"the unmutated copy fails: {trouble}")
    for problem in problems:
        print(f"mutants: {problem}", file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
