"""Variables that share a hint, and passes that stop in getpriority(). From release 0.19 on."""

import os

import tvm
from tvm import relax

tir = getattr(tvm, "tirx", None) or tvm.tir
A = tir.decl_buffer((16,), "float32", "A")


def store(index: object) -> object:
    return tir.BufferStore(A, tir.const(0, "float32"), [index])


def loops() -> object:
    outer, inner, later = (tir.Var("i", "int32") for _ in range(3))
    stores = tir.SeqStmt([store(outer * 4 + inner), store(inner * 4 + outer)])
    nest = tir.For(outer, 0, 4, 0, tir.For(inner, 0, 4, 0, stores))
    return tir.PrimFunc([A], tir.SeqStmt([nest, tir.For(later, 0, 9, 0, store(later))]))


def module() -> tvm.IRModule:
    tensor = (getattr(relax, "TensorStructInfo", None) or relax.TensorType)((16,), "float32")
    builder = relax.BlockBuilder()
    callee = builder.add_func(loops().with_attr("global_symbol", "fill"), "fill")
    builder.add_func(tir.PrimFunc([A], store(15)).with_attr("global_symbol", "last"), "last")
    for name in "first", "second":
        x, local = relax.Var("x", tensor), relax.Var("fill", tensor)
        with builder.function(name, [x]):
            call = builder.normalize(relax.call_tir(callee, (x,), tensor))
            builder.emit_normalized(relax.VarBinding(local, call))
            builder.emit_func_output(local)
    return builder.get()


def look(function: object, _module: tvm.IRModule, _context: object) -> object:
    print("at", function.attrs["global_symbol"], flush=True)
    os.getpriority(os.PRIO_PROCESS, 0)
    return function


held = module()
tvm.transform.module_pass(lambda mod, _: mod, opt_level=0, name="Look")(held)
tir.transform.prim_func_pass(look, opt_level=0, name="EachPrimFunc")(held)
relax.transform.function_pass(look, opt_level=0, name="EachFunction")(held)

grid = tir.decl_buffer((4, 4), "float32", "G")
call = tir.Evaluate(tir.call_extern("int32", "f", grid.data, tir.type_annotation("float16")))
body = tir.SeqStmt([tir.BufferStore(grid, tir.const(0, "float32"), [1, 2]), call])
tir.transform.FlattenBuffer()(tvm.IRModule({"main": tir.PrimFunc([grid], body)}))
