"""Fails in one of several ways, in TVM's wheel. With CORE set, it first stops for a debugger."""

import os
import signal
import sys

import tvm

tir = getattr(tvm, "tirx", None) or tvm.tir
UNROLLED = 3


def function(extent: int | None) -> object:
    buffer = tir.decl_buffer((64,), "float32", "A")
    row, column, n = (tir.Var(name, "int32") for name in ("row", "column", "n"))
    store = tir.BufferStore(buffer, 1.0, [row * 8 + column])
    inner = tir.For(column, 0, extent or n, UNROLLED, store)
    return tir.PrimFunc([buffer, n], tir.For(row, 0, 8, 0, inner))


def unroll() -> None:
    module = tvm.IRModule({"fixed": function(2), "varying": function(None)})
    passes = tvm.transform.Sequential([tir.transform.RemoveNoOp(), tir.transform.UnrollLoop()])
    if "CORE" in os.environ:
        signal.raise_signal(signal.SIGTRAP)
    passes(module)  # the pass


def handle() -> None:
    try:
        tir.IntImm("int8", 1000)
    except Exception as error:
        print("handled:", error)


def schedule() -> None:
    from tvm import te

    source, k = te.placeholder((8, 8), name="A"), te.reduce_axis((0, 8), "k")
    total = te.compute((8,), lambda i: te.sum(source[i, k], axis=k), name="total")
    plan = (getattr(tvm, "s_tir", None) or tir).Schedule(te.create_prim_func([source, total]))
    block = (getattr(plan, "get_sblock", None) or plan.get_block)("total")
    plan.vectorize(plan.get_loops(block)[1])


def wrap() -> None:
    try:
        unroll()
    except Exception as error:
        raise RuntimeError("no kernel") from error


def divide() -> int:
    return 1 // 0


for step in sys.argv[1:]:
    globals()[step]()
