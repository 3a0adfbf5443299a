"""Runs a pass that is written in Python, and then one that is written in C++ (mask.cc)."""

import ctypes
import sys

import tvm
from tvm import te, tirx


@tirx.transform.prim_func_pass(opt_level=0, name="my.DoubleByAdding")
def double_by_adding(
    function: tirx.PrimFunc, module: tvm.IRModule, context: tvm.transform.PassContext
) -> tirx.PrimFunc:
    def rewrite(product: tirx.Mul) -> tirx.Add | None:
        if isinstance(product.b, tirx.IntImm) and product.b.value == 2:
            return tirx.Add(product.a, product.a)
        return None

    body = tirx.stmt_functor.ir_transform(function.body, None, rewrite, ["tirx.Mul"])
    return function.with_body(body)


def main(library: str) -> None:
    ctypes.CDLL(library)
    mask_remainders = tvm.get_global_func("my.MaskRemainders")()
    a = te.placeholder((8,), "float32", name="A")
    b = te.compute((16,), lambda i: a[i % 4 * 2], name="B")
    module = tvm.IRModule({"main": te.create_prim_func([a, b])})
    pipeline = tvm.transform.Sequential([double_by_adding, mask_remainders])
    module = pipeline(module)
    print(module)


main(sys.argv[1])
