"""Runs two passes that are written in Python, through torch-mlir's bindings."""

from torch_mlir import ir, passmanager


def mark_module(op, _pass):
    op.attributes["test.marked"] = ir.UnitAttr.get()


def leave_alone(_op, _pass):
    pass


with ir.Context():
    module = ir.Module.parse("func.func @f() { return }")
    manager = passmanager.PassManager("builtin.module")
    manager.add(mark_module, name="MarkModule", argument="mark-module")
    manager.add(leave_alone)
    manager.run(module.operation)
