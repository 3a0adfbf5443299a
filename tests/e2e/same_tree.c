// One stop of the real TVM program gives one tree, however irlens came to be looking at it.
#include "e2e.h"
#include "outside.h"

#define PROGRAM "tvm_current_gcc"
#define SOURCE "tvm_locals.cc"
#define MARKER "locals"

enum { DEPTH = 3 };

static void run_to_marker(struct dap *dap)
{
    dap_break_at(dap, SOURCE, MARKER);
    dap_configured(dap);
}

static void by_launch(struct dap *dap, const char *engine)
{
    dap_launch(dap, engine, PROGRAM, "{}");
    run_to_marker(dap);
}

static void by_pipe(struct dap *dap, const char *engine)
{
    dap_launch(dap, engine, PROGRAM, "{'remote': %s}", json_quote(stub_pipe(engine, PROGRAM)));
    run_to_marker(dap);
}

static void by_port(struct dap *dap, const char *engine)
{
    dap_attach(dap, engine, PROGRAM, "{'remote': '%s'}",
               irl_equal(engine, "gdb") ? stub_run(engine, PROGRAM)->address
                                        : lldb_server_start(PROGRAM));
    run_to_marker(dap);
}

static void by_pid(struct dap *dap, const char *engine)
{
    setenv("ORACLE", "1", true); // makes it write before it reaches the marker
    struct process process = process_start_blocked(ARGV(program_path(PROGRAM)));
    dap_attach(dap, engine, NULL, "{'pid': %d}", process.pid);
    run_to_marker(dap);
    process_drain(process);
}

static void by_core(struct dap *dap, const char *engine)
{
    dap_attach(dap, engine, PROGRAM, "{'coreFile': %s}",
               json_quote(core_from_gcore(PROGRAM, SOURCE, MARKER)));
    dap_configured(dap);
}

// Raw members include unions, which show an address as a number too.
static const char *without_raw_members(const char *tree)
{
    IRL_AUTO_BUF kept = {0};
    irl_strings lines = split(tree, '\n');
    size_t raw_indent = SIZE_MAX;
    IRL_EACH(line, &lines) {
        size_t indent = strspn(*line, " ");
        if (indent > raw_indent)
            continue;
        bool raw = irl_starts_with(*line + indent, "[raw]");
        raw_indent = raw ? indent : SIZE_MAX;
        irl_buf_printf(&kept, "%s\n", raw ? replace_all(*line, " = \\{.*", "") : *line);
    }
    return FORMAT("%s", irl_buf_text(&kept));
}

typedef void route_fn(struct dap *dap, const char *engine);

static const char *stop_seen(route_fn *route, const char *engine)
{
    AUTO_DAP *dap = dap_open();
    route(dap, engine);
    dap_stopped(dap);
    return FORMAT("%s:%d\n%s", dap_backtrace(dap), dap_line(dap),
                  without_raw_members(dap_tree(dap, dap_locals(dap), DEPTH)));
}

static void expect_same_tree(route_fn *route, const char *engine)
{
    const char *got = stop_seen(route, engine);
    cr_expect(strstr(got, " = BufferStore: B[i] = A[i * 4 + 1] + 1.5\n"), "no IR in: %.500s", got);
    expect_lines("against a launch under GDB", got, stop_seen(by_launch, "gdb"));
}

#define ROUTE(name, route, engine)                                                                 \
    Test(same_tree, name)                                                                          \
    {                                                                                              \
        expect_same_tree(route, engine);                                                           \
    }

ROUTE(launch_native, by_launch, "native")
ROUTE(launch_lldb, by_launch, "lldb")
ROUTE(pipe_gdb, by_pipe, "gdb")
ROUTE(pipe_lldb, by_pipe, "lldb")
ROUTE(port_gdb, by_port, "gdb")
ROUTE(port_lldb, by_port, "lldb")
ROUTE(attach_gdb, by_pid, "gdb")
ROUTE(attach_lldb, by_pid, "lldb")
ROUTE(core_built_in, by_core, NULL)
ROUTE(core_gdb, by_core, "gdb")
ROUTE(core_lldb, by_core, "lldb")
