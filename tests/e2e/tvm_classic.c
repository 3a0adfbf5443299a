// The text of what only classic TVM has.
#include "e2e.h"

Test(tvm_classic, statements_relay_and_tensors_have_their_text)
{
    static const struct expected_row rows[] = {
        {"let", "LetStmt: j: int32 = i + 1; B[i] = 1.5"},
        {"check", "AssertStmt: assert i < n, \"too far\"; B[i] = 1.5"},
        {"allocate", "Allocate: B.data = allocate([n], \"float32\", \"shared\"); B = "
                     "decl_buffer((n,), scope=\"shared\", data=B.data); B[i] = 1.5"},
        {"realize", "BufferRealize: with realize(B[0:n]): B[i] = 1.5"},
        {"B.data", "Var: B.data: handle(\"float32\", \"shared\")"},
        {"function", "PrimFunc: main(B: float32[n], n: int32)"},
        {"module", "IRModule: [fill]"},
        {"x", "Var: x: Tensor[(2, 3), float32]"},
        {"relu", "Call: nn.relu(x)"},
        {"cell", "RefWrite: ref_write(ref(x), ref_read(y))"},
        {"match", "Match: match x: case (y, _): y"},
        {"array", "NDArray: int16[2, 2] on cpu:0 = [[1, -2], [3, 4]]"},
        {"plain", "DLTensor: int16[2, 2] on cpu:0 = [[1, -2], [3, 4]]"},
        {"remote", "DLTensor: int16[2, 2] on cuda:1", NULL, "... byte_offset [note] [raw]"},
        {"broken", "<invalid: not a constructed tensor>"},
    };
    static const struct expected_row documents[] = {
        {"$ir(module)", "@ir_module\n"
                        "class Module:\n"
                        "    @prim_func\n"
                        "    def fill(B: Buffer((n,), \"float32\", scope=\"shared\"), n: int32):\n"
                        "        for j in range(n):\n"
                        "            with block(\"fill\"):\n"
                        "                i = axis.spatial(n, j)\n"
                        "                reads()\n"
                        "                writes(B[i])\n"
                        "                B[i] = 1.5"},
        {"$ir(doubled)",
         "@function\n"
         "def main(u: Tensor(ndim=2, dtype=\"float32\")) -> Tensor(ndim=2, dtype=\"float32\"):\n"
         "    w: Tensor(ndim=2, dtype=\"float32\") = add(u, u)\n"
         "    return w"},
        {"$ir(network)", "@function\n"
                         "def main(x: Tensor[(2, 3), float32]):\n"
                         "    let y = nn.relu(x)\n"
                         "    (x, y)[1]"},
    };
    AUTO_DAP *dap = dap_run_to("gdb", "tvm_classic_nodes", "tvm_classic_nodes.cc", "nodes");
    EXPECT_RESULTS(dap, "hover", rows);
    EXPECT_RESULTS(dap, "repl", documents);
}
