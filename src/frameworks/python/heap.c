// Finding the code that Python has loaded. The collector has every function in one of its rings.
#include "code.h"

enum { INTERPRETER_SEARCHED = 12 << 10, RING_LIMIT = 1 << 27, NESTING_LIMIT = 256 };
enum { LINK_PREVIOUS = 8, LINK_SIZE = 16, LINK_FLAGS = 3 };

static void add_nested(const struct irl_py *py, uint64_t code, int depth, struct irl_set *seen,
                       irl_addresses *into)
{
    if (depth > NESTING_LIMIT || !irl_py_is(py, code, PY_CODE) || !irl_set_add(seen, code))
        return;
    IRL_PUSH(&py->stop->arena, into, code);
    irl_addresses constants = irl_py_tuple(py, irl_py_word(py, code + py->layout->code_constants));
    IRL_EACH(constant, &constants)
        add_nested(py, *constant, depth + 1, seen, into);
}

void irl_py_add_nested_code(const struct irl_py *py, uint64_t code, struct irl_set *seen,
                            irl_addresses *into)
{
    add_nested(py, code, 0, seen, into);
}

static uint64_t link_at(const struct irl_py *py, uint64_t address)
{
    return irl_py_word(py, address) & ~(uint64_t)LINK_FLAGS;
}

// The heads of the rings are in the interpreter's structure, whose layout moves even within a
// version. A head is known by the last link, which leads back to it.
static void add_tracked(const struct irl_py *py, uint64_t interpreter, enum irl_py_type type,
                        irl_addresses *into)
{
    IRL_CLEANUP(irl_set_deinit) struct irl_set visited = {0};
    for (uint64_t head = interpreter; head < interpreter + INTERPRETER_SEARCHED; head += PY_WORD) {
        uint64_t last = link_at(py, head + LINK_PREVIOUS);
        if (last < IRL_PAGE_SIZE || link_at(py, last) != head)
            continue;
        for (uint64_t link = link_at(py, head);
             link && link != head && !irl_interrupted() && visited.count < RING_LIMIT &&
             irl_set_add(&visited, link);
             link = link_at(py, link))
            if (irl_py_is(py, link + LINK_SIZE, type))
                IRL_PUSH(&py->stop->arena, into, link + LINK_SIZE);
    }
}

static irl_addresses all_of_type(const struct irl_py *py, enum irl_py_type type)
{
    irl_addresses found = {0}, interpreters = irl_py_interpreters(py);
    IRL_EACH(interpreter, &interpreters)
        add_tracked(py, *interpreter, type, &found);
    return found;
}

irl_addresses irl_py_all_c_functions(const struct irl_py *py)
{
    enum { FUNCTION_DEFINITION = 16, DESCRIPTOR_DEFINITION = 40, DEFINITION_CODE = 8 };
    irl_addresses found = {0}, functions = all_of_type(py, PY_BUILTIN_FUNCTION),
                  methods = all_of_type(py, PY_METHOD_DESCRIPTOR);
    IRL_EACH(each, &functions)
        IRL_PUSH(&py->stop->arena, &found, irl_py_word(py, *each + FUNCTION_DEFINITION));
    IRL_EACH(each, &methods)
        IRL_PUSH(&py->stop->arena, &found, irl_py_word(py, *each + DESCRIPTOR_DEFINITION));
    IRL_EACH(definition, &found)
        *definition = irl_py_word(py, *definition + DEFINITION_CODE);
    return found;
}

irl_addresses irl_py_all_code(const struct irl_py *py)
{
    IRL_CLEANUP(irl_set_deinit) struct irl_set seen = {0};
    irl_addresses found = {0}, functions = all_of_type(py, PY_FUNCTION);
    irl_py_runs runs = irl_py_all_runs(py);
    IRL_EACH(run, &runs) {
        irl_py_calls calls = irl_py_calls_of(py, run);
        IRL_EACH(call, &calls)
            add_nested(py, call->code.address, 0, &seen, &found);
    }
    IRL_EACH(function, &functions)
        add_nested(py, irl_py_word(py, *function + PY_FUNCTION_CODE), 0, &seen, &found);
    return found;
}

irl_addresses irl_py_interpreter_objects(const struct irl_py *py, enum irl_py_type type)
{
    irl_addresses found = {0}, interpreters = irl_py_interpreters(py);
    IRL_EACH(interpreter, &interpreters)
        for (uint64_t offset = 0; offset < INTERPRETER_SEARCHED; offset += PY_WORD) {
            uint64_t object = irl_py_word(py, *interpreter + offset);
            if (object >= IRL_PAGE_SIZE && irl_py_is(py, object, type))
                IRL_PUSH(&py->stop->arena, &found, object);
        }
    return found;
}
