// Source paths: as the compiler wrote them, and as they are on this machine.
#include "internal.h"

#include <unistd.h>

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

// Replaces the longest prefix that the map knows. An empty one stands for any relative path.
static const char *translate(const irl_path_map *map, struct irl_arena *arena, const char *path,
                             bool backwards)
{
    const char *result = path, *clean = irl_clean_path(arena, path);
    ptrdiff_t longest = -1;
    IRL_EACH(pair, map) {
        const char *from = irl_clean_path(arena, backwards ? pair->to : pair->from),
                   *to = irl_clean_path(arena, backwards ? pair->from : pair->to);
        size_t length = strlen(from);
        if ((ptrdiff_t)length < longest || !irl_starts_with(clean, from) ||
            (length ? clean[length] != '/' : *clean == '/'))
            continue;
        longest = (ptrdiff_t)length;
        result =
            irl_arena_format(arena, "%s%s%s", to, *to ? "/" : "", clean + length + (length > 0));
    }
    return result;
}

const char *irl_source_spelling(struct irl_session *session, struct irl_arena *arena,
                                const char *local)
{
    return translate(&session->source_map, arena, local, true);
}

bool irl_source_is(struct irl_session *session, const char *spelled, const char *local)
{
    if (!spelled)
        return false;
    IRL_AUTO_ARENA arena = {0};
    return irl_paths_match(translate(&session->source_map, &arena, spelled, false), local);
}

// The longest tail of `spelled` that is a file under an ancestor of `near`.
static const char *find_near(struct irl_arena *arena, const char *spelled, const char *near,
                             bool whole_only, struct irl_path_pair *ret)
{
    for (const char *tail = spelled + (*spelled == '/'); tail;
         tail = whole_only || !strchr(tail, '/') ? NULL : strchr(tail, '/') + 1)
        for (size_t length = strlen(near); length-- > 1;) {
            const char *file = near[length] == '/'
                                   ? irl_arena_format(arena, "%.*s/%s", (int)length, near, tail)
                                   : NULL;
            if (file && !irl_equal(file, spelled) &&
                (exists(spelled) && *spelled == '/' ? irl_same_file(file, spelled)
                                                    : exists(file))) {
                *ret = (struct irl_path_pair){irl_arena_strndup(arena, spelled, tail - spelled),
                                              irl_arena_strndup(arena, near, length)};
                return file;
            }
        }
    return NULL;
}

bool irl_source_learn(struct irl_session *session, struct irl_module *module, const char *local)
{
    if (*local != '/' ||
        (module != session->target->executable && !irl_module_embeds_debug(module)))
        return false;
    IRL_AUTO_ARENA arena = {0};
    IRL_AUTO_TABLE directories = {0};
    irl_strings sources = {0};
    irl_module_sources(module, &arena, &sources);
    const char *tried = irl_source_spelling(session, &arena, local);
    // The file's own unit tells most. A header has none, so any unit of each directory will do.
    for (int own = 1; own >= 0; own--)
        IRL_EACH(source, &sources) {
            const char *spelled = irl_clean_path(&arena, *source), *name = irl_basename(spelled);
            uint64_t directory = irl_hash(0, spelled, name - spelled);
            if (own ? !irl_equal(name, irl_basename(local))
                    : irl_table_get(&directories, directory) != NULL)
                continue;
            irl_table_put(&directories, directory, session);
            struct irl_path_pair pair;
            if (!find_near(&arena, spelled, local, false, &pair) ||
                irl_equal(translate(&(irl_path_map){&pair, 1}, &arena, local, true), tried))
                continue;
            IRL_PUSH(&session->arena, &session->source_map,
                     {irl_arena_strdup(&session->arena, pair.from),
                      irl_arena_strdup(&session->arena, pair.to)});
            return true;
        }
    return false;
}

const char *irl_session_source(struct irl_session *session, const char *spelled)
{
    struct irl_arena *arena = &session->stop->arena;
    const char *path = translate(&session->source_map, arena, spelled, false);
    if (*path != '/') { // built with -fdebug-prefix-map=DIR=.
        IRL_AUTO_FREE char *cwd = realpath(session->launch.cwd ? session->launch.cwd : ".", NULL);
        IRL_AUTO_FREE char *program = realpath(session->target->executable->file, NULL);
        struct irl_path_pair pair;
        const char *found =
            cwd ? find_near(arena, path, irl_arena_format(arena, "%s/", cwd), true, &pair) : NULL;
        found = found || !program ? found : find_near(arena, path, program, true, &pair);
        path = found ? found : path;
    }
    // The editor already has this file open under the name that its breakpoints use.
    IRL_EACH(breakpoint, &session->breakpoints) {
        const char *name = (*breakpoint)->spec.name;
        if ((*breakpoint)->kind == IRL_BREAK_SOURCE && irl_starts_with(name, "/") &&
            irl_equal(irl_basename(name), irl_basename(path)) &&
            (*path == '/' ? irl_same_file(name, path)
                          : irl_ends_with(name, irl_clean_path(arena, path))))
            return irl_arena_strdup(arena, name);
    }
    const char *clean = irl_clean_path(arena, path);
    IRL_AUTO_FREE char *real = irl_same_file(clean, path) ? NULL : realpath(path, NULL);
    return real ? irl_arena_strdup(arena, real) : clean;
}

bool irl_source_check_line(struct irl_session *session, struct irl_breakpoint *breakpoint)
{
    uint64_t address = breakpoint->kind == IRL_BREAK_SOURCE ? breakpoint->line_address : 0;
    struct irl_module *module = address ? irl_modules_at(session->target->modules, address) : NULL;
    if (!module) // it may be listed at the next stop
        return false;
    breakpoint->line_address = 0;
    struct irl_line line;
    if (breakpoint->status.line == breakpoint->spec.line ||
        !irl_module_line_at(module, address, breakpoint->status.line, &line) || !line.file ||
        (line.line == breakpoint->status.line &&
         irl_equal(irl_basename(line.file), irl_basename(breakpoint->spec.name))))
        return false;
    breakpoint->status.line = breakpoint->spec.line;
    return true;
}
