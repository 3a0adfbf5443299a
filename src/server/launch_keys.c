// The keys of a launch configuration. Unknown ones are ignored, since editors add their own, but
// one that is close to a real key gets a warning.
#include "server.h"

enum { DEFAULT_COMPARING_MS = 10000 };

struct reader {
    struct irl_arena *arena;
    const cJSON *arguments;
    struct irl_error *error; // the first
    irl_strings known;       // the keys that have been asked for
    irl_strings warnings;
};

static void refuse(struct reader *reader, const char *key, const char *wanted)
{
    if (!reader->error)
        reader->error = irl_fail("the launch key `%s` must be %s", key, wanted);
}

// Which of @p known is meant, if at most about a quarter of its letters are wrong; or NULL.
static const char *intended_key(const char *given, const irl_strings *known)
{
    const char *closest = NULL;
    size_t least = SIZE_MAX;
    IRL_EACH(key, known) {
        size_t distance = irl_edit_distance(given, *key);
        if (distance < least && distance <= (strlen(*key) + 1) / 4) {
            closest = *key;
            least = distance;
        }
    }
    return closest;
}

static void warn_of_misspellings(struct reader *reader, const cJSON *object,
                                 const irl_strings *known, const char *where)
{
    IRL_JSON_EACH(item, object) {
        // An editor's own keys may be as close as `id` is to `pid`, or `__history` to `history`.
        if (!item->string || irl_equal(item->string, "id") || irl_starts_with(item->string, "__"))
            continue;
        const char *meant = intended_key(item->string, known);
        if (meant && !cJSON_GetObjectItemCaseSensitive(object, meant))
            IRL_PUSH(reader->arena, &reader->warnings,
                     irl_arena_format(reader->arena,
                                      "the key `%s` in %s is ignored; the closest is `%s`",
                                      item->string, where, meant));
    }
}

static const cJSON *ask_for(struct reader *reader, const char *key)
{
    IRL_PUSH(reader->arena, &reader->known, key);
    return irl_json_get(reader->arguments, key);
}

// An editor's macro that has no value leaves an empty string.
static const cJSON *item_of(struct reader *reader, const char *key)
{
    const cJSON *item = ask_for(reader, key);
    return cJSON_IsString(item) && !*item->valuestring ? NULL : item;
}

static const char *read_string(struct reader *reader, const char *key)
{
    const cJSON *item = item_of(reader, key);
    if (item && !cJSON_IsString(item))
        refuse(reader, key, "a string");
    return irl_arena_strdup(reader->arena, cJSON_GetStringValue(item));
}

static const char *read_path(struct reader *reader, const char *key)
{
    const char *path = read_string(reader, key);
    if (irl_starts_with(path, "~/"))
        IRL_PUSH(reader->arena, &reader->warnings,
                 irl_arena_format(reader->arena,
                                  "no shell expands the ~ in `%s`, so write the path in full",
                                  key));
    return path;
}

static const char *as_word(struct irl_arena *arena, const cJSON *item)
{
    IRL_AUTO_FREE char *printed =
        cJSON_IsNumber(item) || cJSON_IsBool(item) ? cJSON_PrintUnformatted(item) : NULL;
    return irl_arena_strdup(arena, printed ? printed : cJSON_GetStringValue(item));
}

static irl_strings read_strings(struct reader *reader, const char *key)
{
    irl_strings strings = {0};
    const cJSON *list = item_of(reader, key);
    if (list && !cJSON_IsArray(list))
        refuse(reader, key, "an array of strings");
    IRL_JSON_EACH(item, list) {
        IRL_PUSH(reader->arena, &strings, as_word(reader->arena, item));
        if (!strings.at[strings.count - 1])
            refuse(reader, key, "an array of strings");
    }
    return strings;
}

static irl_strings read_paths(struct reader *reader, const char *key)
{
    irl_strings one = {0};
    if (!cJSON_IsString(item_of(reader, key)))
        return read_strings(reader, key);
    IRL_PUSH(reader->arena, &one, read_string(reader, key));
    return one;
}

// "NAME=value", or "NAME" to unset it. NULL if @p item is neither.
static const char *as_setting(struct irl_arena *arena, const cJSON *item)
{
    if (!item->string && cJSON_IsString(item))
        return strchr(item->valuestring, '=') ? as_word(arena, item) : NULL;
    const char *name = item->string ? item->string : irl_json_string(item, "name");
    const cJSON *given = item->string ? item : irl_json_get(item, "value");
    if (!name || !*name || strchr(name, '='))
        return NULL;
    if (!given || cJSON_IsNull(given))
        return irl_arena_strdup(arena, name);
    const char *value = as_word(arena, given);
    return value ? IRL_JOIN(arena, name, "=", value) : NULL;
}

static irl_strings read_environment(struct reader *reader)
{
    static const char wanted[] = "an object, or an array of \"NAME=value\" or of {name, value}";
    const char *keys[] = {"name", "value"};
    irl_strings settings = {0}, known = {.at = keys, .count = IRL_COUNT(keys)};
    const cJSON *env = item_of(reader, "env");
    if (env && !cJSON_IsArray(env) && !cJSON_IsObject(env))
        refuse(reader, "env", wanted);
    IRL_JSON_EACH(item, env) {
        warn_of_misspellings(reader, item, &known, "`env`");
        const char *setting = as_setting(reader->arena, item);
        if (setting)
            IRL_PUSH(reader->arena, &settings, setting);
        else
            refuse(reader, "env", wanted);
    }
    return settings;
}

static irl_path_map read_source_map(struct reader *reader)
{
    static const char wanted[] =
        "an object from build paths to local paths, or an array of such pairs";
    irl_path_map map = {0};
    const cJSON *pairs = item_of(reader, "sourceMap");
    if (pairs && !cJSON_IsArray(pairs) && !cJSON_IsObject(pairs))
        refuse(reader, "sourceMap", wanted);
    IRL_JSON_EACH(item, pairs) {
        const char *from =
            item->string ? item->string : cJSON_GetStringValue(cJSON_GetArrayItem(item, 0));
        const char *to = cJSON_GetStringValue(item->string ? item : cJSON_GetArrayItem(item, 1));
        if (from && to)
            IRL_PUSH(reader->arena, &map,
                     {irl_arena_strdup(reader->arena, from), irl_arena_strdup(reader->arena, to)});
        else
            refuse(reader, "sourceMap", wanted);
    }
    return map;
}

// A process picker gives a string.
static pid_t read_pid(struct reader *reader)
{
    const cJSON *item = item_of(reader, "pid");
    const char *text = as_word(reader->arena, item);
    char *end = NULL;
    long pid = text ? strtol(text, &end, 10) : 0;
    if (item && (!end || *end || pid <= 0 || pid > INT32_MAX))
        refuse(reader, "pid", "a process id");
    return (pid_t)pid;
}

static bool read_bool(struct reader *reader, const char *key, bool otherwise)
{
    const cJSON *item = ask_for(reader, key);
    if (item && !cJSON_IsBool(item))
        refuse(reader, key, "true or false");
    return irl_json_bool(reader->arguments, key, otherwise);
}

static void read_console(struct reader *reader, struct irl_launch *launch)
{
    const char *console = read_string(reader, "console");
    launch->external_terminal = irl_equal(console, "externalTerminal");
    launch->in_terminal = launch->external_terminal || irl_equal(console, "integratedTerminal");
    if (console && !launch->in_terminal && !irl_equal(console, "internalConsole"))
        refuse(reader, "console", "internalConsole, integratedTerminal or externalTerminal");
}

static const char *read_breakpoint_part(struct reader *reader, const cJSON *breakpoint,
                                        const char *key)
{
    const cJSON *item = irl_json_get(breakpoint, key);
    const char *text = as_word(reader->arena, item);
    if (item && !text)
        refuse(reader, IRL_JOIN(reader->arena, "functionBreakpoints.", key), "a string");
    return text;
}

// A name, or an object like DAP's FunctionBreakpoint. Its `name` is NULL if it is neither.
static struct irl_breakpoint_spec as_breakpoint(struct reader *reader, const cJSON *item)
{
    const char *keys[] = {"name", "condition", "hitCondition", "logMessage"};
    warn_of_misspellings(reader, item, &(irl_strings){.at = keys, .count = IRL_COUNT(keys)},
                         "`functionBreakpoints`");
    const char *name = cJSON_IsString(item) ? item->valuestring : irl_json_string(item, "name");
    return (struct irl_breakpoint_spec){
        .name = irl_arena_strdup(reader->arena, name),
        .condition = read_breakpoint_part(reader, item, "condition"),
        .hit_condition = read_breakpoint_part(reader, item, "hitCondition"),
        .log_message = read_breakpoint_part(reader, item, "logMessage")};
}

static irl_breakpoint_specs read_breakpoints(struct reader *reader, const char *key)
{
    static const char wanted[] = "an array of names, or of objects that have a `name`";
    irl_breakpoint_specs specs = {0};
    const cJSON *list = item_of(reader, key);
    if (cJSON_IsString(list))
        IRL_PUSH(reader->arena, &specs, as_breakpoint(reader, list));
    // Lua writes an empty list as an empty object.
    else if (list && !cJSON_IsArray(list) && (!cJSON_IsObject(list) || list->child))
        refuse(reader, key, wanted);
    IRL_JSON_EACH(item, list) {
        IRL_PUSH(reader->arena, &specs, as_breakpoint(reader, item));
        if (!specs.at[specs.count - 1].name)
            refuse(reader, key, wanted);
    }
    return specs;
}

static uint64_t read_comparing_limit(struct reader *reader, const char *key)
{
    if (!ask_for(reader, key))
        return DEFAULT_COMPARING_MS;
    return read_bool(reader, key, false) ? UINT64_MAX : 0;
}

struct irl_error *irl_parse_launch(struct irl_arena *arena, const cJSON *arguments, bool attach,
                                   struct irl_launch *ret, struct irl_server_keys *own_keys)
{
    struct reader reader = {arena, arguments};
    *ret = (struct irl_launch){.engine = {.name = read_string(&reader, "engine"),
                                          .path = read_path(&reader, "enginePath"),
                                          .program = read_string(&reader, "program"),
                                          .pid = read_pid(&reader),
                                          .core = read_path(&reader, "coreFile"),
                                          .remote = read_string(&reader, "remote"),
                                          .follow_child = read_string(&reader, "followChild"),
                                          .sysroot = read_path(&reader, "sysroot"),
                                          .debug_dirs = read_strings(&reader, "debugDirs"),
                                          .init_commands = read_strings(&reader, "initCommands")},
                               .args = read_strings(&reader, "args"),
                               .views = read_paths(&reader, "views"),
                               .env = read_environment(&reader),
                               .cwd = read_path(&reader, "cwd"),
                               .input = read_path(&reader, "stdin"),
                               .skip = read_strings(&reader, "skip"),
                               .source_map = read_source_map(&reader),
                               .stop_on_entry = read_bool(&reader, "stopOnEntry", false)};
    read_console(&reader, ret);
    own_keys->function_breakpoints = read_breakpoints(&reader, "functionBreakpoints");
    own_keys->comparing_limit_ms = read_comparing_limit(&reader, "comparePasses");
    own_keys->history = read_bool(&reader, "history", false);
    ret->no_pass_hooks = !read_bool(&reader, "passHooks", true);
    ret->no_debug = !attach && read_bool(&reader, "noDebug", false);
    ret->no_pass_hooks |= ret->no_debug;
    ret->stop_on_entry &= !ret->no_debug;
    warn_of_misspellings(&reader, arguments, &reader.known, "the launch configuration");
    own_keys->warnings = reader.warnings;
    struct irl_engine_config *engine = &ret->engine;
    engine->spare = engine->pid || (attach && engine->remote);

    if (engine->remote && engine->remote[0] != '|' &&
        (!strchr(engine->remote, ':') || strpbrk(engine->remote, " \t\r\n|")))
        refuse(&reader, "remote", "HOST:PORT, or | COMMAND");
    if (engine->follow_child && (engine->core || engine->remote))
        refuse(&reader, "followChild", "left out with coreFile and remote");
    if (attach && !engine->pid && !engine->core && !engine->remote && !reader.error)
        return irl_fail("attach needs pid, coreFile or remote");
    return reader.error;
}
