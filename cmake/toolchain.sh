#!/usr/bin/env bash
# Sets up the toolchain unless it is there, and prints its folder, whose bin/ has clang, CMake and
# Python. It comes from conda-forge if there is a conda tool, and otherwise from Debian's packages
# and a virtual environment. With --no-apt it only says which of those packages are missing.
set -euo pipefail
exec 3>&1 >&2 </dev/null

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
cache=$(realpath -ms "${PASSGYM_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/passgym}")

debian_packages=(clang-22 llvm-22-dev lld-22 libclang-rt-22-dev clang-format-22 clang-tidy-22 g++
  cmake ninja-build ccache patchelf python3-dev python3-venv libprotobuf-dev protobuf-compiler
  libcli11-dev nlohmann-json3-dev libtomlplusplus-dev libeigen3-dev libsqlite3-dev libsqlitecpp-dev
  libxxhash-dev libfmt-dev libgmock-dev libzstd-dev zlib1g-dev)
python_packages=(pybind11-global numpy 'gymnasium>=1.1' pytest pytest-xdist ruff mypy)

from_conda() {
  CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
    "$conda" env create --quiet --prefix "$toolchain" --file "$root/environment.yml"
}

from_debian() {
  if ! type -P apt-get >/dev/null; then
    echo "passgym: the toolchain needs micromamba, mamba or conda, or else Debian's apt-get"
    exit 1
  fi
  local installed
  installed=$(dpkg-query -Wf '${db:Status-Status}\n' "${debian_packages[@]}" 2>/dev/null | grep -cx installed) || true
  if ((installed < ${#debian_packages[@]})); then
    local apt=(apt-get)
    ((EUID == 0)) || apt=(sudo apt-get)
    if [[ ${1:-} == --no-apt ]]; then
      echo "passgym: install micromamba, or else run: ${apt[*]} install ${debian_packages[*]}"
      exit 1
    fi
    "${apt[@]}" update
    "${apt[@]}" install --yes --no-install-recommends "${debian_packages[@]}"
  fi
  /usr/bin/python3 -m venv "$toolchain"
  "$toolchain/bin/pip" install --quiet "${python_packages[@]}"
  ln -s /usr/lib/llvm-22/bin/* /usr/bin/{cmake,ctest,ninja,ccache,patchelf} "$toolchain/bin"
}

toolchain=$cache/toolchain-$(sha256sum <"$root/environment.yml" | cut -c1-12)
conda=$(type -P micromamba mamba conda | head -n 1) || true
create=from_conda
if [[ -z $conda && ! -e $toolchain/.complete ]]; then
  toolchain=$cache/debian-$(sha256sum <<<"${debian_packages[*]} ${python_packages[*]}" | cut -c1-12)
  create=from_debian
fi

if [[ ! -e $toolchain/.complete ]]; then
  mkdir -p "$cache"
  exec 9>"$toolchain.lock"
  flock 9
fi
if [[ ! -e $toolchain/.complete ]]; then
  echo "passgym: creating the toolchain in $toolchain (once)"
  rm -rf "$toolchain"
  $create "$@"
  touch "$toolchain/.complete"
fi
echo "$toolchain" >&3
