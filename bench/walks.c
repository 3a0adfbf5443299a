// The memory that $find and $ir take for each node: the rise of irlens's peak, over their number.
#include "measure.h"

enum { NODES = 500000, STATEMENTS = 150000, OPS = 300000 };

static void measure(struct dap *dap, const char *what, const char *root, const char *kind,
                    int nodes)
{
    const char *const walks[][2] = {{"$find", FORMAT("$len($find(%s, \"%s\"))", root, kind)},
                                    {"$ir", FORMAT("$len($ir(%s))", root)}};
    for (size_t i = 0; i < IRL_COUNT(walks); i++) {
        forget_peak(dap->pid);
        double before = resident_megabytes(dap->pid), begin = now_ms();
        const char *size = dap_value(dap, walks[i][1]);
        if (strtol(size, NULL, 10) < nodes)
            test_fail("%s of %s gives %s", walks[i][1], what, size);
        record(FORMAT("%s, bytes a node", what), walks[i][0],
               (own_peak_megabytes(dap->pid) - before) * 1e6 / nodes);
        record(FORMAT("%s, µs a node", what), walks[i][0], (now_ms() - begin) * 1e3 / nodes);
    }
    adapter_close(dap);
}

static struct dap *before_a_pass(const char *program, const char *arguments)
{
    struct dap *dap = adapter_open(IRLENS);
    dap_launch(dap, "native", program, "{'args': %s}", arguments);
    dap_ask(dap, "setFunctionBreakpoints", "{'breakpoints': [{'name': 'pass:*'}]}");
    dap_configured(dap);
    dap_stopped(dap);
    return dap;
}

static const char *write_long_function(void)
{
    IRL_AUTO_BUF text = {0};
    irl_buf_puts(&text, "func.func @long(%v0: i32) {\n");
    for (int i = 0; i < OPS; i++)
        irl_buf_printf(&text, "%%v%d = arith.xori %%v%d, %%v0 : i32\n", i + 1, i);
    irl_buf_puts(&text, "return\n}\n");
    return write_file(FORMAT("%s/long.mlir", temp_dir()), text.data);
}

int main(void)
{
    static const char *const shapes[] = {"chain", "tree", "wide", "listed", "linked", "formed"};
    for (size_t i = 0; i < IRL_COUNT(shapes); i++) {
        struct dap *dap = adapter_open(IRLENS);
        launch_long_ir(dap, shapes[i], NODES);
        measure(dap, FORMAT("a view file's IR, %s", shapes[i]), shapes[i], "*", NODES - 1);
    }
    measure(before_a_pass(mlir_opt(), FORMAT("[\"--cse\", %s]", json_quote(write_long_function()))),
            "MLIR", "$module", "*.*", OPS);
    setenv("PYTHONPATH", tvm_wheel_path(), true);
    const char *script = json_quote(SOURCE_DIR "/bench/programs/long_function.py");
    measure(before_a_pass("/usr/bin/python3", FORMAT("[%s, \"%d\"]", script, STATEMENTS)), "TVM",
            "$module", "*", 3 * STATEMENTS);
    report();
    return 0;
}
