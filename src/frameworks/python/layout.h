// One copy of CPython in a program, and where it keeps what irlens reads on a 64-bit processor.
#pragma once

#include "irlens/target.h"

/** The offsets that are the same in every version, named after the structure and its member. */
enum {
    PY_WORD = 8,
    PY_CODE_UNIT = 2, // an opcode and its argument
    PY_OBJECT_TYPE = 8,
    PY_OBJECT_BODY = 16, // the first member after the header: a size, a float, a cell's content
    PY_BYTES_DATA = 32,
    PY_TYPE_NAME = 24,
    PY_TYPE_BASIC_SIZE = 32,
    PY_TYPE_ITEM_SIZE = 40,
    PY_TYPE_REPR = 88,
    PY_TYPE_FLAGS = 168,
    PY_TYPE_COMPARE = 200,
    PY_TYPE_MEMBERS = 240,
    PY_TYPE_PROPERTIES = 248,
    PY_TYPE_BASE = 256,
    PY_TYPE_DICT = 264,
    PY_TYPE_DESCRIPTOR_GET = 272,
    PY_TYPE_DESCRIPTOR_SET = 280,
    PY_TYPE_DICT_OFFSET = 288,
    PY_TYPE_NEW = 312,
    PY_TYPE_MRO = 344,
    PY_EXCEPTION_ARGUMENTS = 24,
    PY_FUNCTION_GLOBALS = 16,
    PY_FUNCTION_NAME = 32,
    PY_FUNCTION_QUALIFIED_NAME = 40,
    PY_FUNCTION_CODE = 48,
};

/** The offsets that differ. One that a version does not have is 0. */
struct irl_py_layout {
    unsigned minor;
    unsigned runtime_interpreters, interpreter_next, interpreter_threads;
    unsigned thread_next, thread_frame;
    unsigned thread_cframe, cframe_frame, cframe_previous; // up to 3.12
    unsigned frame_code, frame_previous, frame_instruction, frame_owner, frame_is_entry;
    unsigned frame_globals, frame_builtins, frame_locals, frame_variables;
    unsigned code_flags, code_first_line, code_constants, code_file, code_name, code_lines;
    unsigned code_variable_names, code_variable_kinds, code_first_traceable, code_start;
    unsigned ascii_text, unicode_text, tuple_items;
    unsigned type_qualified_name, type_shared_keys, generator_qualified_name, exception_traceback;
    struct {
        uint8_t nop, get_iter, get_aiter, extended_arg;
        uint8_t load_fast_and_clear; // with which an inlined comprehension saves a variable
    } opcodes;
};

/** The types that irlens knows by their addresses. */
enum irl_py_type {
    PY_BOOL,
    PY_BUILTIN_FUNCTION,
    PY_BYTEARRAY,
    PY_BYTES,
    PY_CELL,
    PY_CODE,
    PY_COMPLEX,
    PY_DICT,
    PY_FLOAT,
    PY_FROZENSET,
    PY_FUNCTION,
    PY_INT,
    PY_LIST,
    PY_METHOD_DESCRIPTOR,
    PY_MODULE,
    PY_OBJECT,
    PY_ORDERED_DICT,
    PY_RANGE,
    PY_SET,
    PY_STR,
    PY_TRACEBACK,
    PY_TUPLE,
    PY_TYPE,
    PY_TYPE_COUNT
};

struct irl_cpython {
    struct irl_module *module;
    const char *problem; // why it cannot be read; then nothing below counts
    bool is_starting;    // the problem may pass, since the loader has yet to fill in its pointers
    struct irl_py_layout layout;
    uint64_t runtime, none;
    uint64_t types[PY_TYPE_COUNT];
};

/** The function in which CPython runs bytecode. A module that defines it is an interpreter. */
#define IRL_PY_EVALUATOR "_PyEval_EvalFrameDefault"

/** Works out the layout of the interpreter in @p module, and checks it against its own types. */
struct irl_cpython irl_cpython_study(struct irl_stop *stop, struct irl_module *module);

/** An interpreter that can be read, at one stop. What is read lives in the stop's arena. */
struct irl_py {
    struct irl_stop *stop;
    const struct irl_cpython *cpython;
    const struct irl_py_layout *layout;
    struct irl_viewer *viewer; // through which the other frameworks are asked
};

// These give 0 for memory that cannot be read, which ends a list and is no object.

static inline uint64_t irl_py_number_at(const struct irl_py *py, uint64_t address, size_t size)
{
    uint64_t number = 0;
    return irl_read(py->stop, address, &number, size) ? number : 0;
}

static inline uint64_t irl_py_word(const struct irl_py *py, uint64_t address)
{
    return irl_py_number_at(py, address, sizeof(uint64_t));
}

static inline int32_t irl_py_int32(const struct irl_py *py, uint64_t address)
{
    return (int32_t)irl_py_number_at(py, address, sizeof(int32_t));
}

static inline uint8_t irl_py_byte(const struct irl_py *py, uint64_t address)
{
    return (uint8_t)irl_py_number_at(py, address, sizeof(uint8_t));
}

/** An entry of a type's `tp_members`: an attribute that is a member of its C structure. */
struct irl_py_member {
    const char *name;
    int type; // one of structmember.h's
    uint64_t offset;
};

/** False past the last of the members that @p type itself adds. */
bool irl_py_member_at(const struct irl_py *py, uint64_t type, size_t index,
                      struct irl_py_member *ret);
/** The C function that sets the attribute @p name, from the type's `tp_getset`; or 0. */
uint64_t irl_py_setter_of(const struct irl_py *py, enum irl_py_type type, const char *name);
