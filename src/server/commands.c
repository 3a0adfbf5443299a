// The requests that irlens answers.
#include "server.h"

enum { INSPECTS = IRL_NEEDS_STOP | IRL_ONLY_READS };

static const struct irl_command commands[] = {
    {"variables", irl_on_variables, INSPECTS},
    {"evaluate", irl_on_evaluate, IRL_ONLY_READS | IRL_MAY_MOVE},
    {"scopes", irl_on_scopes, INSPECTS},
    {"stackTrace", irl_on_stack_trace, INSPECTS},
    {"threads", irl_on_threads, 0},
    {"continue", irl_on_resume, IRL_OVERTAKES},
    {"next", irl_on_resume, IRL_OVERTAKES},
    {"stepIn", irl_on_resume, IRL_OVERTAKES},
    {"stepInTargets", irl_on_step_in_targets, INSPECTS},
    {"stepOut", irl_on_resume, IRL_OVERTAKES},
    {"gotoTargets", irl_on_goto_targets, INSPECTS},
    {"goto", irl_on_goto, IRL_NEEDS_STOP | IRL_OVERTAKES},
    {"pause", irl_on_pause, IRL_OVERTAKES},
    {"cancel", irl_on_cancel, 0},
    {"initialize", irl_on_initialize, 0},
    {"launch", irl_on_launch, 0},
    {"attach", irl_on_launch, 0},
    {"configurationDone", irl_on_configuration_done, 0},
    {"restart", irl_on_restart, IRL_OVERTAKES},
    {"irlens/rerunToCreation", irl_on_rerun_to_creation, IRL_NEEDS_STOP},
    {"terminate", irl_on_terminate, IRL_OVERTAKES},
    {"disconnect", irl_on_disconnect, IRL_CLOSES},
    {"setBreakpoints", irl_on_set_breakpoints, 0},
    {"setFunctionBreakpoints", irl_on_set_function_breakpoints, 0},
    {"setInstructionBreakpoints", irl_on_set_instruction_breakpoints, 0},
    {"setDataBreakpoints", irl_on_set_data_breakpoints, 0},
    {"setExceptionBreakpoints", irl_on_set_exception_breakpoints, 0},
    {"dataBreakpointInfo", irl_on_data_breakpoint_info, INSPECTS},
    {"exceptionInfo", irl_on_exception_info, INSPECTS},
    {"modules", irl_on_modules, IRL_ONLY_READS},
    {"completions", irl_on_completions, IRL_ONLY_READS},
    {"setVariable", irl_on_set_variable, IRL_NEEDS_STOP | IRL_MAY_MOVE},
    {"setExpression", irl_on_set_expression, IRL_NEEDS_STOP | IRL_MAY_MOVE},
    {"locations", irl_on_locations, INSPECTS},
    {"source", irl_on_source, 0},
    {"irlens/text", irl_on_text, 0},
    {"readMemory", irl_on_read_memory, INSPECTS},
    {"writeMemory", irl_on_write_memory, IRL_NEEDS_STOP},
    {"disassemble", irl_on_disassemble, INSPECTS},
};

const struct irl_command *irl_command_named(const char *name)
{
    for (size_t i = 0; i < IRL_COUNT(commands); i++)
        if (irl_equal(name, commands[i].name))
            return &commands[i];
    return NULL;
}
