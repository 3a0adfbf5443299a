// In each kind of build, irlens by itself shows every scalar that GDB can print, and the same.
// Both look at one resting process in turn, so even addresses agree.
#include "e2e.h"
#include "outside.h"

enum { FEWEST_SCALARS = 30 }; // below this, GDB has not understood the build

struct build {
    const char *flags;
    const char *afterwards; // a script, run beside `program` and `library.so`
    const char *settings;   // of the attach request; DIR is that directory
    const char *engine;
    int threads;
    bool debuginfod;
};

#define FOR_BOTH_FILES(script) "for f in program library.so; do " script "; done"
#define TO_DEBUGLINK                                                                               \
    FOR_BOTH_FILES("objcopy --only-keep-debug $f $f.debug;"                                        \
                   "objcopy --strip-all --add-gnu-debuglink=$f.debug $f")
#define TO_BUILD_ID_TREE                                                                           \
    FOR_BOTH_FILES("to=debug/.build-id/$(readelf -n $f | sed -n 's|.*Build ID: \\(..\\)|\\1/|p');" \
                   "mkdir -p ${to%/*}; objcopy --only-keep-debug $f $to.debug; strip $f")

static pid_t build_and_start(const char *dir, const char *compiler, struct build build)
{
    const char *compile = FORMAT("%s -g -Wl,--build-id %s", compiler, build.flags);
    if (strstr(build.flags, "-static"))
        shell(dir, "%s -DSTATIC -pthread \"$SOURCES\"/builds*.cc -o program", compile);
    else
        shell(dir,
              "%s -pthread \"$SOURCES/builds.cc\" -o program;"
              "%s -shared -fPIC \"$SOURCES/builds_library.cc\" -o library.so",
              compile, compile);
    if (build.afterwards)
        shell(dir, "%s", build.afterwards);
    struct process process =
        process_start(ARGV(FORMAT("%s/program", dir), FORMAT("%s/library.so", dir),
                           FORMAT("%d", build.threads ? build.threads : 2)));
    process_await(process, "ready\n");
    process_await_rest(process.pid);
    return process.pid;
}

static irl_strings ask_gdb(const char *dir, pid_t pid)
{
    const char *script = SOURCE_DIR "/tests/support/gdb_scalars.py";
    // The system's GDB is the oracle under every engine. GDB 18 stretches the ranges of inlined
    // calls, and so finds frames of functions that have returned, such as opaque().
    struct outcome gdb = RUN("gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off", "-iex",
                             FORMAT("set debug-file-directory %s/debug", dir), "-p",
                             FORMAT("%d", pid), "-x", script);
    cr_assert(gdb.status == 0 && !strstr(gdb.err, "Traceback"), "GDB failed: %s", gdb.err);
    process_await_rest(pid);
    return split(gdb.out, '\n');
}

static struct dap *attach(const char *dir, pid_t pid, struct build build)
{
    setenv("IRLENS_NO_ENGINE_VALUES", "1", true);
    if (build.debuginfod) {
        setenv("DEBUGINFOD_URLS", debuginfod_start(FORMAT("%s/debug", dir)), true);
        setenv("DEBUGINFOD_CACHE_PATH", FORMAT("%s/cache", dir), true);
        setenv("no_proxy", "127.0.0.1", true);
    }
    struct dap *dap = dap_spawn(ARGV(irlens_path()));
    dap_initialize(dap, "{'supportsMemoryReferences': true}");
    dap_attach(dap, build.engine ? build.engine : "gdb", NULL, "{'pid': %d, 'stopOnEntry': true%s}",
               pid, build.settings ? FORMAT(", %s", replace_all(build.settings, "DIR", dir)) : "");
    dap_configured(dap);
    dap_stopped(dap);
    return dap;
}

// The two differ in notation: GDB qualifies enumerators, pads floats, escapes characters in octal,
// and shows a string's address.
static bool agree(const char *kind, const char *printed, struct row row)
{
    if (irl_equal(kind, "enum"))
        return irl_equal(row.value, replace_all(printed, "^.*::", ""));
    if (irl_equal(kind, "float")) {
        char *end;
        double shown = strtod(row.value, &end), wanted = strtod(printed, NULL);
        bool narrow = irl_equal(row.type, "float");
        return !*end && (narrow ? (float)shown == (float)wanted : shown == wanted);
    }
    const char *escape = strstr(printed, " '\\");
    if (escape)
        return irl_starts_with(row.value, FORMAT("%.*s '\\", (int)(escape - printed), printed));
    if (!irl_equal(kind, "pointer"))
        return irl_equal(row.value, printed);
    uint64_t address = strtoull(printed, NULL, 16);
    const char *text = strchr(printed, '"');
    if (text)
        return irl_equal(row.value, text) &&
               irl_json_address(row.json, "memoryReference") == address;
    return address ? strtoull(row.value, NULL, 16) == address : irl_equal(row.value, "<null>");
}

// Like dap_row(), but a row that is missing does not end the comparison.
static struct row look_up(struct dap *dap, row_list rows, const char *path)
{
    const char *rest = strchrnul(path, '/');
    IRL_EACH(row, &rows)
        if (irl_equal(row->name, FORMAT("%.*s", (int)(rest - path), path)))
            return *rest && row->reference
                       ? look_up(dap, dap_children(dap, row->reference), rest + 1)
                       : *row;
    return (struct row){.value = "(no such row)"};
}

// The first frame of this name from @p frame outwards. Those of the C library lie between.
static const cJSON *frame_named(struct dap *dap, const cJSON *frame, const char *name)
{
    while (frame && !irl_equal(json_string_at(frame, "name"), name))
        frame = frame->next;
    if (!frame)
        test_fail("GDB has a frame %s; irlens has %s", name, dap_backtrace(dap));
    return frame;
}

static void expect_agreement(const char *compiler, struct build build)
{
    const char *dir = temp_dir();
    pid_t pid = build_and_start(dir, compiler, build);
    irl_strings lines = ask_gdb(dir, pid);
    AUTO_DAP *dap = attach(dir, pid, build);

    const cJSON *thread = irl_json_first(json_at(dap_ask(dap, "threads", "{}"), "threads"));
    const cJSON *outer_frames = NULL;
    const char *function = "";
    row_list locals = {0};
    int scalars = 0;
    IRL_EACH(line, &lines) {
        irl_strings fields = split(*line, '\t');
        if (irl_equal(*line, "thread")) {
            cr_assert(thread, "GDB has more threads");
            dap->thread = json_int_at(thread, "id");
            outer_frames = irl_json_first(dap_frames(dap));
            thread = thread->next;
        } else if (irl_starts_with(*line, "frame\t")) {
            function = fields.at[1];
            const cJSON *frame = frame_named(dap, outer_frames, function);
            outer_frames = frame->next;
            dap->frame = json_int_at(frame, "id");
            locals = dap_locals(dap);
        } else if (irl_starts_with(*line, "value\t")) {
            struct row row = look_up(dap, locals, fields.at[2]);
            if (!agree(fields.at[1], fields.at[3], row))
                cr_expect_fail("%s in %s: got `%s`, and GDB prints `%s`", fields.at[2], function,
                               row.value, fields.at[3]);
            scalars++;
        }
    }
    cr_expect(scalars >= FEWEST_SCALARS, "GDB printed only %d scalars", scalars);
}

#define BUILD_WITH(name, compiler, ...)                                                            \
    Test(builds, name)                                                                             \
    {                                                                                              \
        expect_agreement(compiler, (struct build){__VA_ARGS__});                                   \
    }
#define BUILD(name, ...)                                                                           \
    BUILD_WITH(name##_gcc, "g++", __VA_ARGS__)                                                     \
    BUILD_WITH(name##_clang, "clang++-19", __VA_ARGS__)

// Every build has dlopen (unless it is static), thread-locals, threads and a signal frame.
BUILD(unoptimised, "-O0")
BUILD(dwarf_4, "-O2 -gdwarf-4")
BUILD(dwarf_5, "-O2 -gdwarf-5")
BUILD(dwarf_5_under_lldb, "-O2 -gdwarf-5", .engine = "lldb")
BUILD(split_dwarf_4, "-O2 -gdwarf-4 -gsplit-dwarf")
BUILD_WITH(split_dwarf_5_gcc, "g++", "-O2 -gdwarf-5 -gsplit-dwarf")
// GDB 13 cannot read the location lists that clang would write here.
BUILD_WITH(split_dwarf_5_clang, "clang++-19", "-O0 -gdwarf-5 -gsplit-dwarf")
BUILD(type_units_4, "-O1 -gdwarf-4 -fdebug-types-section")
BUILD(type_units_5, "-O0 -gdwarf-5 -fdebug-types-section")
BUILD(compressed, "-O2 -gz=zlib")
BUILD(link_time_optimised, "-O2 -flto -fuse-ld=gold")
BUILD_WITH(simple_template_names, "clang++-19", "-O0 -gsimple-template-names")
BUILD(debuglink, "-O2", TO_DEBUGLINK)
BUILD(build_id, "-O2", TO_BUILD_ID_TREE, .settings = "\"debugDirs\": [\"DIR/debug\"]")
BUILD(debuginfod, "-O2", TO_BUILD_ID_TREE, .debuginfod = true)
BUILD(dwz, "-O2 -gdwarf-4", "dwz -m \"$PWD/common.debug\" program library.so; test -s common.debug")
BUILD(static_executable, "-O2 -static")
BUILD(many_threads, "-O2", .threads = 100)
