// Lines of the files that ops' locations name, and which source breakpoints are on such lines.
#include "stops.h"

#include <unistd.h>

enum { INPUT_LIMIT = 64 << 20 };

static const char *in_programs_directory(struct irl_session *session, struct irl_arena *arena,
                                         const char *path)
{
    if (*path == '/')
        return path;
    const struct irl_engine *engine = irl_session_target(session)->engine;
    const char *cwd = irl_session_launch(session)->cwd;
    if (engine->local)
        cwd = irl_arena_format(arena, "/proc/%d/cwd", engine->pid);
    IRL_AUTO_FREE char *directory = realpath(cwd ? cwd : ".", NULL);
    return directory ? irl_arena_format(arena, "%s/%s", directory, path) : path;
}

// Headers of the standard library have no suffix.
static bool is_program_source(const char *path)
{
    static const char suffixes[] =
        ".c.cc.cpp.cxx.c++.C.h.hh.hpp.hxx.inc.def.inl.ipp.tcc.cu.cuh.s.S.rs.";
    const char *suffix = strrchr(irl_basename(path), '.');
    const char *found = suffixes;
    while (suffix && (found = strstr(found, suffix)) && found[strlen(suffix)] != '.')
        found++;
    return found != NULL;
}

// The file is among the program's arguments, or a .mlir file there names it.
static bool is_input(struct irl_session *session, const char *path)
{
    IRL_AUTO_ARENA arena = {0};
    const char *quoted = irl_arena_format(&arena, "%s\":", irl_basename(path));
    IRL_EACH(argument, &irl_session_launch(session)->args) {
        const char *file = in_programs_directory(session, &arena, *argument);
        IRL_AUTO_BUF text = {0};
        if (irl_same_file(file, path) || (irl_ends_with(file, ".mlir") &&
                                          irl_succeeded(irl_read_file(file, INPUT_LIMIT, &text)) &&
                                          strstr(irl_buf_text(&text), quoted)))
            return true;
    }
    return false;
}

static bool takes(struct irl_session *session, const char *path)
{
    return !is_program_source(path) || is_input(session, path);
}

static bool owns(const char *path)
{
    return irl_ends_with(path, ".mlir");
}

// Why no op can come from a line of a .mlir file, or NULL.
static const char *emptiness_of(const char *path, int line)
{
    IRL_AUTO_BUF file = {0};
    if (access(path, F_OK) != 0)
        return "there is no such file";
    if (!irl_succeeded(irl_read_file(path, INPUT_LIMIT, &file)))
        return NULL;
    const char *text = irl_line_start(irl_buf_text(&file), line);
    if (!*text)
        return "the file ends before this line";
    text += strspn(text, " \t\r})");
    if (!*text || strchr("\n#!^", *text) || irl_starts_with(text, "//"))
        return "no op starts on this line";
    return NULL;
}

const struct irl_line_service irl_mlir_lines = {takes, owns, emptiness_of};

// Up to MLIR 19, --split-input-file names each part "within split at FILE:LINE offset ".
static struct irl_line undo_split(struct irl_arena *arena, const struct irl_mlir_place *place)
{
    static const char prefix[] = "within split at ";
    struct irl_line line = {place->file, (int)place->line, (int)place->column};
    const char *colon = strrchr(place->file, ':');
    if (irl_starts_with(place->file, prefix) && colon) {
        const char *name = place->file + strlen(prefix);
        line.file = irl_arena_strndup(arena, name, colon - name);
        line.line += (int)strtol(colon + 1, NULL, 10) - 1;
    }
    return line;
}

irl_lines irl_op_places(struct irl_viewer *viewer, uint64_t op)
{
    irl_mlir_places places = irl_mlir_location_places(viewer, irl_mlir_op_location(viewer, op));
    irl_lines lines = {0};
    IRL_EACH(place, &places)
        if (*place->file && place->line)
            IRL_PUSH(viewer->arena, &lines, undo_split(viewer->arena, place));
    return lines;
}

irl_lines irl_location_lines(struct irl_session *session, uint64_t location)
{
    struct irl_viewer *viewer = irl_hook_viewer(session);
    irl_mlir_places places = irl_mlir_location_places(viewer, location);
    irl_lines lines = {0};
    IRL_EACH(place, &places) {
        struct irl_line line = undo_split(viewer->arena, place);
        if (irl_equal(line.file, "<stdin>") && irl_session_launch(session)->input)
            line.file = irl_session_launch(session)->input;
        const char *here = in_programs_directory(session, viewer->arena, line.file);
        line.file = access(here, F_OK) == 0 ? here : line.file;
        line.file = *line.file ? irl_session_source(session, line.file) : NULL;
        if (line.file && line.line > 0)
            IRL_PUSH(viewer->arena, &lines, line);
    }
    return lines;
}

irl_lines irl_op_lines(struct irl_session *session, uint64_t op)
{
    return irl_location_lines(session, irl_mlir_op_location(irl_hook_viewer(session), op));
}

void irl_show_op(struct irl_session *session, uint64_t op, const struct irl_line *place)
{
    struct irl_viewer *viewer = irl_hook_viewer(session);
    irl_lines lines = irl_op_lines(session, op);
    struct irl_line source = {0};
    if (place)
        source = *place;
    else if (lines.count)
        source = lines.at[0];
    struct irl_value value = irl_mlir_op(viewer, op);
    irl_halt_show_frame(session, irl_describe(viewer, &value).summary, source);
}
