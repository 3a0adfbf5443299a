// Lines of the files that ops' locations name, and which source breakpoints are on such lines.
#include "irlens/mlir.h"
#include "rewrites.h"

#include <unistd.h>

enum { INPUT_LIMIT = 64 << 20 };

static const char *in_programs_directory(struct irl_session *session, struct irl_arena *arena,
                                         const char *path)
{
    if (*path == '/')
        return path;
    IRL_AUTO_FREE char *link = irl_format("/proc/%d/cwd", session->engine->pid);
    const char *fallback = session->launch.cwd ? session->launch.cwd : ".";
    IRL_AUTO_FREE char *directory = realpath(session->engine->local ? link : fallback, NULL);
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
    IRL_EACH(argument, &session->launch.args) {
        const char *file = in_programs_directory(session, &arena, *argument);
        IRL_AUTO_BUF text = {0};
        if (irl_same_file(file, path) || (irl_ends_with(file, ".mlir") &&
                                          irl_succeeded(irl_read_file(file, INPUT_LIMIT, &text)) &&
                                          strstr(irl_buf_text(&text), quoted)))
            return true;
    }
    return false;
}

bool irl_is_ir_line(struct irl_session *session, struct irl_breakpoint *breakpoint)
{
    if (breakpoint->kind != IRL_BREAK_SOURCE || breakpoint->refusal || breakpoint->has_code)
        return false;
    if (!breakpoint->file_kind)
        breakpoint->file_kind =
            !is_program_source(breakpoint->spec.name) || is_input(session, breakpoint->spec.name)
                ? IRL_FILE_OF_IR
                : IRL_FILE_OF_PROGRAM;
    return breakpoint->file_kind == IRL_FILE_OF_IR;
}

bool irl_is_mlir_line(const struct irl_breakpoint *breakpoint)
{
    return breakpoint->kind == IRL_BREAK_SOURCE && irl_ends_with(breakpoint->spec.name, ".mlir");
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
    return !*text || strchr("\n#!^", *text) || irl_starts_with(text, "//")
               ? "no op starts on this line"
               : NULL;
}

bool irl_ir_line_check(struct irl_session *session, struct irl_breakpoint *breakpoint)
{
    const struct irl_breakpoint_spec *spec = &breakpoint->spec;
    bool is_mlir = irl_is_mlir_line(breakpoint),
         placed = irl_service_is_placed(session, &irl_ir_line_service);
    if (!placed && !is_mlir) // the engine's word stands
        return false;
    const char *before = breakpoint->status.message;
    const char *why = is_mlir ? emptiness_of(spec->name, spec->line) : NULL;
    breakpoint->status.message = why || placed ? why : irl_ir_line_service.pending;
    breakpoint->status.verified = !breakpoint->status.message;
    return before != breakpoint->status.message;
}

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

irl_lines irl_location_lines(struct irl_session *session, uint64_t location)
{
    struct irl_viewer *viewer = &session->viewer;
    irl_mlir_places places = irl_mlir_location_places(viewer, location);
    irl_lines lines = {0};
    IRL_EACH(place, &places) {
        struct irl_line line = undo_split(viewer->arena, place);
        if (irl_equal(line.file, "<stdin>") && session->launch.input)
            line.file = session->launch.input;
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
    return irl_location_lines(session, irl_mlir_op_location(&session->viewer, op));
}

// irl_session_source() gives a file the name that a breakpoint has for it.
bool irl_ir_line_fits(const struct irl_breakpoint *breakpoint, const struct irl_line *place)
{
    return place->line == breakpoint->spec.line &&
           (irl_equal(place->file, breakpoint->spec.name) ||
            irl_same_file(place->file, breakpoint->spec.name));
}
