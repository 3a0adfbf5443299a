"""Compiles with any release of TVM from 0.19 on. Usage: wheel_releases.py

Prints, for each pass, whether TVM's structural hash of the module changed.
"""

import sys

import tvm
from tvm import te

tir = getattr(tvm, "tirx", None) or tvm.tir
ffi = sys.modules.get("tvm_ffi")
structural_hash = (ffi or tvm.ir).structural_hash


@tvm.instrument.pass_instrument
class Watch:
    def __init__(self) -> None:
        self.hashes = []

    def run_before_pass(self, mod: tvm.IRModule, _info: tvm.transform.PassInfo) -> None:
        self.hashes.append(structural_hash(mod))

    def run_after_pass(self, mod: tvm.IRModule, info: tvm.transform.PassInfo) -> None:
        verdict = "unchanged" if structural_hash(mod) == self.hashes.pop() else "changed"
        print("verdict", info.name, verdict, flush=True)


A = te.placeholder((8, 4), "float32", name="A")
k = te.reduce_axis((0, 4), "k")
B = te.compute((8,), lambda i: te.sum(A[i, k] * 2.0, axis=k), name="B")
many = {f"key{n}": n for n in range(20)}
function = te.create_prim_func([A, B]).with_attr({"many": many, "flag": tir.const(True, "bool")})
module = tvm.IRModule({"main": function})
module = tvm.transform.module_pass(lambda mod, _: mod, opt_level=0, name="Look")(module)
with tvm.transform.PassContext(instruments=[Watch()]):
    getattr(tvm, "compile", tvm.build)(
        tvm.IRModule({"main": te.create_prim_func([A, B])}), target="llvm"
    )
