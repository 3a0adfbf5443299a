#include "fuzz.h"

static fuzz_fn *target;

void test_fail(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fprintf(stderr, "fuzz: %s\n", irl_arena_vformat(&test_arena, format, args));
    va_end(args);
    abort();
}

// NOLINTBEGIN(readability-identifier-naming,readability-non-const-parameter): libFuzzer's interface
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    static const struct {
        const char *name;
        fuzz_fn *run;
    } targets[] = {{"evaluator", fuzz_evaluator}, {"expression", fuzz_expression},
                   {"framing", fuzz_framing},     {"location", fuzz_location},
                   {"memory", fuzz_memory},       {"mi", fuzz_mi},
                   {"requests", fuzz_requests},   {"view_file", fuzz_view_file}};
    (void)argc, (void)argv;
    for (size_t i = 0; i < IRL_COUNT(targets); i++)
        if (irl_equal(getenv("IRLENS_FUZZ"), targets[i].name))
            target = targets[i].run;
    if (!target)
        test_fail("IRLENS_FUZZ names no target");
    target((const uint8_t *)"", 0); // so that making core files counts against no input
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    target(data, size);
    return 0;
}
// NOLINTEND(readability-identifier-naming,readability-non-const-parameter)
