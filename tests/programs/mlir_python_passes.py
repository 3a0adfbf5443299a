"""Runs two passes that are written in Python, through torch-mlir's bindings."""

from torch_mlir import ir, passmanager


def mark_module(op: ir.Operation, _pass: object) -> None:
    op.attributes["test.marked"] = ir.UnitAttr.get()


def leave_alone(_op: ir.Operation, _pass: object) -> None:
    pass


with ir.Context():
    module = ir.Module.parse("func.func @f() { return }")
    manager = passmanager.PassManager("builtin.module")
    manager.add(mark_module, name="MarkModule", argument="mark-module")
    manager.add(leave_alone)
    manager.run(module.operation)
