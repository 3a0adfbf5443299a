// The native engine and GDB run one threaded program side by side. Both get the same random steps,
// breakpoints and signals, and must show the same stops and values.
// $IRLENS_TEST_SEEDS is a range such as `1-200`, for a longer run.
#include "e2e.h"

#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOVES = 60, NATIVE = 0, GDB = 1, SIDES = 2 };
static const char source[] = "lockstep.cc", the_end[] = "the end";

struct run {
    const char *program;
    unsigned seed, random;
    struct dap *sides[SIDES];
    pid_t pids[SIDES];
    const char *stop; // on which the two have last agreed
    int signals_sent;
    bool has_ended;
    struct irl_buf history;
};

static unsigned pick(struct run *run, unsigned count)
{
    return (unsigned)rand_r(&run->random) % count;
}

static void agree(struct run *run, const char *what, const char *const texts[SIDES])
{
    cr_assert_str_eq(texts[NATIVE], texts[GDB], "%s, seed %u: %s\n%snative: %s\nGDB:    %s",
                     run->program, run->seed, what, irl_buf_text(&run->history), texts[NATIVE],
                     texts[GDB]);
}

// ---- What a stop shows ----

// Addresses are given from the start of their page, since the two may be loaded differently.
static const char *describe_stack(struct dap *dap)
{
    const char *text = "";
    IRL_JSON_EACH(frame, dap_frames(dap)) {
        uint64_t pc = irl_json_address(frame, "instructionPointerReference");
        text = FORMAT("%s %s:%d@%03" PRIx64, text, json_string_at(frame, "name"),
                      json_int_at(frame, "line"), pc % 0x1000);
        if (irl_equal(json_string_at(frame, "name"), "worker"))
            break;
    }
    return text;
}

static const char *describe_values(struct dap *dap)
{
    const char *text = FORMAT("total=%s sent=%s raised=%s", dap_value(dap, "::total"),
                              dap_value(dap, "::sent"), dap_value(dap, "::raised"));
    row_list locals = dap_locals(dap);
    IRL_EACH(row, &locals)
        text = FORMAT("%s %s=%s", text, row->name, mask_addresses(row->value));
    return text;
}

static bool is_in_source(struct dap *dap)
{
    return irl_ends_with(json_string_at(dap_frames(dap), "0.source.path"), source);
}

static const char *await_stop(struct dap *dap)
{
    if (!dap_stops_again(dap))
        return the_end;
    const cJSON *stop = dap_stopped(dap);
    return FORMAT("%s %s%s", json_string_at(stop, "reason"), json_string_at(stop, "text"),
                  describe_stack(dap));
}

// ---- Moves ----

// Only the native engine has hidden stops in the background, which must change nothing.
static void set_lines(struct run *run, const char *list)
{
    const char *placed[SIDES];
    const char *hidden = FORMAT("%s{\"line\": %d, \"condition\": \"round < 0\"}", *list ? ", " : "",
                                marker_line(source, "background"));
    for (int side = 0; side < SIDES; side++) {
        const cJSON *set = dap_set_breakpoints(run->sides[side], source, "[%s%s]", list,
                                               side == NATIVE ? hidden : "");
        placed[side] = "";
        IRL_JSON_EACH(breakpoint, set)
            if (side == GDB || breakpoint->next)
                placed[side] = FORMAT("%s %d", placed[side], json_int_at(breakpoint, "line"));
    }
    irl_buf_printf(&run->history, "lines [%s]\n", list);
    agree(run, "the breakpoints' lines differ", placed);
}

static void choose_lines(struct run *run)
{
    static const char *const extras[] = {"", "", "", ", \"condition\": \"::total % 2\"",
                                         ", \"hitCondition\": \"2\""};
    int first = marker_line(source, "first"), last = marker_line(source, "last");
    const char *list = "";
    for (unsigned count = pick(run, 4); count; count--) {
        int line = first + (int)pick(run, last - first);
        // A difference: GDB takes the cold part of a function for its prologue, and moves a
        // breakpoint that slides into it to the function's start.
        if (strstr(run->program, "gcc_O2") && abs(line - marker_line(source, "cold")) <= 2)
            continue;
        list = FORMAT("%s%s{\"line\": %d%s}", list, *list ? ", " : "", line,
                      extras[pick(run, IRL_COUNT(extras))]);
    }
    set_lines(run, list);
}

static void set_function(struct run *run, const char *name)
{
    const char *list = name ? FORMAT("{\"name\": \"%s\"}", name) : "";
    for (int side = 0; side < SIDES; side++)
        dap_ask(run->sides[side], "setFunctionBreakpoints", "{'breakpoints': [%s]}", list);
    irl_buf_printf(&run->history, "functions [%s]\n", list);
}

static void choose_function(struct run *run)
{
    static const char *const names[] = {NULL,    "work",  "descend", "halve",  "forward",
                                        "weigh", "risky", "guarded", "handler"};
    set_function(run, names[pick(run, IRL_COUNT(names))]);
}

static pid_t running_thread(struct run *run, int side)
{
    return (pid_t)strtol(dap_value(run->sides[side], "::running"), NULL, 10);
}

// Two of a kind that wait at once would become one.
static bool has_pending_signal(struct run *run, int signal)
{
    const char *status =
        read_file(FORMAT("/proc/%d/task/%d/status", run->pids[GDB], running_thread(run, GDB)));
    return strtoull(strstr(status, "SigPnd:") + strlen("SigPnd:"), NULL, 16) >> (signal - 1) & 1;
}

static void send_signal(struct run *run, int side, int signal)
{
    cr_assert_eq(syscall(SYS_tgkill, run->pids[side], running_thread(run, side), signal), 0);
}

// A difference: a signal that waits when a thread goes on arrives at once under GDB, and may arrive
// some instructions later under the native engine. So the program blocks these two but at certain
// calls. SIGUSR1 stops it, and SIGALRM is passed on in silence.
static void signal_both(struct run *run)
{
    int signal = pick(run, 2) ? SIGUSR1 : SIGALRM;
    if (!is_in_source(run->sides[GDB]) || has_pending_signal(run, signal))
        return;
    for (int side = 0; side < SIDES; side++)
        send_signal(run, side, signal);
    run->signals_sent++;
    irl_buf_printf(&run->history, "SIG%s\n", signal == SIGUSR1 ? "USR1" : "ALRM");
}

// This one is never blocked, and its handler does nothing. So it must change nothing.
static void disturb_native(struct run *run)
{
    send_signal(run, NATIVE, SIGWINCH);
    irl_buf_puts(&run->history, "SIGWINCH, for the native engine alone\n");
}

static void ask_to_resume(struct dap *dap, const char *command, const char *granularity)
{
    dap_ask(dap, command, "{'threadId': %d, 'granularity': '%s'}", dap->thread, granularity);
}

// A difference: optimised code mixes the instructions of an inlined call with its caller's. Where a
// step starts or ends in one, the two may disagree on whether that call has begun, and on which of
// its lines count. mix() is the only function that is inlined.
static bool is_excused(struct run *run, const char *const stops[SIDES])
{
    return strstr(run->program, "_O2") && irl_starts_with(stops[NATIVE], "step") &&
           irl_starts_with(stops[GDB], "step") &&
           (strstr(run->stop, " mix:") || strstr(stops[NATIVE], " mix:") ||
            strstr(stops[GDB], " mix:"));
}

// Brings both to the start of the next call of work().
static void meet_again(struct run *run, const char *stops[SIDES])
{
    irl_buf_printf(&run->history, "excused: %s, and %s\n", stops[NATIVE], stops[GDB]);

    set_lines(run, "");
    set_function(run, "work");
    for (int side = 0; side < SIDES; side++)
        do {
            ask_to_resume(run->sides[side], "continue", "line");
            stops[side] = await_stop(run->sides[side]);
        } while (irl_starts_with(stops[side], "exception"));
}

// @param at_statement Otherwise a variable may not have been stored yet, and shows what was there.
static void compare_stops(struct run *run, bool at_statement)
{
    const char *stops[SIDES] = {await_stop(run->sides[NATIVE]), await_stop(run->sides[GDB])};
    // A difference: where a step ends on a breakpoint, GDB may name only the step.
    if (irl_starts_with(stops[GDB], "step") && strstr(stops[NATIVE], "breakpoint "))
        stops[NATIVE] =
            FORMAT("step%s", strstr(stops[NATIVE], "breakpoint ") + strlen("breakpoint"));
    if (!irl_equal(stops[NATIVE], stops[GDB]) && is_excused(run, stops))
        meet_again(run, stops);
    agree(run, "the stops differ", stops);
    irl_buf_printf(&run->history, "  -> %s\n", stops[GDB]);
    run->stop = stops[GDB];
    run->has_ended = irl_equal(run->stop, the_end);
    if (run->has_ended || !at_statement || !is_in_source(run->sides[GDB]))
        return;
    const char *values[SIDES] = {describe_values(run->sides[NATIVE]),
                                 describe_values(run->sides[GDB])};
    agree(run, "the values differ", values);
}

static void resume(struct run *run, const char *command, const char *granularity)
{
    irl_buf_printf(&run->history, "%s by %s\n", command, granularity);
    for (int side = 0; side < SIDES; side++)
        ask_to_resume(run->sides[side], command, granularity);
    compare_stops(run, irl_equal(granularity, "line"));
}

static void make_move(struct run *run)
{
    static const char *const commands[] = {"next",   "next",   "next",    "stepIn",  "stepIn",
                                           "stepIn", "stepIn", "stepOut", "continue"};
    if (!pick(run, 6))
        choose_lines(run);
    if (!pick(run, 12))
        choose_function(run);
    if (!pick(run, 12))
        signal_both(run);
    if (!pick(run, 5))
        disturb_native(run);
    const char *command = commands[pick(run, IRL_COUNT(commands))];
    bool by_instruction = !pick(run, 6) && !irl_among(command, "stepOut continue");
    // Outside the source, what the threads do depends on their timing.
    struct dap *dap = run->sides[GDB];
    bool is_outermost = irl_equal(json_string_at(dap_frames(dap), "0.name"), "worker");
    if (!is_in_source(dap) || (is_outermost && irl_equal(command, "stepOut"))) {
        set_function(run, "work");
        resume(run, "continue", "line");
    } else {
        resume(run, command, by_instruction ? "instruction" : "line");
    }
}

// ---- A run ----

static void start(struct run *run)
{
    static const char *const engines[SIDES] = {"native", "gdb"};
    for (int side = 0; side < SIDES; side++) {
        run->sides[side] = dap_open();
        // GDB 13 itself hangs or crashes now and then if threads start while the program exits.
        dap_launch(run->sides[side], engines[side], run->program, "{'env': {%s}}",
                   side == NATIVE ? "\"BACKGROUND\": \"1\"" : "");
    }
    set_lines(run, "");
    set_function(run, "work");
    for (int side = 0; side < SIDES; side++) {
        dap_configured(run->sides[side]);
        run->pids[side] = json_int_at(dap_event(run->sides[side], "process"), "systemProcessId");
    }
    compare_stops(run, true);
}

// No signal was lost or given twice, and nothing else has changed what the program does.
static void finish(struct run *run)
{
    if (!run->has_ended) {
        set_lines(run, "");
        set_function(run, NULL);
    }
    while (!run->has_ended)
        resume(run, "continue", "line");
    struct outcome bare = RUN(program_path(run->program));
    const char *output = replace_all(bare.out, "sent 0", FORMAT("sent %d", run->signals_sent));
    for (int side = 0; side < SIDES; side++) {
        const char *what =
            FORMAT("%s, seed %u, %s", run->program, run->seed, side ? "GDB" : "native");
        expect_int(what, dap_exited(run->sides[side]), bare.status);
        expect_lines(what, dap_output(run->sides[side], "stdout"), output);
        dap_close(run->sides[side]);
    }
}

static void lockstep_with_gdb(const char *program)
{
    const char *seeds = getenv("IRLENS_TEST_SEEDS");
    char *end;
    unsigned first = strtoul(seeds ? seeds : "1", &end, 10);
    unsigned last = *end ? strtoul(end + 1, NULL, 10) : first;
    for (unsigned seed = first; seed <= last; seed++) {
        struct run run = {program, seed, seed, .stop = ""};
        start(&run);
        for (int i = 0; i < MOVES && !run.has_ended; i++)
            make_move(&run);
        finish(&run);
        irl_buf_deinit(&run.history);
    }
}

TestVariant(lockstep, with_gdb, gcc_O0, "lockstep_gcc_O0");
TestVariant(lockstep, with_gdb, gcc_O2, "lockstep_gcc_O2");
TestVariant(lockstep, with_gdb, clang_O0, "lockstep_clang_O0");
TestVariant(lockstep, with_gdb, clang_O2, "lockstep_clang_O2");
