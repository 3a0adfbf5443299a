"""Runs a compiled kernel that writes far outside its buffer."""

import numpy as np
import tvm
from tvm import tirx

data = tirx.decl_buffer((4,), "float32", "data")
body = tirx.BufferStore(data, data[0] + data[1] * 2.0, [1 << 28])
kernel = tirx.PrimFunc([data], body).with_attr({"global_symbol": "main", "s_tir": True})
compiled = tvm.compile(kernel, "llvm")


def run() -> None:
    tensor = tvm.runtime.tensor(np.ones(4, "float32"))
    compiled(tensor)  # // STOP call


run()
