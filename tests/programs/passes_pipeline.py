"""Runs TVM's passes in the way that its argument names. An instrument prints each as it goes."""

import os
import sys
import threading

import tvm
from tvm import te
from tvm.ir.transform import PassContext, PassInfo, Sequential, module_pass


@tvm.instrument.pass_instrument
class Lister:
    def should_run(self, module: tvm.IRModule, info: PassInfo) -> bool:
        return bool(info.name != "Skipped")

    def run_before_pass(self, module: tvm.IRModule, info: PassInfo) -> None:
        print("instrument before", info.name, flush=True)

    def run_after_pass(self, module: tvm.IRModule, info: PassInfo) -> None:
        print("instrument after", info.name, flush=True)


def stop_here() -> None:
    os.getpriority(os.PRIO_PROCESS, 0)


def looks(module: tvm.IRModule, context: PassContext) -> tvm.IRModule:
    stop_here()
    return module


def raises(module: tvm.IRModule, context: PassContext) -> tvm.IRModule:
    raise ValueError("refused")


def new_module(name: str) -> tvm.IRModule:
    a = te.placeholder((8,), name="A")
    b = te.compute((8,), lambda i: a[i] + 1.0, name="B")
    return tvm.IRModule({name: te.create_prim_func([a, b])})


def recover() -> None:
    try:
        Sequential([module_pass(raises, 0, "Raises")], name="Doomed")(new_module("lost"))
    except ValueError:
        stop_here()


def nest() -> None:
    inner = Sequential([module_pass(looks, 0, "Looks")], name="Inner")
    Sequential([module_pass(looks, 0, "Skipped"), inner], name="Outer")(new_module("nested"))


def meet() -> None:
    """Two threads are each in a pass when one of them stops."""
    both_in = threading.Barrier(2)

    def waits(module: tvm.IRModule, context: PassContext) -> tvm.IRModule:
        if both_in.wait() == 0:
            stop_here()
        both_in.wait()
        return module

    other = threading.Thread(target=lambda: module_pass(waits, 0, "Left")(new_module("left")))
    other.start()
    module_pass(waits, 0, "Right")(new_module("right"))
    other.join()


recover()
with PassContext(instruments=[Lister()]):
    nest()
    if sys.argv[1] == "compile":
        tvm.compile(new_module("main"), target="llvm")
if sys.argv[1] == "stops":
    meet()
