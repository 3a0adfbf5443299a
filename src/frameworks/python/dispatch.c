// Finding the interpreter's tables of handlers. None of them has a symbol in a stripped build.
#include "dispatch.h"

#include <elf.h>

enum { OLD_LAST_OPCODE = 165, FEWEST_SHARED = 8, EMPTY_FUNCTION_SIZE = 16 };

static size_t read_code(void *stop, uint64_t address, uint8_t *into, size_t size)
{
    return irl_read_some(stop, address, into, size);
}

static bool is_in_interpreter(const struct irl_py *py, uint64_t address, uint32_t flags)
{
    const struct irl_segment *segment = irl_module_segment_at(py->cpython->module, address);
    return segment && (segment->flags & PF_X) == flags;
}

// An irlens that was killed has left its filters in. The word before each is its handler.
static bool read_handlers(const struct irl_py *py, struct irl_py_table *table)
{
    for (uint64_t i = 0; i < table->count; i++) {
        uint64_t handler =
            table->is_relative
                ? table->address + irl_py_int32(py, table->address + i * sizeof(int32_t))
                : irl_py_word(py, table->address + i * PY_WORD);
        if (!irl_modules_at(py->stop->modules, handler))
            handler = irl_py_word(py, handler - PY_WORD);
        if (!is_in_interpreter(py, handler, PF_X))
            return false;
        table->handlers[table->first + i] = handler;
    }
    return irl_find_bytecode_pointer(read_code, py->stop, table->handlers[py->layout->opcodes.nop],
                                     &table->pointer);
}

static int by_value(const void *a, const void *b)
{
    return IRL_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

// The data that the evaluator names, sorted.
static irl_addresses find_references(const struct irl_py *py)
{
    struct irl_module *module = py->cpython->module;
    uint64_t start = irl_module_function(module, IRL_PY_EVALUATOR);
    const struct irl_symbol *symbol;
    irl_addresses data = {0};
    if (!irl_module_symbols_at(module, start, &symbol, 1))
        return data;
    const char *code = irl_read_bytes(py->stop, start, symbol->size);
    irl_addresses all = irl_code_references(&py->stop->arena, (const uint8_t *)code,
                                            code ? symbol->size : 0, start);
    IRL_EACH(address, &all)
        if (is_in_interpreter(py, *address, 0))
            IRL_PUSH(&py->stop->arena, &data, *address);
    IRL_SORT(&data, by_value);
    return data;
}

// Of the tables with a handler for every opcode, it is the one that is named most.
static bool find_main_table(const struct irl_py *py, const irl_addresses *references,
                            struct irl_py_table *ret)
{
    size_t most = 0;
    for (size_t first = 0, end = 0; first < references->count; first = end) {
        while (end < references->count && references->at[end] == references->at[first])
            end++;
        struct irl_py_table table = {references->at[first], .count = PY_OPCODE_COUNT};
        if (end - first > most && read_handlers(py, &table)) {
            most = end - first;
            *ret = table;
        }
    }
    return most > 0;
}

// It has some handlers in common with the main table. A compiler may leave opcode 0 out of it.
static bool find_switch_table(const struct irl_py *py, const irl_addresses *references,
                              const struct irl_py_table *main, struct irl_py_table *ret)
{
    size_t most = FEWEST_SHARED;
    IRL_EACH(address, references)
        for (unsigned form = 0; form < 4 && *address != main->address; form++) {
            struct irl_py_table table = {*address, form % 2, OLD_LAST_OPCODE + 1 - form % 2,
                                         .is_relative = form / 2};
            size_t shared = 0;
            for (size_t i = read_handlers(py, &table) ? PY_OPCODE_COUNT : 0; i-- > 0;)
                shared += table.handlers[i] == main->handlers[i];
            if (shared > most) {
                most = shared;
                *ret = table;
            }
        }
    return most > FEWEST_SHARED;
}

// _PyOpcode_Deopt maps many opcodes to themselves, and dozens of others to one of those.
static bool is_table_of_families(const struct irl_py *py, const uint8_t *table)
{
    enum { FEWEST_PLAIN = 90, FEWEST_SPECIALISED = 50 };
    size_t plain = 0, specialised = 0;
    for (size_t i = 0; i < PY_OPCODE_COUNT; i++) {
        if (table[table[i]] != table[i])
            return false;
        plain += table[i] == i;
        specialised += table[i] != i && table[i] != 0;
    }
    return plain >= FEWEST_PLAIN && specialised >= FEWEST_SPECIALISED &&
           table[py->layout->opcodes.nop] == py->layout->opcodes.nop &&
           table[py->layout->opcodes.get_iter] == py->layout->opcodes.get_iter;
}

static bool find_families(const struct irl_py *py, uint8_t ret[static PY_OPCODE_COUNT])
{
    static const uint8_t start[] = {0, 1, 2};
    for (size_t i = 0; i < PY_OPCODE_COUNT; i++)
        ret[i] = i;
    size_t size = 0;
    const char *at = irl_module_constants(py->cpython->module, &size), *end = at ? at + size : NULL;
    for (; py->layout->minor > 10 && at && (at = memmem(at, end - at, start, sizeof start)); at++)
        if (end - at >= PY_OPCODE_COUNT && is_table_of_families(py, (const uint8_t *)at)) {
            for (size_t i = 0; i < PY_OPCODE_COUNT; i++)
                ret[i] = at[i] ? (uint8_t)at[i] : i; // an opcode that is not in use has 0
            return true;
        }
    return py->layout->minor == 10;
}

struct irl_py_dispatch irl_py_study_dispatch(const struct irl_py *py)
{
    struct irl_py_dispatch dispatch = {.table_count = py->layout->minor == 10 ? 2 : 1,
                                       .trap =
                                           irl_module_function(py->cpython->module, IRL_PY_TRAP)};
    uint8_t trap[EMPTY_FUNCTION_SIZE];
    irl_addresses references = find_references(py);
    if (!irl_function_is_empty(trap, irl_read_some(py->stop, dispatch.trap, trap, sizeof trap)))
        dispatch.problem = "this build of Python has no empty " IRL_PY_TRAP "() to stop in";
    else if (!find_main_table(py, &references, &dispatch.tables[0]))
        dispatch.problem = "this build of Python does not dispatch by computed gotos";
    else if (dispatch.table_count > 1 &&
             !find_switch_table(py, &references, &dispatch.tables[0], &dispatch.tables[1]))
        dispatch.problem = "unknown layout: the switch of this build of Python";
    else if (!find_families(py, dispatch.families))
        dispatch.problem = "unknown layout: the specialised opcodes of this build of Python";
    return dispatch;
}
