"""Runs one TVM pass. With the argument `wait`, again and again, for a debugger to attach."""

import sys
import time

import tvm
from tvm import te


def lower() -> None:
    a = te.placeholder((8,), name="A")
    b = te.compute((8,), lambda i: a[i] + 1.0, name="B")
    module = tvm.IRModule({"add_one": te.create_prim_func([a, b])})
    tvm.tirx.transform.RemoveNoOp()(module)  # // STOP pass


lower()
print("lowered", flush=True)
while "wait" in sys.argv:
    time.sleep(0.05)
    lower()
