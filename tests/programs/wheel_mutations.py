"""Changes one field at a time of real modules, each in a pass. For any release from 0.19 on.

A pass is named after what TVM's structural hash makes of it: `changed`, or `ignored` if that
overlooks the field.
"""

import ctypes
import json
import random
from collections.abc import Callable, Iterator

import numpy as np
import tvm
from tvm import relax, te

try:
    import tvm_ffi
except ImportError:
    tvm_ffi = None

ROUNDS = 60
FIRST_OBJECT = 64
tir = getattr(tvm, "tirx", None) or tvm.tir
structural_hash = (tvm_ffi or tvm.ir).structural_hash
rng = random.Random(1)


def reduction() -> tvm.IRModule:
    a = te.placeholder((te.var("n"), 4), "float32", name="A")
    k = te.reduce_axis((0, 4), "k")
    b = te.compute((a.shape[0],), lambda i: te.sum(tir.exp(a[i, k]) * 2.0, axis=k), name="B")
    return tvm.IRModule({"main": te.create_prim_func([a, b])})


def network() -> tvm.IRModule:
    tensor = getattr(relax, "TensorStructInfo", None) or relax.TensorType
    x = relax.Var("x", tensor((2, 80), "float32"))
    builder = relax.BlockBuilder()
    with builder.function("main", [x]):
        with builder.dataflow():
            y = builder.emit(relax.op.add(x, relax.const(np.ones(80, "float32"))))
            z = builder.emit_output(relax.op.nn.softmax(y, axis=1))
        builder.emit_func_output(z)
    return builder.get()


def run(name: str, module: tvm.IRModule, work: Callable[[], tvm.IRModule]) -> None:
    tvm.transform.module_pass(lambda *_: work(), opt_level=0, name=name)(module)


# ---- With tvm-ffi, in place: its C interface tells where each field is. ----


def word(address: int) -> ctypes.c_uint64:
    return ctypes.c_uint64.from_address(address)


def places_of(node: object) -> Iterator[tuple[str, int, int]]:
    """The name, address and size of each field."""
    info = type(node).__tvm_ffi_type_info__
    while info:
        for field in info.fields or []:
            yield field.name, node.__chandle__() + field.offset, field.size
        info = info.parent_type_info


def collect(value: object, found: dict[int, object]) -> None:
    """Adds the nodes under `value`, each after those that it leads to."""
    if isinstance(value, tvm_ffi.Map):
        for each in value.values():
            collect(each, found)
    elif isinstance(value, tvm_ffi.Array):
        for each in value:
            collect(each, found)
    elif isinstance(value, tvm_ffi.Object) and value.__chandle__() not in found:
        for name, _, _ in places_of(value):
            if name != "__dict__" and not isinstance(value, tvm.ir.Op):
                collect(getattr(value, name, None), found)
        found[value.__chandle__()] = value


def choose_edit(nodes: list[object]) -> tuple[str, int, bytes] | None:
    index = rng.randrange(len(nodes))
    places = list(places_of(nodes[index]))
    if not places or isinstance(nodes[index], tvm.ir.Op):
        return None
    name, address, size = rng.choice(places)
    old = getattr(nodes[index], name, None)
    name = f"{type(nodes[index]).__name__}.{name}"
    if isinstance(old, tvm_ffi.Object) and size == 8:
        others = [each for each in nodes[:index] if type(each) is type(old)]
        others = [each for each in others if structural_hash(each) != structural_hash(old)]
        return (
            (name, address, bytes(ctypes.c_uint64(rng.choice(others).__chandle__())))
            if others
            else None
        )
    is_empty = isinstance(old, str) and not old
    if size == 16 and not is_empty and 0 < word(address).value % 2**32 < FIRST_OBJECT:
        address += 8  # what an Any holds: a number, or the first letter of a short string
    elif size > 8 or not isinstance(old, (int, float, tvm_ffi.dtype)):
        return None
    return name, address, bytes([ctypes.string_at(address, 1)[0] ^ 1])


def mutate_in_place(module: tvm.IRModule) -> None:
    found: dict[int, object] = {}
    collect(module, found)
    before = structural_hash(module)
    for _ in range(ROUNDS):
        while not (edit := choose_edit(list(found.values()))):
            pass
        name, address, new = edit
        old = ctypes.string_at(address, len(new))

        def write(data: bytes, address: int = address) -> tvm.IRModule:
            ctypes.memmove(address, data, len(data))
            return module

        verdict = "ignored" if structural_hash(write(new)) == before else "changed"
        write(old)
        run(f"{verdict}_{name}", module, lambda new=new, write=write: write(new))
        write(old)


# ---- Before that, in the module's JSON. ----

NUMBERS = {"kind", "data_alignment", "offset_factor", "iter_type", "ndim", "axis", "buffer_type"}


def edit_json(nodes: list[dict]) -> str | None:
    node = rng.choice(nodes)
    if not node.get("attrs"):
        return None
    name, old = rng.choice(sorted(node["attrs"].items()))
    if name == "dtype" and old.endswith("32"):
        node["attrs"][name] = old.replace("32", "64")
    elif old.isdigit() and (name in NUMBERS or (name == "value" and "Imm" in node["type_key"])):
        if "String" in node["type_key"]:
            return None
        node["attrs"][name] = str(int(old) ^ 1)
    elif name in ("a", "b", "extent", "min", "loop_var", "var") and old.isdigit():
        others = [
            i for i, each in enumerate(nodes) if each["type_key"] == "tir.Var" and i != int(old)
        ]
        if not others or nodes[int(old)]["type_key"] != "tir.Var":
            return None
        node["attrs"][name] = str(rng.choice(others))
    else:
        return None
    return f"{node['type_key']}.{name}"


def mutate_json(module: tvm.IRModule) -> None:
    text = tvm.ir.save_json(module)
    for _ in range(ROUNDS):
        graph = json.loads(text)
        while not (name := edit_json(graph["nodes"])):
            pass
        new = tvm.ir.load_json(json.dumps(graph))
        verdict = "ignored" if structural_hash(new) == structural_hash(module) else "changed"
        run(f"{verdict}_{name}", module, lambda new=new: new)


for make in reduction, network, lambda: relax.transform.LegalizeOps()(network()):
    run("unchanged_rebuilt", make(), make)
    (mutate_in_place if tvm_ffi else mutate_json)(make())
