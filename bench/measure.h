// What the benchmarks share: the adapters that are compared, and the table of results.
#pragma once

#include "client.h"

/** Where irlens runs on a debugger, that is its peer's: $IRLENS_TEST_GDB or $IRLENS_TEST_LLDB. */
enum adapter { IRLENS, GDB_DAP, LLDB_DAP, ADAPTER_COUNT };
extern const char *const adapter_names[ADAPTER_COUNT];

/** Starts and initialises an adapter, as a client that pages. */
struct dap *adapter_open(enum adapter adapter);
/** Ends it, however it takes that. */
void adapter_close(struct dap *dap);
/** The sum of the peak resident memory of @p pid and its descendants, in MB. */
double peak_megabytes(pid_t pid);
/** The memory that @p pid alone holds now. */
double resident_megabytes(pid_t pid);
/** The most that it has held since forget_peak(). */
double own_peak_megabytes(pid_t pid);
void forget_peak(pid_t pid);

/** Runs tests/programs/long_ir.cc to where it has built @p count nodes in a shape. */
void launch_long_ir(struct dap *dap, const char *shape, int count);

double now_ms(void);
/** Adds a sample to a cell of the table. @p work ends with its unit: "first Locals, ms". */
void record(const char *work, const char *who, double value);
/** Prints each cell's median and range, and adds them to the file $BENCH_RESULTS if that is set. */
void report(void);

/** GDB with no adapter, spoken to in MI: the floor for any adapter on it. */
struct bare_gdb {
    pid_t pid;
    FILE *input, *output;
};

struct bare_gdb bare_gdb_start(const char *program);
/** Sends a command, and reads up to the line that starts with @p until, which it gives. */
const char *bare_gdb_run(struct bare_gdb *gdb, const char *command, const char *until);
void bare_gdb_end(struct bare_gdb *gdb);
