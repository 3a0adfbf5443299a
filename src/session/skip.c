// Which code is the user's, and which a step in passes through and a stack dims.
#include "internal.h"

#include <dwarf.h>

static const char *const runtimes[] = {"libc.so*",  "libc-2*",       "libm.so*",    "libpthread*",
                                       "libdl.so*", "ld-linux*",     "libstdc++*",  "libc++*",
                                       "libgcc_s*", "libunwind.so*", "lib*san.so*", "linux-vdso*",
                                       NULL};

// What any program has, beside the lists of the frameworks.
static const struct irl_skips system_skips = {
    .plumbing = IRL_PATTERNS("*::operator->"),
    .libraries = IRL_PATTERNS("/lib/*", "/usr/lib/*"),
    .sources = IRL_PATTERNS("/usr/include/*", "*/lib/gcc/*", "*/lib/clang/*")};

static bool matches_any(const char *const *patterns, const char *text)
{
    for (; patterns && *patterns; patterns++)
        if (irl_matches(*patterns, text))
            return true;
    return false;
}

static const char *const *list_at(const struct irl_skips *skips, size_t offset)
{
    return skips ? *(const char *const *const *)((const char *)skips + offset) : NULL;
}

bool irl_is_listed(const struct irl_session *session, size_t list, const char *text)
{
    const struct irl_frameworks *frameworks = session->catalog->frameworks;
    IRL_EACH_FRAMEWORK(framework, frameworks)
        if (matches_any(list_at(framework->skips, list), text))
            return true;
    return matches_any(list_at(&system_skips, list), text);
}

bool irl_is_runtime(const struct irl_module *module)
{
    return matches_any(runtimes, module->name);
}

// g++ gives a lambda no place of its own.
const char *irl_declaring_file(struct irl_module *module, Dwarf_Die *function)
{
    const char *file = irl_die_file(module, function, DW_AT_decl_file);
    for (Dwarf_Die scope = *function, inner; !file;) {
        inner = irl_die_declaration(&scope);
        if (!irl_die_parent(module, &inner, &scope) || dwarf_tag(&scope) == DW_TAG_namespace)
            break;
        file = irl_die_file(module, &scope, DW_AT_decl_file);
    }
    return file;
}

static const char *file_of(struct irl_code *code)
{
    if (code->looked_up)
        return code->file;
    code->looked_up = true;
    if (!irl_module_function_at(code->module, code->address, &code->function))
        return NULL;
    // In optimised code, the first line may already be of an inlined call.
    struct irl_line line;
    code->file = irl_declaring_file(code->module, &code->function);
    if (!code->file && irl_module_line_at(code->module, code->address, 0, &line))
        code->file = line.file;
    return code->file;
}

static bool matches_path(const char *pattern, const char *path)
{
    for (const char *tail = path; tail; tail = strchr(tail, '/') ? strchr(tail, '/') + 1 : NULL)
        if (irl_matches(pattern, tail))
            return true;
    return false;
}

// The last of the launch's patterns that fits, or NULL.
static const char *users_pattern(const struct irl_session *session, struct irl_code *code,
                                 const char *outer)
{
    for (size_t i = session->launch.skip.count; i-- > 0;) {
        const char *whole = session->launch.skip.at[i], *pattern = whole + (*whole == '!');
        if (irl_matches(pattern, outer) || irl_matches(pattern, code->name))
            return whole;
        if (strpbrk(pattern, "/.") &&
            ((code->module && matches_path(pattern, code->module->path)) ||
             matches_path(pattern, file_of(code))))
            return whole;
    }
    return NULL;
}

bool irl_is_special_member(struct irl_arena *arena, const char *outer)
{
    const char *own = irl_simple_name(arena, outer), *scope_end = NULL;
    for (const char *at = outer; (at = strstr(at, "::")); at += 2)
        scope_end = at;
    return scope_end &&
           (*own == '~' || irl_equal(own, "operator=") ||
            irl_equal(own,
                      irl_simple_name(arena, irl_arena_strndup(arena, outer, scope_end - outer))));
}

// A handle is a class with an arrow. Unless a framework says that the class is one of its own,
// only what the arrow's macro wrote is passed.
static bool is_of_handle(const struct irl_session *session, struct irl_code *code)
{
    Dwarf_Die declaration = irl_die_declaration(&code->function), class;
    if (!irl_die_parent(code->module, &declaration, &class) ||
        dwarf_tag(&class) == DW_TAG_namespace)
        return false;
    IRL_DIE_EACH(member, &class)
        if (irl_equal(dwarf_diename(&member), "operator->"))
            return IRL_IS_LISTED(session, handles, code->name) ||
                   irl_die_number(&member, DW_AT_decl_line, 0) ==
                       irl_die_number(&code->function, DW_AT_decl_line, 1);
    return false;
}

static enum irl_role role_by_shape(const struct irl_session *session, struct irl_code *code,
                                   const char *outer)
{
    IRL_AUTO_ARENA arena = {0};
    bool special = irl_is_special_member(&arena, outer);
    if (!file_of(code))
        return special && IRL_IS_LISTED(session, handles, outer) ? IRL_ROLE_PLUMBING
                                                                 : IRL_ROLE_UNSEEN;
    if (code->function.addr && (special || irl_ends_with(outer, "::get")) &&
        is_of_handle(session, code))
        return IRL_ROLE_PLUMBING;
    bool generated = code->function.addr && special &&
                     (irl_die_flag(&code->function, DW_AT_artificial) ||
                      irl_die_number(&code->function, DW_AT_defaulted, 0));
    bool calls_lambda = irl_ends_with(outer, "::_FUN") || irl_ends_with(outer, "::__invoke");
    bool is_listed = IRL_IS_LISTED(session, sources, code->file) &&
                     !IRL_IS_LISTED(session, kept_sources, code->file);
    return is_listed || generated || calls_lambda ? IRL_ROLE_SKIPPED : IRL_ROLE_USERS;
}

enum irl_role irl_code_role(const struct irl_session *session, struct irl_code *code)
{
    IRL_AUTO_BUF text = {0};
    irl_add_outer_name(&text, code->name, 0);
    const char *outer = irl_buf_text(&text), *pattern = users_pattern(session, code, outer);
    if (pattern && *pattern != '!')
        return IRL_ROLE_SKIPPED;
    if (pattern)
        return file_of(code) ? IRL_ROLE_USERS : IRL_ROLE_UNSEEN;
    if (IRL_IS_LISTED(session, plumbing, outer))
        return IRL_ROLE_PLUMBING;
    if (IRL_IS_LISTED(session, dispatch, outer) ||
        (code->module &&
         (irl_is_runtime(code->module) || IRL_IS_LISTED(session, libraries, code->module->path))))
        return IRL_ROLE_SKIPPED;
    return role_by_shape(session, code, outer);
}

// A thunk has the line of the method that it leads to. Its name is missing, or is its symbol.
bool irl_frame_is_thunk(struct irl_frame *frame)
{
    const char *name = frame->has_debug ? dwarf_diename(&frame->function) : NULL;
    if (!name && (frame->has_debug || frame->source.file) && !frame->index)
        name = irl_modules_symbol_at(frame->stop->modules, frame->pc, NULL);
    return irl_starts_with(name, "_ZT");
}

enum irl_role irl_session_role(const struct irl_session *session, struct irl_frame *frame)
{
    struct irl_code code = {.module = frame->module,
                            .name = irl_frame_name(frame),
                            .looked_up = true,
                            .file = frame->source.line > 0 ? frame->source.file : NULL,
                            .function = frame->has_debug ? frame->function : (Dwarf_Die){0}};
    return irl_frame_is_thunk(frame) ? IRL_ROLE_SKIPPED : irl_code_role(session, &code);
}

bool irl_session_dims(const struct irl_session *session, struct irl_frame *frame,
                      enum irl_role role)
{
    if (role == IRL_ROLE_UNSEEN)
        return !IRL_IS_LISTED(session, landmarks, irl_frame_name(frame));
    return role != IRL_ROLE_USERS;
}

enum irl_role irl_session_script_role(const struct irl_session *session, const char *path)
{
    for (size_t i = session->launch.skip.count; i-- > 0;) {
        const char *whole = session->launch.skip.at[i];
        if (matches_path(whole + (*whole == '!'), path))
            return *whole == '!' ? IRL_ROLE_USERS : IRL_ROLE_SKIPPED;
    }
    if (IRL_IS_LISTED(session, scripts, path))
        return IRL_ROLE_SKIPPED;
    const struct irl_frameworks *frameworks = session->catalog->frameworks;
    IRL_EACH_FRAMEWORK(framework, frameworks) {
        const struct irl_skips *skips = framework->skips;
        if (skips && skips->owns_script && skips->owns_script(path))
            return IRL_ROLE_UNSEEN;
    }
    return IRL_ROLE_USERS;
}
