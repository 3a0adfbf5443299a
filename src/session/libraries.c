// Keeps the engine, and so the breakpoints, right about the libraries that come and go.
#include "internal.h"

// An engine would look for it from its own directory, and not from the program's. Once told, it
// may have disabled its sites, or left them in the wrong place. True if it has been told.
static bool tell_engine(struct irl_session *session, const struct irl_module *module, bool loaded)
{
    struct irl_engine *engine = session->engine;
    if (!module->directory || !engine->ops->place_library ||
        irl_same_file(module->path, module->file))
        return false;
    struct irl_library library = {module->path, module->directory, module->file, module->bias,
                                  loaded};
    struct irl_error *error = engine->ops->place_library(engine, &library);
    if (error && loaded)
        irl_session_say(session,
                        "irlens: %s cannot use the library %s, so it has no breakpoints: %s",
                        engine->ops->name, module->file, error->message);
    irl_error_destroy(error);
    return true;
}

static bool replaces_a_closed_one(const struct irl_session *session,
                                  const struct irl_module *module)
{
    IRL_EACH(each, &session->libraries.closed) {
        const struct irl_module *closed = *each;
        if (irl_equal(closed->name, module->name) ||
            (closed->low < module->high && module->low < closed->high))
            return true;
    }
    return false;
}

bool irl_libraries_sync(struct irl_session *session)
{
    struct irl_libraries *libraries = &session->libraries;
    struct irl_modules *modules = session->target->modules;
    libraries->generation = modules->generation;
    IRL_AUTO_TABLE loaded = {0};
    IRL_AUTO_TABLE known = {0};
    IRL_EACH(module, &modules->loaded)
        irl_table_put(&loaded, (uintptr_t)*module, *module);
    bool unsettled = false;
    IRL_EACH(module, &libraries->known) {
        irl_table_put(&known, (uintptr_t)*module, *module);
        if (irl_table_get(&loaded, (uintptr_t)*module))
            continue;
        unsettled |= tell_engine(session, *module, false);
        IRL_PUSH(&session->arena, &libraries->closed, *module);
        session->engine->has_closed_library = true;
    }
    libraries->known.count = 0;
    IRL_EACH(module, &modules->loaded) {
        IRL_PUSH(&session->arena, &libraries->known, *module);
        if (irl_table_get(&known, (uintptr_t)*module))
            continue;
        unsettled |= tell_engine(session, *module, true);
        unsettled |=
            session->engine->ops->misses_reloads && replaces_a_closed_one(session, *module);
    }
    return unsettled;
}
