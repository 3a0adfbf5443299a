"""Compiles two functions with TVM. An instrument prints TVM's own verdict on each pass."""

import sys
from pathlib import Path

import tvm
import tvm_ffi
from tvm import te
from tvm.ir.transform import PassContext, PassInfo


@tvm.instrument.pass_instrument
class Judge:
    def __init__(self) -> None:
        self.inputs: list[tvm.IRModule] = []

    def run_before_pass(self, module: tvm.IRModule, info: PassInfo) -> None:
        self.inputs.append(module.clone())

    def run_after_pass(self, module: tvm.IRModule, info: PassInfo) -> None:
        is_same = tvm_ffi.structural_equal(self.inputs.pop(), module)
        print("oracle", info.name, "unchanged" if is_same else "changed", flush=True)


def new_module() -> tvm.IRModule:
    a = te.placeholder((4, 8), name="A")
    k = te.reduce_axis((0, 8), name="k")
    sums = te.compute((4,), lambda i: te.sum(a[i, k], axis=k), name="sums")
    halves = te.compute((4, 8), lambda i, j: a[i, j] / 2.0, name="halves")
    return tvm.IRModule(
        {
            name: te.create_prim_func([a, output]).with_attr("global_symbol", name)
            for name, output in [("add_up", sums), ("halve", halves)]
        }
    )


def load(folder: str) -> None:
    for path in sorted(Path(folder).iterdir()):
        read = tvm.ir.load_json if path.suffix == ".json" else tvm.script.from_source
        module = read(path.read_text())
        print(path.stem, *sorted(name.name_hint for name in module.get_global_vars()))


if sys.argv[1] == "load":
    load(sys.argv[2])
else:
    with PassContext(instruments=[Judge()], config={"tirx.UnrollLoop": {"auto_max_step": 16}}):
        tvm.compile(new_module(), target="llvm")
