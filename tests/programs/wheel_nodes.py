"""Stops with a node of each kind, and a value of each kind that a field can have."""

import numpy as np
import tvm
import tvm_ffi
from tvm import ir, relax, s_tir, te, tirx
from tvm_ffi.dataclasses import py_class
from wheel_stop import stop

Values = dict[str, object]
i, j, n = (tirx.Var(name, "int32") for name in "ijn")
A = tirx.decl_buffer((n, 4), "float16", "A", scope="shared")
B = tirx.decl_buffer((n,), "float32", "B")
store = tirx.BufferStore(B, tirx.FloatImm("float32", 1.5), [i])


def span_of(start: object, extent: object) -> ir.Range:
    return ir.Range.from_min_extent(start, extent)


def statements() -> Values:
    blocks = s_tir if hasattr(s_tir, "SBlock") else tirx
    thread = tirx.IterVar(span_of(0, 32), tirx.Var("tx", "int32"), 1, "threadIdx.x")
    region = tirx.BufferRegion(A, [span_of(i, 1), span_of(0, 4)])
    row = tirx.decl_buffer((4,), "float16", "row", scope="shared")
    block = blocks.SBlock(
        [tirx.IterVar(span_of(0, n), i, 0), tirx.IterVar(span_of(2, 4), j, 2)],
        [region],
        [tirx.BufferRegion(B, [span_of(i, 1)])],
        "update",
        store,
        init=tirx.Evaluate(0),
        alloc_buffers=[B],
        match_buffers=[blocks.MatchBufferRegion(row, region)],
        annotations={"unroll": 2},
    )
    leave = tirx.IfThenElse(i < n, tirx.Break(), tirx.Continue())
    message = [tirx.stmt.StringImm("too far")]
    return {
        "buffer": B,
        "store": store,
        "twins": i + tirx.Var("i", "int32") * i,
        "bind": tirx.Bind(j, i + 1),
        "attr": tirx.AttrStmt(i, "pragma_unroll", 1, store),
        "launch": tirx.AttrStmt(thread, "thread_extent", 32, store),
        "assert": tirx.AssertStmt(i < n, tirx.stmt.StringImm("ValueError"), message),
        "alloc": tirx.AllocBuffer(A),
        "while": tirx.While(i < n, tirx.SeqStmt([store, leave])),
        "return": tirx.Return(i * 2),
        "stepped": tirx.For(i, 2, n, tirx.ForKind.SERIAL, store, step=tirx.IntImm("int32", 4)),
        "annotated": tirx.For(i, 0, n, tirx.ForKind.SERIAL, store, annotations={"a": 1}),
        "bound": tirx.For(i, 0, 32, tirx.ForKind.THREAD_BINDING, store, thread),
        "block": block,
        "realize": blocks.SBlockRealize([n - 1, 3], n > 0, block),
        "scope_id": tirx.ScopeIdDefStmt(tirx.ScopeIdDef([i, j], [n, 2], "kernel", "cta")),
        "tile": tirx.TilePrimitiveCall(region, region, op=ir.Op.get("tirx.tile.copy")),
        "extern": tirx.Evaluate(tirx.call_extern("int32", "f", i)),
    }


def tensor_expressions() -> Values:
    source = te.placeholder((n, 8), name="X")
    k = te.reduce_axis((0, 8), "k")
    total = te.compute((n,), lambda r: te.sum(source[r, k], axis=k), name="Y")
    return {"te": total, "te_op": total.op}


def relax_module() -> Values:
    builder = relax.BlockBuilder()
    x = relax.Var("x", relax.TensorType((2, 3), "float32"))
    with builder.function("main", [x]):
        with builder.dataflow():
            soft = builder.emit(relax.op.nn.softmax(x))
            pair = builder.emit(relax.Tuple([soft, relax.const(1.5)]))
            first = builder.emit_output(pair[0])
        builder.emit_func_output(first)
    module = builder.get()
    module["fill"] = tirx.PrimFunc([B, i], store)
    return {"summed": relax.op.sum(x), "module": module, "relax": module["main"]}


@py_class("user.Tile")
class Tile(tvm_ffi.Object):
    name: str
    width: int
    ratio: float
    tight: bool
    limit: int | None
    nothing: int | None
    inner: tvm_ffi.Object | None


@py_class("future.Add")
class FutureAdd(tvm_ffi.Object):
    lhs: int
    rhs: int


@tvm_ffi.register_object("testing.SchemaAllTypes")
class Every(tvm_ffi.Object):
    pass


def fields() -> Values:
    derived = tvm_ffi.get_global_func("ffi.MakeObjectFromPackedArgs")(
        "testing.TestCxxClassDerivedDerived",
        *("v_i64", -1, "v_i32", -2, "v_f64", 0.25, "v_f32", 0.5, "v_str", "text", "v_bool", True),
    )
    every = Every.make_with(7, 2.5, "more than seven")
    every.v_device, every.v_dtype = tvm_ffi.device("cuda", 1), tvm_ffi.dtype("int8x4")
    every.v_bool, every.v_bytes, every.v_opt_int, every.v_opt_str = True, b"a\0b", 5, None
    every.v_map_str_arr_int, every.v_variant, every.v_opt_arr_variant = {"k": [3]}, [4], [1, "b"]
    return {
        "derived": derived,
        "every": every,
        "tile_class": Tile("t", 3, 0.5, True, 9, None, i),
        "future": FutureAdd(1, 2),
    }


def runtime_values() -> Values:
    grid = np.arange(6, dtype="float32").reshape(2, 3)
    return {
        "tensor": tvm_ffi.from_dlpack(grid),
        "transposed": tvm_ffi.from_dlpack(grid.T),
        "halves": tvm_ffi.from_dlpack(np.array([0.5, -2], dtype="float16")),
        "flags": tvm_ffi.from_dlpack(np.array([True, False])),
        "function": tvm_ffi.get_global_func("ffi.Array"),
        "error": tvm_ffi.core.Error("ValueError", "no such axis", "somewhere"),
        "list": tvm_ffi.List([1, "two", None]),
        "dict": tvm_ffi.Dict({"a": 1.5}),
        "shape": tvm_ffi.Shape((2, 3)),
        "huge": 2**100,
        "huge_negative": -(2**64),
        "span": ir.Span(ir.SourceName("model.py"), 3, 4, 5, 6),
        "target": tvm.target.Target({"kind": "c", "keys": ["cpu"]}),
        "pass": tirx.transform.RemoveNoOp(),
        "pointer": ir.PointerType(ir.PrimType("float32"), "global"),
    }


def extremes() -> Values:
    deep = shared = i
    for _ in range(100_000):
        deep = tirx.Sub(j, deep)
    for _ in range(200):
        shared = tirx.Add(shared, shared)
    return {"deep": deep, "shared": shared}


stop(
    **statements(),
    **tensor_expressions(),
    **relax_module(),
    **fields(),
    **runtime_values(),
    **extremes(),
)
