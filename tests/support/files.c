#include "harness.h"

#include <errno.h>
#include <ftw.h>

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

const char *irlens_path(void)
{
    const char *path = setting("IRLENS_TEST_BINARY");
    return path ? path : BUILD_DIR "/irlens";
}

const char *engine_path(const char *engine)
{
    if (irl_equal(engine, "gdb"))
        return setting("IRLENS_TEST_GDB");
    return irl_equal(engine, "lldb") ? setting("IRLENS_TEST_LLDB") : NULL;
}

const char *engine_under_test(const char *engine)
{
    const char *chosen = setting("IRLENS_TEST_ENGINE");
    if (irl_equal(chosen, "auto"))
        return !engine || irl_among(engine, "gdb lldb") ? chosen : engine;
    return engine ? engine : chosen;
}

const char *program_path(const char *name)
{
    return name[0] == '/' ? name : FORMAT(BUILD_DIR "/tests/programs/%s", name);
}

const char *source_path(const char *name)
{
    return name[0] == '/' ? name : FORMAT(SOURCE_DIR "/tests/programs/%s", name);
}

int marker_line(const char *source, const char *marker)
{
    irl_strings lines = split(read_file(source_path(source)), '\n');
    const char *comment = FORMAT("// STOP %s", marker);
    for (size_t i = 0; i < lines.count; i++)
        if (irl_ends_with(lines.at[i], comment))
            return (int)i + 1;
    test_fail("%s has no line marked %s", source, marker);
}

static irl_strings temp_dirs;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_temp_dirs(void)
{
    IRL_EACH(dir, &temp_dirs)
        nftw(*dir, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *temp_dir(void)
{
    const char *parent = setting("TMPDIR");
    char *path = FORMAT("%s/irlens-test-XXXXXX", parent ? parent : "/tmp");
    if (!mkdtemp(path))
        test_fail("cannot create %s: %s", path, strerror(errno));
    if (!temp_dirs.count)
        atexit(remove_temp_dirs);
    IRL_PUSH(&test_arena, &temp_dirs, path);
    return path;
}

const char *read_file(const char *path)
{
    IRL_AUTO_BUF text = {0};
    struct irl_error *error = irl_read_file(path, 1 << 28, &text);
    if (error)
        test_fail("%s", irl_error_take(&test_arena, error));
    return FORMAT("%s", irl_buf_text(&text));
}

const char *write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");
    if (!file || fputs(text, file) < 0 || fclose(file) != 0)
        test_fail("cannot write %s: %s", path, strerror(errno));
    return path;
}

const char *mlir_program(const char *name)
{
    const char *version = getenv("IRLENS_TEST_MLIR");
    return FORMAT("%s_%s", name, version ? version : "19");
}

const char *cached_path(const char *name)
{
    const char *cache = getenv("XDG_CACHE_HOME");
    cache = cache && *cache ? cache : FORMAT("%s/.cache", getenv("HOME"));
    return FORMAT("%s/irlens/%s", cache, name);
}

const char *tvm_wheel_path(void)
{
    const char *wheel = getenv("IRLENS_TEST_WHEEL");
    return wheel ? wheel : cached_path("tvm-0.27");
}

const char *mlir_opt(void)
{
    const char *prefix = getenv("IRLENS_TEST_MLIR_PREFIX");
    return FORMAT("%s/bin/mlir-opt", prefix ? prefix : "/usr/lib/llvm-19");
}
