// Calls into the program: how one is cut short, and what the user is told of that.
#include "internal.h"

#include <signal.h>

enum { UNWIND_TIMEOUT_MS = 1500, NUDGE_MS = 100 };

struct irl_error *irl_engine_call(struct irl_engine *engine, struct irl_engine_place place,
                                  uint64_t function, const uint64_t arguments[static 6],
                                  uint64_t *ret)
{
    if (engine->ops->call) {
        struct irl_arch_part word = {irl_arch.result, sizeof *ret};
        struct irl_arch_call call = {function, .result_parts = &word, .result_count = 1};
        memcpy(call.integers, arguments, sizeof call.integers);
        return engine->ops->call(engine, place.thread, &call, ret);
    }
    IRL_AUTO_ARENA arena = {0};
    IRL_AUTO_BUF text = {0};
    irl_buf_printf(&text, "((long(*)(long,long,long,long,long,long))%#" PRIx64 ")", function);
    for (size_t i = 0; i < IRL_COUNT(irl_arch.arguments); i++)
        irl_buf_printf(&text, "%c%" PRId64 "L", i ? ',' : '(', (int64_t)arguments[i]);
    irl_buf_putc(&text, ')');
    struct irl_engine_value result;
    IRL_TRY(engine->ops->evaluate(engine, &arena, place, text.data, &result));
    char *end;
    *ret = strtoull(result.text, &end, 0);
    if (end == result.text)
        return irl_fail("%s gave `%s` for a number", engine->ops->name, result.text);
    return NULL;
}

// A program may block SIGINT or wait for it, but SIGSTOP always reaches the thread that runs.
// @return whether SIGSTOP was sent.
static bool interrupt_call(struct irl_debugger *debugger)
{
    const struct irl_engine *engine = &debugger->engine;
    if (engine->local && irl_process_runs(engine->pid))
        return kill(engine->pid, SIGSTOP) == 0;
    if (debugger->takes_sigint)
        kill(irl_keeper_child(debugger->keeper), SIGINT);
    return false;
}

static void cut_short(struct irl_debugger *debugger, const bool *answered)
{
    const struct irl_engine *engine = &debugger->engine;
    bool sent = interrupt_call(debugger);
    for (uint64_t until = irl_now_ms() + UNWIND_TIMEOUT_MS;
         !*answered && !engine->lost && irl_now_ms() < until;) {
        irl_error_destroy(irl_debugger_await(debugger, answered, irl_now_ms() + NUDGE_MS, true));
        if (!*answered && !sent && engine->local && irl_process_runs(engine->pid))
            sent = interrupt_call(debugger); // the call has only just begun
    }
    if (sent && *answered && irl_process_pending(engine->pid) & irl_signal_bit(SIGSTOP))
        kill(engine->pid, SIGCONT); // the call returned first; this takes the signal back
}

struct irl_error *irl_debugger_await_call(struct irl_debugger *debugger, const bool *answered,
                                          uint64_t until)
{
    struct irl_error *error = irl_debugger_await(debugger, answered, until, false);
    if (error && debugger->engine.lost && debugger->engine.spare)
        irl_error_wrap(error, "if a call had begun, the program cannot return from it");
    if (!error || error->code != IRL_ERROR_CANCELLED)
        return error;
    cut_short(debugger, answered);
    if (irl_interrupted())
        return error;
    irl_error_destroy(error);
    if (*answered)
        return NULL;
    return irl_fail("%s did not answer within %d s", debugger->engine.ops->name,
                    IRL_CALL_TIMEOUT_MS / 1000);
}

void irl_engine_hold_signals(struct irl_engine *engine, uint64_t signals)
{
    // Those that a call brings on itself, and those that an engine passes on with no stop.
    static const int others[] = {SIGSTOP, SIGSEGV, SIGBUS,  SIGFPE,  SIGILL,    SIGTRAP,
                                 SIGABRT, SIGSYS,  SIGPIPE, SIGALRM, SIGVTALRM, SIGPROF,
                                 SIGCHLD, SIGCONT, SIGURG,  SIGIO,   SIGWINCH};
    for (size_t i = 0; i < IRL_COUNT(others); i++)
        signals &= ~irl_signal_bit(others[i]);
    if (engine->local)
        engine->held_signals |= signals;
}

static void add_cause(struct irl_buf *text, struct irl_engine *engine,
                      const struct irl_abandoned_call *call)
{
    if (call->timed_out) {
        irl_buf_printf(text, "did not return within %d s", IRL_CALL_TIMEOUT_MS / 1000);
        if (!engine->local || irl_process_status(engine->pid, "\nThreads:", 10) > 1)
            irl_buf_puts(text, " (the other threads stay stopped, and it may have needed one)");
    } else if (irl_interrupted()) {
        irl_buf_puts(text, "was cancelled");
    } else if (call->signal) {
        irl_buf_printf(text, "was stopped by %s", irl_signal_name(call->signal));
    } else if (call->threw) {
        irl_buf_puts(text, "threw an exception");
    } else {
        irl_buf_printf(text, "was stopped (%.*s)", (int)strcspn(call->words, "\n"), call->words);
    }
}

struct irl_error *irl_call_abandoned(struct irl_engine *engine,
                                     const struct irl_abandoned_call *call)
{
    // The engine drops the signal together with the call.
    if (call->signal)
        irl_engine_hold_signals(engine, irl_signal_bit(call->signal));
    IRL_AUTO_BUF text = {0};
    irl_buf_puts(&text, "the call ");
    add_cause(&text, engine, call);
    irl_buf_puts(&text, ", and was abandoned half done. The program may be damaged: what the call "
                        "changed stays changed, and the locks that it took stay taken");
    if (!irl_interrupted())
        return irl_fail("%s", text.data);
    irl_engine_note(engine, "%s", text.data); // a cancelled request has no message of its own
    return irl_error_create(IRL_ERROR_CANCELLED, "cancelled");
}

struct irl_error *irl_call_lost_thread(void)
{
    return irl_fail("the call ended its thread. The program may be damaged: what the call changed "
                    "stays changed, and the locks that the thread held stay taken");
}

void irl_engine_release_signals(struct irl_engine *engine)
{
    for (int signal = 1; signal < NSIG; signal++)
        if (engine->held_signals & irl_signal_bit(signal))
            kill(engine->pid, signal);
    engine->held_signals = 0;
}
