// What `irlens doctor` says of a program's files: debug info, and the frameworks in them.
#include "doctor.h"

#include <glob.h>
#include <unistd.h>

// ---- Frameworks ----

static const char *joined(struct irl_arena *arena, const irl_strings *words)
{
    const char *text = words->at[0];
    for (size_t i = 1; i < words->count; i++)
        text = IRL_JOIN(arena, text, ", ", words->at[i]);
    return text;
}

bool irl_check_frameworks(struct irl_arena *arena, const irl_framework_copies *copies)
{
    bool sound = true;
    IRL_EACH(copy, copies) {
        irl_report("ok", "%s: version %s, assertions %s, %s debug info, in %s",
                   copy->framework->name, copy->version ? copy->version : "unknown",
                   copy->assertions, irl_module_has_debug(copy->module) ? "with" : "without",
                   copy->module->path);
        if (copy->hooked.count)
            irl_report("ok", "%s: hooks can be placed for %s", copy->framework->name,
                       joined(arena, &copy->hooked));
        if (copy->unhooked.count)
            irl_report("note", "%s: no symbol to place hooks for %s", copy->framework->name,
                       joined(arena, &copy->unhooked));
        if (copy->hides_passes)
            irl_report("problem", "%s", irl_hidden_passes(arena, copy));
        sound &= !copy->hides_passes;
    }
    return sound;
}

// ---- Debug info ----

// pip puts a folder with a wheel's metadata beside the folders of its files.
static bool is_from_a_wheel(struct irl_arena *arena, const char *file)
{
    IRL_AUTO_FREE char *path = realpath(file, NULL);
    for (char *slash; path && (slash = strrchr(path, '/'));) {
        glob_t found;
        *slash = '\0';
        bool has_metadata = !glob(IRL_JOIN(arena, path, "/*.dist-info"), 0, NULL, &found);
        globfree(&found);
        if (has_metadata)
            return true;
    }
    return false;
}

// Nobody is told to build again what came ready made.
static bool check_lack_of_debug_info(struct irl_arena *arena, const struct irl_module *module,
                                     bool has_framework)
{
    if (irl_is_interpreter(&irl_all_frameworks, module)) {
        irl_report("note", "%s loads a compiler only as it runs: try `irlens doctor -- %s SCRIPT`",
                   module->name, module->path);
        return true;
    }
    if (has_framework || is_from_a_wheel(arena, module->file)) {
        irl_report("note",
                   "%s has no debug info, so its own lines and variables are not shown. Passes "
                   "and IR need none",
                   module->name);
        return true;
    }
    irl_report("problem",
               "%s has no debug info: build it with -g, or name the folder of its separate debug "
               "file in debugDirs",
               module->name);
    return false;
}

static bool check_debug_info(struct irl_arena *arena, struct irl_module *module, bool has_framework)
{
    irl_strings sources = {0};
    irl_module_sources(module, arena, &sources);
    if (module->machine != irl_arch.elf_machine)
        irl_report("note", "%s is not for %s, so it gets the engine's own values", module->name,
                   irl_arch.name);
    if (irl_module_debug_problem(module)) {
        irl_report("problem", "debug info: cannot be read: %s", irl_module_debug_problem(module));
        return false;
    }
    if (!sources.count)
        return check_lack_of_debug_info(arena, module, has_framework);
    irl_report("ok", "debug info: %zu unit%s, in %s", sources.count, sources.count == 1 ? "" : "s",
               irl_module_embeds_debug(module) ? "the file itself" : "a separate file");
    size_t absent = 0;
    const char *example = NULL;
    IRL_EACH(source, &sources)
        if (access(*source, R_OK) != 0 && !strchr(*source, '<')) {
            example = *source;
            absent++;
        }
    if (absent)
        irl_report(
            "note",
            "sources: %zu of them are not where they were built, such as %s; set sourceMap if "
            "breakpoints stay pending",
            absent, example);
    return true;
}

// ---- A program ----

static void load(struct irl_modules *modules, struct irl_module *module)
{
    irl_module_place(module, 0);
    IRL_PUSH(&modules->arena, &modules->loaded, module);
}

// The lines of ldd read `NAME => PATH (ADDRESS)`.
static void load_libraries(struct irl_arena *arena, struct irl_module *program)
{
    static const char arrow[] = " => ";
    IRL_AUTO_FREE char *ldd = irl_find_program("ldd"), *file = realpath(program->file, NULL);
    char *listing = ldd && file ? irl_output_of(arena, ldd, file) : NULL;
    for (char *line; (line = strsep(&listing, "\n"));) {
        char *path = strstr(line, arrow), *address = strrchr(line, '(');
        if (!path)
            continue;
        *path = '\0';
        path += strlen(arrow);
        if (!address || address <= path) {
            irl_report("note", "%s needs %s, which the loader does not find from here",
                       program->name, line + strspn(line, "\t "));
            continue;
        }
        address[-1] = '\0';
        struct irl_module *library = irl_module_open(program->owner, path, path);
        if (!library->problem)
            load(program->owner, library);
    }
}

static bool check_files(struct irl_arena *arena, struct irl_module *program, bool can_run)
{
    load(program->owner, program);
    load_libraries(arena, program);
    irl_framework_copies copies = irl_find_frameworks(arena, &irl_all_frameworks, program->owner);
    bool sound = check_debug_info(arena, program, copies.count);
    sound &= irl_check_frameworks(arena, &copies);
    if (copies.count)
        irl_report("note", "layouts are checked on live IR: try `irlens doctor -- %s ARG...`",
                   can_run ? program->path : "PROGRAM");
    return sound;
}

bool irl_check_program(struct irl_arena *arena, const char *program)
{
    struct irl_launch launch = {.engine.program = program, .path_first = true};
    launch.engine.program = irl_locate_program(arena, &launch);
    // A library cannot be run, but is worth a look.
    struct irl_error *refusal = irl_refuse_non_program(&irl_all_frameworks, &launch);
    struct irl_modules *modules = irl_modules_create(&(irl_strings){0});
    struct irl_module *module = irl_module_open(modules, program, launch.engine.program);
    if (module->problem && refusal) {
        irl_report("problem", "%s", refusal->message);
    } else if (module->problem) {
        irl_report("problem", "cannot use %s: %s", program, module->problem);
        irl_report("note", "if it is a script, try `irlens doctor -- %s ARG...`", program);
    }
    bool usable = !module->problem && check_files(arena, module, !refusal);
    irl_error_destroy(refusal);
    irl_modules_destroy(modules);
    return usable;
}
