#!/usr/bin/env python3
"""Times the commands on inputs from tiny to huge, and prints a row of a table for each size.

Usage: benches/scale.py [WORD]...   (only the cases whose names hold every word)

It runs target/release/liveops, or the program that the variable LIVEOPS names, and gives the best of three runs.
It needs GNU time, and nginx for `fetch`.
"""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LIVEOPS = os.environ.get("LIVEOPS", str(ROOT / "target/release/liveops"))
WEEK = str(ROOT / "sims/launch-week.toml")
ZONE = "Europe/Berlin"
ROUNDS = 3
# What a case has started, until the case is over.
SERVERS = ExitStack()

# Rows of these kinds take turns in a table.
ROW_KINDS = [
    "points,0 {minute} {hour} * * ?,start+90m,start-5m=gather,1:20=gold*10,1h",
    "sign_in,0 {minute} {hour} ? * MON,start+6d,0 0 5 * * ?=refresh,1:1=gold*5;2:3=gem*1,1d",
    "recharge,2027-03-0{day} {hour}:{minute:02},start+2d,,1:30=gem*30,1d",
    "ranking,open day {day} {hour}:{minute:02},start+3d,end-1h=countdown,1:1=crown*1,1d",
]


@dataclass(frozen=True)
class Case:
    name: str
    sizes: list[int]
    # Writes the input of one size into the current folder, and gives the command's arguments.
    # The folder `out` is deleted before each run.
    prepare: Callable[[int], list[str]]


def table(rows: int) -> str:
    lines = ["id,type,start,end,cron,rewards,keep"]
    for row in range(rows):
        cells = ROW_KINDS[row % len(ROW_KINDS)].format(minute=row * 7 % 60, hour=row * 5 % 24, day=1 + row % 7)
        lines.append(f"{row + 1},{cells}")
    Path("rows.csv").write_text("\n".join(lines) + "\n")
    return "rows.csv"


def scenario(rows: int, days: int, rest: str) -> str:
    head = f'timezone = "{ZONE}"\nstart = "2027-03-01 00:00"\nduration = "{days}d"\nseed = 2\n'
    Path("scenario.toml").write_text(f'{head}activities = "{table(rows)}"\nfaults.profile = "mild"\n{rest}\n')
    return "scenario.toml"


def of_rows(rows: int) -> str:
    return scenario(rows, 9, "players.count = 100\nplayers.rush_share = 0")


def of_days(days: int) -> str:
    return scenario(4, days, 'players.count = 200\nchampionship.begins = "@monthly"\ndownloads.assets = 50')


def of_assets(assets: int) -> str:
    """Two players fetch every asset in a patch."""
    patch = '[[at]]\ntime = "2027-03-01 01:00"\ndo = "patch"\nshare = 1.0\nrush = "1m"'
    downloads = f'[downloads]\nassets = {assets}\nsize_kib = [1, 64]\npatience = "20h"'
    return scenario(1, 2, f"players.count = 2\n{downloads}\n{patch}")


def week(players: int) -> list[str]:
    return ["run", WEEK, "--seed", "2", "--set", f"players.count={players}"]


def folder(files: int) -> str:
    for number in range(files):
        path = Path(f"files/{number // 500}/{number}.bin")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(number.to_bytes(4) * 250)
    return "files"


def questions(lines: int) -> list[str]:
    def question(line: int) -> str:
        expression = f"{line % 60} {line // 60 % 60} {line % 23} ? * {1 + line % 7}#{1 + line % 4}"
        return json.dumps({"expr": expression, "tz": ZONE, "after": "2027-03-01T00:00:00Z"})

    Path("stdin").write_text("".join(question(line) + "\n" for line in range(lines)))
    return ["next", "--batch"]


def two_reports(players: int) -> list[str]:
    for name in ["a", "b"]:
        measure([*week(players), "--set", f'server.name="{name}"', "--out", name])
    return ["compare", "a/report.json", "b/report.json"]


def origin(root: str) -> str:
    """Serves a folder on loopback, and gives its address."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    temporary = "".join(f"{kind}_temp_path temp;" for kind in ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"])
    site = f"access_log off; keepalive_requests 1000000; server {{ listen 127.0.0.1:{port}; root {root}; }}"
    Path("nginx.conf").write_text(f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ {temporary} {site} }}")
    nginx = SERVERS.enter_context(subprocess.Popen(["nginx", "-e", "stderr", "-c", "nginx.conf", "-p", os.getcwd()]))
    SERVERS.callback(nginx.terminate)
    while nginx.poll() is None and not Path("nginx.pid").exists():
        time.sleep(0.01)
    return f"http://127.0.0.1:{port}/"


def fetch(files: int, to: str) -> list[str]:
    measure(["manifest", folder(files), "--url", origin("files"), "--out", "assets.json"])
    return ["fetch", "assets.json", "--to", to]


def fetch_again(files: int) -> list[str]:
    measure(arguments := fetch(files, "kept"))
    return arguments


def serve(rows: int, database: str) -> list[str]:
    return ["serve", of_rows(rows), "--db", database, "--listen", "127.0.0.1:0"]


def serve_again(rows: int) -> list[str]:
    measure(arguments := serve(rows, "kept.db"))
    return arguments


def load(players: int, out: str) -> list[str]:
    """A day passes in ten seconds, so it is the CPU time that grows."""
    return ["load", scenario(4, 1, f'players.count = {players}\nload.lasts = "10s"'), "--set=faults.profile=none", "--out", out]


def journal(players: int) -> list[str]:
    measure(load(players, "kept"))
    return ["replay", "kept/server.db"]


def incident(players: int) -> list[str]:
    return ["replay", WEEK, "--set=seed=2", f"--set=players.count={players}"]


def shards(count: int) -> list[str]:
    for shard in range(count):
        measure(["sweep", of_days(2), f"--seeds=0..{count}", f"--shard={shard}/{count}", f"--out=shard-{shard}"])
    return ["merge", *(f"shard-{shard}" for shard in range(count))]


ROWS, DAYS, ASSETS = [1, 1_000, 10_000, 100_000], [1, 36, 365, 3_650], [1, 2_000, 20_000, 200_000]
PLAYERS = [10, 100, 1_000, 10_000, 100_000]
TRACE = ["--trace", "trace.jsonl"]
CHECK = ["--tz", ZONE, "--from", "2027-03-01 00:00", "--opened", "2027-03-01 00:00"]
CASES = [
    Case("check, rows", ROWS, lambda rows: ["check", table(rows), *CHECK, "--until", "2027-03-10 00:00"]),
    Case("run, rows", ROWS, lambda rows: ["run", of_rows(rows)]),
    Case("explain, rows", ROWS, lambda rows: ["explain", of_rows(rows), "--activity", "1"]),
    Case("run, players", PLAYERS, week),
    Case("run with a trace, players", PLAYERS[:-1], lambda players: week(players) + TRACE),
    Case("run, days", DAYS, lambda days: ["run", of_days(days)]),
    Case("run with a trace, days", DAYS[:-1], lambda days: ["run", of_days(days), *TRACE]),
    Case("explain, days", DAYS[:-1], lambda days: ["explain", of_days(days), "--player", "1"]),
    Case("run, assets", ASSETS, lambda assets: ["run", of_assets(assets)]),
    Case("manifest, assets", ASSETS, lambda files: ["manifest", folder(files), "--url", "https://cdn.example/"]),
    Case("next, lines", ROWS, questions),
    Case("sweep, seeds", [1, 10, 100], lambda seeds: ["sweep", str(ROOT / "sims/hunt.toml"), f"--seeds=0..{seeds}", "--jobs=1"]),
    Case("compare, players", [10, 10_000], two_reports),
    Case("replay of a scenario, players", PLAYERS[:-1], incident),
    Case("replay of a journal, players", PLAYERS[:-1], journal),
    Case("merge, shards", [1, 10, 100], shards),
    Case("fetch, assets", ASSETS, lambda files: fetch(files, "out")),
    Case("fetch with nothing new, assets", ASSETS, fetch_again),
    Case("serve, first start and stop, rows", ROWS, lambda rows: serve(rows, "out/server.db")),
    Case("serve, restart and stop, rows", ROWS, serve_again),
    Case("load, players", PLAYERS[:-1], lambda players: load(players, "out")),
    Case("init", [1], lambda _: ["init", "out"]),
    Case("schema", [1], lambda _: ["schema"]),
    Case("completions", [1], lambda _: ["completions", "bash"]),
]


def measure(arguments: list[str]) -> tuple[float, float, float]:
    """Real and CPU seconds, and peak MiB. GNU time takes the last: a child of ours would start at our size."""
    Path("stdin").touch()
    shutil.rmtree("out", ignore_errors=True)
    Path("out").mkdir()
    # Otherwise the run would share the machine with the writing of its input.
    os.sync()
    is_server = arguments[0] == "serve"
    command = ["/usr/bin/time", "--format=%U %S %M", "--output=usage", LIVEOPS, *arguments]
    began = time.perf_counter()
    with open("stdin") as stdin, open("stderr", "w") as stderr:
        stdout = subprocess.PIPE if is_server else subprocess.DEVNULL
        with subprocess.Popen(command, stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=is_server) as run:
            # A server is stopped once it says that it listens. GNU time ignores the signal.
            if run.stdout and run.stdout.readline():
                os.killpg(run.pid, signal.SIGINT)
    seconds = time.perf_counter() - began
    if run.returncode:
        sys.exit(f"liveops {' '.join(arguments)} gave {run.returncode}:\n{Path('stderr').read_text()}")
    user, system, kib = map(float, Path("usage").read_text().split())
    return seconds, user + system, kib / 1024


def main(words: list[str]) -> None:
    print("| Case | Size | Seconds | CPU seconds | MiB | Times the size before |\n|---|---|---|---|---|---|")
    for case in CASES:
        before = None
        for size in case.sizes if all(word in case.name for word in words) else []:
            with tempfile.TemporaryDirectory() as scratch, SERVERS:
                os.chdir(scratch)
                arguments = case.prepare(size)
                seconds, cpu, mib = min(measure(arguments) for _ in range(ROUNDS))
            growth = f"{seconds / before[0]:.1f} time, {mib / before[1]:.1f} memory" if before else ""
            print(f"| {case.name} | {size:,} | {seconds:.3f} | {cpu:.2f} | {mib:.0f} | {growth} |", flush=True)
            before = seconds, mib


if __name__ == "__main__":
    main(sys.argv[1:])
