"""Has Exo write seven kernels to a directory, each as a C file and a header."""

from __future__ import annotations

import sys
from pathlib import Path

from exo import compile_procs, proc
from exo.stdlib.scheduling import divide_loop, reorder_loops, simplify


@proc
def sgemm(M: size, N: size, K: size, A: f32[M, K], B: f32[K, N], C: f32[M, N]):
    for i in seq(0, M):
        for j in seq(0, N):
            for k in seq(0, K):
                C[i, j] += A[i, k] * B[k, j]


sgemm = reorder_loops(sgemm, "j k")


@proc
def gemv(M: size, N: size, A: f32[M, N], x: f32[N], y: f32[M]):
    for i in seq(0, M):
        for j in seq(0, N):
            y[i] += A[i, j] * x[j]


@proc
def ger(M: size, N: size, alpha: f32, x: f32[M], y: f32[N], A: f32[M, N]):
    for i in seq(0, M):
        for j in seq(0, N):
            A[i, j] += alpha * x[i] * y[j]


@proc
def syrk(N: size, K: size, A: f64[N, K], C: f64[N, N]):
    for i in seq(0, N):
        for j in seq(0, i + 1):
            for k in seq(0, K):
                C[i, j] += A[i, k] * A[j, k]


@proc
def conv1d(C: size, N: size, data: f32[C, N + 4], weights: f32[C, 5], out: f32[N]):
    for i in seq(0, N):
        out[i] = 0.0
        for c in seq(0, C):
            for r in seq(0, 5):
                out[i] += data[c, i + r] * weights[c, r]


@proc
def blur(H: size, W: size, image: f32[H + 2, W + 2], out: f32[H, W]):
    across: f32[H + 2, W]
    for y in seq(0, H + 2):
        for x in seq(0, W):
            across[y, x] = (image[y, x] + image[y, x + 1] + image[y, x + 2]) / 3.0
    for y in seq(0, H):
        for x in seq(0, W):
            out[y, x] = (across[y, x] + across[y + 1, x] + across[y + 2, x]) / 3.0


@proc
def transpose(M: size, N: size, A: f32[M, N], B: f32[N, M]):
    assert M % 8 == 0
    for i in seq(0, M):
        for j in seq(0, N):
            B[j, i] = A[i, j]


transpose = divide_loop(transpose, "i", 8, ["io", "ii"], perfect=True)
transpose = simplify(reorder_loops(transpose, "ii j"))

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    for kernel in (blur, conv1d, gemv, ger, sgemm, syrk, transpose):
        compile_procs([kernel], folder, f"{kernel.name()}.c", f"{kernel.name()}.h")
