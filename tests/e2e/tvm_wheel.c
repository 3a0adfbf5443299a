// TVM with no debug info: the released wheel, from reflection alone.
#include "e2e.h"

static const char python[] = "/usr/bin/python3";

struct run {
    struct dap *dap;
    const char *folder, *root; // root: an expression for what the program stopped with
};

static void await_root(struct run *run)
{
    dap_configured(run->dap);
    dap_stopped(run->dap);
    run->root = FORMAT("$obj(%s)", read_file(FORMAT("%s/root", run->folder)));
}

// $IRLENS_TEST_WHEEL names another folder with TVM in it.
static struct run run_on_wheel(const char *script)
{
    struct run run = {dap_open(), temp_dir()};
    dap_launch(
        run.dap, "gdb", python,
        "{'args': ['-B', '%s', '%s'], 'env': {'PYTHONPATH': '%s', 'OPENBLAS_NUM_THREADS': '1'}}",
        source_path(script), run.folder, tvm_wheel_path());
    await_root(&run);
    return run;
}

static const char *value_named(const struct run *run, const char *name)
{
    return FORMAT("%s[\"%s\"]", run->root, name);
}

static const char *ir_of(const struct run *run, const char *expression)
{
    return dap_evaluate(run->dap, "repl", FORMAT("$ir(%s)", expression)).value;
}

// ---- Every field, against Python ----

struct walk {
    struct dap *dap;
    const cJSON *graph;
    struct irl_table seen;
    int fields;
};

static void expect_plain(struct row row, const char *want)
{
    const char *cut = strstr(row.value, "…\"");
    if (cut)
        cr_expect(!strncmp(row.value, want, cut - row.value), "%s is %s", row.evaluate_name,
                  row.value);
    else
        expect_text(row.evaluate_name, irl_equal(row.value, "None") ? "<null>" : row.value, want);
}

static void expect_object(struct walk *walk, struct row row, const char *address)
{
    const cJSON *object = irl_json_get(walk->graph, address),
                *children = json_at(object, "children");
    row_list rows = dap_children(walk->dap, row.reference);
    expect_match(row.evaluate_name, row_named(rows, "[raw]").value,
                 FORMAT("%s @%s, *", json_string_at(object, "key"), address));
    if (irl_table_get(&walk->seen, irl_hash_text(address)))
        return;
    irl_table_put(&walk->seen, irl_hash_text(address), walk);
    cr_assert_eq(rows.count, cJSON_GetArraySize(children) + 1U, "%s has %s", row.evaluate_name,
                 row_names(rows));
    const struct row *next = rows.at;
    IRL_JSON_EACH(want, children) {
        const char *name = json_string_at(want, "name"); // "" for an element
        struct row child = *name ? row_named(rows, name) : *next++;
        if (json_at(want, "object"))
            expect_object(walk, child, json_string_at(want, "object"));
        else
            expect_plain(child, json_string_at(want, "text"));
        walk->fields++;
    }
}

static void expect_modules(const struct run *run)
{
    static const char first[] =
        "@ir_module\n"
        "class Module:\n"
        "    @prim_func\n"
        "    def main(A: Buffer((16, 32), \"float32\"), B: Buffer((32, 8), \"float32\"), C: "
        "Buffer((16, 8), \"float32\")):\n"
        "        func_attr({*\"tirx.noalias\": True*})\n"
        "        with sblock(\"root\"):\n"
        "            reads()\n"
        "            writes()\n"
        "            for i in range(16):\n"
        "                for j in range(8):\n"
        "                    for k in range(32):\n"
        "                        with sblock(\"C\"):\n"
        "                            v_i = axis.spatial(16, i)\n"
        "                            v_j = axis.spatial(8, j)\n"
        "                            v_k = axis.reduce(32, k)\n"
        "                            reads(A[v_i, v_k], B[v_k, v_j])\n"
        "                            writes(C[v_i, v_j])\n"
        "                            with init():\n"
        "                                C[v_i, v_j] = 0.0\n"
        "                            C[v_i, v_j] = C[v_i, v_j] + A[v_i, v_k] * B[v_k, v_j]";
    static const char *const names[] = {"first", "lowered"};
    struct walk walk = {run->dap,
                        json_keep(cJSON_Parse(read_file(FORMAT("%s/graph", run->folder))))};
    for (size_t i = 0; i < IRL_COUNT(names); i++)
        expect_object(&walk, dap_evaluate(run->dap, "hover", value_named(run, names[i])),
                      json_string_at(walk.graph, names[i]));
    expect_int("objects", (long long)walk.seen.count, cJSON_GetArraySize(walk.graph) - 2);
    cr_expect_gt(walk.fields, 2000);
    irl_table_deinit(&walk.seen);
    expect_match("before the passes", ir_of(run, value_named(run, "first")), first);
    const char *lowered = ir_of(run, value_named(run, "lowered"));
    expect_match("lowered", lowered,
                 "*assert num_args == 3, (\"TypeError\", [*= decl_buffer(*for k in range(32):*");
    cr_expect_null(strstr(lowered, "span = "), "a node has no text in\n%s", lowered);
}

Test(tvm_wheel, a_compiled_module_is_what_python_reads_live_and_in_a_core)
{
    struct run run = run_on_wheel("wheel_compile.py");
    expect_modules(&run);
    dap_evaluate(run.dap, "repl", FORMAT("`gcore %s/core", run.folder));
    dap_close(run.dap);
    run.dap = dap_open();
    dap_launch(run.dap, NULL, python, "{'coreFile': '%s/core'}", run.folder);
    await_root(&run);
    expect_modules(&run);
    dap_close(run.dap);
}

// ---- Text ----

Test(tvm_wheel, random_expressions_parse_back)
{
    struct run run = run_on_wheel("wheel_round_trip.py");
    const char *all = value_named(&run, "expressions");
    long count = strtol(dap_value(run.dap, FORMAT("$len(%s)", all)), NULL, 10);
    IRL_AUTO_BUF texts = {0};
    for (long i = 0; i < count; i++)
        irl_buf_printf(&texts, "%s\n", ir_of(&run, FORMAT("%s[%ld]", all, i)));
    write_file(FORMAT("%s/texts", run.folder), irl_buf_text(&texts));
    dap_resume(run.dap, "continue");
    expect_int("exit code", dap_exited(run.dap), 0);
    expect_match("output", dap_output(run.dap, NULL), "*600 equal, of *");
    dap_close(run.dap);
}

static const struct expected_row nodes[] = {
    {"buffer", "Buffer: B: float32[n]", "ir.Var", "ty name span [raw]"},
    {"buffer.ty", "BufferType: float32[n]"},
    {"store.buffer.name", "\"B\""},
    {"store", "BufferStore: B[i] = 1.5"},
    {"twins", "Add: i + i_1 * i"},
    {"bind", "Bind: j: int32 = i + 1"},
    {"attr", "AttrStmt: with attr(i, \"pragma_unroll\", 1): B[i] = 1.5"},
    {"launch", "AttrStmt: with launch_thread(\"threadIdx.x\", 32) as tx: B[i] = 1.5"},
    {"assert", "AssertStmt: assert i < n, (\"ValueError\", [\"too far\"])"},
    {"alloc", "AllocBuffer: A = alloc_buffer((n, 4), \"float16\", scope=\"shared\")"},
    {"while", "While: while i < n: B[i] = 1.5; if i < n: break; else: continue"},
    {"return", "Return: return i * 2"},
    {"stepped", "For: for i in range(2, 2 + n, 4): B[i] = 1.5"},
    {"annotated", "For: for i in serial(n, annotations={\"a\": 1}): B[i] = 1.5"},
    {"bound", "For: for i in thread_binding(32, thread=\"threadIdx.x\"): B[i] = 1.5"},
    {"block", "SBlock: with sblock(\"update\", no_realize=True): i = axis.spatial(n); ..."},
    {"scope_id", "ScopeIdDefStmt: i, j = cta_id([n, 2])"},
    {"tile", "TilePrimitiveCall: tile.copy(A[i, 0:4], A[i, 0:4])"},
    {"extern", "Evaluate: call_extern(\"int32\", \"f\", i)"},
    {"te", "Tensor: Y: float32[n]"},
    {"te_op", "ComputeOp: Y[r] = reduce(comm_reducer(lambda x, y: x + y, [0.0]), source=[X[r, k]], "
              "axis=[k])"},
    {"module", "IRModule: [main, fill]"},
    {"module.functions[#1]", "PrimFunc: main(B: float32[n], i: int32)"},
    {"relax",
     "Function: main(x: Tensor((2, 3), dtype=\"float32\")) -> Tensor((2, 3), dtype=\"float32\")"},
    {"relax.attrs[\"global_symbol\"]", "\"main\""},
    {"summed", "Call: sum(x, axis=None, keepdims=False)"},
    {"span", "Span: model.py:3:5"},
    {"target", "Target: c, keys=[\"cpu\"]"},
    {"pass", "PrimFuncPass: tirx.RemoveNoOp"},
    {"pointer", "PointerType: handle(\"float32\", \"global\")"},
    {"derived", "TestCxxClassDerivedDerived: {v_i64 = -1, v_i32 = -2, v_f64 = 0.25, v_f32 = 0.5, "
                "v_str = \"text\", v_bool = true}"},
    {"every", "SchemaAllTypes: {v_bool = true, v_int = 7, v_float = 2.5, v_device = cuda:1, "
              "v_dtype = int8x4, v_string = \"more than seven\", v_bytes = \"a\\x00b\", v_opt_int "
              "= 5, v_opt_str = None, ..."},
    {"every.v_map_str_arr_int", "size=1 {\"k\": [3]}"},
    {"every.v_variant", "size=1 [4]"},
    {"every.v_opt_arr_variant", "size=2 [1, \"b\"]"},
    {"tile_class",
     "Tile: {name = \"t\", width = 3, ratio = 0.5, tight = true, limit = 9, nothing = None, inner "
     "= i}",
     "user.Tile"},
    {"future", "Add: {lhs = 1, rhs = 2}", "future.Add", "lhs rhs [note] [raw]"},
    {"tensor", "Tensor: float32[2, 3] on cpu:0 = [[0, 1, 2], [3, 4, 5]]", "ffi.Tensor",
     "dtype shape device strides ndim data byte_offset elements [raw]"},
    {"tensor.elements[1][2]", "5"},
    {"transposed", "Tensor: float32[3, 2] on cpu:0 = [[0, 3], [1, 4], [2, 5]]"},
    {"halves", "Tensor: float16[2] on cpu:0 = [0.5, -2]"},
    {"flags", "Tensor: bool[2] on cpu:0 = [true, false]"},
    {"function", "Function: <function at 0x? in libtvm_ffi.so>"},
    {"error", "Error: ValueError(\"no such axis\")", "ffi.Error", "kind message backtrace [raw]"},
    {"list", "size=3 [1, \"two\", None]"},
    {"dict", "size=1 {\"a\": 1.5}"},
    {"shape", "size=2 [2, 3]"},
    {"huge", "1267650600228229401496703205376"},
    {"huge_negative", "-18446744073709551616"},
};

static const struct expected_row documents[] = {
    {"te_op", "Y[r] = reduce(comm_reducer(lambda x, y: x + y, [0.0]), source=[X[r, k]], axis=[k])"},
    {"module",
     "@ir_module\n"
     "class Module:\n"
     "    @function\n"
     "    def main(x: Tensor((2, 3), dtype=\"float32\")) -> Tensor((2, 3), dtype=\"float32\"):\n"
     "        func_attr({\"global_symbol\": \"main\"})\n"
     "        with dataflow():\n"
     "            lv: Tensor((2, 3), dtype=\"float32\") = nn.softmax(x, axis=-1)\n"
     "            lv1: Tuple(Tensor((2, 3), dtype=\"float32\"), Tensor((), dtype=\"float32\")) = "
     "(lv, const(float32[] = 1.5))\n"
     "            gv: Tensor((2, 3), dtype=\"float32\") = lv1[0]\n"
     "        return gv\n"
     "\n"
     "    @prim_func\n"
     "    def fill(B: Buffer((n,), \"float32\"), i: int32):\n"
     "        B[i] = 1.5"},
    {"realize", "with sblock(\"update\"):\n"
                "    i = axis.spatial(n, n - 1)\n"
                "    j = axis.reduce((2, 6), 3)\n"
                "    where(n > 0)\n"
                "    reads(A[i, 0:4])\n"
                "    writes(B[i])\n"
                "    sblock_attr({\"unroll\": 2})\n"
                "    B = sblock_alloc_buffer((n,))\n"
                "    row = match_buffer(A[i, 0:4], (4,), \"float16\", scope=\"shared\")\n"
                "    with init():\n"
                "        evaluate(0)\n"
                "    B[i] = 1.5"},
};

// A path starts with the name that the program gave to a value.
static const char *expression_for(const struct run *run, const char *path)
{
    size_t length = strcspn(path, ".[");
    return FORMAT("%s%s", value_named(run, FORMAT("%.*s", (int)length, path)), path + length);
}

static void expect_extremes(const struct run *run)
{
    const char *deep = ir_of(run, value_named(run, "deep")),
               *shared = ir_of(run, value_named(run, "shared"));
    expect_int("a chain 100,000 deep", (long long)strlen(deep), 100000 * strlen("j - ()") - 1);
    expect_match("its end", deep, "j - (j - (*(j - i))*");
    cr_expect_lt(strlen(shared), 20000, "a sum of 2^200 terms has %zu characters", strlen(shared));
    expect_match("sharing", shared, "i + i + (i + i) + *<the same Add at 0x*>");
}

Test(tvm_wheel, each_kind_of_node_and_field_has_its_text)
{
    struct run run = run_on_wheel("wheel_nodes.py");
    for (size_t i = 0; i < IRL_COUNT(nodes); i++) {
        struct expected_row row = nodes[i];
        row.path = expression_for(&run, row.path);
        expect_results(run.dap, "hover", &row, 1);
    }
    for (size_t i = 0; i < IRL_COUNT(documents); i++)
        expect_lines(documents[i].path, ir_of(&run, expression_for(&run, documents[i].path)),
                     documents[i].value);
    expect_extremes(&run);
    dap_close(run.dap);
}

Test(tvm_wheel, beside_debug_info_a_member_has_its_reflected_name_too)
{
    AUTO_DAP *dap = dap_run_to("gdb", "tvm_current_gcc", "tvm_locals.cc", "locals");
    expect_text("x.name_hint", dap_value(dap, "x.name_hint"), "\"x\"");
    expect_text("x.name", dap_value(dap, "x.name"), "\"x\"");
}
