// Which file the name of a program stands for.
#include "internal.h"

#include <sys/stat.h>
#include <unistd.h>

bool irl_launch_runs_program(const struct irl_launch *launch)
{
    return !launch->engine.pid && !launch->engine.core && !launch->engine.remote;
}

static irl_strings places_to_look(struct irl_arena *arena, const struct irl_launch *launch)
{
    const char *name = launch->engine.program;
    // A process names its own executable, which need not be the one on PATH.
    IRL_AUTO_FREE char *found = launch->engine.pid ? NULL : irl_find_program(name);
    const char *on_path = irl_arena_strdup(arena, found);
    irl_strings places = {0};
    if (on_path && launch->path_first && irl_launch_runs_program(launch))
        IRL_PUSH(arena, &places, on_path);
    if (launch->cwd && name[0] != '/')
        IRL_PUSH(arena, &places, IRL_JOIN(arena, launch->cwd, "/", name));
    IRL_PUSH(arena, &places, name);
    if (on_path)
        IRL_PUSH(arena, &places, on_path);
    return places;
}

const char *irl_locate_program(struct irl_arena *arena, const struct irl_launch *launch)
{
    int needed = irl_launch_runs_program(launch) ? X_OK : R_OK;
    const char *unfit = NULL;
    irl_strings places = places_to_look(arena, launch);
    IRL_EACH(place, &places) {
        struct stat file;
        if (stat(*place, &file) != 0)
            continue;
        if (S_ISREG(file.st_mode) && access(*place, needed) == 0)
            return *place;
        if (!unfit)
            unfit = *place;
    }
    return unfit ? unfit : launch->engine.program;
}
