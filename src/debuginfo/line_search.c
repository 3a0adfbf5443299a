// The code that a line of source has, in any unit. Only the units that list the file have their
// line programs run, on every core. A header may be in thousands of units, so no rows are kept.
#include "line_program.h"

enum { UNITS_AT_ONCE = 128 }; // between looks at irl_interrupted()

struct job {
    struct irl_unit *unit;
    struct irl_line_program program;
    irl_lines found; // in `arena`
    struct irl_arena arena;
};

struct batch {
    const struct irl_line_query *query;
    struct job jobs[UNITS_AT_ONCE];
    size_t count;
};

// By the files' numbers, the path of each that the query means, and NULL for the others. A unit may
// list one file several times. Empty if it does not list the file at all.
static irl_strings wanted_files(struct job *job, const char *wanted, struct irl_arena *scratch)
{
    irl_line_files files = irl_line_program_files(&job->program, scratch);
    const char *name = irl_basename(wanted);
    irl_strings paths = {0};
    bool any = false;
    IRL_EACH(file, &files) {
        const char *path = NULL;
        if (irl_equal(irl_basename(file->name), name))
            path = irl_line_file_path(job->program.directory, file, &job->arena);
        bool matches = path && irl_paths_match(path, wanted);
        IRL_PUSH(scratch, &paths, matches ? path : NULL);
        any |= matches;
    }
    return any ? paths : (irl_strings){0};
}

static const char *path_of(const struct irl_line_row *row, const irl_strings *paths)
{
    return !row->end && row->line && row->file < paths->count ? paths->at[row->file] : NULL;
}

static void search_unit(void *arg, size_t item, size_t worker)
{
    (void)worker;
    struct batch *batch = arg;
    struct job *job = &batch->jobs[item];
    IRL_AUTO_ARENA scratch = {0};
    irl_strings paths = wanted_files(job, batch->query->file, &scratch);
    if (!paths.count)
        return;
    irl_line_rows rows = job->unit->lines;
    if (!job->unit->lines_read)
        rows = irl_line_program_run(&job->program, &scratch);
    uint32_t line = batch->query->line, before = 0, after = UINT32_MAX;
    IRL_EACH(row, &rows) {
        if (!batch->query->with_neighbours || !row->statement || !path_of(row, &paths))
            continue;
        if (row->line < line)
            before = IRL_MAX(before, row->line);
        else if (row->line > line)
            after = IRL_MIN(after, row->line);
    }
    IRL_EACH(row, &rows)
        if ((row->line == line || row->line == before || row->line == after) &&
            path_of(row, &paths))
            IRL_PUSH(&job->arena, &job->found,
                     {.file = path_of(row, &paths),
                      .line = (int)row->line,
                      .column = (int)row->column,
                      .start = row->address + job->program.module->bias,
                      .is_statement = row->statement});
}

static void take_results(struct job *job, struct irl_arena *arena, irl_lines *into)
{
    const char *original = NULL, *copy = NULL;
    IRL_EACH(found, &job->found) {
        // A linker may point the lines of each copy of an inline function at the one that it keeps.
        if (irl_module_unit_at(job->unit->module, found->start) != job->unit)
            continue;
        // g++ marks the start of each statement. clang marks only the first row of a line.
        if (!found->is_statement && irl_unit_is_from_gcc(job->unit))
            continue;
        if (found->file != original) {
            original = found->file;
            copy = irl_arena_strdup(arena, original);
        }
        found->file = copy;
        IRL_PUSH(arena, into, *found);
    }
    irl_arena_deinit(&job->arena);
}

void irl_module_find_line(struct irl_module *module, const struct irl_line_query *query,
                          struct irl_arena *arena, irl_lines *into)
{
    struct irl_debug *debug = irl_debug_units(module);
    IRL_AUTO_FREE struct batch *batch = irl_alloc(sizeof *batch);
    batch->query = query;
    for (size_t next = 0; next < debug->units.count && !irl_interrupted();) {
        irl_progress("Searching the lines of", module->name, next, debug->units.count);
        batch->count = 0;
        while (next < debug->units.count && batch->count < UNITS_AT_ONCE) {
            struct job job = {debug->units.at[next++]};
            if (dwarf_tag(&job.unit->skeleton) != DW_TAG_type_unit &&
                irl_line_program_open(job.unit, &job.program))
                batch->jobs[batch->count++] = job;
        }
        irl_parallel_for(batch->count, search_unit, batch);
        for (size_t i = 0; i < batch->count; i++)
            take_results(&batch->jobs[i], arena, into);
        if (debug->units.count > UNITS_AT_ONCE)
            irl_release_pages(dwarf_getelf(debug->dwarf), debug->line_section);
    }
}
