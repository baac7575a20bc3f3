"""Measures `passgym track`: SIMDe's SSE, the figures beside llvm-mca's, and a million rows."""

import json
import resource
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

SSE = ["--wrap", "simde/x86/sse4.2.h", "--match", "simde_mm_*", "--label", "sse"]
X86 = ["--cc", "gcc", "--cc", "clang-14", "--cc", "clang", "--flags=-msse4.2"]
ROWS = 1_000_000


def track(store: Path, command: str, *arguments: str, expected: str = "") -> float:
    """Returns the seconds that it took."""
    start = time.monotonic()
    call = ["passgym", "track", command, "--db", str(store), *arguments]
    result = subprocess.run(call, capture_output=True, text=True)
    seconds = time.monotonic() - start
    if result.returncode != (command == "diff") or expected not in result.stdout:
        raise SystemExit(result.stdout[-1000:] + result.stderr)
    return seconds


def stock_figures(target: str, cpu: str, assembly: str) -> tuple[float, ...]:
    def summary(iterations: int) -> dict[str, float]:
        call = ["llvm-mca", f"-mtriple={target}", f"-mcpu={cpu}", f"-iterations={iterations}"]
        result = subprocess.run([*call, "--json"], input=assembly.encode(), capture_output=True)
        return dict(json.loads(result.stdout)["CodeRegions"][0]["SummaryView"])

    once = summary(1)
    names = ["Instructions", "TotaluOps", "BlockRThroughput", "TotalCycles"]
    return (*(once[name] for name in names), summary(100)["TotalCycles"] / 100)


def record_simde(store: Path) -> None:
    seconds = track(store, "record", *SSE, *X86) + track(store, "record", *SSE, "--target=aarch64")
    megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024
    with closing(sqlite3.connect(store)) as database:
        counts = database.execute("SELECT count(DISTINCT function), count(cycles) FROM records")
        print("{} functions, {} rows with figures".format(*counts.fetchone()), end="")
        print(f", in {seconds:.0f} s; the largest process had {megabytes} MB")
        rows = database.execute(
            "SELECT DISTINCT target, cpu, assembly, instructions, uops, throughput, latency, cycles"
            " FROM records"
        ).fetchall()
    equal = sum(stock_figures(*row[:3]) == row[3:] for row in rows)
    print(f"{equal} of {len(rows)} distinct listings have llvm-mca's figures")
    if equal < len(rows):
        raise SystemExit(1)


def diff_many(store: Path, labels: int) -> None:
    """Each figure differs a little between the last two labels, and one in a thousand by half."""
    source = store.with_suffix(".c")
    source.write_text("void f(void) {}")
    for label in ("first", "last"):
        track(store, "record", str(source), "--label", label)
    with closing(sqlite3.connect(store)) as database:
        database.executescript(f"""
            CREATE TEMP TABLE numbers AS WITH RECURSIVE n(i) AS
              (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {ROWS // labels}) SELECT i FROM n;
            INSERT INTO functions SELECT i, 'many.c', 'f' || i FROM numbers WHERE i > 1;
            INSERT INTO labels (id, name) SELECT i, i FROM numbers WHERE i BETWEEN 3 AND {labels};
            INSERT INTO builds (id, label, compiler, variant, flags, target, cpu)
              SELECT id, id, '', '', '', '', '' FROM labels WHERE id > 2;
            DELETE FROM results;
            INSERT INTO results (build, function, bytes, instructions, uops, throughput, latency,
                                 cycles, listing)
              SELECT id, i, 400 + id, 100 + id, 120 + id, 30 + id / 9.0, 90 + id,
                     40 + id / 7.0 + 20 * (i % 1000 = 0 AND id = 2), 1 FROM builds, numbers;
        """)
    planted = f": {ROWS // labels // 1000} regressions, 0 other"
    seconds = min(track(store, "diff", "first", "last", expected=planted) for _ in range(3))
    print(f"diff with {ROWS:,} rows in {labels} labels: {seconds:.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        record_simde(Path(folder, "simde.db"))
        for count in (2, 200):
            diff_many(Path(folder, f"many-{count}.db"), count)
