#!/usr/bin/env bash
# Installs what the tests need beyond the toolchain in the folder $1, unless it is there.
set -euo pipefail
toolchain=$1
here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")

# The tests compile against the system's headers, draw programs from Csmith, run code for four
# targets, tune real builds and firmware, follow the tutorials, and open a report in a browser.
packages=(g++ csmith libcsmith-dev make qemu-user xz-utils git libsimde-dev clang-14 chromium
  {libc6-dev,libgcc-12-dev,libstdc++-12-dev}-{arm64,armhf,riscv64}-cross
  autoconf automake libtool meson gcc-arm-none-eabi libnewlib-arm-none-eabi
  picolibc-{arm-none-eabi,riscv64-unknown-elf} qemu-system-{arm,misc}
  wasi-libc libclang-rt-14-dev-wasm32 binaryen)
conda=$(type -P micromamba mamba conda | head -n 1) || true
[[ -n $conda ]] || packages+=(rustc-web)

if type -P apt-get >/dev/null; then
  installed=$(dpkg-query -Wf '${db:Status-Status}\n' "${packages[@]}" 2>/dev/null | grep -cx installed) || true
  if ((installed < ${#packages[@]})); then
    echo "run: installing the tests' Debian packages (once)"
    apt=(env DEBIAN_FRONTEND=noninteractive apt-get --quiet)
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    "${apt[@]}" update
    "${apt[@]}" install --yes --no-install-recommends "${packages[@]}"
  fi
else
  echo "run: this is not Debian, so see to it that there are the likes of: ${packages[*]}"
fi

# LLVM reads no IR of a later version than its own, so the system's rustc may be too new.
if [[ -n $conda && ! -e $toolchain/bin/cargo ]]; then
  echo "run: installing rustc (once)"
  rm -rf "$toolchain/rust"
  "$conda" create --yes --quiet --prefix "$toolchain/rust" --channel conda-forge rust=1.95
  ln -sf "$toolchain"/rust/bin/{rustc,cargo} "$toolchain/bin"
fi

mark=$toolchain/.extras-$(sha256sum <"$here/requirements.txt" | cut -c1-12)
if [[ ! -e $mark ]]; then
  echo "run: installing the tests' Python packages (once)"
  "$toolchain/bin/python" -m pip install --quiet --no-compile --root-user-action=ignore \
    --requirement "$here/requirements.txt"
  touch "$mark"
fi
