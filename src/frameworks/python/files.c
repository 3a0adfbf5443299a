// The code that Python has loaded from the files that have breakpoints.
#include "running.h"

struct irl_py_file *irl_py_file_named(const struct irl_py_running *running, const char *path)
{
    IRL_EACH(file, &running->files)
        if (irl_equal((*file)->path, path))
            return *file;
    return NULL;
}

static void add_code(struct irl_py_file *file, const struct irl_py *py,
                     const struct irl_py_code *code)
{
    struct irl_py_known_code known = {*code, irl_py_text_is(py, code->name, "<module>"),
                                      irl_py_line_starts_of(py, code, &file->arena)};
    file->has_module |= known.is_module;
    IRL_EACH(old, &file->codes)
        if (old->code.address == code->address) {
            *old = known;
            return;
        }
    IRL_PUSH(&file->arena, &file->codes, known);
}

// Parts of the standard library are built into the interpreter, with such names as `<frozen os>`.
static bool is_frozen_from(const char *name, const char *path, struct irl_arena *arena)
{
    static const char prefix[] = "<frozen ";
    if (!irl_starts_with(name, prefix))
        return false;
    char *module =
        irl_arena_strndup(arena, name + strlen(prefix), strcspn(name + strlen(prefix), ">"));
    for (char *dot = module; (dot = strchr(dot, '.'));)
        *dot = '/';
    return irl_matches(IRL_JOIN(arena, "*/python3.*/", module, ".py"), path);
}

typedef IRL_VEC(struct irl_py_file *) file_list;

static file_list files_of(const struct irl_py_running *running, const struct irl_py *py,
                          struct irl_session *session, uint64_t name_object)
{
    struct irl_arena *arena = &py->stop->arena;
    const char *name = irl_py_text(py, name_object);
    const char *path = name && *name != '<' ? irl_session_source(session, name) : "";
    file_list files = {0};
    IRL_EACH(file, &running->files)
        if (irl_equal(path, (*file)->path) || irl_same_file(path, (*file)->path) ||
            is_frozen_from(name, (*file)->path, arena))
            IRL_PUSH(arena, &files, *file);
    return files;
}

bool irl_py_learn_codes(struct irl_py_running *running, const struct irl_py *py,
                        struct irl_session *session, const irl_addresses *codes)
{
    IRL_AUTO_TABLE by_name = {0}; // the code of a module shares one string
    bool any = false;
    IRL_EACH(address, codes) {
        struct irl_py_code code;
        if (!irl_py_read_code(py, *address, &code))
            continue;
        running->has_compiled_code |= irl_py_is_compiled(py, &code);
        file_list *files = irl_table_get(&by_name, code.file);
        if (!files) {
            files = IRL_NEW(&py->stop->arena, file_list);
            *files = files_of(running, py, session, code.file);
            irl_table_put(&by_name, code.file, files);
        }
        IRL_EACH(file, files)
            add_code(*file, py, &code);
        any |= files->count > 0;
    }
    return any;
}

static void destroy_file(struct irl_py_file *file)
{
    irl_arena_deinit(&file->arena);
    free(file);
}

void irl_py_forget_files(struct irl_py_running *running)
{
    while (running->files.count)
        destroy_file(running->files.at[--running->files.count]);
}

bool irl_py_follow_files(struct irl_py_running *running, const struct irl_py *py,
                         struct irl_session *session, const struct irl_service *service)
{
    for (size_t i = running->files.count; i-- > 0;) {
        bool is_needed = false;
        IRL_EACH_BREAKPOINT(breakpoint, session, service)
            is_needed |=
                irl_equal(irl_breakpoint_spec(breakpoint)->name, running->files.at[i]->path);
        if (!is_needed) {
            destroy_file(running->files.at[i]);
            IRL_REMOVE(&running->files, i);
        }
    }
    size_t known = running->files.count;
    IRL_EACH_BREAKPOINT(breakpoint, session, service) {
        const char *path = irl_breakpoint_spec(breakpoint)->name;
        if (irl_py_file_named(running, path))
            continue;
        struct irl_py_file *file = irl_alloc(sizeof *file);
        file->path = irl_arena_strdup(&file->arena, path);
        IRL_PUSH(NULL, &running->files, file);
    }
    if (running->files.count == known)
        return false;
    // The search must be whole, whatever the client asks for meanwhile.
    const _Atomic uint64_t *deadline = irl_set_deadline(NULL);
    irl_addresses codes = irl_py_all_code(py);
    irl_set_deadline(deadline);
    irl_py_learn_codes(running, py, session, &codes);
    return true;
}

void irl_py_forget_freed(struct irl_py_running *running, uint64_t instruction,
                         const struct irl_py_code *code)
{
    IRL_EACH(file, &running->files)
        IRL_EACH(known, &(*file)->codes) {
            const struct irl_py_code *old = &known->code;
            if (instruction - old->start >= (uint64_t)old->units * PY_CODE_UNIT ||
                (old->address == code->address && old->file == code->file &&
                 old->first_line == code->first_line && old->units == code->units))
                continue;
            // Its lines still tell where a breakpoint belongs.
            known->code.address = known->code.start = known->code.units = 0;
            running->is_stale = true;
        }
}

// A line with no code stands for the next line that has some, in the innermost code around it.
int irl_py_line_to_stop_on(const struct irl_py_file *file, int line)
{
    int next = 0, innermost = -1;
    IRL_EACH(known, &file->codes) {
        int first = known->is_module ? 0 : known->code.first_line, after = 0;
        IRL_EACH(start, &known->starts)
            if (!start->is_echo && start->line >= line && (!after || start->line < after))
                after = start->line;
        if (after == line)
            return line;
        if (after && first <= line && first > innermost) {
            innermost = first;
            next = after;
        }
    }
    return next;
}

void irl_py_add_line(const struct irl_py_file *file, int line, struct irl_arena *arena,
                     irl_addresses *into)
{
    IRL_EACH(known, &file->codes)
        IRL_EACH(start, &known->starts)
            if (known->code.address && start->line == line && !start->is_echo)
                IRL_PUSH(arena, into, known->code.start + (uint64_t)start->unit * PY_CODE_UNIT);
}
