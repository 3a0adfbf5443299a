// What stopped the program: a C++ exception's type and text, or a signal.
#include "e2e.h"

EngineTest(exception_info, names_the_cause)
{
    static const struct {
        const char *wish, *filter, *id, *description;
    } rows[] = {
        {"runtime_error", "cpp_throw", "std::runtime_error", "*out of luck*"},
        {"logic_error", "cpp_catch", "std::logic_error", "*out of order*"},
        {"point", "cpp_throw", "Point", "Point thrown"},
        {"crash", "cpp_throw", "SIGSEGV", "SIGSEGV: Segmentation fault at address 0x0"},
    };
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        AUTO_DAP *dap = dap_open();
        dap_launch(dap, engine, "everyday", "{'args': ['%s']}", rows[i].wish);
        dap_ask(dap, "setExceptionBreakpoints", "{'filters': ['%s']}", rows[i].filter);
        dap_configured(dap);
        expect_text(rows[i].wish, json_string_at(dap_stopped(dap), "reason"), "exception");
        const cJSON *info = dap_ask(dap, "exceptionInfo", "{'threadId': %d}", dap->thread);
        expect_text(rows[i].wish, json_string_at(info, "exceptionId"), rows[i].id);
        expect_match(rows[i].wish, json_string_at(info, "description"), rows[i].description);
    }
}
