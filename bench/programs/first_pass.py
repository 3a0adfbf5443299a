"""Compiles a Triton kernel. With an argument, it ends just before the first pass would run."""

import os
import sys

os.environ["TRITON_ALWAYS_COMPILE"] = "1"

import triton
import triton.language as tl
from triton._C.libtriton import ir
from triton.backends.compiler import GPUTarget


@triton.jit
def double(source, target, SIZE: tl.constexpr):  # noqa: ANN001, ANN201
    lanes = tl.arange(0, SIZE)
    tl.store(target + lanes, 2 * tl.load(source + lanes))


if len(sys.argv) > 1:
    ir.pass_manager.run = lambda *_: os._exit(0)
signature = {"source": "*fp32", "target": "*fp32", "SIZE": "constexpr"}
triton.compile(
    triton.compiler.ASTSource(double, signature, {"SIZE": 64}), target=GPUTarget("cuda", 80, 32)
)
