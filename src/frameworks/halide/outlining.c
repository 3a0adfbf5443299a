// Finds the code that a step of lowering has moved out of the statement, as that step returns.
#include "halide.h"

#include "irlens/emulator.h"
#include "irlens/snapshot.h"

enum { WORD = 8, HEADING_LIMIT = 4096 };
// A LoweredFunc starts with its name, its arguments and its body. What follows differs by release.
enum { BODY_IN_FUNCTION = 56, SMALLEST_FUNCTION = 72, LARGEST_FUNCTION = 104 };

static const char *string_at(struct irl_stop *stop, uint64_t address)
{
    struct irl_halide_span span;
    if (irl_halide_read_string(stop, address, &span))
        return NULL;
    return irl_read_string(stop, span.first, span.count);
}

static bool has_functions_every(struct irl_viewer *viewer, uint64_t begin, uint64_t end,
                                uint64_t size)
{
    if (end < begin || (end - begin) % size)
        return false;
    for (uint64_t at = begin; at < end; at += size)
        if (!string_at(viewer->stop, at) || !irl_halide_statement_in(viewer, at + BODY_IN_FUNCTION))
            return false;
    return true;
}

// The first line of Halide's text of a LoweredFunc: "internal func NAME (ARGUMENTS) {".
static const char *heading_of(struct irl_viewer *viewer, uint64_t function, const char *name)
{
    uint8_t bytes[LARGEST_FUNCTION] = {0};
    const char *text = "";
    if (irl_read(viewer->stop, function, bytes, SMALLEST_FUNCTION))
        irl_halide_text(viewer, HALIDE_LOWERED_FUNCTION, bytes, HEADING_LIMIT, &text);
    if (!strchr(text, '\n'))
        return IRL_JOIN(viewer->arena, "func ", name, " {");
    return irl_arena_strndup(viewer->arena, text, strcspn(text, "\n"));
}

static void add_function(struct irl_viewer *viewer, struct irl_halide_pipeline *pipeline,
                         uint64_t function)
{
    struct irl_arena *arena = &pipeline->arena;
    const char *name = string_at(viewer->stop, function);
    uint64_t body = irl_halide_statement_in(viewer, function + BODY_IN_FUNCTION);
    IRL_EACH(known, &pipeline->outlined)
        if (known->body == body && irl_equal(known->name, name))
            return;
    IRL_PUSH(arena, &pipeline->outlined,
             {irl_arena_strdup(arena, name),
              irl_arena_strdup(arena, heading_of(viewer, function, name)), body});
}

void irl_halide_add_functions(struct irl_viewer *viewer, int thread, uint64_t vector)
{
    struct irl_halide_pipeline *pipeline = irl_halide_pipeline_of(viewer, thread);
    uint64_t begin = 0, end = 0, size = SMALLEST_FUNCTION;
    bool is_read = irl_read_word(viewer->stop, vector, &begin) &&
                   irl_read_word(viewer->stop, vector + WORD, &end);
    while (size <= LARGEST_FUNCTION && !has_functions_every(viewer, begin, end, size))
        size += WORD;
    if (!is_read || size > LARGEST_FUNCTION) {
        pipeline->gap = "<unknown layout: the functions that were moved out of the statement>";
        return;
    }
    for (uint64_t function = begin; function < end; function += size)
        add_function(viewer, pipeline, function);
}

// The address of the member that an accessor of a Module gives, or 0.
static uint64_t member_of_module(struct irl_viewer *viewer, uint64_t module, const char *accessor)
{
    struct irl_emulated_call call = {irl_halide_function(viewer, accessor), {module}};
    return irl_emulate(viewer->stop, &call) ? 0 : call.results[0];
}

void irl_halide_add_submodules(struct irl_viewer *viewer, int thread, uint64_t module)
{
    uint64_t vector = member_of_module(viewer, module, "_ZNK6Halide6Module10submodulesEv");
    struct irl_halide_span span;
    if (irl_halide_read_vector(viewer->stop, vector, HALIDE_REFERENCE, &span)) {
        irl_halide_pipeline_of(viewer, thread)->gap =
            "<unknown layout: the modules of offloaded code>";
        return;
    }
    for (uint64_t i = 0; i < span.count; i++)
        irl_halide_add_functions(
            viewer, thread,
            member_of_module(viewer, span.first + i * WORD, "_ZNK6Halide6Module9functionsEv"));
}

static const char *word_in(struct irl_viewer *viewer, struct irl_node *node, const char *name)
{
    struct irl_value member;
    const char *text = NULL;
    if (irl_node_member(viewer, node, name, &member))
        text = irl_node_text(irl_open(viewer, &member));
    return text ? text : "";
}

// False if the loop is not one of a GPU.
static bool add_kernel(struct irl_viewer *viewer, struct irl_halide_pipeline *pipeline,
                       uint64_t address)
{
    struct irl_arena *arena = &pipeline->arena;
    struct irl_value handle = irl_halide_handle(viewer, address);
    struct irl_node *loop = irl_open(viewer, &handle);
    if (!irl_starts_with(word_in(viewer, loop, "for_type"), "gpu_"))
        return false;
    const char *name = irl_arena_strdup(arena, word_in(viewer, loop, "name")), *text;
    if (irl_halide_text(viewer, HALIDE_STMT, &address, IRL_DOCUMENT_LIMIT, &text))
        pipeline->gap = "<not known: the text of a GPU kernel>";
    IRL_PUSH(
        arena, &pipeline->outlined,
        {name, IRL_JOIN(arena, "kernel ", name, " {"), address, irl_arena_strdup(arena, text)});
    return true;
}

// Each outermost GPU loop becomes a kernel.
void irl_halide_add_kernels(struct irl_viewer *viewer, int thread, uint64_t input)
{
    struct irl_halide_pipeline *pipeline = irl_halide_pipeline_of(viewer, thread);
    struct irl_snapshot *snapshot = irl_snapshot_take(viewer, &irl_halide_snapshots, input);
    if (snapshot->gap)
        pipeline->gap = "<not known: the loops that became GPU kernels>";
    for (size_t i = 0; i < snapshot->nodes.count && !snapshot->is_cut; i++) {
        const struct irl_snapshot_node *node = &snapshot->nodes.at[i];
        if (irl_equal(node->kind, "For") && add_kernel(viewer, pipeline, node->address))
            i = node->last;
    }
    irl_snapshot_unref(snapshot);
}
