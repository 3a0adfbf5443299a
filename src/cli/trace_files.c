// `trace --out DIR` and `--test COMMAND`: the whole module after each pass, as a file that the
// compiler loads, and the first of those files on which a command fails.
#include "bisect.h"
#include "files.h"
#include "trace.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/sendfile.h>
#include <unistd.h>

/** A module that `--test` may try. */
struct candidate {
    size_t number; // of its pass; 0 for the first pass's input
    const char *pass, *on, *title, *file_name;
    off_t offset; // in the store
    size_t size;
};

struct files {
    const char *folder, *command;
    bool has_input, has_fallen_back;
    size_t written;
    // The candidates' texts, in one file with no name, so that nothing stays however irlens ends.
    FILE *store;
    IRL_VEC(struct candidate) candidates;
    uint64_t last_hash; // of the last one's text
    struct irl_error *error;
};

static void add_options(void *state, struct irl_trace *trace, struct irl_options *options)
{
    struct files *files = state;
    (void)trace;
    IRL_OPTION(options, "out", .text = &files->folder);
    IRL_OPTION(options, "test", .text = &files->command);
}

static struct irl_error *start(void *state, struct irl_trace *trace)
{
    struct files *files = state;
    if (files->command && !files->command[strspn(files->command, " \t\n")])
        return irl_fail("--test needs a command");
    if (files->folder)
        IRL_TRY(irl_make_folder(files->folder));
    if (files->command && !(files->store = tmpfile()))
        return irl_fail("cannot make a temporary file: %m");
    if (files->store)
        fcntl(fileno(files->store), F_SETFD, FD_CLOEXEC);
    if (files->folder || files->command)
        trace->run.launch.serial_passes = true;
    return NULL;
}

// ---- Saving ----

// A module that is as the last one was cannot be the first to fail.
static struct irl_error *keep_candidate(struct files *files, struct irl_arena *arena,
                                        struct candidate candidate, const char *text)
{
    uint64_t hash = irl_hash_text(text);
    if (files->candidates.count && hash == files->last_hash)
        return NULL;
    files->last_hash = hash;
    candidate.offset = ftello(files->store);
    candidate.size = strlen(text) + 1;
    if (fprintf(files->store, "%s\n", text) < 0 || fflush(files->store) != 0)
        return irl_fail("cannot write a temporary file: %m");
    candidate.pass = irl_arena_strdup(arena, candidate.pass);
    candidate.on = irl_arena_strdup(arena, candidate.on);
    candidate.title = irl_arena_strdup(arena, candidate.title);
    candidate.file_name = irl_arena_strdup(arena, candidate.file_name);
    IRL_PUSH(arena, &files->candidates, candidate);
    return NULL;
}

// @param[out] path NULL if no file was written.
static struct irl_error *save(struct files *files, struct irl_trace *trace,
                              struct irl_viewer *viewer, const struct irl_pass *pass,
                              struct candidate candidate, const char **path)
{
    struct irl_module_file file;
    *path = NULL;
    struct irl_error *error = irl_module_file(trace->run.session, viewer, pass, &file);
    const char *text = file.text;
    const char *stem =
        irl_arena_format(viewer->arena, "%04zu-%s", candidate.number, candidate.pass);
    candidate.file_name = irl_plain_file_name(viewer->arena, stem, file.suffix);
    if (file.remark && !files->has_fallen_back) {
        irl_trace_make_room(trace);
        irl_complain("%s", file.remark);
        files->has_fallen_back = true;
    }
    if (error) { // it may be the last that the compiler makes, so the others are still of use
        irl_trace_make_room(trace);
        irl_complain("%s is left out: %s", candidate.file_name, error->message);
        irl_error_destroy(error);
        trace->has_failed = true;
        return NULL;
    }
    if (files->folder) {
        *path = IRL_JOIN(viewer->arena, files->folder, "/", candidate.file_name);
        IRL_TRY(irl_write_text_file(*path, text));
        files->written++;
    }
    return files->command ? keep_candidate(files, &trace->run.arena, candidate, text) : NULL;
}

static bool is_saving(const struct files *files)
{
    return (files->folder || files->command) && !files->error;
}

static void save_input(void *state, struct irl_trace *trace, struct irl_viewer *viewer,
                       struct irl_pass *pass)
{
    struct files *files = state;
    const char *path;
    if (is_saving(files) && !files->has_input)
        files->error = save(files, trace, viewer, pass, (struct candidate){0, "input"}, &path);
    files->has_input = true;
}

static void save_output(void *state, struct irl_trace *trace, struct irl_traced_pass *traced)
{
    struct files *files = state;
    if (!is_saving(files) || !traced->viewer || traced->is_hidden)
        return;
    struct candidate candidate = {traced->number, traced->pass->name->shown, traced->on,
                                  traced->title};
    const char *path;
    files->error = save(files, trace, traced->viewer, traced->pass, candidate, &path);
    if (traced->json && !files->error)
        irl_json_put_string(traced->json, "file", path);
}

// Nothing of the user's is removed, but the files of two runs must not pass for those of one.
static void report_older_files(const struct files *files)
{
    IRL_AUTO_BUF pattern = {0};
    for (const char *c = files->folder; *c; c++)
        irl_buf_printf(&pattern, "%s%c", strchr("*?[\\", *c) ? "\\" : "", *c);
    irl_buf_puts(&pattern, "/[0-9][0-9][0-9][0-9]*-*.*");
    glob_t found = {0};
    if (glob(pattern.data, GLOB_NOSORT, NULL, &found) == 0 && found.gl_pathc > files->written)
        irl_complain("%s also has files from an earlier run: %zu", files->folder,
                     found.gl_pathc - files->written);
    globfree(&found);
}

// ---- Testing ----

static struct irl_error *copy_out(const struct files *files, const struct candidate *candidate,
                                  const char *path)
{
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    off_t at = candidate->offset, end = at + (off_t)candidate->size;
    while (file >= 0 && at < end && sendfile(file, fileno(files->store), &at, end - at) > 0)
        continue;
    struct irl_error *error = at == end ? NULL : irl_fail("cannot write %s: %m", path);
    if (file >= 0)
        close(file);
    return error;
}

// The command gets a copy, which it may change.
static struct irl_error *test_candidate(void *arg, size_t index, enum irl_test_result *ret)
{
    static const char *const outcomes[] = {"passes", "fails", "cannot tell"};
    const struct files *files = arg;
    const struct candidate *candidate = &files->candidates.at[index];
    const char *parent = getenv("TMPDIR");
    IRL_AUTO_FREE char *folder =
        irl_format("%s/irlens-XXXXXX", parent && *parent ? parent : "/tmp");
    if (!mkdtemp(folder))
        return irl_fail("cannot make the folder %s: %m", folder);
    IRL_AUTO_FREE char *path = irl_format("%s/%s", folder, candidate->file_name);
    struct irl_error *error = copy_out(files, candidate, path);
    if (!error)
        error = irl_test_file(files->command, path, ret);
    irl_remove_tree(folder);
    if (!error)
        irl_complain("the test %s on %s", outcomes[*ret], candidate->file_name);
    return error;
}

static void print_culprit(const struct irl_trace *trace, const struct candidate *culprit)
{
    if (!trace->is_json) {
        irl_terminal_printf(stdout, "the test first fails after pass %zu, %s\n", culprit->number,
                            culprit->title);
        return;
    }
    IRL_AUTO_JSON *json = cJSON_CreateObject();
    irl_json_put_int(json, "number", (int64_t)culprit->number);
    irl_json_put_string(json, "pass", culprit->pass);
    irl_json_put_string(json, "on", culprit->on);
    irl_json_put_string(json, "verdict", "changed");
    irl_json_put_bool(json, "firstToFail", true);
    irl_put_json_line(json);
}

static struct irl_error *find_culprit(struct files *files, struct irl_trace *trace)
{
    struct irl_bisection found;
    IRL_TRY(irl_bisect(files->candidates.count, test_candidate, files, &found));
    if (!found.has_good && !found.has_bad)
        return irl_fail("the test could judge none of the IR");
    if (!found.has_bad)
        return irl_fail("the test passes on the last IR, so no pass is to blame");
    const struct candidate *bad = &files->candidates.at[found.first_bad];
    if (!found.has_good)
        return irl_fail("the test fails already on %s, so no pass is to blame", bad->file_name);
    if (found.first_bad > found.last_good + 1)
        irl_complain("the test could not judge the IR in between, so any pass after %s may be to "
                     "blame",
                     files->candidates.at[found.last_good].file_name);
    print_culprit(trace, bad);
    return fflush(stdout) == 0 ? NULL : irl_fail("cannot write the output: %m");
}

static struct irl_error *finish(void *state, struct irl_trace *trace)
{
    struct files *files = state;
    if (files->error)
        return irl_fail("%s", files->error->message);
    if (files->folder)
        report_older_files(files);
    return files->command ? find_culprit(files, trace) : NULL;
}

static void deinit(void *state)
{
    struct files *files = state;
    if (files->store)
        fclose(files->store);
    irl_error_destroy(files->error);
}

const struct irl_trace_part irl_trace_files = {.state_size = sizeof(struct files),
                                               .add_options = add_options,
                                               .start = start,
                                               .pass_begins = save_input,
                                               .pass_ends = save_output,
                                               .finish = finish,
                                               .deinit = deinit};
