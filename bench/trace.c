// Times `irlens trace` beside the bare compiler and beside the compiler's own dump of its passes.
// $BENCH_PARTS may list some of its parts, as in "opt clang", and $BENCH_ROUNDS how often each is
// run.
#include "measure.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FUNCTIONS = 2000, POLL_US = 2000 };

static bool is_chosen(const char *part)
{
    const char *parts = getenv("BENCH_PARTS");
    return !parts || irl_among(part, parts);
}

static const char *many_functions(int count)
{
    IRL_AUTO_BUF text = {0};
    for (int i = 0; i < count; i++)
        irl_buf_printf(
            &text,
            "func.func @f%d(%%x: i32, %%n: index, %%m: memref<?xi32>) -> i32 {\n"
            "  %%c0 = arith.constant 0 : index\n"
            "  %%c1 = arith.constant 1 : index\n"
            "  %%zero = arith.constant 0 : i32\n"
            "  %%k = arith.constant %d : i32\n"
            "  %%a = arith.muli %%x, %%k : i32\n"
            "  %%b = arith.muli %%x, %%k : i32\n"
            "  %%c = arith.addi %%a, %%zero : i32\n"
            "  %%sum = scf.for %%i = %%c0 to %%n step %%c1 iter_args(%%s = %%c) -> i32 {\n"
            "    %%v = memref.load %%m[%%i] : memref<?xi32>\n"
            "    %%w = arith.muli %%v, %%b : i32\n"
            "    %%t = arith.addi %%s, %%w : i32\n"
            "    scf.yield %%t : i32\n"
            "  }\n"
            "  return %%sum : i32\n"
            "}\n",
            i, i + 2);
    return write_file(FORMAT("%s/many.mlir", temp_dir()), text.data);
}

static const char *const *joined(const char *const *first, const char *const *second)
{
    irl_strings words = {0};
    for (; *first; first++)
        IRL_PUSH(&test_arena, &words, *first);
    for (; *second; second++)
        IRL_PUSH(&test_arena, &words, *second);
    IRL_PUSH(&test_arena, &words, NULL);
    return words.at;
}

// All that it prints goes to a file, as a user's would.
static pid_t start(const char *const *command)
{
    static const char *log;
    if (!log)
        log = FORMAT("%s/log", temp_dir());
    int output = open(log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    pid_t child = spawn(command, -1, output, output);
    close(output);
    return child;
}

static void time_run(const char *work, const char *who, const char *const *command)
{
    double begin = now_ms();
    int status;
    if (waitpid(start(command), &status, 0) < 0 || status)
        test_fail("%s failed on %s", who, work);
    record(work, who, now_ms() - begin);
}

static void time_runs(const char *work, const char *const *compiler, bool from_memory_too)
{
    const char *irlens = irlens_path();
    time_run(work, "bare", compiler);
    time_run(work, "--mlir-print-ir-after-all",
             joined(compiler, ARGV("--mlir-print-ir-after-all")));
    time_run(work, "trace --diff", joined(ARGV(irlens, "trace", "--diff", "--"), compiler));
    if (from_memory_too)
        time_run(work, "trace --text memory",
                 joined(ARGV(irlens, "trace", "--text", "memory", "--"), compiler));
}

static void time_llvm_runs(const char *work, const char *const *compiler, const char *const *option)
{
    time_run(work, "bare", compiler);
    time_run(work, "-print-changed", joined(compiler, option));
    time_run(work, "trace --diff", joined(ARGV(irlens_path(), "trace", "--diff", "--"), compiler));
}

// Some of the C++ library, as clang hands it to the optimiser.
static void time_llvm(void)
{
    const char *dir = temp_dir();
    const char *source = write_file(
        FORMAT("%s/words.cc", dir),
        "#include <algorithm>\n#include <map>\n#include <string>\n#include <vector>\n"
        "int count(std::vector<std::string> words, std::map<std::string, int> &counts) {\n"
        "  std::sort(words.begin(), words.end());\n"
        "  for (auto &word : words) counts[word]++;\n"
        "  return counts.size();\n}\n");
    const char *input = FORMAT("%s/words.ll", dir);
    RUN("clang++-19", "-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", source, "-o",
        input);
    if (is_chosen("opt"))
        time_llvm_runs("opt -O2, a sort and a map, ms",
                       ARGV("opt-19", "-O2", "-disable-output", input), ARGV("-print-changed"));
    if (is_chosen("clang"))
        time_llvm_runs("clang -O2, the same, ms",
                       ARGV("clang++-19", "-O2", "-c", "-o", "/dev/null", source),
                       ARGV("-mllvm", "-print-changed"));
}

// What irlens itself has allocated, without the compiler and without the files that it has mapped.
static double heap_megabytes(pid_t pid)
{
    IRL_AUTO_BUF status = {0};
    irl_error_destroy(irl_read_file(FORMAT("/proc/%d/status", pid), 1 << 16, &status));
    const char *field = strstr(irl_buf_text(&status), "RssAnon:");
    return field ? strtod(field + strlen("RssAnon:"), NULL) / 1024 : 0;
}

static void measure_memory(const char *input, int rounds)
{
    const char *passes = "cse,canonicalize,sccp";
    for (int i = 1; i < rounds; i++)
        passes = FORMAT("%s,cse,canonicalize,sccp", passes);
    pid_t child = start(ARGV(irlens_path(), "trace", "--diff", "--", mlir_opt(), input,
                             FORMAT("--pass-pipeline=builtin.module(func.func(%s))", passes),
                             "-o=/dev/null"));
    double peak = 0;
    int status = 0;
    for (; waitpid(child, &status, WNOHANG) == 0; usleep(POLL_US)) {
        double now = heap_megabytes(child);
        peak = IRL_MAX(peak, now);
    }
    if (status)
        test_fail("trace failed");
    record(FORMAT("trace --diff: irlens's heap over %d passes, MB", 3 * rounds * FUNCTIONS),
           adapter_names[IRLENS], peak);
}

static void time_parts(const char *input)
{
    if (is_chosen("mlir"))
        time_runs(
            "mlir-opt, 2,000 functions, 6,001 passes, ms",
            ARGV(mlir_opt(), input, "-o=/dev/null",
                 "--pass-pipeline=builtin.module(func.func(cse,canonicalize,sccp),symbol-dce)"),
            true);
    if (is_chosen("iree"))
        time_runs("IREE, a product of matrices, ms",
                  ARGV(getenv("IRLENS_BENCH_IREE"), "--iree-hal-target-backends=llvm-cpu",
                       "--iree-llvmcpu-target-cpu=generic", source_path("compile_iree.mlir"),
                       "-o=/dev/null"),
                  false);
    if (is_chosen("opt") || is_chosen("clang"))
        time_llvm();
}

int main(void)
{
    const char *input = many_functions(FUNCTIONS), *rounds = getenv("BENCH_ROUNDS");
    for (long i = rounds ? strtol(rounds, NULL, 10) : 1; i > 0; i--)
        time_parts(input);
    if (is_chosen("memory")) {
        measure_memory(input, 1);
        measure_memory(input, 8);
    }
    report();
    return 0;
}
