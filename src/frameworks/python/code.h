// Code objects, and the frames that run them.
#pragma once

#include "objects.h"

struct irl_py_code {
    uint64_t address;
    uint64_t name, file;      // strings
    uint64_t start;           // of its bytecode
    uint32_t units;           // the length of that
    uint32_t first_traceable; // the units up to this one set the frame up, and begin no line
    int first_line;
    bool is_function, is_generator, is_coroutine; // a coroutine counts as a generator too
};

/** False unless there is a code object at @p address. */
bool irl_py_read_code(const struct irl_py *py, uint64_t address, struct irl_py_code *ret);

/** A stretch of bytecode that is all of one line. A line may have several. */
struct irl_py_piece {
    uint32_t first, end; // in units
    int line;            // 0 for bytecode that the compiler added
    uint64_t signature;  // from 3.11, the span of the source that its first instruction has
};

typedef IRL_VEC(struct irl_py_piece) irl_py_pieces;

/** In the order of the bytecode. */
irl_py_pieces irl_py_pieces_of(const struct irl_py *py, const struct irl_py_code *code);
/** The piece that has @p unit, or NULL. */
const struct irl_py_piece *irl_py_piece_at(const irl_py_pieces *pieces, int64_t unit);

/** One call of a Python function, or the run of a module or of a class's body. */
struct irl_py_call {
    uint64_t frame;
    struct irl_py_code code;
    int64_t unit; // of the instruction that it began last; -1 before the first
};

typedef IRL_VEC(struct irl_py_call) irl_py_calls;

bool irl_py_read_call(const struct irl_py *py, uint64_t frame, struct irl_py_call *ret);
/** An instruction that has no line of its own gets that of the one before it. */
int irl_py_call_line(const struct irl_py *py, const struct irl_py_call *call);

/** The calls that one entry into the interpreter has made without leaving it. */
struct irl_py_run {
    uint64_t anchor; // an address in the C frame that is running them
    uint64_t innermost;
};

typedef IRL_VEC(struct irl_py_run) irl_py_runs;

irl_addresses irl_py_interpreters(const struct irl_py *py);
/** Those of all threads, each thread's from the innermost. */
irl_py_runs irl_py_all_runs(const struct irl_py *py);
/** Innermost first. None if one of them cannot be read. */
irl_py_calls irl_py_calls_of(const struct irl_py *py, const struct irl_py_run *run);

struct irl_py_variable {
    const char *name;
    uint64_t object; // 0 while it is unbound
    bool is_hidden;  // a comprehension's: while it is unbound, the name means another
};

typedef IRL_VEC(struct irl_py_variable) irl_py_variables;

/** The arguments, the locals and the variables of closures. A module and a class have a dict. */
irl_py_variables irl_py_variables_of(const struct irl_py *py, const struct irl_py_call *call);

/** Whether one that is unbound keeps its name from meaning a global. */
bool irl_py_hides_name(const struct irl_py *py, const struct irl_py_call *call,
                       const irl_py_variables *variables, size_t index);

/** The code of every function and running frame, and all that is nested in those. It reads the
 * head of each container in the program. */
irl_addresses irl_py_all_code(const struct irl_py *py);
/** The C functions of every extension's functions and methods, likewise. */
irl_addresses irl_py_all_c_functions(const struct irl_py *py);
/** Adds @p code and all that is nested in it, except what is in @p seen. */
void irl_py_add_nested_code(const struct irl_py *py, uint64_t code, struct irl_set *seen,
                            irl_addresses *into);
/** The objects of @p type that an interpreter's own structure points to. */
irl_addresses irl_py_interpreter_objects(const struct irl_py *py, enum irl_py_type type);
