// `trace --out DIR` and `--test COMMAND`: the whole module after each pass, as a file that the
// compiler loads, and the first of those files on which a command fails.
#include "bisect.h"
#include "files.h"
#include "trace.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/sendfile.h>
#include <unistd.h>

/** A module that `--test` may try: a pass's input or output. */
struct candidate {
    const char *file_name;
    bool is_missing; // it could not be saved
    off_t offset;    // in the store
    size_t size;
    bool is_tested;
    enum irl_test_result result;
};

/** A pass that `--test` may blame. */
struct suspect {
    const struct irl_pass *running; // NULL once it has ended
    size_t input, output;           // among the candidates
    size_t number;
    const char *pass, *on, *title;
};

struct files {
    const char *folder, *command;
    bool has_input, has_fallen_back;
    bool starts_late; // passes that were not taken came before the first candidate
    size_t written;
    // The candidates' texts, in one file with no name, so that nothing stays however irlens ends.
    FILE *store;
    IRL_VEC(struct candidate) candidates;
    uint64_t last_text, last_structure;        // hashes of the last one; 0 if they are not known
    IRL_VEC(struct suspect) running, suspects; // the latter in the order in which they ended
    struct irl_error *error;
};

static void add_options(void *state, struct irl_trace *trace, struct irl_options *options)
{
    struct files *files = state;
    (void)trace;
    IRL_OPTION(options, "out", .text = &files->folder);
    IRL_OPTION(options, "test", .text = &files->command);
}

static struct irl_error *check_options(void *state, struct irl_trace *trace)
{
    const struct files *files = state;
    (void)trace;
    if (irl_equal(files->folder, ""))
        return irl_fail("--out needs the name of a folder");
    if (files->command && !files->command[strspn(files->command, " \t\n")])
        return irl_fail("--test needs a command");
    return NULL;
}

static struct irl_error *start(void *state, struct irl_trace *trace)
{
    struct files *files = state;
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

// A module that is as the last one was cannot be the first to fail. @param text NULL if missing.
static struct irl_error *keep_candidate(struct files *files, struct irl_arena *arena,
                                        const char *name, const char *text)
{
    uint64_t hash = text ? irl_hash_text(text) : 0;
    if (hash && hash == files->last_text)
        return NULL;
    files->last_text = hash;
    struct candidate candidate = {irl_arena_strdup(arena, name), !text,
                                  lseek(fileno(files->store), 0, SEEK_CUR),
                                  text ? strlen(text) + 1 : 0};
    if (text && !irl_write_line(fileno(files->store), text))
        return irl_fail("cannot write a temporary file: %m");
    IRL_PUSH(arena, &files->candidates, candidate);
    return NULL;
}

// 0 if it is not known.
static uint64_t structure_of(const struct irl_snapshot *snapshot)
{
    if (!snapshot || snapshot->gap || !snapshot->nodes.count)
        return 0;
    return irl_hash(snapshot->nodes.at[0].full_hash, &snapshot->era, sizeof snapshot->era);
}

// Reading a module is quicker than printing it, and most passes are given what the last one left.
static bool is_new_module(struct files *files, struct irl_viewer *viewer,
                          const struct irl_pass *pass)
{
    struct irl_value module = pass->ir->module(viewer, pass, pass->subject);
    uint64_t root = pass->ir->in_place ? irl_identity(viewer, &module) : pass->subject;
    struct irl_snapshot *snapshot = irl_snapshot_take(viewer, pass->ir->snapshots, root);
    uint64_t last = files->last_structure;
    files->last_structure = structure_of(snapshot);
    irl_snapshot_unref(snapshot);
    return !last || last != files->last_structure;
}

// @param[out] path Of the file; NULL if none was written. Without it, only `--test` gets the
// module.
static struct irl_error *save(struct files *files, struct irl_trace *trace,
                              struct irl_viewer *viewer, const struct irl_pass *pass, size_t number,
                              const char *stem, const char **path)
{
    bool is_for_test = files->command && is_new_module(files, viewer, pass);
    bool is_for_folder = files->folder && path;
    if (!is_for_test && !is_for_folder)
        return NULL;
    struct irl_module_file file;
    struct irl_error *error = irl_module_file(trace->run.session, viewer, pass, &file);
    const char *text = file.text;
    const char *name = irl_plain_file_name(
        viewer->arena, irl_arena_format(viewer->arena, "%04zu-%s", number, stem), file.suffix);
    if (file.remark && !files->has_fallen_back) {
        irl_trace_make_room(trace);
        irl_complain("%s", file.remark);
        files->has_fallen_back = true;
    }
    if (error) { // it may be the last that the compiler makes, so the others are still of use
        irl_trace_make_room(trace);
        irl_complain("%s is left out: %s", name, error->message);
        irl_error_destroy(error);
        trace->has_failed |= is_for_folder;
        text = NULL;
    } else if (is_for_folder) {
        *path = IRL_JOIN(viewer->arena, files->folder, "/", name);
        IRL_TRY(irl_write_text_file(*path, text));
        files->written++;
    }
    return is_for_test ? keep_candidate(files, &trace->run.arena, name, text) : NULL;
}

static bool is_saving(const struct files *files)
{
    return (files->folder || files->command) && !files->error;
}

static bool take_running(struct files *files, const struct irl_pass *pass, struct suspect *ret)
{
    for (size_t i = 0; i < files->running.count; i++)
        if (files->running.at[i].running == pass) {
            *ret = (struct suspect){.input = files->running.at[i].input};
            IRL_REMOVE(&files->running, i);
            return true;
        }
    return false;
}

// Anything may have come since the last pass that was taken, even another module.
static void save_input(void *state, struct irl_trace *trace, struct irl_viewer *viewer,
                       struct irl_pass *pass)
{
    struct files *files = state;
    if (!is_saving(files))
        return;
    const char *path;
    if (files->has_input) {
        const char *stem = IRL_JOIN(viewer->arena, "before-", pass->name->shown);
        files->error = save(files, trace, viewer, pass, trace->all_passes + 1, stem, NULL);
    } else {
        files->starts_late = trace->all_passes || pass->depth;
        files->error = save(files, trace, viewer, pass, 0, "input", &path);
    }
    files->has_input = true;
    struct suspect stale; // a pass that `--function` left out may have had this address
    take_running(files, pass, &stale);
    if (files->candidates.count)
        IRL_PUSH(&trace->run.arena, &files->running, {pass, files->candidates.count - 1});
}

// A pass that `--changed` hides gets no file, but may have changed locations, or other functions.
static void save_output(void *state, struct irl_trace *trace, struct irl_traced_pass *traced)
{
    struct files *files = state;
    struct irl_arena *arena = &trace->run.arena;
    struct suspect suspect;
    bool has_input = take_running(files, traced->pass, &suspect);
    if (!is_saving(files) || !traced->viewer)
        return;
    if (traced->pass->begins_unseen && files->last_structure) {
        has_input = files->last_structure == structure_of(traced->pass->before.snapshot);
        suspect = (struct suspect){.input = files->candidates.count - 1};
    }
    const char *name = traced->pass->name->shown, *path = NULL;
    files->error = save(files, trace, traced->viewer, traced->pass, traced->number, name,
                        traced->is_hidden ? NULL : &path);
    if (traced->json && !files->error)
        irl_json_put_string(traced->json, "file", path);
    if (!has_input || suspect.input == files->candidates.count - 1)
        return;
    suspect.output = files->candidates.count - 1;
    suspect.number = traced->number;
    suspect.pass = irl_arena_strdup(arena, name);
    suspect.on = irl_arena_strdup(arena, traced->on);
    suspect.title = irl_arena_strdup(arena, traced->title);
    IRL_PUSH(arena, &files->suspects, suspect);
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
    struct files *files = arg;
    struct candidate *candidate = &files->candidates.at[index];
    *ret = candidate->is_missing ? IRL_TEST_CANNOT_TELL : candidate->result;
    if (candidate->is_missing || candidate->is_tested)
        return NULL;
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
    candidate->is_tested = true;
    candidate->result = *ret;
    if (!error)
        irl_complain("the test %s on %s", outcomes[*ret], candidate->file_name);
    return error;
}

static void print_culprit(const struct irl_trace *trace, const struct suspect *culprit)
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

#define CANNOT_TELL "cannot tell which pass is to blame: "

static struct irl_error *not_judged(const struct files *files, size_t index)
{
    const struct candidate *candidate = &files->candidates.at[index];
    return irl_fail(CANNOT_TELL "%s %s", candidate->file_name,
                    candidate->is_missing ? "was left out" : "could not be judged by the test");
}

// The innermost pass that ran from the good module to the bad one, if its own input passes and its
// own output fails. Those are other modules if passes are nested in it.
static struct irl_error *blame(struct files *files, struct irl_trace *trace, size_t good,
                               size_t bad)
{
    IRL_EACH(suspect, &files->suspects) {
        if (suspect->input > good || suspect->output < bad)
            continue;
        enum irl_test_result before, after;
        IRL_TRY(test_candidate(files, suspect->input, &before));
        IRL_TRY(test_candidate(files, suspect->output, &after));
        if (before != IRL_TEST_PASSES || after != IRL_TEST_FAILS)
            continue;
        print_culprit(trace, suspect);
        return fflush(stdout) == 0 ? NULL : irl_fail("cannot write the output: %m");
    }
    return irl_fail(CANNOT_TELL
                    "the test passes on %s and fails on %s. The cause is in a pass that "
                    "was not taken, or outside any pass",
                    files->candidates.at[good].file_name, files->candidates.at[bad].file_name);
}

static struct irl_error *find_culprit(struct files *files, struct irl_trace *trace)
{
    size_t count = files->candidates.count;
    if (!count)
        return irl_fail(CANNOT_TELL "no pass was taken");
    struct irl_bisection found;
    IRL_TRY(irl_bisect(count, test_candidate, files, &found));
    if (!found.has_bad && (!found.has_good || found.last_good < count - 1))
        return not_judged(files, count - 1);
    if (!found.has_bad)
        return irl_fail("the test passes on the last IR%s, so there is nothing to bisect",
                        trace->passes < trace->all_passes ? " of the passes that were taken" : "");
    if (found.first_bad > (found.has_good ? found.last_good + 1 : 0))
        return not_judged(files, found.first_bad - 1);
    if (found.has_good)
        return blame(files, trace, found.last_good, found.first_bad);
    const char *input = files->candidates.at[0].file_name;
    if (files->starts_late)
        return irl_fail(CANNOT_TELL
                        "the test fails already on %s, the input of the first pass that "
                        "was taken, and others ran before it",
                        input);
    return irl_fail("the test fails already on %s, so no pass is to blame", input);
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
                                               .check_options = check_options,
                                               .start = start,
                                               .pass_begins = save_input,
                                               .pass_ends = save_output,
                                               .finish = finish,
                                               .deinit = deinit};
