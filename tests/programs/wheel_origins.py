"""Lowers a remainder with TVM's passes, and prints the module after each."""

import tvm
from tvm import tirx


@tvm.instrument.pass_instrument
class Reporter:
    def run_after_pass(self, module: tvm.IRModule, info: tvm.transform.PassInfo) -> None:
        print(info.name, module.script(), flush=True)


data = tirx.decl_buffer((16,), "int32", "data")
i = tirx.Var("i", "int32")
index = tirx.floormod(i, 5)  # // STOP floormod
loop = tirx.For(i, 0, 16, tirx.ForKind.SERIAL, tirx.BufferStore(data, index, [i]))
function = tirx.PrimFunc([data], loop).with_attr({"target": tvm.target.Target("llvm")})
with tvm.transform.PassContext(instruments=[Reporter()]):
    module = tirx.transform.RemoveNoOp()(tvm.IRModule({"main": function}))
    module = tirx.transform.LowerIntrin()(module)  # // STOP lower
