// Times each kind of request on containers that garbage makes look huge.
#include "measure.h"

enum { FILLINGS = 4, PAGE = 100 };
static const char program[] = BUILD_DIR "/bench/programs/corrupt",
                  source[] = SOURCE_DIR "/bench/programs/corrupt.cc";

static const char *const names[] = {"ints",    "doubles", "bits",   "cells", "pointers", "strings",
                                    "vectors", "owners",  "maps",   "lists", "text",     "list",
                                    "map",     "set",     "hashed", "deque"};

// An error is as good an answer as any.
static void time_answer(struct dap *dap, const char *work, int seq)
{
    double begin = now_ms();
    cJSON_Delete(dap_take_response(dap, seq));
    record(FORMAT("corrupt memory, %s, ms", work), "irlens", now_ms() - begin);
}

static void look_at(struct dap *dap, const char *name)
{
    static const char *const calls[][2] = {{"$ir", "$ir(%s)"},
                                           {"$find", "$find(%s, \"Add\")"},
                                           {"$graph", "$graph(%s)"},
                                           {"a search for a key", "%s[7]"}};
    struct row row = dap_evaluate(dap, "hover", name);
    for (int last = 0; last <= (row.indexed > PAGE); last++)
        time_answer(dap, "the first or last page",
                    dap_send(dap, "variables",
                             "{'variablesReference': %d, 'filter': 'indexed', 'start': %d, "
                             "'count': %d}",
                             row.reference, last ? row.indexed - PAGE : 0, PAGE));
    for (size_t i = 0; i < IRL_COUNT(calls); i++)
        time_answer(dap, calls[i][0],
                    dap_send(dap, "evaluate", "{'context': 'clipboard', 'expression': %s}",
                             json_quote(FORMAT(calls[i][1], name))));
}

int main(void)
{
    struct dap *dap = adapter_open(IRLENS);
    dap->reader.limit = SIZE_MAX;
    dap_launch_to(dap, "native", program, source, "garbage");
    for (size_t i = 0; i < FILLINGS * IRL_COUNT(names); i++) {
        if (i)
            dap_step(dap, "continue");
        time_answer(
            dap, "Locals",
            dap_send(dap, "variables", "{'variablesReference': %d}", dap_scope(dap, "Locals")));
        look_at(dap, names[i % IRL_COUNT(names)]);
        record("corrupt memory, held after these, MB", "irlens", resident_megabytes(dap->pid));
    }
    adapter_close(dap);
    report();
    return 0;
}
