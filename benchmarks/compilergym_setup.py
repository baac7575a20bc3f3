"""A throwaway installation of CompilerGym 0.2.5, and the command that runs Python inside it."""

import shutil
import subprocess
import sys
from pathlib import Path

# gym 0.21 installs only with packaging tools of its own time.
CONDA_PACKAGES = ["python=3.10", "pip<24.1", "setuptools<66", "wheel<0.39"]
LLVM_PACKAGES = ["clang=10", "llvm-tools=10"]
PIP_PACKAGES = ["compiler_gym==0.2.5", "gym==0.21.0", "numpy<1.24", "networkx<3", "pydantic<2"]
SERVICE = "lib/python3.10/site-packages/compiler_gym/envs/llvm/service"


def _create(prefix: Path, packages: list[str]) -> None:
    options = ["--quiet", "--yes", "--override-channels", "--channel=conda-forge"]
    command = ["micromamba", "create", *options, f"--prefix={prefix}", *packages]
    subprocess.run(command, check=True, stdout=sys.stderr)


def _install(root: Path) -> None:
    prefix = root / "prefix"
    _create(prefix, CONDA_PACKAGES + LLVM_PACKAGES)
    pip = [str(prefix / "bin/python"), "-E", "-s", "-m", "pip", "install", "--quiet"]
    subprocess.run([*pip, "--no-build-isolation", *PIP_PACKAGES], check=True, stdout=sys.stderr)

    # The service needs a library that Python's own ncurses excludes, and looks beside itself.
    _create(root / "ncurses", ["ncurses=5.9"])
    (prefix / SERVICE / "libtinfo.so.5").symlink_to(root / "ncurses/lib/libtinfo.so.5")

    # With these in place, CompilerGym does not download its own LLVM.
    llvm = root / "site-data/llvm-v0"
    llvm.mkdir(parents=True)
    (llvm / "bin").symlink_to(prefix / "bin")
    (llvm / ".unpacked").touch()


def python_command(folder: Path) -> list[str]:
    """Installs into `folder`/compilergym-0.2.5 unless that is done. It can be deleted any time."""
    root = folder.resolve() / "compilergym-0.2.5"
    # A conda prefix cannot be moved into place, so a marker says that it is whole.
    if not (root / ".complete").exists():
        print(f"installing CompilerGym in {root} (once)", file=sys.stderr)
        if root.exists():
            shutil.rmtree(root)
        _install(root)
        (root / ".complete").touch()
    # Its service listens on every interface, so it gets a network of its own with only a loopback.
    return [
        *("unshare", "--map-root-user", "--net"),
        "env",
        f"COMPILER_GYM_SITE_DATA={root / 'site-data'}",
        f"COMPILER_GYM_CACHE={root / 'cache'}",
        *(str(root / "prefix/bin/python"), "-E", "-s"),
    ]
