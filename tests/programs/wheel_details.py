"""Runs passes that each change one detail, on any release of TVM from 0.19 on.

A pass is named after the verdict that it should get.
"""

import numpy as np
import tvm
from tvm import relax

tir = getattr(tvm, "tirx", None) or tvm.tir


def with_weights(count: int, last: int, dtype: str = "float32") -> tvm.IRModule:
    weights = np.ones(count, dtype)
    weights[-1] = last
    return tvm.IRModule({"main": relax.Function([], relax.const(weights, dtype))})


def with_buffer(**details: object) -> tvm.IRModule:
    buffer = tir.decl_buffer((8, 4), "float32", "A", elem_offset=tir.const(0), **details)
    return tvm.IRModule({"main": tir.PrimFunc([buffer], tir.Evaluate(0))})


def replace(name: str, old: tvm.IRModule, new: tvm.IRModule) -> None:
    tvm.transform.module_pass(lambda _mod, _context: new, opt_level=0, name=name)(old)


for count in (65, 100_003):
    replace(f"changed_weights_{count}", with_weights(count, 1), with_weights(count, 2))
    replace(f"unchanged_weights_{count}", with_weights(count, 2), with_weights(count, 2))
replace("changed_bytes", with_weights(65, 1, "int8"), with_weights(65, 2, "int8"))
replace("changed_alignment", with_buffer(), with_buffer(data_alignment=4))
replace("changed_offset_factor", with_buffer(), with_buffer(offset_factor=8))
replace("unchanged_buffer", with_buffer(), with_buffer())
if hasattr(with_buffer()["main"].params[0], "layout"):
    by_columns = tir.layout.TileLayout(tir.layout.S[(8, 4) : (1, 8)])
    replace("changed_layout", with_buffer(), with_buffer(layout=by_columns))
    replace("changed_no_layout", with_buffer(), with_buffer(layout=None))


def with_body(body: object) -> tvm.IRModule:
    return tvm.IRModule({"main": tir.PrimFunc([], tir.Evaluate(body))})


def with_loop(name: str) -> tvm.IRModule:
    i = tir.Var(name, "int32")
    return tvm.IRModule({"main": tir.PrimFunc([], tir.For(i, 0, 4, 0, tir.Evaluate(i)))})


def with_keys(keys: range) -> tvm.IRModule:
    return tvm.IRModule({f"f{n}": tir.PrimFunc([], tir.Evaluate(n)) for n in keys})


replace("changed_sign_of_zero", with_body(tir.const(0.0)), with_body(tir.const(-0.0)))
replace("changed_free_variable", with_body(tir.Var("n", "int32")), with_body(tir.Var("n", "int32")))
replace("unchanged_but_for_names", with_loop("i"), with_loop("j"))
replace("unchanged_order", with_keys(range(9)), with_keys(range(8, -1, -1)))
replace("changed_one_function", with_keys(range(9)), with_keys(range(7, -1, -1)))
