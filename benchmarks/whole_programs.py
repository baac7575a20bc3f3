"""Tunes real programs at their links, runs them, and compares with the best stock build.

Other options go to `passgym tune`, but `--predict POLICY` makes one build and no search.
The folder keeps each result, so a rerun resumes.
"""

import argparse
import json
import os
import resource
import shlex
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

from corpus import CLANG, object_size, programs, run

HERE = Path(__file__).resolve().parent
OURS = HERE / "programs"
SMALL = ["-w", "-flto", "-ffunction-sections", "-fdata-sections", "-fno-asynchronous-unwind-tables"]
COLLECT = "-Wl,--gc-sections"
FOLD = "-Wl,--icf=all"


class Program(NamedTuple):
    project: str  # A corpus manifest in programs/, or a project of corpus-v0.
    sources: str  # Patterns from the project's top. Those after "!" are left out.
    # A script that runs ./program, with the project's top in $TOP. Without one, the program is a
    # library, and gets its driver from programs/.
    trial: str = ""
    flags: str = ""
    prepare: str = ""  # A script that generates sources in the working directory.


def round_trip(pack: str, unpack: str) -> str:
    return (
        f'cat "$TOP"/*.c >text && ./program {pack} <text >packed && cksum packed'
        f" && ./program {unpack} <packed | cmp - text"
    )


BZIP2 = "blocksort.c huffman.c crctable.c randtable.c compress.c decompress.c bzlib.c"
EXPAT = "expat/lib/xml*.c !*_impl.c !*_ns.c"
LUA = shlex.quote(str(HERE / "lua"))
SCHEME = """(define (primes n) (if (< n 2) '() (let ((less (primes (- n 1))))
  (if (memv 0 (map (lambda (p) (modulo n p)) less)) less (cons n less)))))
(write (list (primes 300) (call/cc (lambda (k) (k (sqrt 2.0)))) (string->symbol "a") `#(1 ,2)))"""
SQL = """create table t(a integer primary key, b text); create index i on t(b);
with recursive n(x) as (select 1 union all select x + 1 from n where x < 3000)
insert into t select x, printf('%x', x * 7919 % 1000) from n; delete from t where a % 3 = 0;
select b, count(*), rank() over (order by sum(a)), json_group_array(a) from t group by b limit 50;
vacuum; pragma integrity_check;"""

TOOLS = [
    Program("bzip2", f"bzip2.c {BZIP2}", round_trip("-9", "-d")),
    Program(
        "ed",
        "*.c",
        'cp "$TOP"/main.c text && printf "%s\\n" "g/static/s/ \\(.*\\)/ <\\1>/" 5,40m0 3,9t$ 2,4j u'
        " ?main?= ,n Q | ./program text",
    ),
    Program(
        "expat",
        f"{EXPAT} expat/xmlwf/xml*.c expat/xmlwf/codepage.c expat/xmlwf/readfilemap.c",
        'cp "$TOP"/expat/doc/xmlwf.xml . && mkdir -p out && ./program -n -m -d out xmlwf.xml'
        " && cat out/* && ! echo '<a></b>' | ./program",
    ),
    Program(
        "libgsm",
        "src/*.c",
        'cat "$TOP"/src/*.c | ./program -l -c >sound && cksum sound && ./program -d -u -c <sound',
    ),
    Program(
        "lua5.4",
        "src/*.c !luac.c",
        f'for script in {LUA}/*.lua; do ./program "$script" || exit; done',
    ),
    Program(
        "qrencode",
        "*.c",
        'head -c 900 "$TOP"/README | ./program -t SVG -l H && ./program -M -v 4 -t UTF8 12345',
    ),
    Program(
        "sqlite3",
        "",
        f"echo {shlex.quote(SQL)} | ./program",
        "shell.c sqlite3.c",
        '"$TOP"/configure --disable-tcl CC=gcc && make sqlite3.c shell.c',
    ),
    Program(
        "tinyscheme",
        "scheme.c",
        f'cp "$TOP"/init.scm . && ./program -c {shlex.quote(SCHEME)}',
    ),
    Program("zlib", "test/minigzip.c *.c", round_trip("-9", "-d")),
]
LIBRARIES = [
    Program("bzip2", BZIP2, flags="-DBZ_NO_STDIO"),
    Program("expat", EXPAT),
    Program("libgsm", "src/*.c !toast*"),
    Program("libtommath", "*.c", flags="-DMP_NO_DEV_URANDOM -DMP_NO_FILE"),
    Program("qrencode", "*.c !qrenc.c"),
    Program("zlib", "*.c !gz*"),
]
# Settings are chosen on these, which come from the training and validation splits.
FOR_CHOOSING = [
    Program("lz4", "lib/lz4.c lib/lz4frame.c lib/lz4hc.c lib/xxhash.c"),
    Program(
        "mbedtls",
        "library/aes.c library/base64.c library/bignum.c library/c[ci][mp]*.c "
        "library/constant_time.c library/platform_util.c library/sha256.c",
        flags=f"-DMBEDTLS_CONFIG_FILE='\"{OURS}/mbedtls_config.h\"'",
    ),
    Program(
        "xz-utils",
        "src/liblzma/[dlrs]*/*.c src/liblzma/check/crc32_[ft]*.c src/liblzma/common/common.c "
        "src/liblzma/common/filter_[bcde]*.c !*_tablegen.c",
        flags=f"-UHAVE_CONFIG_H -include '{OURS}/xz_config.h'",
    ),
]


class Target(NamedTuple):
    flags: list[str]  # For clang, after the inputs.
    runner: str  # A command that runs the file after it.
    gcc: list[str] | None = None


def board(gnu: str, triple: str, machine: str, flash: int, ram: int, qemu: str) -> Target:
    gcc = [f"{gnu}-gcc", *machine.split()]
    picolibc = f"/usr/lib/picolibc/{gnu}"
    flags = [
        *("-isystem", f"{picolibc}/include", str(OURS / "board.c"), "-nostdlib", COLLECT),
        f"-Wl,--defsym=flash_start={flash},--defsym=ram_start={ram}",
        *("-T", str(OURS / "board.ld"), "-lc", "-lsemihost", "-lc"),
        f"-L{picolibc}/lib/{run(*gcc, '-print-multi-directory').decode().strip()}",
        run(*gcc, "-print-libgcc-file-name").decode().strip(),
    ]
    return Target(
        [f"--target={triple}", *gcc[1:], *flags, FOLD],
        f"{qemu} -display none -serial none -monitor none -semihosting -kernel",
        [*gcc, "-Os", *flags],
    )


def target_named(name: str) -> Target:
    if name == "cortex-m4":
        machine = "-mcpu=cortex-m4 -mthumb -mfloat-abi=soft"
        qemu = "qemu-system-arm -machine mps2-an386"
        return board("arm-none-eabi", "arm-none-eabi", machine, 0, 0x20000000, qemu)
    if name == "rv32":
        machine = "-march=rv32imac -mabi=ilp32"
        qemu = "qemu-system-riscv32 -machine virt -bios none"
        flash, ram = 0x80000000, 0x80100000
        return board("riscv64-unknown-elf", "riscv32-unknown-elf", machine, flash, ram, qemu)
    if name == "wasm":
        (helpers,) = Path("/usr/lib/llvm-14").rglob("libclang_rt.builtins-wasm32.a")
        flags = ["--target=wasm32-wasi", "--sysroot=/usr", "-nodefaultlibs", "-lc", str(helpers)]
        runner = shlex.join([sys.executable, str(HERE / "run_wasm.py")])
        return Target([*flags, "-Wl,--strip-debug"], runner)
    return Target(["-lm", COLLECT, FOLD], "")


def top_and_flags(project: str) -> tuple[Path, list[str]]:
    manifest = OURS / f"{project}.toml"
    first = programs(str(manifest) if manifest.exists() else f"corpus-v0/{project}")[0]
    if first.file.endswith(".bc"):  # A training module, of one function.
        first = programs(first.name.rpartition("/")[0])[0]
    return next(up for up in Path(first.file).parents if up.name == "sources"), first.flags


def inputs_of(program: Program) -> list[str]:
    top, flags = top_and_flags(program.project)
    patterns = program.sources.split()
    files = [
        str(file)
        for pattern in patterns
        for file in sorted(top.glob(pattern))
        if not any(file.match(word[1:]) for word in patterns if word.startswith("!"))
    ]
    if not program.trial:
        files = [str(OURS / f"{program.project}.c"), *files]
        flags = [*flags, f"-I{top}", "-DNDEBUG"]
    return [*files, *flags, *shlex.split(program.flags)]


def shell(script: str, program: Program) -> bytes:
    env = os.environ | {"TOP": str(top_and_flags(program.project)[0])}
    return subprocess.run(
        script, shell=True, env=env, check=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ).stdout


def behaviour(file: str, program: Program, target: Target) -> bytes:
    script = program.trial or f"timeout 60 {target.runner} ./program"
    return shell(f"cp {file} program && {script}", program)


def code_bytes(file: str) -> int:
    rows = map(bytes.split, run("llvm-size", "-A", file).splitlines())
    return sum(int(row[1]) for row in rows if row[:1] in ([b".text"], [b".vectors"]))


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def predicted(words: list[str], options: list[str]) -> dict[str, Any]:
    """Builds once with stock tools, and gives the part of tune's report that is printed."""
    run(*CLANG, *words, *shlex.split(run("passgym", "flags", *options).decode()), "-o", "tuned")
    stock, tuned = Path("stock"), Path("tuned")
    return {
        "baseline": object_size(stock),
        "cost": object_size(tuned),
        "saving": 1 - object_size(tuned) / object_size(stock),
        "baseline_bytes": {"code": code_bytes("stock")},
        "bytes": {"code": code_bytes("tuned")},
    }


def measure(program: Program, target: Target, options: list[str]) -> dict[str, Any]:
    """In the working directory."""
    shell(program.prepare, program)
    words = inputs_of(program)
    first = next(word for word in words if word.endswith(".c"))
    flags = [*(word for word in words if word != first), *SMALL, *target.flags]
    run(*CLANG, "-fuse-ld=lld", "-Oz", first, *flags, "-o", "stock")
    expected = behaviour("stock", program, target)
    start = cpu_seconds()
    if options[:1] == ["--predict"]:
        report = predicted([first, *flags], options)
    else:
        report = json.loads(
            run("passgym", "tune", first, "--json", "-o", "tuned", *options, "--", *flags)
        )
    report["seconds"] = cpu_seconds() - start
    if report.get("interrupted"):
        raise KeyboardInterrupt
    if not expected or behaviour("tuned", program, target) != expected:
        sys.exit(f"{Path.cwd()}: the tuned program behaves otherwise than the stock one")
    if target.gcc:
        run(target.gcc[0], *words, *SMALL, *target.gcc[1:], "-o", "gcc")
        behaviour("gcc", program, target)
        report["gcc_code"] = code_bytes("gcc")
    return report


def print_row(name: str, report: dict[str, Any]) -> None:
    before, after = report["baseline_bytes"], report["bytes"]
    line = f"{name:<12}{before['code']:>8}{after['code']:>8}"
    line += f"{1 - after['code'] / before['code']:>8.1%}{report['saving']:>8.1%}"
    line += f"{report['seconds']:>7.0f} s"
    if "gcc_code" in report:
        line += f"  gcc {report['gcc_code']}"
    if "gzipped" in after:
        line += f"  gzipped {before['gzipped']} to {after['gzipped']}"
    print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("target", choices=["x86-64", "cortex-m4", "rv32", "wasm"])
    parser.add_argument("--folder", type=Path, default=Path("build/whole-programs"))
    parser.add_argument("--for-choosing", action="store_true", help="not the test programs")
    parser.add_argument("--only", nargs="+", metavar="PROJECT")
    arguments, options = parser.parse_known_args()
    target = target_named(arguments.target)
    chosen = FOR_CHOOSING if arguments.for_choosing else LIBRARIES if target.runner else TOOLS
    folder = arguments.folder.resolve() / "".join([arguments.target, *options]).replace("/", "-")
    print(f"{'':<12}{'code':>8}{'tuned':>8}{'saving':>8}{'of all':>8}{'CPU':>9}")
    code, whole = [], []
    for program in chosen:
        if program.project not in (arguments.only or [program.project]):
            continue
        (folder / program.project).mkdir(parents=True, exist_ok=True)
        os.chdir(folder / program.project)
        stored = Path("report.json")
        if not stored.exists():
            stored.write_text(json.dumps(measure(program, target, options)))
        report = json.loads(stored.read_text())
        print_row(program.project, report)
        code.append(report["bytes"]["code"] / report["baseline_bytes"]["code"])
        whole.append(report["cost"] / report["baseline"])
    savings = [1 - statistics.geometric_mean(ratios) for ratios in (code, whole)]
    print(f"{'geometric mean':<28}{savings[0]:>8.1%}{savings[1]:>8.1%}")


if __name__ == "__main__":
    main()
