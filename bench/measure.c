#include "measure.h"

#include <fcntl.h>
#include <unistd.h>
#include <uv.h>

struct cell {
    const char *work, *who;
    IRL_VEC(double) samples;
};

const char *const adapter_names[ADAPTER_COUNT] = {"irlens", "GDB's DAP", "lldb-dap"};
static IRL_VEC(struct cell) cells;

void test_fail(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fprintf(stderr, "bench: %s\n", irl_arena_vformat(&test_arena, format, args));
    va_end(args);
    exit(1);
}

static const char *peer_path(const char *engine)
{
    if (!engine_path(engine))
        test_fail("set IRLENS_TEST_GDB and IRLENS_TEST_LLDB, as `make bench` does");
    return engine_path(engine);
}

struct dap *adapter_open(enum adapter adapter)
{
    // GDB loads libstdc++'s printers only from a folder that it trusts.
    struct dap *dap =
        adapter == IRLENS ? dap_spawn(ARGV(irlens_path()))
        : adapter == LLDB_DAP
            ? dap_spawn(ARGV(peer_path("lldb")))
            : dap_spawn(ARGV(peer_path("gdb"), "-nx", "-q", "-iex",
                             "add-auto-load-safe-path /usr/share/gdb", "-iex",
                             "add-auto-load-scripts-directory /usr/share/gdb/auto-load",
                             "--interpreter=dap"));
    dap_ask(dap, "initialize",
            "{'adapterID': 'bench', 'supportsVariablePaging': true, 'supportsVariableType': true, "
            "'linesStartAt1': true}");
    return dap;
}

void adapter_close(struct dap *dap)
{
    dap_send(dap, "disconnect", "{}");
    dap_hang_up(dap);
    wait_for_exit(dap->pid);
}

static double status_megabytes(pid_t pid, const char *key)
{
    const char *line = strstr(read_file(FORMAT("/proc/%d/status", pid)), key);
    return line ? strtod(line + strlen(key), NULL) * 1024 / 1e6 : 0;
}

double peak_megabytes(pid_t pid)
{
    double sum = status_megabytes(pid, "VmHWM:");
    pid_list others = descendants(pid);
    IRL_EACH(other, &others)
        sum += status_megabytes(*other, "VmHWM:");
    return sum;
}

double resident_megabytes(pid_t pid)
{
    return status_megabytes(pid, "VmRSS:");
}

double own_peak_megabytes(pid_t pid)
{
    return status_megabytes(pid, "VmHWM:");
}

void forget_peak(pid_t pid)
{
    write_file(FORMAT("/proc/%d/clear_refs", pid), "5");
}

void launch_long_ir(struct dap *dap, const char *shape, int count)
{
    dap_launch(dap, "native", "long_ir", "{'args': ['%s', '%d'], 'views': [%s]}", shape, count,
               json_quote(source_path("long_ir.json")));
    dap_break_at(dap, "long_ir.cc", "built");
    dap_configured(dap);
    dap_stopped(dap);
}

double now_ms(void)
{
    return (double)uv_hrtime() / 1e6;
}

void record(const char *work, const char *who, double value)
{
    size_t i = 0;
    while (i < cells.count &&
           !(irl_equal(cells.at[i].work, work) && irl_equal(cells.at[i].who, who)))
        i++;
    if (i == cells.count)
        IRL_PUSH(&test_arena, &cells, {work, who});
    IRL_PUSH(&test_arena, &cells.at[i].samples, value);
}

static int compare_doubles(const void *a, const void *b)
{
    return IRL_COMPARE(*(const double *)a, *(const double *)b);
}

static void print_cell(struct cell *cell, FILE *results)
{
    IRL_SORT(&cell->samples, compare_doubles);
    size_t count = cell->samples.count;
    const double *at = cell->samples.at;
    printf("  %-28s %10.2f   (%.2f to %.2f, n=%zu)\n", cell->who, at[count / 2], at[0],
           at[count - 1], count);
    if (results)
        fprintf(results, "%s\t%s\t%g\t%g\t%g\n", cell->work, cell->who, at[count / 2], at[0],
                at[count - 1]);
}

void report(void)
{
    const char *path = getenv("BENCH_RESULTS");
    FILE *results = path ? fopen(path, "ae") : NULL;
    IRL_AUTO_TABLE printed = {0};
    IRL_EACH(first, &cells) {
        if (irl_table_get(&printed, irl_hash_text(first->work)))
            continue;
        irl_table_put(&printed, irl_hash_text(first->work), first);
        printf("%s\n", first->work);
        IRL_EACH(cell, &cells)
            if (irl_equal(cell->work, first->work))
                print_cell(cell, results);
    }
    if (results)
        fclose(results);
}

struct bare_gdb bare_gdb_start(const char *program)
{
    int input[2], output[2];
    if (pipe2(input, O_CLOEXEC) || pipe2(output, O_CLOEXEC))
        test_fail("cannot make a pipe");
    pid_t pid =
        spawn(ARGV(peer_path("gdb"), "-nx", "-q", "--interpreter=mi3", program_path(program)),
              input[0], output[1], -1);
    close(input[0]);
    close(output[1]);
    return (struct bare_gdb){pid, fdopen(input[1], "w"), fdopen(output[0], "r")};
}

const char *bare_gdb_run(struct bare_gdb *gdb, const char *command, const char *until)
{
    fprintf(gdb->input, "%s\n", command);
    fflush(gdb->input);
    IRL_AUTO_FREE char *line = NULL;
    for (size_t size = 0;
         getline(&line, &size, gdb->output) > 0 && !irl_starts_with(line, "^error");)
        if (irl_starts_with(line, until))
            return irl_arena_strdup(&test_arena, line);
    test_fail("GDB did not answer %s: %s", command, line);
}

void bare_gdb_end(struct bare_gdb *gdb)
{
    fclose(gdb->input);
    wait_for_exit(gdb->pid);
    fclose(gdb->output);
}
