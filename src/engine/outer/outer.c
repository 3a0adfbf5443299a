// Memory, registers and files from the debugger that irlens runs under.
#include "irlens/outer.h"
#include "../internal.h"

struct outer {
    struct irl_engine engine;
    struct irl_outer_line *line;
    cJSON *reply; // the latest
};

// Takes `arguments`. The body lasts until the next question.
static struct irl_error *ask(struct irl_engine *engine, const char *command, cJSON *arguments,
                             const cJSON **body)
{
    struct outer *outer = IRL_CONTAINER(engine, struct outer, engine);
    struct irl_outer_line *line = outer->line;
    IRL_AUTO_JSON *request = irl_dap_request(0, command, arguments);
    cJSON_Delete(outer->reply);
    outer->reply = !engine->lost && irl_dap_write(line->output, request, true)
                       ? irl_dap_receive(&line->reader, line->input, -1)
                       : NULL;
    engine->lost = !outer->reply;
    *body = irl_json_get(outer->reply, "body");
    if (engine->lost)
        return irl_error_create(IRL_ERROR_ENGINE_LOST, "GDB has gone");
    const char *failure = irl_json_string(outer->reply, "message");
    return failure ? irl_fail("%s", failure) : NULL;
}

static cJSON *with_string(const char *name, const char *text)
{
    cJSON *arguments = cJSON_CreateObject();
    irl_json_put_string(arguments, name, text);
    return arguments;
}

static cJSON *with_number(const char *name, int number)
{
    cJSON *arguments = cJSON_CreateObject();
    irl_json_put_int(arguments, name, number);
    return arguments;
}

static size_t take_bytes(const cJSON *body, uint8_t *into, size_t limit)
{
    return cJSON_IsString(body) ? irl_hex_decode(body->valuestring, into, limit) : 0;
}

static struct irl_error *outer_image(struct irl_engine *engine, struct irl_arena *arena,
                                     struct irl_image *ret)
{
    const cJSON *body;
    IRL_TRY(ask(engine, "image", NULL, &body));
    engine->pid = (pid_t)irl_json_int(body, "localPid", 0);
    engine->can_fork = engine->pid != 0;
    *ret = (struct irl_image){.entry = irl_json_address(body, "AT_ENTRY"),
                              .interpreter = irl_json_address(body, "AT_BASE"),
                              .path = irl_arena_strdup(arena, irl_json_string(body, "path"))};
    return NULL;
}

// Only the selected thread: to look at another, GDB would have to switch in the middle of a print.
static struct irl_error *outer_threads(struct irl_engine *engine, struct irl_arena *arena,
                                       irl_threads *into)
{
    IRL_PUSH(arena, into, {engine->thread, "selected"});
    return NULL;
}

static struct irl_error *read_register(struct irl_engine *engine, int thread, const char *name,
                                       uint8_t *into, size_t size)
{
    const cJSON *body;
    if (thread != engine->thread)
        return irl_fail("select thread %d in GDB first", thread);
    IRL_TRY(ask(engine, "register", with_string("name", name), &body));
    memset(into, 0, size);
    return take_bytes(body, into, size) ? NULL : irl_fail("GDB cannot read %s", name);
}

static struct irl_error *outer_registers(struct irl_engine *engine, int thread,
                                         struct irl_registers *ret)
{
    *ret = (struct irl_registers){0};
    for (unsigned i = 0; i < IRL_REGISTER_COUNT; i++)
        if (irl_succeeded(read_register(engine, thread, irl_arch.register_names[i],
                                        (uint8_t *)&ret->values[i], sizeof ret->values[i])))
            ret->known |= 1U << i;
    return NULL;
}

static struct irl_error *outer_vector(struct irl_engine *engine, int thread, unsigned number,
                                      uint8_t ret[IRL_VECTOR_SIZE])
{
    char name[8];
    return irl_arch_vector_name(number, name)
               ? read_register(engine, thread, name, ret, IRL_VECTOR_SIZE)
               : irl_fail("there is no register %u", number);
}

static size_t outer_read(struct irl_engine *engine, uint64_t address, size_t size, uint8_t *into)
{
    const cJSON *body;
    cJSON *arguments = with_number("size", (int)size);
    irl_json_put_address(arguments, "address", address);
    return irl_succeeded(ask(engine, "read", arguments, &body)) ? take_bytes(body, into, size) : 0;
}

static struct irl_error *outer_write(struct irl_engine *engine, uint64_t address, size_t size,
                                     const uint8_t *bytes)
{
    const cJSON *body;
    IRL_AUTO_BUF encoded = {0};
    irl_base64_encode(&encoded, bytes, size);
    cJSON *arguments = with_string("data", irl_buf_text(&encoded));
    irl_json_put_address(arguments, "address", address);
    return ask(engine, "write", arguments, &body);
}

static struct irl_error *outer_frames(struct irl_engine *engine, struct irl_arena *arena,
                                      int thread, int limit, irl_engine_frames *into)
{
    const cJSON *body;
    if (thread != engine->thread)
        return irl_fail("select thread %d in GDB first", thread);
    IRL_TRY(ask(engine, "frames", with_number("limit", limit), &body));
    IRL_JSON_EACH(frame, body)
        IRL_PUSH(arena, into,
                 {.pc = irl_json_address(frame, "pc"),
                  .function = irl_arena_strdup(arena, irl_json_string(frame, "function"))});
    return NULL;
}

// The place is always the frame that GDB's user has selected.
static struct irl_error *outer_evaluate(struct irl_engine *engine, struct irl_arena *arena,
                                        struct irl_engine_place place, const char *expression,
                                        struct irl_engine_value *ret)
{
    (void)place;
    const cJSON *body;
    IRL_TRY(ask(engine, "evaluate", with_string("expression", expression), &body));
    const char *text = irl_json_string(body, "text");
    *ret = (struct irl_engine_value){.text = irl_arena_strdup(arena, text ? text : ""),
                                     .type = irl_arena_strdup(arena, irl_json_string(body, "type")),
                                     .address = irl_json_address(body, "address")};
    return NULL;
}

static struct irl_error *outer_fetch(struct irl_engine *engine, const char *path, const char *local)
{
    const cJSON *body;
    cJSON *arguments = with_string("path", path);
    irl_json_put_string(arguments, "local", local);
    return ask(engine, "fetch", arguments, &body);
}

static void outer_destroy(struct irl_engine *engine)
{
    cJSON_Delete(IRL_CONTAINER(engine, struct outer, engine)->reply);
}

struct irl_error *irl_outer_create(const struct irl_engine_config *config, struct irl_engine **ret)
{
    static const struct irl_engine_ops ops = {.name = "GDB",
                                              .destroy = outer_destroy,
                                              .image = outer_image,
                                              .threads = outer_threads,
                                              .registers = outer_registers,
                                              .vector = outer_vector,
                                              .read = outer_read,
                                              .write = outer_write,
                                              .frames = outer_frames,
                                              .evaluate = outer_evaluate,
                                              .fetch = outer_fetch};
    struct outer *outer = irl_alloc(sizeof *outer);
    *outer = (struct outer){{.ops = &ops, .spare = true, .thread = 1}, config->outer};
    *ret = &outer->engine;
    return NULL;
}

void irl_outer_stopped(struct irl_engine *engine, int thread, unsigned libraries)
{
    engine->thread = thread;
    engine->libraries = libraries;
    irl_engine_post(engine, (struct irl_event){IRL_EVENT_STOPPED, .thread = thread});
}
