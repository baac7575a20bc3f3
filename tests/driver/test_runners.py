"""`project tune --runner`. Scripts stand in for a device, whose commands get ON_DEVICE."""

import os
import shlex
import signal
import subprocess
from pathlib import Path

import pytest
from helpers import is_alive, output, wait_until
from projects import column, refusal, script, tune

LIKE_SSH = 'ON_DEVICE=$1; shift; export ON_DEVICE; sh -c "$*"'
LIKE_DOCKER = 'ON_DEVICE=$1; shift; export ON_DEVICE; "$@"'
LIKE_QEMU = f'test -f "$2" || exit 1; {LIKE_DOCKER}'
KINDS = pytest.mark.parametrize(
    "kind", [LIKE_SSH, LIKE_DOCKER, LIKE_QEMU], ids=["ssh", "docker", "qemu"]
)


@pytest.fixture(autouse=True)
def programs(library):
    Path("Makefile").write_text("CFLAGS = -O2\nall: matches.o\ncheck:\n\t$(RUNNER) ./t 'x y'\n")
    for name in "tu":
        script(name, f'echo "{name} $ON_DEVICE $# $1" >> ../ran')


def runner(text):
    return f"--runner={shlex.quote(script('../board', text))} here"


def ran():
    return set(Path("../ran").read_text().splitlines())


@KINDS
def test_the_whole_check_runs_on_the_device_with_its_arguments_whole(kind):
    check = './t "x y" 2>&1 && if true; then A=1 ./u "it\'s"; fi | cat'
    assert tune("--budget=1", runner(kind), "--check", check)["checked"]
    assert ran() == {"t here 1 x y", "u here 1 it's"}


@KINDS
def test_so_does_the_benchmark(kind):
    tune("--budget=0", "--objective=runtime", runner(kind), "--bench", "./t 'x y'; ./u z")
    assert ran() == {"t here 1 x y", "u here 1 z"}


@KINDS
def test_a_runner_of_two_words_goes_where_it_is_put(kind):
    tune("--budget=1", runner(kind), "--check", "make check RUNNER={runner}")
    assert ran() == {"t here 1 x y"}


def failing(calls):
    """The runner fails on these of the calls that run ./t."""
    count = "case $* in *./t*) echo >> ../calls;; esac; n=$(cat ../calls | wc -l)"
    return runner(f"{count}; if test {calls}; then echo no route >&2; exit 255; fi; {LIKE_SSH}")


def test_the_runners_own_failure_is_tried_again_and_blames_no_file():
    message = refusal(failing("$n -ge 2"), "--check", "./t")
    assert "the runner fails" in message
    assert "no route" in message
    Path("../calls").unlink()
    report = tune("--budget=1", failing("$n = 2"), "--check", "./t")
    assert column(report, "status") == {"matches.c": "tuned"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("read -r password </dev/tty || exit 255", "the runner fails"),
        (f"{LIKE_SSH}; true", "exit status on"),
    ],
)
def test_a_runner_that_cannot_be_used_is_refused(text, message):
    assert message in refusal(runner(text), "--check", "./t")


def test_a_program_that_an_emulator_would_miss_is_refused():
    assert "Write {runner}" in refusal(runner(LIKE_QEMU), '--check=test "$(./t)" = ""')


@pytest.fixture
def far_device():
    """Its commands are no descendants of the runner, and it never learns that this has gone."""
    os.mkfifo("../requests")
    job = "(sh ../job$n; echo $? > ../s; mv ../s ../done$n) > ../out$n"
    serve = f"while read -r n; do {job} & done <> ../requests"
    with subprocess.Popen(["sh", "-c", serve], start_new_session=True) as device:
        yield runner(
            'shift; printf "%s\\n" "$*" > ../job$$; echo $$ > ../requests\n'
            "until test -e ../done$$; do sleep 0.02; done; cat ../out$$; exit $(cat ../done$$)"
        )
        os.killpg(device.pid, signal.SIGKILL)


def test_a_timeout_ends_the_command_on_the_device(far_device):
    # It loops once, on the first tuned build.
    is_baseline = "{ test -e ../first || cp matches.o ../first; cmp -s matches.o ../first; }"
    script("t", f"{is_baseline} || test -e ../pid || {{ sleep 600 & echo $! > ../pid; wait; }}")
    assert tune("--budget=2", far_device, "--check=./t")["checked"]
    wait_until(lambda: not is_alive(int(Path("../pid").read_text())))


def test_qemu_runs_each_program(library):
    Path("Makefile").write_text(
        "CC = clang --target=aarch64-linux-gnu\nCFLAGS = -O2\nLDFLAGS = -static -fuse-ld=lld\n"
        "test: test.o checksum.o matches.o varint.o\n"
    )
    report = tune("--budget=2", "--runner=qemu-aarch64", "--check=./test && ./test | cat")
    assert report["checked"]
    assert report["cost"] < report["baseline"]
    assert "aarch64" in output("llvm-objdump", "-f", "matches.o")
    assert "with the baseline, the check fails" in refusal("--runner=false", "--check=./test")
