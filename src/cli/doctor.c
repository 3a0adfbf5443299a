// `irlens doctor`: what irlens finds on this machine, and how to mend what it does not.
#include "cli.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <getopt.h>
#include <poll.h>
#include <unistd.h>

enum { VERSION_TIMEOUT_MS = 10000 };

static void report(const char *verdict, const char *format, ...) IRL_PRINTF(2);
static void report(const char *verdict, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    IRL_AUTO_FREE char *text = irl_vformat(format, args);
    va_end(args);
    irl_terminal_printf(stdout, "%-8s %s\n", verdict, text);
}

// The first line that mentions a version, in what the program says to --version.
static const char *version_of(struct irl_arena *arena, const char *path)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return NULL;
    const char *words[] = {path, "--version"};
    struct irl_keeper *keeper = NULL;
    struct irl_keeper_spec spec = {
        .path = path, .argv = {words, IRL_COUNT(words)}, .stdio = {0, ends[1], ends[1]}};
    irl_error_destroy(irl_keeper_start(&spec, NULL, NULL, &keeper));
    close(ends[1]);
    int status = -1;
    char text[4096] = "";
    if (keeper && irl_keeper_status(keeper, VERSION_TIMEOUT_MS, &status) &&
        poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, 0) > 0)
        status |= read(ends[0], text, sizeof text - 1) < 0;
    irl_keeper_destroy(keeper);
    close(ends[0]);
    for (char *rest = text, *line; !status && (line = strsep(&rest, "\n"));)
        if (strpbrk(line, "0123456789"))
            return irl_arena_strdup(arena, line + strspn(line, " "));
    return status ? NULL : "version unknown";
}

static bool check_engine(struct irl_arena *arena, const char *name, const char *binary,
                         const char *package)
{
    IRL_AUTO_FREE char *path = irl_engine_find(name);
    const char *version = path ? version_of(arena, path) : NULL;
    if (version)
        report("ok", "%s: %s (%s)", binary, path, version);
    else if (path)
        report("problem", "%s: %s does not run; try `%s --version`", binary, path, path);
    else
        report("missing", "%s: not on PATH; install it (Debian: %s), or set enginePath", binary,
               package);
    return version != NULL;
}

static void check_system(void)
{
    int scope = irl_ptrace_scope();
    if (scope && geteuid() != 0)
        report("note",
               "attach: ptrace_scope is %d, so attaching by pid needs `sudo sysctl "
               "kernel.yama.ptrace_scope=0`",
               scope);
    else
        report("ok", "attach: ptrace_scope allows it");
    bool reads_all = strverscmp(dwfl_version(NULL), "0.191") >= 0;
    report("ok", "libdw: %s%s", dwfl_version(NULL),
           reads_all ? "" : "; it cannot read .dwp files or zstd sections, which need 0.191");
    report("ok", "core files: the built-in engine needs no debugger");
}

static bool check_views(struct irl_arena *arena, const irl_strings *named)
{
    struct irl_modules *modules = irl_modules_create(&(irl_strings){0});
    struct irl_views *views = irl_views_create(modules);
    report("ok", "views: %zu built-in rules, for TVM and the standard library",
           irl_views_rule_count(views));
    irl_strings paths = irl_view_files(arena, named, NULL);
    if (!paths.count)
        report("note",
               "view files: there is no .irlens/views.json here; one can describe your own IR");
    bool sound = true;
    IRL_EACH(path, &paths) {
        irl_strings problems = {0};
        size_t count = irl_views_add_file(views, *path, &problems);
        if (count || !problems.count)
            report("ok", "view file: %s: %zu view%s", *path, count, count == 1 ? "" : "s");
        IRL_EACH(problem, &problems)
            report("problem", "%s", *problem);
        sound &= !problems.count;
    }
    irl_views_destroy(views);
    irl_modules_destroy(modules);
    return sound;
}

static bool check_debug_info(struct irl_arena *arena, struct irl_module *module)
{
    irl_strings sources = {0};
    irl_module_place(module, 0);
    irl_module_sources(module, arena, &sources);
    if (module->machine != irl_arch.elf_machine)
        report("note", "%s is not for %s, so it gets the engine's own values", module->name,
               irl_arch.name);
    if (irl_module_debug_problem(module)) {
        report("problem", "debug info: cannot be read: %s", irl_module_debug_problem(module));
        return false;
    }
    if (!sources.count) {
        report("problem",
               "%s has no debug info: build it with -g, or name the folder of its separate debug "
               "file in debugDirs",
               module->name);
        return false;
    }
    report("ok", "debug info: %zu unit%s, in %s", sources.count, sources.count == 1 ? "" : "s",
           irl_module_embeds_debug(module) ? "the file itself" : "a separate file");
    size_t absent = 0;
    const char *example = NULL;
    IRL_EACH(source, &sources)
        if (access(*source, R_OK) != 0 && !strchr(*source, '<')) {
            example = *source;
            absent++;
        }
    if (absent)
        report("note",
               "sources: %zu of them are not where they were built, such as %s; set sourceMap if "
               "breakpoints stay pending",
               absent, example);
    return true;
}

static bool check_program(struct irl_arena *arena, const char *program)
{
    IRL_AUTO_FREE char *on_path = access(program, F_OK) == 0 ? NULL : irl_find_program(program);
    struct irl_modules *modules = irl_modules_create(&(irl_strings){0});
    struct irl_module *module = irl_module_open(modules, program, on_path ? on_path : program);
    if (module->problem)
        report("problem", "cannot use %s: %s", program, module->problem);
    bool usable = !module->problem && check_debug_info(arena, module);
    irl_modules_destroy(modules);
    return usable;
}

int irl_doctor_main(int argc, char **argv)
{
    static const struct option options[] = {
        {"help", no_argument, NULL, 'h'}, {"views", required_argument, NULL, 'v'}, {0}};
    IRL_AUTO_ARENA arena = {0};
    irl_strings views = {0};
    int option;
    while ((option = getopt_long(argc, argv, ":h", options, NULL)) == 'v')
        IRL_PUSH(&arena, &views, optarg);
    if (option == 'h')
        return irl_usage();
    if (option != -1 || argc > optind + 1)
        return irl_misuse("doctor takes --views FILE, and at most a program");
    bool healthy = check_engine(&arena, "gdb", "gdb", "gdb");
    healthy |= check_engine(&arena, "lldb", "lldb-dap", "lldb-19");
    if (!healthy)
        report("problem", "no engine: only core files can be opened");
    check_system();
    healthy &= check_views(&arena, &views);
    if (optind < argc)
        healthy &= check_program(&arena, argv[optind]);
    return healthy ? 0 : IRL_EXIT_FAILURE;
}
