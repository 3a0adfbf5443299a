// Times `irlens why` on IREE beside the bare compile, and takes what it holds for each op.
#include "measure.h"

#include <sys/wait.h>
#include <unistd.h>

enum { RUNS = 3, SCALE = 10, POLL_US = 2000, MEGABYTE = 1 << 20 };

// Each product has its own size, or IREE would compile just one.
static const char *products(int count)
{
    IRL_AUTO_BUF text = {0};
    for (int i = 0; i < count; i++) {
        const char *product =
            "func.func @f@(%a: tensor<8x#xf32>, %b: tensor<#x8xf32>, %c: tensor<8x8xf32>)\n"
            "    -> tensor<8x8xf32> {\n"
            "  %p = linalg.matmul ins(%a, %b : tensor<8x#xf32>, tensor<#x8xf32>)\n"
            "                     outs(%c : tensor<8x8xf32>) -> tensor<8x8xf32>\n"
            "  return %p : tensor<8x8xf32>\n"
            "}\n";
        product = replace_all(product, "#", FORMAT("%d", 32 * (i + 1)));
        irl_buf_puts(&text, replace_all(product, "@f@", FORMAT("@f%d", i)));
    }
    return write_file(FORMAT("%s/products.mlir", temp_dir()), text.data);
}

#define IREE(input)                                                                                \
    getenv("IRLENS_BENCH_IREE"), "--iree-hal-target-backends=llvm-cpu",                            \
        "--iree-llvmcpu-target-cpu=generic", "-o=/dev/null", input

struct cost {
    double ms, heap_bytes;
};

// The heap is that of the first process alone, without the files that it has mapped.
static struct cost cost_of(const char *const *command)
{
    struct cost cost = {now_ms()};
    pid_t child = spawn(command, -1, -1, -1);
    const char *path = FORMAT("/proc/%d/status", child);
    int status = 0;
    for (; waitpid(child, &status, WNOHANG) == 0; usleep(POLL_US)) {
        IRL_AUTO_BUF text = {0};
        irl_error_destroy(irl_read_file(path, MEGABYTE, &text));
        const char *field = strstr(irl_buf_text(&text), "RssAnon:");
        double bytes = field ? strtod(field + strlen("RssAnon:"), NULL) * 1024 : 0;
        cost.heap_bytes = IRL_MAX(cost.heap_bytes, bytes);
    }
    if (status)
        test_fail("%s failed", command[0]);
    cost.ms = now_ms() - cost.ms;
    return cost;
}

// The answer for a line that no op has says how many there were.
static double ops_made(const char *input)
{
    static const char before[] = "irlens: of the ";
    const char *words =
        strstr(RUN(irlens_path(), "why", "*", "--line=none:1", "--", IREE(input)).err, before);
    if (!words)
        test_fail("why did not count the ops");
    return strtod(words + strlen(before), NULL);
}

struct figures {
    double ops, heap_bytes;
};

static struct figures measure(int count)
{
    const char *input = products(count);
    struct figures figures = {ops_made(input)};
    const char *work = FORMAT("IREE, %d products, %.0f ops", count, figures.ops);
    for (int i = 0; i < RUNS; i++) {
        record(FORMAT("%s, ms", work), "bare", cost_of(ARGV(IREE(input))).ms);
        struct cost why = cost_of(ARGV(irlens_path(), "why", "vm.call", "--", IREE(input)));
        record(FORMAT("%s, ms", work), "why", why.ms);
        record(FORMAT("%s, heap, MB", work), "why", why.heap_bytes / MEGABYTE);
        figures.heap_bytes = why.heap_bytes;
    }
    return figures;
}

// Most of the heap is IREE's symbols, whatever the input. What an op costs shows in the growth.
int main(void)
{
    struct figures small = measure(2), large = measure(2 * SCALE);
    record("why: heap for each further op, bytes", adapter_names[IRLENS],
           (large.heap_bytes - small.heap_bytes) / (large.ops - small.ops));
    report();
    return 0;
}
