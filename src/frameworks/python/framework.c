// Python's calls in a stack, and which of them are the user's.
#include "irlens/python.h"
#include "stops.h"

static void add_frames(struct irl_arena *arena, void **cache, const struct irl_frame *frame,
                       irl_script_frames *into)
{
    if (!*cache)
        *cache =
            irl_arena_copy(arena, &(struct irl_python){.arena = arena}, sizeof(struct irl_python));
    irl_python_calls calls = irl_python_calls_in(*cache, frame);
    IRL_EACH(call, &calls)
        IRL_PUSH(arena, into, {call->address, call->name, call->source});
}

const struct irl_interpreter irl_python_interpreter = {
    .program = "python*",
    .command = "python3",
    .script_suffix = ".py",
    .add_frames = add_frames,
    .locals_note = "the interpreter is running Python code here, whose variables are not shown",
};

// Code that came from no file, the standard library, and installed packages.
static bool owns_script(const char *path)
{
    return *path == '<' || irl_matches("*/lib/python3*", path);
}

const struct irl_skips irl_python_skips = {
    .libraries = IRL_PATTERNS("*/libpython*", "*/bin/python*"),
    .scripts = IRL_PATTERNS("<frozen *"),
    .owns_script = owns_script,
};
