// The operations of a debugger that has taken over, under the native engine's ids.
#include "relay.h"

static struct irl_relay *relay_of(struct irl_engine *engine)
{
    return irl_native_of(engine)->relay;
}

static struct irl_engine *debugger_of(struct irl_engine *engine)
{
    struct irl_engine *debugger = relay_of(engine)->debugger;
    debugger->has_closed_library = engine->has_closed_library;
    return debugger;
}

// ---- Ids ----

static int find_theirs(const irl_id_pairs *pairs, int ours)
{
    IRL_EACH(pair, pairs)
        if (pair->ours == ours)
            return pair->theirs;
    return 0;
}

static int find_ours(const irl_id_pairs *pairs, int theirs)
{
    IRL_EACH(pair, pairs)
        if (pair->theirs == theirs)
            return pair->ours;
    return 0;
}

// A thread that the debugger does not have is one that it refuses.
static int their_thread(struct irl_engine *engine, int thread)
{
    int theirs = find_theirs(&relay_of(engine)->threads, thread);
    return theirs || !thread ? theirs : INT32_MAX;
}

static int our_thread(struct irl_engine *engine, int thread)
{
    irl_id_pairs *threads = &relay_of(engine)->threads;
    if (thread && !find_ours(threads, thread))
        IRL_PUSH(NULL, threads, {++irl_native_of(engine)->last_thread_id, thread});
    return find_ours(threads, thread);
}

static struct irl_engine_place their_place(struct irl_engine *engine, struct irl_engine_place place)
{
    return (struct irl_engine_place){their_thread(engine, place.thread), place.level};
}

// A breakpoint that the user has set by a command gets an id that no site has.
static void map_hits(const struct irl_relay *relay, struct irl_event *event)
{
    const struct irl_event theirs = *event;
    event->hit_count = 0;
    for (size_t i = 0; i < theirs.hit_count; i++) {
        IRL_EACH(site, &relay->sites)
            if (site->theirs == theirs.hits[i])
                irl_event_add_hit(event, site->ours);
        if (!find_ours(&relay->sites, theirs.hits[i]))
            irl_event_add_hit(event, -theirs.hits[i]);
    }
}

// ---- Operations that only pass through ----

static struct irl_error *relay_image(struct irl_engine *engine, struct irl_arena *arena,
                                     struct irl_image *ret)
{
    struct irl_engine *debugger = debugger_of(engine);
    return debugger->ops->image(debugger, arena, ret);
}

static struct irl_error *relay_threads(struct irl_engine *engine, struct irl_arena *arena,
                                       irl_threads *into)
{
    struct irl_engine *debugger = debugger_of(engine);
    IRL_TRY(debugger->ops->threads(debugger, arena, into));
    IRL_EACH(thread, into)
        thread->id = our_thread(engine, thread->id);
    return NULL;
}

static struct irl_error *relay_registers(struct irl_engine *engine, int thread,
                                         struct irl_registers *ret)
{
    struct irl_engine *debugger = debugger_of(engine);
    return debugger->ops->registers(debugger, their_thread(engine, thread), ret);
}

static struct irl_error *relay_vector(struct irl_engine *engine, int thread, unsigned number,
                                      uint8_t ret[IRL_VECTOR_SIZE])
{
    struct irl_engine *debugger = debugger_of(engine);
    return debugger->ops->vector(debugger, their_thread(engine, thread), number, ret);
}

static bool relay_signal_info(struct irl_engine *engine, int thread, struct irl_signal_info *ret)
{
    struct irl_engine *debugger = debugger_of(engine);
    return debugger->ops->signal_info(debugger, their_thread(engine, thread), ret);
}

static size_t relay_read(struct irl_engine *engine, uint64_t address, size_t size, uint8_t *into)
{
    struct irl_engine *debugger = debugger_of(engine);
    return debugger->ops->read(debugger, address, size, into);
}

static struct irl_error *relay_write(struct irl_engine *engine, uint64_t address, size_t size,
                                     const uint8_t *bytes)
{
    struct irl_engine *debugger = debugger_of(engine);
    return debugger->ops->write(debugger, address, size, bytes);
}

static struct irl_error *relay_set_register(struct irl_engine *engine, int thread, unsigned number,
                                            uint64_t value)
{
    struct irl_engine *debugger = debugger_of(engine);
    return debugger->ops->set_register(debugger, their_thread(engine, thread), number, value);
}

static struct irl_error *relay_interrupt(struct irl_engine *engine)
{
    struct irl_engine *debugger = debugger_of(engine);
    relay_of(engine)->interrupts++;
    return debugger->ops->interrupt(debugger);
}

static struct irl_error *relay_place_library(struct irl_engine *engine,
                                             const struct irl_library *library)
{
    struct irl_engine *debugger = debugger_of(engine);
    return debugger->ops->place_library(debugger, library);
}

static struct irl_error *relay_frames(struct irl_engine *engine, struct irl_arena *arena,
                                      int thread, int limit, irl_engine_frames *into)
{
    struct irl_engine *debugger = debugger_of(engine);
    return debugger->ops->frames(debugger, arena, their_thread(engine, thread), limit, into);
}

static struct irl_error *relay_locals(struct irl_engine *engine, struct irl_arena *arena,
                                      struct irl_engine_place place, irl_engine_values *into)
{
    struct irl_engine *debugger = debugger_of(engine);
    return debugger->ops->locals(debugger, arena, their_place(engine, place), into);
}

static struct irl_error *relay_children(struct irl_engine *engine, struct irl_arena *arena,
                                        const char *handle, irl_engine_values *into)
{
    struct irl_engine *debugger = debugger_of(engine);
    return debugger->ops->children(debugger, arena, handle, into);
}

static struct irl_error *relay_evaluate(struct irl_engine *engine, struct irl_arena *arena,
                                        struct irl_engine_place place, const char *expression,
                                        struct irl_engine_value *ret)
{
    struct irl_engine *debugger = debugger_of(engine);
    struct irl_error *error =
        debugger->ops->evaluate(debugger, arena, their_place(engine, place), expression, ret);
    engine->held_signals |= debugger->held_signals;
    debugger->held_signals = 0;
    return error;
}

static const char *relay_expand(struct irl_engine *engine, struct irl_arena *arena,
                                struct irl_engine_place place, const char *text)
{
    struct irl_engine *debugger = debugger_of(engine);
    return debugger->ops->expand(debugger, arena, their_place(engine, place), text);
}

static struct irl_error *relay_command(struct irl_engine *engine, struct irl_engine_place place,
                                       const char *command, struct irl_buf *output)
{
    struct irl_engine *debugger = debugger_of(engine);
    return debugger->ops->command(debugger, their_place(engine, place), command, output);
}

static struct irl_error *relay_disassemble(struct irl_engine *engine, struct irl_arena *arena,
                                           uint64_t start, uint64_t end, size_t count,
                                           irl_instructions *into)
{
    struct irl_engine *debugger = debugger_of(engine);
    return debugger->ops->disassemble(debugger, arena, start, end, count, into);
}

// ---- Sites ----

static struct irl_error *plant_as(struct irl_engine *engine, int id,
                                  const struct irl_site_spec *spec, struct irl_site *ret)
{
    struct irl_engine *debugger = debugger_of(engine);
    IRL_TRY(debugger->ops->plant(debugger, spec, ret));
    IRL_PUSH(NULL, &relay_of(engine)->sites, {id, ret->id});
    ret->id = id;
    return NULL;
}

static struct irl_error *relay_plant(struct irl_engine *engine, const struct irl_site_spec *spec,
                                     struct irl_site *ret)
{
    return plant_as(engine, ++irl_native_of(engine)->last_site_id, spec, ret);
}

static void relay_unplant(struct irl_engine *engine, int site)
{
    struct irl_engine *debugger = debugger_of(engine);
    irl_id_pairs *sites = &relay_of(engine)->sites;
    IRL_EACH(pair, sites)
        if (pair->ours == site) {
            debugger->ops->unplant(debugger, pair->theirs);
            IRL_REMOVE(sites, pair - sites->at);
            return;
        }
}

static void replant(struct irl_engine *engine, const struct irl_native_site *site)
{
    struct irl_site now = {site->site.id};
    if (!site->spec.name && !site->site.verified) // its memory has gone
        return;
    struct irl_error *error = plant_as(engine, site->site.id, &site->spec, &now);
    if (error)
        irl_engine_note(engine, "%s cannot keep a breakpoint: %s", engine->ops->name,
                        error->message);
    irl_error_destroy(error);
    if (site->spec.name && (now.verified != site->site.verified || now.line != site->site.line))
        irl_engine_post(engine, (struct irl_event){IRL_EVENT_SITE_CHANGED, .site = now});
}

// ---- What is left of the stop at which the debugger took over ----

static void send_signals(struct irl_engine *engine)
{
    IRL_EACH(signal, &relay_of(engine)->signals) {
        if (!signal->is_sent)
            irl_send_signal_again(engine->pid, signal->kernel_id, &signal->info);
        signal->is_sent = true;
    }
}

static bool is_shown_signal(struct irl_engine *engine, const struct irl_event *event)
{
    struct irl_relay *relay = relay_of(engine);
    struct irl_registers now;
    IRL_EACH(signal, &relay->signals) {
        if (signal->thread != event->thread || signal->info.si_signo != event->signal)
            continue;
        struct irl_owed_signal owed = *signal;
        IRL_REMOVE(&relay->signals, signal - relay->signals.at);
        return owed.is_shown && irl_succeeded(relay_registers(engine, owed.thread, &now)) &&
               now.values[irl_arch.pc] == owed.pc;
    }
    return false;
}

static bool has_moved(struct irl_engine *engine, const struct irl_thread_place *passed)
{
    struct irl_registers now;
    if (!irl_succeeded(relay_registers(engine, passed->thread, &now)))
        return true;
    return memcmp(now.values, passed->registers.values,
                  irl_arch.unwound_count * sizeof *now.values);
}

static bool had_site(struct irl_engine *engine, uint64_t address, int id)
{
    const struct irl_trap *trap = irl_trap_at(irl_native_of(engine), address);
    for (size_t i = 0; trap && i < trap->sites.count; i++)
        if (trap->sites.at[i].id == id)
            return true;
    return false;
}

// GDB counts a hit when a signal, such as the SIGCONT of the hand-over, finds a thread at a
// breakpoint. It tells of that at the next stop.
static void drop_hits_behind(struct irl_engine *engine, struct irl_event *event, uint64_t old_pc)
{
    struct irl_registers now;
    if (!irl_succeeded(relay_registers(engine, event->thread, &now)))
        return;
    for (size_t i = event->hit_count; i-- > 0;)
        if (event->cause == IRL_CAUSE_STEP ||
            (had_site(engine, old_pc, event->hits[i]) &&
             !had_site(engine, now.values[irl_arch.pc], event->hits[i])))
            event->hits[i] = event->hits[--event->hit_count];
}

// Whether the stop is one that has been told. From here on the debugger knows of it.
static bool is_told_again(struct irl_engine *engine, struct irl_event *event)
{
    struct irl_relay *relay = relay_of(engine);
    IRL_EACH(passed, &relay->passed)
        if (passed->thread == event->thread) {
            bool is_same = !has_moved(engine, passed);
            drop_hits_behind(engine, event, passed->registers.values[irl_arch.pc]);
            IRL_REMOVE(&relay->passed, passed - relay->passed.at);
            return is_same;
        }
    return false;
}

// LLDB gives the stop of its attach as the reason of each thread that has not run since.
static bool is_stop_of_attach(struct irl_engine *engine, const struct irl_event *event)
{
    struct irl_relay *relay = relay_of(engine);
    if (event->signal != SIGSTOP)
        return false;
    if (relay->interrupts) {
        relay->interrupts--;
        return false;
    }
    IRL_EACH(place, &relay->places)
        if (place->thread == event->thread)
            return !has_moved(engine, place);
    return false;
}

// The session does not show a stop at a breakpoint that has no hits, and steers a step on from it.
static void hide_if_left_over(struct irl_engine *engine, struct irl_event *event)
{
    struct irl_relay *relay = relay_of(engine);
    bool is_old = event->cause == IRL_CAUSE_SIGNAL
                      ? is_stop_of_attach(engine, event) || is_shown_signal(engine, event)
                      : is_told_again(engine, event) && event->cause == IRL_CAUSE_BREAKPOINT;
    if (is_old)
        *event = (struct irl_event){IRL_EVENT_STOPPED, event->thread, IRL_CAUSE_BREAKPOINT};
    if (event->cause == IRL_CAUSE_STEP && event->thread == relay->moved_thread)
        event->cause = IRL_CAUSE_BREAKPOINT;
    relay->moved_thread = 0;
}

// Without the hits of sites that have been removed since.
static void post_owed_hit(struct irl_engine *engine)
{
    struct irl_relay *relay = relay_of(engine);
    struct irl_event event = relay->owed_hits.at[0];
    struct irl_thread_place passed = {event.thread};
    IRL_REMOVE(&relay->owed_hits, 0);
    for (size_t i = event.hit_count; i-- > 0;)
        if (!find_theirs(&relay->sites, event.hits[i]))
            event.hits[i] = event.hits[--event.hit_count];
    if (irl_succeeded(relay_registers(engine, event.thread, &passed.registers)))
        IRL_PUSH(NULL, &relay->passed, passed);
    engine->thread = event.thread;
    irl_engine_post(engine, event);
}

// A thread that has passed its stop first moves by one instruction, so that a second hit at the
// same place cannot be a real one.
static struct irl_error *relay_resume(struct irl_engine *engine, enum irl_resume how, int thread)
{
    struct irl_relay *relay = relay_of(engine);
    struct irl_engine *debugger = debugger_of(engine);
    if (relay->owed_hits.count) {
        post_owed_hit(engine);
        return NULL;
    }
    send_signals(engine);
    IRL_EACH(passed, &relay->passed) {
        struct irl_registers now;
        if (!irl_succeeded(relay_registers(engine, passed->thread, &now)) ||
            now.values[irl_arch.pc] != passed->registers.values[irl_arch.pc])
            continue;
        passed->registers = now; // the user may have changed some
        how = IRL_RESUME_STEP_INSTRUCTION;
        thread = relay->moved_thread = passed->thread;
    }
    if (!relay->moved_thread)
        relay->passed.count = 0;
    return debugger->ops->resume(debugger, how, their_thread(engine, thread));
}

// ---- Events ----

// A debugger takes each SIGINT for Ctrl-C, and keeps it from the program.
static void choose_fate_of_sigint(struct irl_engine *engine, int thread)
{
    static const char *const gdbs[] = {"handle SIGINT nopass", "handle SIGINT pass"};
    static const char *const lldbs[] = {"process handle SIGINT -p false",
                                        "process handle SIGINT -p true"};
    struct irl_signal_info info;
    if (!relay_signal_info(engine, thread, &info))
        return;
    siginfo_t signal = {.si_signo = SIGINT, .si_code = info.code};
    bool passes = irl_native_passes_signal(irl_native_of(engine), &signal);
    IRL_AUTO_BUF output = {0};
    irl_error_destroy(relay_command(engine, (struct irl_engine_place){0},
                                    relay_of(engine)->is_lldb ? lldbs[passes] : gdbs[passes],
                                    &output));
}

static void relay_event(struct irl_engine *engine, struct irl_event event)
{
    struct irl_relay *relay = relay_of(engine);
    if (event.kind == IRL_EVENT_SITE_CHANGED || event.kind == IRL_EVENT_SITE_DELETED) {
        int theirs = event.site.id;
        IRL_EACH(site, &relay->sites) {
            event.site.id = site->ours;
            if (site->theirs == theirs)
                irl_engine_post(engine, event);
        }
        return;
    }
    event.thread = our_thread(engine, event.thread);
    if (event.kind == IRL_EVENT_STOPPED) {
        if (event.cause == IRL_CAUSE_SIGNAL && event.signal == SIGINT)
            choose_fate_of_sigint(engine, event.thread);
        map_hits(relay, &event);
        hide_if_left_over(engine, &event);
        engine->thread = event.thread;
    } else if (event.kind == IRL_EVENT_RUNNING) {
        relay->owed_hits.count = 0; // those threads stand at their breakpoints still
        send_signals(engine);
    }
    irl_engine_post(engine, event);
}

static void relay_poll(struct irl_engine *engine)
{
    struct irl_engine *debugger = debugger_of(engine);
    for (struct irl_event event; irl_engine_next_event(debugger, &event);)
        relay_event(engine, event);
    engine->lost = debugger->lost;
}

// ---- The start and the end ----

void irl_relay_destroy(struct irl_relay *relay)
{
    irl_engine_destroy(relay->debugger);
    free(relay->threads.at);
    free(relay->sites.at);
    free(relay->owed_hits.at);
    free(relay->signals.at);
    free(relay->places.at);
    free(relay->passed.at);
    free(relay);
}

static void relay_destroy(struct irl_engine *engine)
{
    struct irl_relay *relay = relay_of(engine);
    relay->debugger->spare = engine->spare;
    if (engine->spare)
        send_signals(engine);
    irl_relay_destroy(relay);
    irl_native_free(irl_native_of(engine));
}

static struct irl_engine_ops ops_over(const struct irl_engine_ops *theirs)
{
    return (struct irl_engine_ops){.name = theirs->name,
                                   .poll = relay_poll,
                                   .destroy = relay_destroy,
                                   .image = relay_image,
                                   .threads = relay_threads,
                                   .registers = relay_registers,
                                   .vector = relay_vector,
                                   .signal_info = relay_signal_info,
                                   .read = relay_read,
                                   .write = relay_write,
                                   .set_register = relay_set_register,
                                   .resume = relay_resume,
                                   .interrupt = relay_interrupt,
                                   .plant = relay_plant,
                                   .unplant = relay_unplant,
                                   .place_library = relay_place_library,
                                   .misses_abi_tags = theirs->misses_abi_tags,
                                   .misses_reloads = theirs->misses_reloads,
                                   .frames = relay_frames,
                                   .locals = relay_locals,
                                   .children = relay_children,
                                   .evaluate = relay_evaluate,
                                   .expand = theirs->expand ? relay_expand : NULL,
                                   .double_word = theirs->double_word,
                                   .command = relay_command,
                                   .disassemble = theirs->disassemble ? relay_disassemble : NULL};
}

void irl_relay_begin(struct irl_native *native, struct irl_relay *relay)
{
    struct irl_engine *engine = &native->engine, *debugger = relay->debugger;
    IRL_AUTO_ARENA arena = {0};
    irl_threads threads = {0};
    irl_error_destroy(debugger->ops->threads(debugger, &arena, &threads));
    IRL_EACH(theirs, &threads)
        IRL_EACH(ours, &native->threads)
            if ((*ours)->kernel_id == theirs->kernel_id && !(*ours)->is_gone)
                IRL_PUSH(NULL, &relay->threads, {(*ours)->id, theirs->id});
    for (size_t i = debugger->events.count; i-- > 0;)
        if (debugger->events.at[i].kind == IRL_EVENT_THREAD_STARTED)
            IRL_REMOVE(&debugger->events, i);
    relay->ops = ops_over(debugger->ops);
    native->relay = relay;
    engine->ops = &relay->ops;
    IRL_EACH(site, &native->sites)
        replant(engine, *site);
}
