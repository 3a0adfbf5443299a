#include "e2e.h"

Test(handshake, capabilities_are_advertised)
{
    static const char *const names[] = {
        "supportsConfigurationDoneRequest",
        "supportsFunctionBreakpoints",
        "supportsConditionalBreakpoints",
        "supportsHitConditionalBreakpoints",
        "supportsLogPoints",
        "supportsEvaluateForHovers",
        "supportsClipboardContext",
        "supportsDelayedStackTraceLoading",
        "supportsCancelRequest",
        "supportsRestartRequest",
    };
    AUTO_DAP *dap = dap_open();
    for (size_t i = 0; i < IRL_COUNT(names); i++)
        cr_expect(irl_json_bool(dap->capabilities, names[i], false), "no %s", names[i]);
    expect_match("filters", json_text(json_at(dap->capabilities, "exceptionBreakpointFilters")),
                 "*cpp_throw*cpp_catch*");
}

Test(handshake, seq_may_start_at_zero_and_arguments_be_null)
{
    AUTO_DAP *dap = dap_spawn(ARGV(irlens_path()));
    dap->seq = -1; // as Helix does
    dap_initialize(dap, "{}");
    dap_launch(dap, "gdb", "flow", "{'args': null, 'env': null, 'cwd': null, '__unknown': 1}");
    dap_ask(dap, "configurationDone", "null");
    expect_int("exit code", dap_exited(dap), 0);
}
