// What tests and benchmarks share: failure, text, JSON, paths and child processes.
// Each test is a process of its own, so whatever these return simply lives until it ends.
#pragma once

#include "irlens/protocol.h"

#include <sys/types.h>

/** Only a hang takes this long. */
enum { HANG_MS = 60000 };

extern struct irl_arena test_arena;

/** Ends the test. Each program defines it: e2e.c for Criterion, and the benchmark for itself. */
_Noreturn void test_fail(const char *format, ...) IRL_PRINTF(1);

// ---- Text and JSON ----

#define FORMAT(...) irl_arena_format(&test_arena, __VA_ARGS__)
/** @p text cut at each @p separator. Nothing follows a final separator. */
irl_strings split(const char *text, char separator);
/** @p text with each match of an extended regular expression replaced; \1 to \9 are its groups. */
const char *replace_all(const char *text, const char *pattern, const char *replacement);
/** @p text with every hexadecimal number written as `0x?`. */
const char *mask_addresses(const char *text);

/** Parses JSON. In @p format, but not in its arguments, ' stands for ". */
cJSON *json_parse(const char *format, ...) IRL_PRINTF(1);
cJSON *json_vparse(const char *format, va_list args);
/** Takes ownership of @p json until the test ends. */
cJSON *json_keep(cJSON *json);
const char *json_text(const cJSON *json);
/** @p text as a JSON string, quotes included. */
const char *json_quote(const char *text);
/** Follows a path such as "stackFrames.0.source.path". NULL if there is nothing there. */
cJSON *json_at(const cJSON *json, const char *path);
/** "" if there is no string at @p path. */
const char *json_string_at(const cJSON *json, const char *path);
/** -1 if there is no number at @p path. */
int json_int_at(const cJSON *json, const char *path);

// ---- Files ----

/** The program under test: the built one, or $IRLENS_TEST_BINARY. */
const char *irlens_path(void);
/** $IRLENS_TEST_GDB or $IRLENS_TEST_LLDB; NULL leaves the search to irlens. */
const char *engine_path(const char *engine);
/** $IRLENS_TEST_ENGINE, if it is set, in place of NULL. If it is "auto", of a debugger too. */
const char *engine_under_test(const char *engine);
/** A file of tests/programs in the build tree. An absolute path stays as it is. */
const char *program_path(const char *name);
/** A file of tests/programs in the source tree. An absolute path stays as it is. */
const char *source_path(const char *name);
/** @p name with the version of MLIR that is tested: $IRLENS_TEST_MLIR, or 19. */
const char *mlir_program(const char *name);
/** That version's stock mlir-opt, under $IRLENS_TEST_MLIR_PREFIX. */
const char *mlir_opt(void);
/** A folder that scripts/setup has installed. */
const char *cached_path(const char *name);
/** Where TVM's wheel is installed: $IRLENS_TEST_WHEEL, or the release that the tests pin. */
const char *tvm_wheel_path(void);
/** The line of source_path(@p source) that ends in `// STOP marker`. */
int marker_line(const char *source, const char *marker);
/** A new directory, removed when the test ends. */
const char *temp_dir(void);
const char *read_file(const char *path);
/** Returns @p path. */
const char *write_file(const char *path, const char *text);

// ---- Processes ----

#define ARGV(...) ((const char *const[]){__VA_ARGS__, NULL})

/** Starts a command, found on PATH. A descriptor of -1 stands for /dev/null. */
pid_t spawn(const char *const *argv, int input, int output, int errors);
/** Waits for a child, and gives its exit code or 128 plus its signal. A hang fails the test. */
int wait_for_exit(pid_t child);
/** Whether a process, a child or not, is gone or a zombie within @p timeout_ms. */
bool process_ends(pid_t pid, int timeout_ms);
typedef IRL_VEC(pid_t) pid_list;
/** The children of @p pid, their children, and so on. */
pid_list descendants(pid_t pid);

struct outcome {
    int status;
    const char *out, *err;
};
/** Runs a command to its end, with no input. */
struct outcome run_command(const char *const *argv);
#define RUN(...) run_command(ARGV(__VA_ARGS__))
