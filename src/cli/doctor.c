// `irlens doctor`: what irlens finds on this machine, and how to mend what it does not.
#include "doctor.h"
#include "irlens/tracing.h"

#include <elfutils/libdwfl.h>
#include <unistd.h>

// The first line that mentions a version, in what the program says to --version.
static const char *version_of(struct irl_arena *arena, const char *path)
{
    char *text = irl_output_of(arena, path, "--version");
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
        if (strpbrk(line, "0123456789"))
            return line + strspn(line, " ");
    return text ? "version unknown" : NULL;
}

static bool check_debugger(struct irl_arena *arena, const char *name, const char *binary,
                           const char *package)
{
    IRL_AUTO_FREE char *path = irl_engine_find(name);
    const char *version = path ? version_of(arena, path) : NULL;
    if (version)
        irl_report("ok", "%s: %s (%s)", binary, path, version);
    else if (path)
        irl_report("problem", "%s: %s does not run; try `%s --version`", binary, path, path);
    else
        irl_report("missing", "%s: not on PATH; install it (Debian: %s), or set enginePath", binary,
                   package);
    return version != NULL;
}

static bool check_engines(struct irl_arena *arena)
{
    if (irl_tracing.is_available)
        irl_report("ok", "native engine: it launches programs with no debugger");
    bool has_debugger = check_debugger(arena, "gdb", "gdb", "gdb");
    has_debugger |= check_debugger(arena, "lldb", "lldb-dap", "lldb-19");
    if (!has_debugger && irl_tracing.is_available)
        irl_report("note", "without GDB or LLDB, irlens cannot attach, debug a remote program or a "
                           "child, run engine commands, or call functions that have no debug info");
    else if (!has_debugger)
        irl_report("problem", "no engine: only core files can be opened");
    return has_debugger || irl_tracing.is_available;
}

static void check_system(void)
{
    int scope = irl_ptrace_scope();
    if (scope && geteuid() != 0)
        irl_report("note",
                   "attach: ptrace_scope is %d, so attaching by pid needs `sudo sysctl "
                   "kernel.yama.ptrace_scope=0`",
                   scope);
    else
        irl_report("ok", "attach: ptrace_scope allows it");
    bool reads_all = strverscmp(dwfl_version(NULL), "0.191") >= 0;
    irl_report("ok", "libdw: %s%s", dwfl_version(NULL),
               reads_all ? "" : "; it cannot read .dwp files or zstd sections, which need 0.191");
    irl_report("ok", "core files: the built-in engine needs no debugger");
}

static bool check_views(struct irl_arena *arena, const irl_strings *named)
{
    struct irl_modules *modules = irl_modules_create(&(irl_strings){0});
    struct irl_views *views = irl_views_create(modules, &irl_all_frameworks);
    irl_report("ok", "views: %zu built-in rules", irl_views_rule_count(views));
    irl_strings paths = irl_view_files(arena, named, NULL);
    if (!paths.count)
        irl_report("note",
                   "view files: there is no .irlens/views.json here; one can describe your own IR");
    bool sound = true;
    IRL_EACH(path, &paths) {
        irl_strings problems = {0};
        size_t count = irl_views_add_file(views, *path, &problems);
        if (count || !problems.count)
            irl_report("ok", "view file: %s: %zu view%s", *path, count, count == 1 ? "" : "s");
        IRL_EACH(problem, &problems)
            irl_report("problem", "%s", *problem);
        sound &= !problems.count;
    }
    irl_views_destroy(views);
    irl_modules_destroy(modules);
    return sound;
}

int irl_doctor_main(int argc, char **argv)
{
    IRL_AUTO_ARENA arena = {0};
    irl_strings views = {0};
    // What follows `--` is a command, whose own options are left as they are.
    int end = 1;
    while (end < argc && !irl_equal(argv[end], "--"))
        end++;
    struct irl_options options = {&arena};
    IRL_OPTION(&options, "views", .list = &views);
    char **rest;
    int status = irl_parse_options(&options, end, argv, &rest);
    if (status != IRL_GO_ON)
        return status;
    bool has_command = end < argc;
    ptrdiff_t programs = argv + end - rest;
    if (programs + has_command > 1 || end == argc - 1)
        return irl_misuse("doctor takes --views FILE, and then a program, or -- and a command");
    bool healthy = check_engines(&arena);
    check_system();
    healthy &= check_views(&arena, &views);
    if (has_command)
        healthy &= irl_check_command(argv + end + 1);
    else if (programs)
        healthy &= irl_check_program(&arena, *rest);
    return healthy ? 0 : IRL_EXIT_FAILURE;
}
