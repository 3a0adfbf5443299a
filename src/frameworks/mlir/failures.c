// MLIR's part in the report of a failure: which ops are suspects, the pattern that is running, and
// the command for one pass.
#include "failures.h"
#include "memory.h"

enum { ANCESTOR_LIMIT = 256, FRAME_LIMIT = 256 };

static bool is_inside(struct irl_viewer *viewer, uint64_t op, uint64_t ancestor)
{
    for (int depth = 0; op && depth < ANCESTOR_LIMIT; depth++) {
        op = irl_mlir_op_parent(viewer, op);
        if (op == ancestor)
            return true;
    }
    return false;
}

static enum irl_suspicion judge(struct irl_viewer *viewer, const struct irl_pass *pass,
                                uint64_t address)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    struct irl_mlir_op op;
    if ((!pass && !irl_mlir_is_in_use(mlir)) || !irl_mlir_held_op(viewer, address) ||
        irl_mlir_read_op(mlir, address, &op))
        return IRL_NO_OBJECT;
    const char *state = irl_mlir_op_state(mlir, &op);
    if (state == irl_mlir_erased)
        return IRL_ERASED;
    if (state) // one that is being built, or that has been taken out
        return IRL_SUSPECT;
    bool is_worked_on = pass ? is_inside(viewer, address, pass->subject) : op.block != 0;
    return is_worked_on ? IRL_SUSPECT : IRL_BYSTANDER;
}

static uint64_t function_of(struct irl_viewer *viewer, uint64_t address)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    struct irl_mlir_op op;
    for (int depth = 0; depth < ANCESTOR_LIMIT; depth++) {
        if (irl_mlir_read_op(mlir, address, &op) || irl_mlir_op_state(mlir, &op))
            return 0;
        if (!op.block || (op.regions.count && irl_mlir_op_symbol(viewer, address)))
            return address;
        address = irl_mlir_op_parent(viewer, address);
    }
    return 0;
}

// The applicator's lambda captures the op by reference, which tells its slot from what older calls
// have left in the frame.
static uint64_t op_in_applicator(struct irl_viewer *viewer, const struct irl_frame *frame)
{
    irl_frame_words words = irl_frame_words_of(frame);
    uint64_t only = 0;
    IRL_EACH(word, &words) {
        if (!word->slot || !irl_frame_words_count(&words, word->slot) ||
            !irl_mlir_held_op(viewer, word->value))
            continue;
        if (only && only != word->value)
            return 0;
        only = word->value;
    }
    return only;
}

static const char *running_pattern(struct irl_session *session, uint64_t *op)
{
    struct irl_viewer *viewer = irl_hook_viewer(session);
    struct irl_frame *frame;
    for (size_t i = 0;
         i < FRAME_LIMIT && (frame = irl_stack_frame(viewer->stop, viewer->stop->thread, i)); i++) {
        if (frame->depth ||
            !irl_equal(irl_frame_name(frame), "mlir::PatternApplicator::matchAndRewrite"))
            continue;
        *op = op_in_applicator(viewer, frame);
        return irl_running_pattern(session).name;
    }
    return NULL;
}

// ---- Running one pass alone ----

static bool is_opt_tool(struct irl_stop *stop, int thread)
{
    struct irl_frame *frame;
    for (size_t i = 0; (frame = irl_stack_frame(stop, thread, i)); i++)
        if (irl_equal(irl_frame_name(frame), "mlir::MlirOptMain"))
            return true;
    return false;
}

// As in "builtin.module(func.func(cse))".
static const char *pipeline_of(struct irl_viewer *viewer, const struct irl_pass *pass)
{
    const char *options = pass->ir->options(viewer, pass), *pipeline = pass->name->argument;
    if (options)
        pipeline = IRL_JOIN(viewer->arena, pipeline, "{", options, "}");
    uint64_t op = pass->subject;
    for (int depth = 0; irl_mlir_op_name(viewer, op) && depth < ANCESTOR_LIMIT; depth++) {
        pipeline = IRL_JOIN(viewer->arena, irl_mlir_op_name(viewer, op), "(", pipeline, ")");
        op = irl_mlir_op_parent(viewer, op);
    }
    return pipeline;
}

// The options that say what the tool can load, and that a pass alone needs too.
static void add_loading_options(struct irl_arena *arena, const irl_strings *given,
                                irl_strings *into)
{
    bool is_value = false;
    IRL_EACH(word, given) {
        const char *name = *word + strspn(*word, "-");
        bool takes_file = name != *word && (irl_matches("load-*-plugin*", name) ||
                                            irl_starts_with(name, "irdl-file"));
        if (is_value || takes_file || irl_starts_with(name, "allow-unregistered-dialect") ||
            irl_starts_with(name, "no-implicit-module"))
            IRL_PUSH(arena, into, *word);
        is_value = takes_file && !strchr(name, '=');
    }
}

static void rerun(struct irl_session *session, const struct irl_pass *pass, struct irl_rerun *into)
{
    struct irl_viewer *viewer = irl_hook_viewer(session);
    struct irl_arena *arena = viewer->arena;
    if (!pass->name->argument) {
        into->caveat = "the pass has no argument by which a command line could name it";
        return;
    }
    if (is_opt_tool(viewer->stop, pass->thread)) {
        IRL_PUSH(arena, &into->command, viewer->stop->target->executable->path);
        add_loading_options(arena, &irl_session_launch(session)->args, &into->command);
    } else {
        IRL_PUSH(arena, &into->command, "mlir-opt");
        into->caveat =
            "the program is no opt tool; in place of mlir-opt, use one that has this pass";
    }
    IRL_PUSH(arena, &into->command, IRL_JOIN(arena, "--pass-pipeline=", pipeline_of(viewer, pass)));
    IRL_PUSH(arena, &into->command, into->input);
}

const struct irl_failure_reader irl_mlir_failures = {
    .read = irl_mlir_read_failure,
    .ir = &irl_mlir_ir,
    .judge = judge,
    .function_of = function_of,
    .places = irl_op_lines,
    .pattern = running_pattern,
    .rerun = rerun,
};
