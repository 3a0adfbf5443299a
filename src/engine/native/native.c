// The native engine: its start, its end, and what it tells of threads and memory.
#include "irlens/native.h"

#include "native.h"

enum { NAME_LIMIT = 64 };

// One that runs is stopped first, with all the others.
static struct irl_error *find_thread(struct irl_engine *engine, int id,
                                     struct irl_native_thread **ret)
{
    struct irl_native *native = irl_native_of(engine);
    *ret = id ? irl_native_thread(native, id) : NULL;
    if (*ret && *ret != native->current && !native->holds_all && native->current)
        irl_native_stop_others(engine);
    if (!*ret || (*ret)->is_gone)
        return irl_fail("there is no thread %d", id);
    if (!irl_thread_state(*ret))
        return irl_fail("thread %d has been killed, or is in a wait that cannot be interrupted",
                        id);
    return NULL;
}

// It is asked only where /proc does not tell, as for a 32-bit program.
static struct irl_error *native_image(struct irl_engine *engine, struct irl_arena *arena,
                                      struct irl_image *ret)
{
    IRL_TRY(irl_native_hand_over(engine, "this kind of program"));
    return engine->ops->image(engine, arena, ret);
}

static struct irl_error *native_threads(struct irl_engine *engine, struct irl_arena *arena,
                                        irl_threads *into)
{
    IRL_EACH(each, &irl_native_of(engine)->threads) {
        const struct irl_native_thread *thread = *each;
        if (thread->is_gone || thread->is_guest)
            continue;
        IRL_AUTO_BUF name = {0};
        const char *path =
            irl_arena_format(arena, "/proc/%d/task/%d/comm", engine->pid, thread->kernel_id);
        irl_error_destroy(irl_read_file(path, NAME_LIMIT, &name));
        irl_buf_truncate(&name, name.length - irl_ends_with(name.data, "\n"));
        IRL_PUSH(arena, into,
                 {thread->id,
                  irl_arena_format(arena, "%s #%d", name.length ? name.data : "Thread", thread->id),
                  thread->kernel_id});
    }
    return NULL;
}

static struct irl_error *native_registers(struct irl_engine *engine, int id,
                                          struct irl_registers *ret)
{
    struct irl_native_thread *thread;
    IRL_TRY(find_thread(engine, id, &thread));
    *ret = thread->state.registers;
    return NULL;
}

static struct irl_error *native_vector(struct irl_engine *engine, int id, unsigned number,
                                       uint8_t ret[IRL_VECTOR_SIZE])
{
    struct irl_native_thread *thread;
    IRL_TRY(find_thread(engine, id, &thread));
    return irl_tracing.read_vector(thread->kernel_id, number, ret)
               ? NULL
               : irl_fail("cannot read register %u", number);
}

static struct irl_error *native_set_register(struct irl_engine *engine, int id, unsigned number,
                                             uint64_t value)
{
    struct irl_native_thread *thread;
    IRL_TRY(find_thread(engine, id, &thread));
    thread->state.registers.values[number] = value;
    thread->state_changed = true;
    if (number == irl_arch.pc) {
        thread->state.system_call = -1;
        thread->state.restarts = false;
        engine->unbegun_depth = 1;
        irl_native_of(engine)->current_line = 0;
    }
    return NULL;
}

static bool native_signal_info(struct irl_engine *engine, int id, struct irl_signal_info *ret)
{
    const struct irl_native_thread *thread = irl_native_thread(irl_native_of(engine), id);
    if (!thread || !thread->news.signal.si_signo)
        return false;
    *ret = (struct irl_signal_info){thread->news.signal.si_code,
                                    (uintptr_t)thread->news.signal.si_addr};
    return true;
}

static size_t native_read(struct irl_engine *engine, uint64_t address, size_t size, uint8_t *into)
{
    return irl_native_read(irl_native_of(engine), address, size, into);
}

static struct irl_error *native_write(struct irl_engine *engine, uint64_t address, size_t size,
                                      const uint8_t *bytes)
{
    return irl_native_write(irl_native_of(engine), address, size, bytes)
               ? NULL
               : irl_fail("cannot write to the memory at %#" PRIx64, address);
}

static struct irl_error *native_call(struct irl_engine *engine, int id,
                                     const struct irl_arch_call *call, void *result)
{
    struct irl_native *native = irl_native_of(engine);
    struct irl_native_thread *thread;
    IRL_TRY(find_thread(engine, id, &thread));
    struct irl_error *error = irl_native_call(native, thread, call, result);
    if (!native->owes_stop && !native->ended)
        irl_native_follow_libraries(native, thread);
    return error;
}

static void native_destroy(struct irl_engine *engine)
{
    struct irl_native *native = irl_native_of(engine);
    if (engine->spare && !native->ended)
        irl_native_detach(native);
    else
        irl_native_kill(native);
    irl_native_free(native);
}

static const struct irl_engine_ops native_ops = {
    .name = "the native engine",
    .poll = irl_native_poll,
    .destroy = native_destroy,
    .image = native_image,
    .threads = native_threads,
    .registers = native_registers,
    .vector = native_vector,
    .signal_info = native_signal_info,
    .read = native_read,
    .write = native_write,
    .set_register = native_set_register,
    .resume = irl_native_resume,
    .interrupt = irl_native_interrupt,
    .stop_others = irl_native_stop_others,
    .plant = irl_native_plant,
    .unplant = irl_native_unplant,
    .use_target = irl_native_use_target,
    .counts_changes = true,
    .call = native_call,
    .hand_over = irl_native_hand_over,
};

bool irl_native_is_chosen(const struct irl_engine_config *config)
{
    if (!irl_tracing.is_available || !config->launched || config->follow_child)
        return false;
    bool is_automatic = !config->name || irl_equal(config->name, "auto");
    bool is_for_debugger = config->path || config->init_commands.count;
    return is_automatic ? !is_for_debugger : irl_equal(config->name, "native");
}

struct irl_error *irl_native_create(struct irl_loop *loop, const struct irl_engine_config *config,
                                    struct irl_engine **ret)
{
    bool is_lldb;
    IRL_AUTO_FREE char *debugger = NULL;
    if (config->path) // a mistake there is better found now than at a hand-over
        IRL_TRY(irl_debugger_locate(config, &is_lldb, &debugger));
    struct irl_native *native = irl_alloc(sizeof *native);
    *native = (struct irl_native){{&native_ops, config->pid, .local = true, .can_fork = true},
                                  loop,
                                  config,
                                  .memory = -1,
                                  .holds_all = true};
    struct irl_native_thread *thread = irl_native_add_thread(native, config->pid, false);
    if (!irl_native_seize(native, thread) || !irl_native_open_memory(native)) {
        struct irl_error *error = irl_attach_failure(config->pid, irl_fail("%m"));
        native->ended = true; // its keeper sees to that
        irl_engine_destroy(&native->engine);
        return error;
    }
    kill(config->pid, SIGCONT); // ends the stop that it waited in, which new threads would join
    thread->stop = IRL_STOPPED_BY_TRACER;
    native->scratch = irl_thread_pc(thread);
    native->current = thread;
    native->engine.thread = thread->id;
    *ret = &native->engine;
    return NULL;
}
