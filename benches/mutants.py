#!/usr/bin/env python3
"""Measures the invariants: how many mutants of the machines does a short sweep catch?

cargo-mutants lists the mutants, and a seed samples them. Building each in turn would take hours, so
all go into one copy of the source, each behind a switch that the variable MUTANT sets. A mutant
that does not compile there is redrawn.

Usage: benches/mutants.py SEED [COUNT]
"""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
COPY = ROOT / "target" / "mutants"
# As it was at the start, so that it can be edited meanwhile.
SOURCE = COPY / "unmutated" / "src"
MACHINES = ["activity", "championship", "server", "download"]
# A driver, and test support.
NOT_MACHINES = ["src/server/rig.rs", "src/activity/strategies.rs"]
# What lives beside the machines, and no machine calls.
AROUND_MACHINES = "|".join(
    [
        r"/(catalogue|checksum|config)\.rs",  # Manifests and settings, checked before a machine exists.
        r"hook_times|preview_reload|Handlers::(knows|is_strict|names)",  # For `liveops check` and notices.
        r"Get::headers|Head::read|::is_operator|outbox_len",  # For the live drivers.
        r"::play_out|Ledger::is_empty|fmt::",  # For users of the library.
    ]
)
SEEDS = int(os.environ.get("SEEDS", 1_000))
# How many times as long as the unmutated sweep a mutant's may take.
PATIENCE = 3
BUILD = ["--no-default-features", "--features", "sim", "--bin", "sweep"]

SWITCH = """
pub(crate) fn mutant() -> usize {
    static MUTANT: std::sync::LazyLock<usize> =
        std::sync::LazyLock::new(|| std::env::var("MUTANT").map_or(usize::MAX, |it| it.parse().unwrap()));
    *MUTANT
}
"""

SWEEP = """
use liveops_sim::{input::Document, sim::Sweep, world::{Harness, RunResult}};
fn main() {
    let (harness, hunt) = (Harness::standard(), Document::load("sims/hunt.toml").unwrap());
    let tally = Sweep::new(&harness, &hunt, 0..%d).search(RunResult::ok).unwrap();
    match tally.failures.first() {
        Some(failure) => println!("caught {}", failure.invariant),
        None => println!("held {:x}", tally.digest),
    }
}
""" % SEEDS


@dataclass(frozen=True)
class Mutant:
    name: str
    file: str
    body: tuple[int, int]  # Offsets of the function's braces and what is between them.
    span: tuple[int, int]
    replacement: str
    is_iterator: bool

    def is_in_a_machine(self) -> bool:
        return not re.search(AROUND_MACHINES, self.name)


def listed() -> list[Mutant]:
    command = ["cargo", "mutants", "--list", "--json", "--package", "liveops-sim"]
    command += [f"--file=src/{machine}/**/*.rs" for machine in MACHINES]
    command += [f"--exclude={file}" for file in NOT_MACHINES]
    entries = json.loads(subprocess.run(command, cwd=ROOT, check=True, capture_output=True).stdout)
    return [located(entry) for entry in entries if entry["function"]]


def located(entry: dict[str, Any]) -> Mutant:
    text = (ROOT / entry["file"]).read_text()
    lines = text.splitlines(keepends=True)

    def offsets(span: dict[str, Any]) -> tuple[int, int]:
        start, end = (sum(map(len, lines[: span[at]["line"] - 1])) + int(span[at]["column"]) - 1 for at in ("start", "end"))
        return start, end

    start, end = offsets(entry["function"]["span"])
    signature = re.compile(r"^\s*(pub\S* )?(const )?fn [^{]*", re.MULTILINE).search(text, text.rfind("\n", 0, start) + 1)
    assert signature, entry["name"]
    body, is_iterator = (signature.end(), end), bool(re.search(r"-> impl \w*Iterator", signature[0]))
    return Mutant(entry["name"], entry["file"], body, offsets(entry["span"]), entry["replacement"], is_iterator)


def weave(mutants: dict[int, Mutant]) -> dict[tuple[str, int], list[int]]:
    """Writes the copy, and says which mutants are to blame for an error on each of its lines."""
    shutil.copytree(SOURCE, COPY / "src", dirs_exist_ok=True, copy_function=shutil.copy)
    (COPY / "src/bin").mkdir(exist_ok=True)
    (COPY / "src/bin/sweep.rs").write_text(SWEEP)
    (COPY / "src/lib.rs").write_text("#![allow(warnings)]\n" + (SOURCE / "lib.rs").read_text() + SWITCH)
    by_file: dict[str, dict[tuple[int, int], list[int]]] = defaultdict(lambda: defaultdict(list))
    for number, mutant in mutants.items():
        by_file[mutant.file][mutant.body].append(number)

    blame: dict[tuple[str, int], list[int]] = {}
    for file, functions in by_file.items():
        text, done = (SOURCE.parent / file).read_text(), 0
        pieces: list[tuple[str, list[int]]] = []
        for (start, end), numbers in sorted(functions.items()):
            if start < done:
                # A function within one that is already woven.
                blame[file, 0] = blame.get((file, 0), []) + numbers
                continue
            # Two iterators have two types, so they are returned as the sides of an `Either`.
            left, right = ("either::Either::Left", "either::Either::Right") if mutants[numbers[0]].is_iterator else ("", "")
            pieces.append((text[done:start] + "{\n", []))
            for number in numbers:
                first, last = mutants[number].span
                mutated = f"{text[start:first]}{mutants[number].replacement}{text[last:end]}"
                pieces.append((f"if crate::mutant() == {number} {{ {left}({mutated}) }} else {{ {right}({{\n", [number]))
            pieces.append((text[start:end] + "}) }" * len(numbers) + " }\n", numbers))
            done = end
        pieces.append((text[done:], []))
        owners = [numbers for piece, numbers in pieces for _ in range(piece.count("\n"))]
        blame.update({(file, line): numbers for line, numbers in enumerate(owners, 1)})
        (COPY / file).write_text("".join(piece for piece, _ in pieces))
    return blame


def not_compiling(mutants: dict[int, Mutant]) -> set[int]:
    blame = weave(mutants)
    checked = subprocess.run(["cargo", "check", "--message-format=json", *BUILD], cwd=COPY, capture_output=True, text=True)
    wrong = {number for (_, line), numbers in blame.items() if line == 0 for number in numbers}
    for line in checked.stdout.splitlines():
        message = json.loads(line).get("message", {})
        if message.get("level") == "error":
            spans = sorted(message["spans"], key=lambda span: not span["is_primary"])
            # An error at a function's signature is on a line of no one mutant; the next is its first.
            suspects = (blame.get((span["file_name"], span["line_start"] + step)) for step in (0, 1) for span in spans)
            wrong.update(next(filter(None, suspects), []))
    assert wrong or checked.returncode == 0, checked.stderr
    return wrong


def sweep(number: int | None, timeout: float | None) -> str:
    variables = os.environ | ({} if number is None else {"MUTANT": str(number)})
    # A mutant may loop while it allocates, so its memory is capped too.
    command = ["sh", "-c", "ulimit -v 6000000; exec target/debug/sweep"]
    try:
        ran = subprocess.run(command, cwd=COPY, env=variables, capture_output=True, text=True, timeout=timeout)
    except subprocess.TimeoutExpired:
        return "timeout"
    return ran.stdout.strip() or ("timeout" if "memory allocation" in ran.stderr else "caught by a crash")


def main(seed: int, count: int) -> None:
    for name in ["benches/history", "examples", "sims", "tests"]:
        shutil.copytree(ROOT / name, COPY / name, dirs_exist_ok=True)
    for name in ["Cargo.lock", "README.md"]:
        shutil.copy2(ROOT / name, COPY)
    manifest = (ROOT / "Cargo.toml").read_text()
    (COPY / "Cargo.toml").write_text(manifest.replace("[dependencies]", '[dependencies]\neither = "1"'))
    for stale in [SOURCE, COPY / "src"]:
        shutil.rmtree(stale, ignore_errors=True)
    shutil.copytree(ROOT / "src", SOURCE)
    everything = listed()
    drawn = dict(enumerate(random.Random(seed).sample(everything, count * 3 // 2)))
    while wrong := not_compiling(drawn):
        drawn = {number: mutant for number, mutant in drawn.items() if number not in wrong}
    sample = dict(list(drawn.items())[:count])
    print(f"{len(sample)} of {len(everything)} mutants, after redrawing {max(sample) + 1 - len(sample)}", flush=True)
    subprocess.run(["cargo", "build", "--quiet", *BUILD], cwd=COPY, check=True)

    began = time.perf_counter()
    unmutated = sweep(None, None)
    timeout = PATIENCE * (time.perf_counter() - began)
    assert unmutated.startswith("held"), unmutated
    tallies: dict[bool, Counter[str]] = defaultdict(Counter)
    for number, mutant in sample.items():
        result = sweep(number, timeout)
        if result.startswith("held"):
            result = "survived, with the same traces" if result == unmutated else "survived, with other traces"
        tallies[mutant.is_in_a_machine()]["caught" if result.startswith("caught") else result] += 1
        print(f"{number:3} {result}: {mutant.name}", flush=True)
    print(f"in the machines: {dict(tallies[True])}\naround them: {dict(tallies[False])}")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(int(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) == 3 else 60)
