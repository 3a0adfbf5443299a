"""Plants a fault in a pass that is written in Python, in the bindings of a released MLIR compiler.

Its arguments are the package of the bindings, and the fault.
"""

import ctypes
import importlib
import re
import sys
import threading
from pathlib import Path

ir = importlib.import_module(sys.argv[1] + ".ir")
passmanager = importlib.import_module(sys.argv[1] + ".passmanager")

SOURCE = """
func.func @f(%x: i32) -> i32 {
  %0 = arith.addi %x, %x : i32
  %1 = arith.muli %0, %0 : i32
  return %1 : i32
}
"""


def spoil(victim: ir.OpView) -> None:
    victim.results[0].set_type(ir.IntegerType.get_signless(64))


def check(victim: ir.OpView) -> None:
    ctypes.CDLL(None)["__assert_fail"](b"victim is sound", b"planted.cc", 7, b"check")


def crash(victim: ir.OpView) -> None:
    ctypes.string_at(16)


def erase(victim: ir.OpView) -> None:
    """By the C API, since the bindings refuse to touch an op that they have erased."""
    maps = Path("/proc/self/maps").read_text().split()
    api = ctypes.PyDLL(next(path for path in maps if re.search("CAPI|IREECompiler", path)))
    api.mlirOperationGetBlock.restype = ctypes.c_void_p
    get_pointer = ctypes.pythonapi.PyCapsule_GetPointer
    get_pointer.restype = ctypes.c_void_p
    capsule = ctypes.py_object(victim.operation._CAPIPtr)
    op = ctypes.c_void_p(get_pointer(capsule, f"{sys.argv[1]}.ir.Operation._CAPIPtr".encode()))
    victim.results[0].replace_all_uses_with(victim.operands[0])
    api.mlirOperationDestroy(op)
    api.mlirBlockGetParentOperation(ctypes.c_void_p(api.mlirOperationGetBlock(op)))


def spawn(victim: ir.OpView) -> None:
    worker = threading.Thread(target=crash, args=(victim,))
    worker.start()
    worker.join()


def plant(module: ir.Operation, _pass: object) -> None:
    body = module.regions[0].blocks[0].operations[0].regions[0].blocks[0]
    globals()[sys.argv[2]](body.operations[1])


with ir.Context():
    parsed = ir.Module.parse(SOURCE)
    manager = passmanager.PassManager("builtin.module")
    manager.add("symbol-dce")
    manager.add(plant, argument="plant")
    manager.run(parsed.operation)
