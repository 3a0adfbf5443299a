"""Stops in getppid() among numpy's arrays and the IR of the bindings that the argument names."""

# ruff: noqa: F841
import os
import sys


def with_numpy() -> None:
    import numpy as np

    matrix = np.arange(6, dtype="float32").reshape(2, 3) / 10
    turned, flags, lone = matrix.T[::-1], np.array([True, False]), np.array(7, dtype="int8")
    swapped, words = np.array([-2, 3], dtype=">i2"), np.array(["abc"])
    count, half = np.int64(-5), np.float32(0.1)
    for each in (matrix, turned, flags, lone, swapped, words):
        print(f"array(shape={each.shape}, dtype={each.dtype}, *")
    print(repr(count), repr(half), "end", sep="\n", flush=True)
    os.getppid()


def with_tvm() -> None:
    import tvm
    from tvm import te

    a = te.placeholder((4,), "float32", name="A")
    b = te.compute((4,), lambda i: a[(i * i) % 4], name="B")
    module = tvm.IRModule({"main": te.create_prim_func([a, b])})
    n = te.var("n")
    total = n + 1
    both = [total, {"n": n}]
    os.getppid()


def with_mlir() -> None:
    from torch_mlir import ir

    with ir.Context():
        module = ir.Module.parse("""
            func.func @f(%a: i32) -> i64 {
              %0 = builtin.unrealized_conversion_cast %a : i32 to i64
              return %0 : i64
            }
            func.func private @g()""")
        function, erased = module.body.operations
        erased.erase()
        block = function.regions[0].blocks[0]
        op = block.operations[0].operation
        value, kind, name = op.result, op.result.type, function.attributes["sym_name"]
        print(op.name, kind, name, "end", sep="\n", flush=True)
        os.getppid()


def with_triton() -> None:
    from triton._C.libtriton import ir

    context = ir.context()
    ir.load_dialects(context)
    builder = ir.builder(context)
    module = builder.create_module()
    signature = builder.get_function_ty([], [])
    function = builder.get_or_insert_function(module, "kernel", signature, "public", False)
    module.push_back(function)
    builder.set_insertion_point_to_start(function.add_entry_block())
    value = builder.get_int64(42)
    kind = value.get_type()
    os.getppid()


globals()["with_" + sys.argv[1]]()
