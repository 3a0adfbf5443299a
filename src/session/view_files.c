// The user's view files: reading them, and again whenever one is saved.
#include "internal.h"

#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static const char default_file[] = ".irlens/views.json";

static void add_once(struct irl_arena *arena, irl_strings *paths, const char *path)
{
    IRL_EACH(known, paths)
        if (irl_same_file(*known, path))
            return;
    IRL_PUSH(arena, paths, path);
}

irl_strings irl_view_files(struct irl_arena *arena, const irl_strings *named, const char *cwd)
{
    irl_strings paths = {0};
    IRL_EACH(name, named) {
        const char *in_cwd =
            cwd && **name != '/' ? irl_arena_format(arena, "%s/%s", cwd, *name) : *name;
        add_once(arena, &paths,
                 access(in_cwd, F_OK) == 0 || access(*name, F_OK) != 0 ? in_cwd : *name);
    }
    const char *path = cwd ? irl_arena_format(arena, "%s/%s", cwd, default_file) : default_file;
    if (access(path, F_OK) == 0)
        add_once(arena, &paths, path);
    return paths;
}

// Never 0. Editors save by renaming too, so a path is watched and not a file.
static uint64_t stamp_of(const irl_strings *paths)
{
    uint64_t stamp = 0;
    IRL_EACH(path, paths) {
        struct stat file = {0};
        int missing = stat(*path, &file);
        int64_t parts[] = {missing, (int64_t)file.st_ino, file.st_size, file.st_ctim.tv_sec,
                           file.st_ctim.tv_nsec};
        stamp = irl_hash(stamp, parts, sizeof parts);
    }
    return stamp | 1;
}

// An editor empties a file just before it writes it.
static bool is_being_saved(const irl_strings *paths)
{
    struct stat file;
    IRL_EACH(path, paths)
        if (stat(*path, &file) == 0 && !file.st_size && labs(time(NULL) - file.st_ctime) <= 1)
            return true;
    return false;
}

void irl_session_watch_views(struct irl_session *session)
{
    if (!session->views ||
        (session->views_stamp && !irl_session_is_due(session, &session->next_views_check)))
        return;
    IRL_AUTO_ARENA arena = {0};
    irl_strings paths = irl_view_files(&arena, &session->launch.views, session->launch.cwd);
    uint64_t stamp = stamp_of(&paths), before = session->views_stamp;
    if (stamp == before || (before && is_being_saved(&paths)))
        return;
    session->views_stamp = stamp;
    irl_views_drop_files(session->views);
    irl_viewer_forget(&session->viewer);
    irl_strings problems = {0};
    size_t count = 0;
    IRL_EACH(path, &paths)
        count += irl_views_add_file(session->views, *path, &problems);
    IRL_EACH(problem, &problems)
        irl_session_warn(session, "%s", *problem);
    if (!before)
        return;
    irl_session_say(session, "irlens: reloaded the view files: %zu view%s", count,
                    count == 1 ? "" : "s");
    if (session->state == IRL_SESSION_STOPPED && session->listener.views_changed)
        session->listener.views_changed(session->listener.arg);
}
