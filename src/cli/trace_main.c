// The parts of `irlens trace`, and its command line.
#include "trace.h"

// In the order in which they hear of each thing.
static const struct irl_trace_part *const parts[] = {
    // clang-format off
    &irl_trace_until,
    &irl_trace_patterns,
    &irl_trace_check,
    &irl_trace_files,
    &irl_trace_html,
    &irl_trace_listing,
    &irl_trace_report,
    // clang-format on
};

static int parse_options(struct irl_trace *trace, int argc, char **argv)
{
    struct irl_options options = {&trace->run.arena, .end_at_program = true};
    irl_run_add_options(&trace->run, &options);
    IRL_OPTION(&options, "changed", .flag = &trace->only_changed);
    IRL_OPTION(&options, "pass", .list = &trace->pass_patterns);
    IRL_OPTION(&options, "function", .list = &trace->function_patterns);
    IRL_OPTION(&options, "text", .text = &trace->text, .choices = "compiler memory");
    IRL_EACH(slot, &trace->parts)
        if (slot->part->add_options)
            slot->part->add_options(slot->state, trace, &options);
    char **command;
    int status = irl_parse_options(&options, argc, argv, &command);
    if (status != IRL_GO_ON)
        return status;
    if (!*command)
        return irl_misuse("trace needs a program");
    IRL_EACH(pattern, &trace->function_patterns)
        *pattern += **pattern == '@'; // as a pass's line has it
    IRL_EACH(slot, &trace->parts) {
        if (!slot->part->check_options)
            continue;
        const char *misuse =
            irl_error_take(options.arena, slot->part->check_options(slot->state, trace));
        if (misuse)
            return irl_misuse("%s", misuse);
    }
    irl_run_set_command(&trace->run, command);
    return IRL_GO_ON;
}

int irl_trace_main(int argc, char **argv)
{
    struct irl_trace trace = {.text = "compiler"};
    struct irl_arena *arena = &trace.run.arena;
    for (size_t i = 0; i < IRL_COUNT(parts); i++)
        IRL_PUSH(arena, &trace.parts, {parts[i], irl_arena_alloc(arena, parts[i]->state_size)});
    int status = parse_options(&trace, argc, argv);
    if (status == IRL_GO_ON)
        status = irl_trace_run(&trace);
    IRL_EACH(slot, &trace.parts)
        if (slot->part->deinit)
            slot->part->deinit(slot->state);
    irl_arena_deinit(arena);
    return status;
}
