"""Times two object files of one kernel with nothing of passgym's: its own data, clock and linking.

Both are linked into one executable, at the same offset in a page, for four offsets. They take turns
of 4 ms each. A turn's time is that of its median call, with the outputs put back before every call.
"""

import math
import statistics
import subprocess
import tomllib
from array import array
from pathlib import Path
from typing import Any

CLANG = ["clang", "--no-default-config", "--sysroot=/"]
OFFSETS = [0, 16, 32, 48]
TURNS = 15

PRELUDE = r"""
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
typedef int8_t i8; typedef int16_t i16; typedef int32_t i32; typedef int64_t i64; typedef float f32;
typedef uint8_t u8; typedef uint16_t u16; typedef uint32_t u32; typedef uint64_t u64;
typedef double f64;
static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + 1e-9 * t.tv_nsec;
}
static int order(const void *a, const void *b) {
  return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b);
}
static double median(double *values, size_t count) {
  qsort(values, count, sizeof *values, order);
  return values[count / 2];
}
static void show(const char *type, const void *data, size_t bytes) {
  printf("%s ", type);
  for (size_t i = 0; i < bytes; i++) printf("%02x", ((const u8 *)data)[i]);
  printf("\n");
}
static double times[1 << 20];
"""


def case_code(kernel: dict[str, Any], values: dict[str, float], alignment: int) -> str:
    setup, restore, outputs, arguments = [], [], [], []
    for argument in kernel["args"]:
        name, kind = "v_" + argument["name"], argument.get("type", "")
        if "shape" not in argument:
            arguments.append(str(values.get(argument["name"], 0)))
            continue
        count = math.prod(int(values.get(extent, extent)) for extent in argument["shape"])
        low, high = argument["range"]
        draw = f"{low} + drand48() * {high - low}"
        if not kind.startswith("f"):
            draw = f"{low} + (i64)(drand48() * {high - low + 1}.0)"
        size = f"{count} * sizeof({kind})"
        setup.append(
            f"{kind} *{name}; posix_memalign((void **)&{name}, {alignment}, {size});"
            f"for (size_t i = 0; i < {count}; i++) {name}[i] = {draw};"
        )
        if argument.get("output"):
            setup.append(f"void *{name}_start = memcpy(malloc({size}), {name}, {size});")
            restore.append(f"memcpy({name}, {name}_start, {size});")
            outputs.append(f'show("{kind}", {name}, {size});')
        arguments.append(name)
    call = f"(side ? second : first)({', '.join(arguments)});"
    if "returns" in kernel:
        setup.append(f"{kernel['returns']} result;")
        outputs.append(f'show("{kernel["returns"]}", &result, sizeof result);')
        call = "result = " + call
    return f"""{{
      {" ".join(setup)}
      double ratios[{TURNS}], medians[2];
      for (int turn = 0; turn < {TURNS}; turn++) {{
        for (int side = 0; side < 2; side++) {{
          size_t calls = 0;
          for (const double end = now() + 0.004; calls == 0 || now() < end;) {{
            {" ".join(restore)}
            const double start = now();
            {call}
            times[calls++] = now() - start;
          }}
          medians[side] = median(times, calls);
          if (turn == 0) {{ {" ".join(outputs)} }}
        }}
        ratios[turn] = medians[0] / medians[1];
      }}
      printf("ratio %g\\n", median(ratios, {TURNS}));
    }}"""


def timer_source(kernel: dict[str, Any], alignment: int) -> str:
    types = ["void *" if "shape" in a or a.get("null") else a["type"] for a in kernel["args"]]
    kind = f"typedef {kernel.get('returns', 'void')} kernel({', '.join(types)});"
    cases = "".join(case_code(kernel, values, alignment) for values in kernel["cases"])
    return f"{PRELUDE}{kind}\nkernel first, second;\nint main(void) {{ {cases} }}\n"


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def error_between(wanted: str, got: str) -> float:
    """As a fraction of the output's largest value. Infinite for integers that differ."""
    if got == wanted:
        return 0
    if not wanted.startswith("f"):
        return math.inf
    kind = "f" if wanted.startswith("f32") else "d"
    a, b = (array(kind, bytes.fromhex(line.split()[1])) for line in (wanted, got))
    worst = max(abs(x - y) for x, y in zip(a, b, strict=True))
    return max(worst / max(map(abs, a)), math.ulp(0))


def compare(manifest: Path, baseline: Path, tuned: Path, alignment: int) -> tuple[float, float]:
    """The geometric mean speed-up over the cases, and the largest error in the outputs."""
    folder = manifest.parent
    kernel = tomllib.loads(manifest.read_text())["kernel"]
    pad, first, second, timer = (folder / f"{name}.o" for name in ("pad", "1", "2", "timer"))
    for code, name, renamed in ((baseline, "first", first), (tuned, "second", second)):
        renaming = f"--redefine-sym={kernel['entry']}={name}"
        run("llvm-objcopy", renaming, code, renamed)
    (folder / "timer.c").write_text(timer_source(kernel, alignment))
    run(*CLANG, "-O1", "-w", "-c", folder / "timer.c", "-o", timer)
    ratios: list[float] = []
    errors: list[float] = []
    for offset in OFFSETS:
        # A profile moves hot code to a section of its own, which the linker puts elsewhere.
        sections = "".join(
            f'.section {name},"ax"\n.p2align 12\n.skip {64 + offset}\n'
            for name in (".text", ".text.hot.")
        )
        (folder / "pad.s").write_text(f'.section .note.GNU-stack,""\n{sections}')
        run(*CLANG, "-c", folder / "pad.s", "-o", pad)
        run(*CLANG, pad, first, pad, second, timer, "-lm", "-o", folder / "timer")
        outputs: list[str] = []
        for line in run(folder / "timer").splitlines():
            if line.startswith("ratio"):
                ratios.append(float(line.split()[1]))
                errors += map(
                    error_between, outputs[: len(outputs) // 2], outputs[len(outputs) // 2 :]
                )
                outputs.clear()
            else:
                outputs.append(line)
    return statistics.geometric_mean(ratios), max(errors)
