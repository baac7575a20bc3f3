import json
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
DATA = ROOT / "tests/data"
BUILD = Path(shutil.which("passgym")).parents[1]
FAULTY_PLUGIN = BUILD / "lib/faulty-plugin.so"
IS_CONDA = (Path(sys.prefix) / "conda-meta").exists()
CLANG = ["clang", "--no-default-config", "--sysroot=/"] if IS_CONDA else ["clang"]


def needs(package):
    """Marks a test of what Debian's packages cannot build. With conda it always runs."""
    is_missing = f"{package}_DIR-NOTFOUND" in (BUILD / "CMakeCache.txt").read_text()
    return pytest.mark.skipif(is_missing and not IS_CONDA, reason=f"built without {package}")


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, **{"timeout": 600, **options})


def output(*command, **options):
    result = run(*command, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def report(*arguments):
    return json.loads(output("passgym", arguments[0], "--json", *arguments[1:]))


def size(path):
    text, data = output("llvm-size", path).splitlines()[1].split()[:2]
    return int(text) + int(data)


def children(pid):
    """The names of the living children of a process, by their ids."""
    found = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            name, rest = stat.read_text().split("(", 1)[1].rsplit(")", 1)
        except OSError:
            continue
        state, parent = rest.split()[:2]
        if int(parent) == pid and state != "Z":
            found[int(stat.parent.name)] = name
    return found


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except OSError:
        return False


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return value


def on_a_disk(folder, options, script, *arguments):
    """Runs a shell script that alone sees a tmpfs at the folder, mounted with these options."""
    if run("unshare", "--map-root-user", "--mount", "true").returncode != 0:
        pytest.skip("this machine allows no mount namespace of one's own")
    Path(folder).mkdir(exist_ok=True)
    mount = f"mount -t tmpfs -o {options} disk {shlex.quote(str(folder))} || exit 99"
    return run(
        "unshare", "--map-root-user", "--mount", "sh", "-c", f"{mount}\n{script}", "sh", *arguments
    )


def assert_replays_under_the_verifier(found, name):
    """The report's command writes the same object, with LLVM's checks of machine code turned on."""
    ours = Path(name).read_bytes()
    Path(name).unlink()
    replay = run("sh", "-c", f"{found['command']} -mllvm -verify-machineinstrs")
    assert (replay.returncode, replay.stderr) == (0, "")
    assert Path(name).read_bytes() == ours
