"""Compiles a matmul, and stops inside tvm.compile with what Python reads in the file `graph`.

That maps each object's address to its key and its children. A child is a name and either the
address of an object or the text of a plain value.
"""

import json

import tvm
import tvm_ffi
from tvm import te
from wheel_stop import FOLDER, stop

Children = list[tuple[str | None, object]]


def plain_text(value: object) -> str | None:
    if value is None:
        return "<null>"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, tvm_ffi.dtype):
        return str(value) or "void"
    if isinstance(value, str):
        return json.dumps(value)
    if isinstance(value, int | float):
        return repr(value).removesuffix(".0")
    return None


def children_of(node: tvm_ffi.Object) -> Children:
    if isinstance(node, tvm_ffi.Array):
        return [(f"[{index}]", each) for index, each in enumerate(node)]
    if isinstance(node, tvm_ffi.Map):
        return [(plain_text(key) and f"[{plain_text(key)}]", each) for key, each in node.items()]
    fields = []
    info = type(node).__tvm_ffi_type_info__
    while info:
        fields[:0] = info.fields
        info = info.parent_type_info
    return [(field.name, field.getter(node)) for field in fields]


def describe(node: tvm_ffi.Object, graph: dict[str, object]) -> str:
    address = hex(node.__chandle__())
    if address not in graph:
        children = []
        graph[address] = {"key": type(node).__tvm_ffi_type_info__.type_key, "children": children}
        for name, value in children_of(node):
            text = plain_text(value)
            child = {"object": describe(value, graph)} if text is None else {"text": text}
            children.append({"name": name} | child)
    return address


@tvm.instrument.pass_instrument
class Stopper:
    """Stops once the function has its packed interface, and still holds the first module."""

    def __init__(self) -> None:
        self.first = None
        self.done = False

    def run_after_pass(self, module: tvm.IRModule, info: tvm.transform.PassInfo) -> None:
        if self.first is None:
            self.first = module
        if info.name.endswith("LowerTVMBuiltin") and not self.done:
            self.done = True
            graph: dict[str, object] = {}
            graph["first"] = describe(self.first, graph)
            graph["lowered"] = describe(module, graph)
            (FOLDER / "graph").write_text(json.dumps(graph))
            stop(first=self.first, lowered=module, info=info)


A = te.placeholder((16, 32), name="A")
B = te.placeholder((32, 8), name="B")
k = te.reduce_axis((0, 32), "k")
C = te.compute((16, 8), lambda i, j: te.sum(A[i, k] * B[k, j], axis=k), name="C")
with tvm.transform.PassContext(instruments=[Stopper()]):
    tvm.compile(te.create_prim_func([A, B, C]), target="llvm")
