// A stack, as lines for a terminal.
#include "report.h"

enum { PLACE_COLUMN = 66, NAME_LIMIT = 100 };

// Without its template arguments and parameters, if it is too long.
static const char *short_name(struct irl_arena *arena, const char *name)
{
    if (strlen(name) <= NAME_LIMIT)
        return name;
    IRL_AUTO_BUF outer = {0};
    irl_add_outer_name(&outer, name, 0);
    return irl_arena_strdup(arena, irl_buf_text(&outer));
}

irl_stack_entries irl_stack_entries_of(struct irl_session *session, struct irl_viewer *viewer,
                                       size_t limit)
{
    struct irl_script_reader scripts = {viewer, viewer->arena};
    irl_stack_entries entries = {0};
    struct irl_frame *frame;
    for (size_t i = 0;
         i < limit && (frame = irl_stack_frame(viewer->stop, viewer->stop->thread, i)); i++) {
        irl_script_frames calls = irl_script_frames_in(&scripts, frame);
        IRL_EACH(call, &calls)
            IRL_PUSH(viewer->arena, &entries,
                     {frame, call, call->name, call->source,
                      irl_session_script_role(session, call->source.file)});
        if (calls.count)
            continue;
        struct irl_line source = frame->source;
        if (source.file)
            source.file = irl_session_source(session, source.file);
        IRL_PUSH(viewer->arena, &entries,
                 {frame, NULL, short_name(viewer->arena, irl_frame_name(frame)), source,
                  irl_session_role(session, frame)});
    }
    return entries;
}

// printf pads to a number of bytes, and a shortened name has characters of three.
static int bytes_to_column(const char *text)
{
    size_t length = strlen(text);
    return (int)(PLACE_COLUMN + length - irl_utf8_count(text, length));
}

const char *irl_with_place(struct irl_arena *arena, const char *text, struct irl_line place)
{
    if (!place.file || place.line <= 0)
        return text;
    IRL_AUTO_FREE char *folder = realpath(".", NULL);
    const char *path = irl_clean_path(arena, place.file);
    if (folder && irl_starts_with(path, folder) && path[strlen(folder)] == '/')
        path += strlen(folder) + 1;
    return irl_arena_format(arena, "%-*s  %s:%d", bytes_to_column(text), text, path, place.line);
}

const char *irl_stack_entry_text(struct irl_arena *arena, const struct irl_stack_entry *entry)
{
    const struct irl_frame *frame = entry->frame;
    const char *text = irl_arena_format(arena, "#%-3zu %s", frame->index, entry->name);
    if (entry->source.file || !frame->module)
        return irl_with_place(arena, text, entry->source);
    return irl_arena_format(arena, "%-*s  in %s", bytes_to_column(text), text, frame->module->name);
}
