"""Runs a pass on a function with as many statements as the argument says, each of three nodes."""

import sys

import tvm
from tvm import tirx

x = tirx.Var("x", "int32")
statements = [tirx.Evaluate(tirx.Add(x, tvm.runtime.const(i))) for i in range(int(sys.argv[1]))]
tirx.transform.RemoveNoOp()(tvm.IRModule({"long": tirx.PrimFunc([x], tirx.SeqStmt(statements))}))
