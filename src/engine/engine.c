// Choosing an engine, and its queue of events.
#include "internal.h"

#include <ctype.h>
#include <elf.h>
#include <signal.h>

enum { NEWEST_LLDB = 40, OLDEST_LLDB = 18 };

char *irl_engine_find(const char *name)
{
    if (irl_equal(name, "gdb"))
        return irl_find_program("gdb");
    char *path = irl_find_program("lldb-dap");
    for (int version = NEWEST_LLDB; !path && version >= OLDEST_LLDB; version--) {
        IRL_AUTO_FREE char *versioned = irl_format("lldb-dap-%d", version);
        path = irl_find_program(versioned);
    }
    return path;
}

static bool names_no_debugger(const struct irl_engine_config *config)
{
    return !config->name || irl_among(config->name, "auto native");
}

struct irl_error *irl_debugger_locate(const struct irl_engine_config *config, bool *is_lldb,
                                      char **ret)
{
    bool automatic = names_no_debugger(config);
    *is_lldb = automatic ? config->path && strstr(irl_basename(config->path), "lldb")
                         : irl_equal(config->name, "lldb");
    if (!automatic && !*is_lldb && !irl_equal(config->name, "gdb"))
        return irl_fail("unknown engine \"%s\": use auto, native, gdb or lldb", config->name);
    if (config->path) {
        *ret = irl_find_program(config->path);
        return *ret ? NULL
                    : irl_fail("cannot find %s: enginePath %s is not a program",
                               *is_lldb ? "lldb-dap" : "gdb", config->path);
    }
    *ret = irl_engine_find(*is_lldb ? "lldb" : "gdb");
    if (!*ret && automatic) {
        *is_lldb = true;
        *ret = irl_engine_find("lldb");
    }
    const char *wanted = automatic ? "gdb or lldb-dap" : *is_lldb ? "lldb-dap" : "gdb";
    return *ret ? NULL : irl_fail("cannot find %s on PATH: install it, or set enginePath", wanted);
}

// The built-in engine looks at every core first, since it says best what is wrong with one. It
// also reads the memory: a debugger gives zeros for some of what a core leaves out.
static struct irl_error *create_over_core(struct irl_loop *loop, const char *path, bool is_lldb,
                                          const struct irl_engine_config *config,
                                          struct irl_engine **ret)
{
    struct irl_engine *core = NULL;
    IRL_TRY(irl_core_create(config, &core));
    IRL_AUTO_ARENA arena = {0};
    struct irl_image image = {0};
    irl_error_destroy(core->ops->image(core, &arena, &image));
    struct irl_engine_config named = *config;
    named.program = config->program ? config->program : image.path;
    struct irl_error *error = (is_lldb ? irl_lldb_create : irl_gdb_create)(loop, path, &named, ret);
    if (error || !image.entry) { // it has not read a core of another processor
        irl_engine_destroy(core);
        return error;
    }
    (*ret)->core = core;
    (*ret)->signal = core->signal;
    for (struct irl_event event; irl_engine_next_event(core, &event);)
        irl_engine_post(*ret, event);
    return NULL;
}

struct irl_error *irl_engine_create(struct irl_loop *loop, const struct irl_engine_config *config,
                                    struct irl_engine **ret)
{
    if (config->outer)
        return irl_outer_create(config, ret);
    if (config->core && !config->path && names_no_debugger(config))
        return irl_core_create(config, ret);
    bool is_lldb;
    IRL_AUTO_FREE char *path = NULL;
    IRL_TRY(irl_debugger_locate(config, &is_lldb, &path));
    if (config->follow_child && is_lldb)
        return irl_fail("followChild needs GDB: set engine to gdb, or attach to the child by pid");
    if (config->core)
        return create_over_core(loop, path, is_lldb, config, ret);
    if (config->pid && !config->launched)
        IRL_TRY(irl_attach_obstacle(config->pid));
    IRL_TRY((is_lldb ? irl_lldb_create : irl_gdb_create)(loop, path, config, ret));
    (*ret)->can_fork = (*ret)->local;
    irl_keeper_note_attach(((struct irl_debugger *)*ret)->keeper);
    if (irl_equal(config->name, "native"))
        irl_engine_note(*ret,
                        "the native engine runs only a program that it launches, and none "
                        "of its children, so this session uses %s",
                        (*ret)->ops->name);
    if (config->launched) // ends the stop that it waited in, which new threads would otherwise join
        kill(config->pid, SIGCONT);
    return NULL;
}

void irl_engine_destroy(struct irl_engine *engine)
{
    if (!engine)
        return;
    engine->ops->destroy(engine);
    irl_engine_release_signals(engine);
    irl_engine_destroy(engine->core);
    IRL_EACH(event, &engine->events)
        free(event->text);
    free(engine->events.at);
    free(engine);
}

struct irl_error *irl_engine_need_debugger(struct irl_engine *engine, const char *need)
{
    return engine->ops->hand_over ? engine->ops->hand_over(engine, need) : NULL;
}

void irl_engine_post(struct irl_engine *engine, struct irl_event event)
{
    IRL_PUSH(NULL, &engine->events, event);
}

void irl_engine_note(struct irl_engine *engine, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    irl_engine_post(engine, (struct irl_event){IRL_EVENT_NOTE, .text = irl_vformat(format, args)});
    va_end(args);
}

bool irl_engine_next_event(struct irl_engine *engine, struct irl_event *ret)
{
    if (!engine->events.count && engine->ops->poll)
        engine->ops->poll(engine);
    if (!engine->events.count)
        return false;
    *ret = engine->events.at[0];
    IRL_REMOVE(&engine->events, 0);
    return true;
}

bool irl_engine_notice_kill(struct irl_engine *engine)
{
    if (!engine->local || engine->lost || !irl_process_was_killed(engine->pid))
        return false;
    IRL_EACH(event, &engine->events)
        free(event->text);
    engine->events.count = 0;
    irl_engine_post(engine, (struct irl_event){IRL_EVENT_EXITED, .signal = SIGKILL});
    return true;
}

void irl_event_add_hit(struct irl_event *event, int site)
{
    for (size_t i = 0; i < event->hit_count; i++)
        if (event->hits[i] == site)
            return;
    if (event->hit_count < IRL_HIT_LIMIT)
        event->hits[event->hit_count++] = site;
}

bool irl_engine_fault_address(struct irl_engine *engine, int thread, int signal, uint64_t *ret)
{
    if (engine->core && engine->core->ops->signal_info)
        engine = engine->core;
    struct irl_signal_info info;
    if ((signal != SIGSEGV && signal != SIGBUS) || !engine->ops->signal_info ||
        !engine->ops->signal_info(engine, thread, &info))
        return false;
    // Lower codes are of signals that a process has sent. With SI_KERNEL the processor gave none.
    *ret = info.address;
    return info.code > 0 && info.code != SI_KERNEL;
}

const char *irl_signal_name(int signal)
{
    static _Thread_local char name[24];
    if (sigabbrev_np(signal))
        snprintf(name, sizeof name, "SIG%s", sigabbrev_np(signal));
    else
        snprintf(name, sizeof name, "SIG%d", signal);
    return name;
}

int irl_signal_number(const char *text)
{
    if (irl_starts_with(text, "SIGIO") && !irl_is_word_char(text[strlen("SIGIO")]))
        return SIGIO; // which the C library calls SIGPOLL
    if (irl_starts_with(text, "SIGRTMIN") || irl_starts_with(text, "SIGRTMAX"))
        return (strstr(text, "MIN") ? SIGRTMIN : SIGRTMAX) +
               (int)strtol(text + strlen("SIGRTMIN"), NULL, 10);
    for (int signal = 1; text && signal < NSIG; signal++) {
        const char *name = irl_signal_name(signal);
        if (irl_starts_with(text, name) && !irl_is_word_char(text[strlen(name)]))
            return signal;
    }
    return 0;
}

size_t irl_hex_decode(const char *hex, uint8_t *into, size_t limit)
{
    size_t count = 0;
    for (; count < limit && isxdigit((unsigned char)hex[0]) && isxdigit((unsigned char)hex[1]);
         hex += 2)
        into[count++] =
            ((hex[0] & 15) + (hex[0] >> 6) * 9) << 4 | ((hex[1] & 15) + (hex[1] >> 6) * 9);
    return count;
}

void irl_image_from_auxv(const void *auxv, size_t size, struct irl_image *ret)
{
    uint64_t pair[2];
    for (size_t at = 0; at + sizeof pair <= size; at += sizeof pair) {
        memcpy(pair, (const char *)auxv + at, sizeof pair);
        if (pair[0] == AT_ENTRY)
            ret->entry = pair[1];
        else if (pair[0] == AT_BASE)
            ret->interpreter = pair[1];
    }
}
