"""Runs a WASI program in wasmtime."""

import sys

import wasmtime

store, wasi = wasmtime.Store(), wasmtime.WasiConfig()
wasi.inherit_stdout()
store.set_wasi(wasi)
linker = wasmtime.Linker(store.engine)
linker.define_wasi()
module = wasmtime.Module.from_file(store.engine, sys.argv[1])
linker.instantiate(store, module).exports(store)["_start"](store)
