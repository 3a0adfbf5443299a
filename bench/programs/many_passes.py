"""Runs one cheap pass many times on a small module, between two other passes."""

import sys

import tvm
from tvm import te

A = te.placeholder((16,), name="A")
B = te.compute((16,), lambda i: A[i] + 1, name="B")
module = tvm.IRModule({"main": te.create_prim_func([A, B])})
passes = tvm.tirx.transform
module = passes.AnnotateEntryFunc()(module)
repeated = passes.RemoveNoOp()
for _ in range(int(sys.argv[1])):
    module = repeated(module)
passes.VerifyMemory()(module)
