"""Compiles a Triton kernel for a GPU that need not be there, with generic printing switched on."""

import ctypes
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

os.environ["TRITON_ALWAYS_COMPILE"] = "1"
os.environ["TRITON_CACHE_DIR"] = sys.argv[1]

import triton
import triton.language as tl
from triton._C import libtriton
from triton.backends.compiler import GPUTarget


def function_of_library(prefix: str) -> Callable[..., None]:
    """By its symbol, which some releases do not export."""
    listing = subprocess.run(
        ["nm", "-p", libtriton.__file__], capture_output=True, text=True, check=True
    )
    fields = (line.split() for line in listing.stdout.splitlines() if prefix in line)
    offset = next(int(f[0], 16) for f in fields if f[-1].startswith(prefix) and "." not in f[-1])
    maps = Path("/proc/self/maps").read_text().splitlines()
    start = next(line for line in maps if line.endswith("libtriton.so"))
    return ctypes.CFUNCTYPE(None)(int(start.split("-")[0], 16) + offset)


def print_generically() -> None:
    function_of_library("_ZN4mlir27registerAsmPrinterCLOptionsEv")()
    arguments = (ctypes.c_char_p * 2)(b"triton", b"--mlir-print-op-generic")
    absent = [ctypes.c_void_p()] * 6
    function_of_library("_ZN4llvm2cl23ParseCommandLineOptionsE")(2, arguments, *absent)


@triton.jit
def scores(queries, keys, out, depth, rows, TILE: tl.constexpr):  # noqa: ANN001, ANN201
    """The softmax of a product of two matrices."""
    lanes = tl.arange(0, TILE)
    total = tl.full((TILE, TILE), 0.5, tl.float32)
    for start in range(0, depth, TILE):
        left = tl.load(queries + lanes[:, None] * depth + start + lanes[None, :])
        right = tl.load(keys + (start + lanes[:, None]) * TILE + lanes[None, :])
        total = tl.dot(left, right, total)
    weights = tl.exp(total - tl.max(total, axis=1)[:, None])
    places = out + lanes[:, None] * TILE + lanes[None, :]
    tl.store(places, weights / tl.sum(weights, axis=1)[:, None], mask=lanes[:, None] < rows)


print_generically()
signature = {"queries": "*fp16", "keys": "*fp16", "out": "*fp32", "depth": "i32", "rows": "i32"}
source = triton.compiler.ASTSource(scores, {**signature, "TILE": "constexpr"}, {"TILE": 16})
triton.compile(source, target=GPUTarget("cuda", 80, 32))
