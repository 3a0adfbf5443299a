"""Compiles with TVM. Prints the kind of each node, and the pass after which it is first met."""

import tvm
import tvm_ffi
from tvm import te
from tvm.ir.transform import PassInfo


def children_of(node: tvm_ffi.Object) -> list[object]:
    if isinstance(node, tvm_ffi.Array):
        return list(node)
    if isinstance(node, tvm_ffi.Map):
        return [*node.keys(), *node.values()]
    children = []
    info = type(node).__tvm_ffi_type_info__
    while info:
        children += [field.getter(node) for field in info.fields]
        info = info.parent_type_info
    return children


@tvm.instrument.pass_instrument
class Watcher:
    def __init__(self) -> None:
        self.met: dict[int, tvm_ffi.Object] = {}  # it keeps them, so no address is used twice

    def meet(self, node: object, name: str) -> None:
        if not isinstance(node, tvm_ffi.Object):
            return
        if node.__chandle__() not in self.met:
            self.met[node.__chandle__()] = node
            print("oracle", type(node).__name__, name, flush=True)
        for child in children_of(node):
            self.meet(child, name)

    def run_before_pass(self, module: tvm.IRModule, _info: PassInfo) -> None:
        self.meet(module, "-")

    def run_after_pass(self, module: tvm.IRModule, info: PassInfo) -> None:
        self.meet(module, info.name)


a = te.placeholder((4, 15), "int32", name="A")
k = te.reduce_axis((0, 15), name="k")
sums = te.compute((4,), lambda i: te.sum(a[i, k % 5] // 3 + k, axis=k), name="sums")
with tvm.transform.PassContext(instruments=[Watcher()]):
    tvm.compile(te.create_prim_func([a, sums]), target="llvm")
