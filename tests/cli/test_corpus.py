"""Corpora, on a project and an apt archive that the tests make. No network is used."""

import hashlib
import http.server
import io
import json
import os
import pty
import shutil
import signal
import subprocess
import sys
import tarfile
import threading
from functools import partial
from pathlib import Path

import pytest
from helpers import CLANG, DATA, needs, on_a_disk, output, report, run, size

import passgym

TARBALL = "toy_1.0.orig.tar.gz"
NEEDS_APT = pytest.mark.skipif(shutil.which("apt-get") is None, reason="needs apt")


def function(name, statements, call="x", kind=""):
    body = "".join(f"if (v[{i}] > x) x += v[{i + 1}] * {call};" for i in range(statements))
    return f"{kind} int {name}(int* v, int x) {{ {body} return x; }}\n"


FILES = {
    "inc/toy.h": '#include <assert.h>\n#include "config.h"\n',
    "src/small.c": "#include <toy.h>\nint checked(int x) { assert(x > LIMIT + STEP); return x; }\n"
    + function("small", 3),
    "src/large.c": "static int calls;\nstatic int helper(int x) { return x * ++calls; }\n"
    + function("first", 30, "helper(x)")
    + function("twin_of_first", 30, "helper(x)")
    + function("by_pointer", 5, kind="static")
    + "int (*table[])(int*, int) = {by_pointer};\nint tiny(void) { return calls; }\n",
    "src/data.c": "const int data[] = {1, 2, 3};\n",
    "src/a/util.c": "int a(void) { return 1; }\n",
    "src/b/util.cpp": (DATA / "shapes.cpp").read_text(),
    "src/broken.c": "int broken = ;\n",
}
WHOLE_FILES = ["src/a/util", "src/b/util", "large", "small"]


def make_tarball():
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, text in FILES.items():
            member = tarfile.TarInfo(f"toy-1.0/{name}")
            member.size = len(text.encode())
            tar.addfile(member, io.BytesIO(text.encode()))
    return packed.getvalue()


PACKED = make_tarball()
SHA256 = hashlib.sha256(PACKED).hexdigest()


def write_manifest(folder, **changes):
    keys = {
        "format_version": 1,
        "package": "toy",
        "version": "1.0",
        "release": "stable",
        "tarball": TARBALL,
        "sha256": SHA256,
        "licence": "MIT",
        "split": "test",
        "files": ["src/*"],
        "exclude": ["*/broken.c"],
        "flags": ["-Iinc", "-DSTEP=2"],
    } | changes
    lines = [f"{key} = {json.dumps(value)}" for key, value in keys.items()]
    lines += ["[[headers]]", "path = 'inc/config.h'", "text = '#define LIMIT 3'"]
    (folder / "toy.toml").write_text("\r\n".join(lines), encoding="utf-8-sig")
    return folder / "toy.toml"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """An empty cache, and an apt that has no sources."""
    (tmp_path / "apt").mkdir()
    (tmp_path / "apt.conf").write_text(f'Dir::Etc "{tmp_path}/apt";\n')
    monkeypatch.setenv("APT_CONFIG", str(tmp_path / "apt.conf"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("PASSGYM_CACHE", str(tmp_path / "the cache"))
    return tmp_path / "the cache"


@pytest.fixture
def manifest(tmp_path):
    (tmp_path / TARBALL).write_bytes(PACKED)
    return write_manifest(tmp_path)


class Archive(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        if not self.path.endswith(TARBALL):
            return super().do_GET()
        self.server.downloads += 1
        self.server.asked.set()
        self.server.may_answer.wait(60)
        return super().do_GET()

    def log_message(self, *_):
        pass


def publish(folder, content):
    (folder / "dists/stable/main/source").mkdir(parents=True, exist_ok=True)
    (folder / "pool").mkdir(exist_ok=True)
    (folder / "pool" / TARBALL).write_bytes(content)
    (folder / "dists/stable/main/source/Sources").write_text(
        "Package: toy\nBinary: toy\nVersion: 1.0-7+deb1\nDirectory: pool\nChecksums-Sha256:\n"
        f" {hashlib.sha256(content).hexdigest()} {len(content)} {TARBALL}\n"
    )


@pytest.fixture
def archive(tmp_path):
    """A Debian archive on a port of its own, as apt's only source."""
    publish(tmp_path / "archive", PACKED)
    handler = partial(Archive, directory=tmp_path / "archive")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.downloads, server.asked, server.may_answer = 0, threading.Event(), threading.Event()
        server.may_answer.set()
        source = f"deb http://127.0.0.1:{server.server_port}/ newer main\n"
        (tmp_path / "apt/sources.list").write_text(source)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.may_answer.set()
        server.shutdown()


def listed(manifest):
    names = output("passgym", "dataset", "list", manifest).splitlines()
    return [name.removeprefix(f"{manifest}/") for name in names]


def described(name):
    return json.loads(output("passgym", "dataset", "list", name, "--json"))["programs"][0]


def leftovers(cache):
    return [path.name for path in cache.glob("*/*") if path.suffix != ".lock"]


def test_listing_the_built_in_datasets_fetches_nothing(cache):
    lines = [line for line in output("passgym", "dataset", "list").split("\n") if "corpus" in line]
    assert all(line.endswith("(not fetched yet)") for line in lines)
    for split, projects in {
        "test": "bzip2 libgsm lua5.4",
        "validation": "freetype lz4 xz-utils",
        "train": "flac libjpeg-turbo libsodium libwebp mbedtls opus pugixml",
    }.items():
        names = [line.split()[0] for line in lines if f", in {split};" in line]
        old = [f"corpus-v0/{project}" for project in projects.split()]
        assert names[: len(old)] == old
        assert len(names) - len(old) >= {"train": 60, "validation": 10, "test": 10}[split]
    for arguments, message in [
        (["tune", "dataset://corpus-v0/test"], "not one program"),
        (["tune", "corpus-v0/lua5.4"], "not one program"),
        (["tune", "corpus-v0/test/ldo"], "names its project"),
        (["dataset", "list", "corpus-v0/lua"], "lua5.4"),
        (["dataset", "list", "corpus-v0/zlib"], "unknown set or project"),
        (["dataset", "list", "corpus-v1/test@m4"], "unknown set or project"),
    ]:
        result = run("passgym", *arguments)
        assert result.returncode == 2 and message in result.stderr
    with pytest.raises(passgym.InputError, match="nothing to run"):
        passgym.PassEnv(objective="runtime", dataset="corpus-v0/train")
    assert not cache.exists()


def test_a_setting_gives_another_target_to_the_files_that_suit_it(manifest, tmp_path):
    write_manifest(tmp_path, hosted=["*/small.c"])
    assert listed(manifest) == WHOLE_FILES
    names = output("passgym", "dataset", "list", f"{manifest}@RV32").splitlines()
    assert names == [f"{manifest}/{name}@rv32" for name in ["src/a/util", "large"]]
    report("apply", names[0], "--passes=baseline", "-o", tmp_path / "util.o")
    assert "RISC-V" in output("llvm-readelf", "-h", tmp_path / "util.o")
    refused = run("passgym", "tune", f"{manifest}/small@cortex-m4")
    assert "does not compile that way" in refused.stderr
    for name in output("passgym", "dataset", "list", f"{manifest}@mixed").splitlines():
        assert report("apply", name, "--passes=baseline")["cost"] > 0


def test_a_link_has_the_files_that_follow_in_its_language(manifest, tmp_path):
    names = output("passgym", "dataset", "list", f"{manifest}@no-unwind+link").splitlines()
    assert names == [f"{manifest}/src/{each}/util@no-unwind+link" for each in "ab"]
    report("apply", names[0], "--passes=baseline", "-o", tmp_path / "linked")
    symbols = output("llvm-nm", "--defined-only", "-j", tmp_path / "linked").split()
    assert {"a", "checked", "table"} <= set(symbols)
    assert "first" not in symbols


def test_a_crate_is_one_program(tmp_path):
    (tmp_path / "toy-1.0/src").mkdir(parents=True)
    (tmp_path / "toy-1.0/src/lib.rs").write_text(
        "pub fn words(s: &str) -> usize { s.split(' ').count() }"
    )
    output("tar", "czf", TARBALL, "toy-1.0", cwd=tmp_path)
    checksum = hashlib.sha256((tmp_path / TARBALL).read_bytes()).hexdigest()
    keys = {"files": ["src/lib.rs"], "exclude": [], "flags": ["--edition=2021"], "sha256": checksum}
    manifest = write_manifest(tmp_path, **keys)
    assert listed(manifest) == ["crate"]
    report("apply", f"{manifest}/crate", "--passes=baseline", "-o", tmp_path / "crate.o")
    assert "words" in output("llvm-nm", tmp_path / "crate.o")


def test_whole_files_have_plain_clangs_baseline_and_replay(manifest, tmp_path, monkeypatch):
    assert listed(manifest) == WHOLE_FILES
    name = f"{manifest}/small"
    assert output("passgym", "dataset", "show", name) == FILES["src/small.c"]
    assert output("passgym", "dataset", "show", f"{manifest}/data") == FILES["src/data.c"]
    assert "no such program" in run("passgym", "tune", f"{manifest}/broken").stderr

    output("tar", "-xf", TARBALL, cwd=tmp_path)
    (tmp_path / "toy-1.0/inc/config.h").write_text("#define LIMIT 3")
    for objective, level in [("size", "-Oz"), ("cycles", "-O3")]:
        plain, ours = tmp_path / "plain.o", tmp_path / "ours.o"
        flags = [level, "-Iinc", "-DSTEP=2", "-c", "src/small.c", "-o", plain]
        output(*CLANG, *flags, cwd=tmp_path / "toy-1.0")
        result = report("apply", name, "--objective", objective, "--passes", "baseline", "-o", ours)
        assert result["program"] == name
        assert ours.read_bytes() == plain.read_bytes()
        ours.unlink()
        output("bash", "-o", "pipefail", "-c", result["command"])
        assert ours.read_bytes() == plain.read_bytes()
        # The next objective is served from a cache elsewhere.
        monkeypatch.setenv("PASSGYM_CACHE", str(tmp_path / "a/longer/path/to/it"))


def test_training_modules_are_distinct_and_keep_their_callees(manifest, tmp_path):
    write_manifest(tmp_path, split="train")
    names = listed(manifest)
    assert [name for name in names if "util" not in name] == [
        "large/first.bc",
        "large/by_pointer.bc",
        "small.bc",
    ]
    name = f"{manifest}/large/first.bc"
    ir = output("llvm-dis", described(name)["file"], "-o", "-")
    assert ir.count("\ndefine ") == 2 and "define internal i32 @helper" in ir
    assert "@calls = external" in ir
    assert "optsize" not in ir and 'source_filename = "src/large.c"' in ir

    whole, source = (
        report("apply", f"{manifest}/{file}", "--passes", "")["baseline"]
        for file in ("small.bc", "small")
    )
    assert whole == source
    result = report("tune", name, "--budget", "3", "-o", tmp_path / "ours.o")
    (tmp_path / "ours.o").unlink()
    output("bash", "-o", "pipefail", "-c", result["command"])
    assert size(tmp_path / "ours.o") == result["cost"] <= result["baseline"]


def test_resets_on_training_modules_run_no_clang(manifest, tmp_path, monkeypatch):
    write_manifest(tmp_path, split="train")
    names = {f"{manifest}/{name}" for name in listed(manifest)}
    log, spy = tmp_path / "log", tmp_path / "clang"
    spy.write_text(f'#!/bin/sh\necho >> "{log}"\nexec "{shutil.which("clang")}" "$@"\n')
    spy.chmod(0o755)
    monkeypatch.setenv("PASSGYM_CLANG", str(spy))
    with passgym.PassEnv(dataset=manifest) as env:
        env.reset(seed=0)
        log.unlink()
        assert {env.reset()[1]["program"] for _ in range(100)} == names
    assert not log.exists()


def test_without_apt_the_error_says_where_the_tarball_goes(tmp_path, cache):
    manifest = write_manifest(tmp_path)
    place = cache / "downloads" / TARBALL
    result = run(
        shutil.which("passgym"), "dataset", "list", manifest, env=os.environ | {"PATH": ""}
    )
    assert result.returncode == 1
    for part in ("apt-get was not found", f"\n  {place}\n", SHA256, "pool/main/t/toy"):
        assert part in result.stderr
    assert leftovers(cache) == []

    place.write_bytes(PACKED[:-1])
    assert f"{place} has the wrong SHA-256" in run("passgym", "dataset", "list", manifest).stderr
    assert leftovers(cache) == [TARBALL]
    place.write_bytes(PACKED)
    assert listed(manifest) == WHOLE_FILES


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": 2, "novel": 1}, "needs a newer passgym"),
        ({"sha256": "abc"}, "toy.toml:6: sha256: must be 64"),
        ({"tarball": "../x.tar"}, "toy.toml:5: tarball"),
        ({"split": "dev"}, "train, validation, test"),
        ({"files": ["source/*.c"]}, "files[0]: matches no"),
        ({"exclude": []}, "src/broken.c:1:14: error"),
    ],
)
def test_a_wrong_manifest_is_refused_and_leaves_nothing(manifest, cache, changes, message):
    result = run("passgym", "dataset", "list", write_manifest(manifest.parent, **changes))
    assert result.returncode == 2 and message in result.stderr
    assert leftovers(cache) == []


@NEEDS_APT
def test_processes_that_share_a_cache_download_once(tmp_path, archive):
    command = ["passgym", "dataset", "list", write_manifest(tmp_path)]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(3)]
    outputs = [process.communicate()[0] for process in processes]
    assert [text.count(b"\n") for text in outputs] == [len(WHOLE_FILES)] * 3
    assert archive.downloads == 1


@NEEDS_APT
def test_the_systems_hooks_and_default_release_do_not_apply(tmp_path, archive):
    hook = f'{{ "touch {tmp_path}/hooked"; }};'
    with open(os.environ["APT_CONFIG"], "a") as config:
        config.write(f"\nAPT::Update::Pre-Invoke {hook}\nAPT::Update::Post-Invoke-Success {hook}\n")
        config.write('APT::Default-Release "newer";\n')
    assert listed(write_manifest(tmp_path)) == WHOLE_FILES
    assert not (tmp_path / "hooked").exists()


@NEEDS_APT
def test_a_failed_or_wrong_download_leaves_nothing(tmp_path, archive, cache):
    manifest = write_manifest(tmp_path)
    for spoil, message in [
        ((tmp_path / "archive/pool" / TARBALL).unlink, "404"),
        (lambda: publish(tmp_path / "archive", b"other"), "the download has the wrong SHA-256"),
    ]:
        spoil()
        with pytest.raises(passgym.ToolchainError, match=f"(?s){message}.*by hand"):
            passgym.PassEnv(dataset=manifest)
        assert leftovers(cache) == []


@NEEDS_APT
@pytest.mark.parametrize(
    ("front", "stop"), [("cli", signal.SIGINT), ("python", signal.SIGINT), ("cli", signal.SIGKILL)]
)
@needs("indicators")
def test_a_download_shows_progress_and_can_be_interrupted(tmp_path, archive, cache, front, stop):
    manifest = write_manifest(tmp_path)
    script = "import passgym, sys; passgym.PassEnv(dataset=sys.argv[1])"
    command = ["passgym", "dataset", "list"] if front == "cli" else [sys.executable, "-c", script]
    archive.may_answer.clear()
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [*command, manifest], stderr=terminal, env=os.environ | {"TMPDIR": str(tmp_path)}
    ) as process:
        os.close(terminal)
        assert archive.asked.wait(60)
        shown = b""
        while b"downloading toy" not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(stop)
    os.close(screen)
    assert process.returncode != 0
    if stop == signal.SIGINT:
        assert leftovers(cache) == []

    archive.may_answer.set()
    assert listed(manifest) == WHOLE_FILES
    assert not list(cache.glob("*/*.partial"))


def test_the_speed_benchmark_keeps_a_projects_flags_on_every_route(manifest):
    program = f"{manifest}/small"
    result = json.loads(output("passgym", "bench", "speed", program, "--episodes=1", "--json"))
    assert result["routes"]["python_uncached"]["seconds_per_step"] > 0


def test_a_full_or_read_only_cache_is_named_and_a_filled_one_needs_no_writing(manifest, cache):
    listing = 'passgym dataset list "$1"'
    assert (
        "No space left"
        in on_a_disk(
            cache, "size=8k", f'! {listing} && ls "$PASSGYM_CACHE"/corpus', manifest
        ).stderr
    )
    assert (
        "Read-only file system; set PASSGYM_CACHE"
        in on_a_disk(cache, "ro", listing, manifest).stderr
    )
    script = f"""{listing} && mount -o remount,bind,ro "$PASSGYM_CACHE" &&
        passgym apply "$1/small" --passes sroa"""
    result = on_a_disk(cache, "size=8m", script, manifest)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("victim", ["index.json", "small.bc"])
@pytest.mark.parametrize(
    "damage", [lambda path: path.write_bytes(path.read_bytes()[:40]), Path.unlink]
)
def test_a_damaged_cache_is_named_and_comes_back_once_removed(
    manifest, cache, tmp_path, victim, damage
):
    write_manifest(tmp_path, split="train")
    command = ["passgym", "apply", f"{manifest}/small.bc", "--passes", "sroa"]
    healthy = output(*command)
    (folder,) = (path for path in (cache / "corpus").iterdir() if path.is_dir())
    damage(next(folder.rglob(victim)))
    result = run(*command)
    assert result.returncode == 1
    assert f"{folder} is damaged; remove it" in result.stderr
    shutil.rmtree(folder)
    assert output(*command) == healthy
