"""Plants a fault in a pass that is written in Python, in the bindings of a released MLIR compiler.

Its arguments are the package of the bindings, and the fault.
"""

import ctypes
import importlib
import sys
import threading

ir = importlib.import_module(sys.argv[1] + ".ir")
passmanager = importlib.import_module(sys.argv[1] + ".passmanager")

SOURCE = """
func.func @f(%x: i32) -> i32 {
  %0 = arith.addi %x, %x : i32
  %1 = arith.muli %0, %0 : i32
  return %1 : i32
}
"""


def spoil(victim):
    victim.results[0].set_type(ir.IntegerType.get_signless(64))


def check(victim):
    ctypes.CDLL(None)["__assert_fail"](b"victim is sound", b"planted.cc", 7, b"check")


def crash(victim):
    ctypes.string_at(16)


def spawn(victim):
    worker = threading.Thread(target=crash, args=(victim,))
    worker.start()
    worker.join()


def plant(module, _pass):
    body = module.regions[0].blocks[0].operations[0].regions[0].blocks[0]
    globals()[sys.argv[2]](body.operations[1])


with ir.Context():
    parsed = ir.Module.parse(SOURCE)
    manager = passmanager.PassManager("builtin.module")
    manager.add("symbol-dce")
    manager.add(plant, argument="plant")
    manager.run(parsed.operation)
