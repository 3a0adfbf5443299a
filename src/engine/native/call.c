// Calls in the program. The function returns to a trap, and the thread is then put back as it was.
#include "native.h"

struct call {
    struct irl_memory memory;
    struct irl_native *native;
    struct irl_native_thread *thread;
    uint64_t return_trap, return_sp;
    uint64_t exception, unhandled_trap; // the latest that it has thrown, and where that comes back
    siginfo_t deferred;                 // a signal that has come for the program meanwhile
    bool has_returned, is_abandoned;
    struct irl_abandoned_call why;
};

static bool write_stack(struct irl_memory *memory, uint64_t address, void *bytes, size_t size,
                        bool writing)
{
    return writing && irl_native_write(((struct call *)memory)->native, address, size, bytes);
}

static uint64_t find_throw_function(struct irl_native *native)
{
    if (native->throw_function || !native->target)
        return native->throw_function;
    IRL_EACH(module, &native->target->modules->loaded)
        if (!native->throw_function && !irl_module_needs(*module, "libgcc_s.so*") &&
            !irl_module_needs(*module, "libunwind.so*"))
            native->throw_function = irl_module_function(*module, "_Unwind_RaiseException");
    return native->throw_function;
}

// The function that throws returns only if nothing would catch the exception.
static void note_throw(struct call *call)
{
    struct irl_registers registers = call->thread->state.registers;
    uint64_t return_address = 0;
    call->exception = registers.values[irl_arch.arguments[0]];
    irl_native_read(call->native, irl_arch_leave_entry(&registers), sizeof return_address,
                    (uint8_t *)&return_address);
    irl_trap_release(call->native, call->unhandled_trap);
    call->unhandled_trap = irl_trap_use(call->native, return_address) ? return_address : 0;
}

static void on_arrival(struct call *call, struct irl_native_thread *thread)
{
    struct irl_native *native = call->native;
    uint64_t pc = irl_thread_pc(thread);
    thread->news.report = IRL_REPORT_NONE;
    thread->news.watch_hits = 0;
    thread->news.passed = pc;
    native->engine.libraries += pc == native->loader_trap;
    if (thread != call->thread || !pc)
        return;
    if (pc == call->return_trap)
        call->has_returned = thread->state.registers.values[irl_arch.sp] == call->return_sp;
    else if (pc == call->unhandled_trap)
        call->is_abandoned = call->why.threw = true;
    else if (pc == native->throw_function)
        note_throw(call);
}

static bool is_from_outside(const struct irl_native *native, const siginfo_t *signal)
{
    if (signal->si_code == SI_TIMER)
        return true;
    if (signal->si_code <= 0)
        return signal->si_pid != native->engine.pid;
    return signal->si_signo != SIGSEGV && signal->si_signo != SIGBUS &&
           signal->si_signo != SIGILL && signal->si_signo != SIGFPE &&
           signal->si_signo != SIGTRAP && signal->si_signo != SIGSYS;
}

static void hold_signal(struct irl_native *native, const siginfo_t *signal)
{
    if (signal->si_signo)
        native->engine.held_signals |= irl_signal_bit(signal->si_signo);
}

// The program gets one from outside when it resumes. One that the call has brought on ends it.
static void on_signal(struct call *call)
{
    struct irl_thread_news *news = &call->thread->news;
    if (!is_from_outside(call->native, &news->signal)) {
        call->is_abandoned = true;
        call->why.signal = news->signal.si_signo;
    } else if (call->deferred.si_signo) {
        hold_signal(call->native, &news->signal);
    } else {
        call->deferred = news->signal;
    }
    news->signal.si_signo = 0;
    news->report = IRL_REPORT_NONE;
}

static void take_reports(struct call *call)
{
    IRL_EACH(each, &call->native->threads) {
        struct irl_native_thread *thread = *each;
        if (!thread->in_call || thread->stop == IRL_RUNS)
            continue;
        if (thread->news.report == IRL_REPORT_ARRIVAL)
            on_arrival(call, thread);
        else if (thread->news.report == IRL_REPORT_SIGNAL && thread == call->thread)
            on_signal(call);
    }
}

// @p thread is no longer in the call once it has run another executable.
static void run_call(struct call *call)
{
    struct irl_native_thread *thread = call->thread;
    uint64_t until = irl_now_ms() + IRL_CALL_TIMEOUT_MS;
    while (!call->has_returned && !call->is_abandoned && !thread->is_gone && thread->in_call) {
        call->why.timed_out = irl_now_ms() >= until;
        if (call->why.timed_out || irl_interrupted()) {
            call->is_abandoned = true;
            thread->in_call = false;
            bool has_stopped = irl_native_stop_thread(call->native, thread);
            thread->in_call = thread->news.report != IRL_REPORT_EXEC;
            if (has_stopped)
                take_reports(call);
            return;
        }
        irl_native_wait(call->native);
        take_reports(call);
    }
}

static void read_result(struct irl_native_thread *thread, const struct irl_arch_call *spec,
                        uint8_t *result)
{
    for (size_t i = 0; i < spec->result_count; i++) {
        const struct irl_arch_part *part = &spec->result_parts[i];
        uint8_t bytes[IRL_VECTOR_SIZE] = {0};
        if (part->number < irl_arch.unwound_count)
            memcpy(bytes, &thread->state.registers.values[part->number], sizeof(uint64_t));
        else
            irl_tracing.read_vector(thread->kernel_id, part->number, bytes);
        result = mempcpy(result, bytes, part->size);
    }
}

static bool start(struct call *call, const struct irl_arch_call *spec)
{
    struct irl_native_thread *thread = call->thread;
    call->return_sp = irl_tracing.begin_call(thread->kernel_id, &thread->state, &call->memory, spec,
                                             call->return_trap);
    thread->state_changed = thread->in_call = true;
    thread->steps_once = call->has_returned = call->is_abandoned = false;
    thread->news = (struct irl_thread_news){0};
    return call->return_sp != 0;
}

// Otherwise the C++ runtime would count it as in flight for ever.
static void catch_exception(const struct call *thrower)
{
    static const char *const functions[] = {"__cxa_begin_catch", "__cxa_end_catch"};
    struct call call = {thrower->memory, thrower->native, thrower->thread, thrower->return_trap};
    for (size_t i = 0; i < IRL_COUNT(functions) && !call.is_abandoned; i++) {
        struct irl_arch_call spec = {
            irl_modules_function(call.native->target->modules, functions[i]), {thrower->exception}};
        if (!spec.function || !irl_thread_state(call.thread) || !start(&call, &spec))
            break;
        run_call(&call);
    }
    hold_signal(call.native, &call.deferred);
}

static struct irl_error *lose_thread(struct irl_native *native)
{
    for (uint64_t until = irl_now_ms() + IRL_CALL_TIMEOUT_MS;
         (native->is_dying || !irl_native_thread(native, 0)) && !native->ended &&
         irl_now_ms() < until;)
        irl_native_wait(native);
    if (native->ended)
        return irl_fail("the program ended during the call");
    native->owes_stop = true;
    return irl_call_lost_thread();
}

// Threads that it has started stop with the others.
static void end_call(struct call *call, uint64_t throw_trap)
{
    struct irl_native *native = call->native;
    irl_trap_release(native, call->unhandled_trap);
    irl_trap_release(native, throw_trap);
    irl_trap_release(native, call->return_trap);
    IRL_EACH(thread, &native->threads)
        (*thread)->in_call = false;
    if (native->holds_all)
        irl_native_stop_all(native);
}

static void restore(struct call *call, const struct irl_native_thread *saved)
{
    struct irl_native_thread *thread = call->thread;
    hold_signal(call->native, &thread->news.signal);
    thread->state = saved->state;
    thread->has_state = thread->state_changed = true;
    thread->steps_once = saved->steps_once;
    thread->news = saved->news;
    if (thread->news.report || thread->news.signal.si_signo)
        hold_signal(call->native, &call->deferred);
    else if (call->deferred.si_signo)
        irl_native_take_signal(call->native, thread, &call->deferred);
}

struct irl_error *irl_native_call(struct irl_native *native, struct irl_native_thread *thread,
                                  const struct irl_arch_call *spec, void *result)
{
    struct irl_vector_state vectors;
    struct call call = {{write_stack}, native, thread, native->scratch + IRL_SCRATCH_BYTES + 1};
    if (!irl_thread_state(thread) || !irl_tracing.save_vectors(thread->kernel_id, &vectors) ||
        !irl_trap_use(native, call.return_trap))
        return irl_fail("cannot prepare a call: %m");
    uint64_t throw_trap = find_throw_function(native);
    if (!irl_trap_use(native, throw_trap))
        throw_trap = 0;
    const struct irl_native_thread saved = *thread;
    bool has_started = start(&call, spec);
    if (has_started)
        run_call(&call);
    if (call.has_returned)
        read_result(thread, spec, result);
    else if (call.why.threw)
        catch_exception(&call);
    end_call(&call, throw_trap);
    if (thread->is_gone)
        return lose_thread(native);
    if (thread->news.report == IRL_REPORT_EXEC) {
        native->owes_stop = true;
        return irl_fail("the call has run another executable");
    }
    if (thread->stop == IRL_RUNS)
        return irl_fail("the call cannot be stopped, and the program cannot return from it");
    irl_tracing.restore_vectors(thread->kernel_id, &vectors);
    restore(&call, &saved);
    if (!has_started)
        return irl_fail("the thread's stack has no room for a call");
    return call.has_returned ? NULL : irl_call_abandoned(&native->engine, &call.why);
}
