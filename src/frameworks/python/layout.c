// Which CPython a module is. The version gives candidates for the offsets; the interpreter's table
// for debuggers overrides those that it has, and its own types must bear the result out.
#include "layout.h"

enum { OLDEST_MINOR = 10, FIRST_WITH_TABLE = 13, MEMBER_LIMIT = 4096, NAME_LIMIT = 256 };

// clang-format off
static const struct irl_py_layout candidates[] = {
    {.minor = 10, .runtime_interpreters = 32, .interpreter_threads = 8,
     .thread_next = 8, .thread_frame = 24, .thread_cframe = 48, .cframe_previous = 8,
     .frame_code = 32, .frame_previous = 24, .frame_instruction = 96,
     .frame_globals = 48, .frame_builtins = 40, .frame_locals = 56, .frame_variables = 352,
     .code_flags = 36, .code_first_line = 40, .code_constants = 56, .code_file = 104,
     .code_name = 112, .code_lines = 120, .code_variable_names = 72, .code_start = 48,
     .ascii_text = 48, .unicode_text = 72, .tuple_items = 24,
     .type_qualified_name = 864, .type_shared_keys = 872, .generator_qualified_name = 48,
     .exception_traceback = 32, .opcodes = {.nop = 9, .get_iter = 68, .get_aiter = 50}},
    {.minor = 11, .runtime_interpreters = 40, .interpreter_threads = 16,
     .thread_next = 8, .thread_cframe = 56, .cframe_frame = 8, .cframe_previous = 16,
     .frame_code = 32, .frame_previous = 48, .frame_instruction = 56, .frame_owner = 69,
     .frame_is_entry = 68,
     .frame_globals = 8, .frame_builtins = 16, .frame_locals = 24, .frame_variables = 72,
     .code_flags = 48, .code_first_line = 72, .code_constants = 24, .code_file = 112,
     .code_name = 128, .code_lines = 136, .code_variable_names = 96, .code_variable_kinds = 104,
     .code_first_traceable = 168, .code_start = 184,
     .ascii_text = 48, .unicode_text = 72, .tuple_items = 24,
     .type_qualified_name = 864, .type_shared_keys = 872, .generator_qualified_name = 40,
     .exception_traceback = 40, .opcodes = {.nop = 9, .get_iter = 68, .get_aiter = 50}},
    {.minor = 12, .runtime_interpreters = 40, .interpreter_threads = 72,
     .thread_next = 8, .thread_cframe = 56, .cframe_frame = 0, .cframe_previous = 8,
     .frame_code = 0, .frame_previous = 8, .frame_instruction = 56, .frame_owner = 70,
     .frame_globals = 24, .frame_builtins = 32, .frame_locals = 40, .frame_variables = 72,
     .code_flags = 48, .code_first_line = 68, .code_constants = 24, .code_file = 112,
     .code_name = 128, .code_lines = 136, .code_variable_names = 96, .code_variable_kinds = 104,
     .code_first_traceable = 176, .code_start = 192,
     .ascii_text = 40, .unicode_text = 56, .tuple_items = 24,
     .type_qualified_name = 872, .type_shared_keys = 880, .generator_qualified_name = 32,
     .exception_traceback = 40,
     .opcodes = {.nop = 9, .get_iter = 68, .get_aiter = 50, .extended_arg = 144,
                 .load_fast_and_clear = 143}},
    {.minor = 13, .frame_globals = 24, .frame_builtins = 32, .frame_locals = 40,
     .code_flags = 48, .code_constants = 24, .code_first_traceable = 184, .unicode_text = 56,
     .type_qualified_name = 872, .type_shared_keys = 880, .generator_qualified_name = 32,
     .exception_traceback = 40,
     .opcodes = {.nop = 30, .get_iter = 19, .get_aiter = 16, .extended_arg = 71,
                 .load_fast_and_clear = 86}},
    {.minor = 14, .frame_globals = 24, .frame_builtins = 32, .frame_locals = 40,
     .code_flags = 48, .code_constants = 24, .code_first_traceable = 192, .unicode_text = 56,
     .type_qualified_name = 872, .type_shared_keys = 880, .generator_qualified_name = 32,
     .exception_traceback = 40,
     .opcodes = {.nop = 27, .get_iter = 16, .get_aiter = 14, .extended_arg = 69,
                 .load_fast_and_clear = 85}},
};
// clang-format on

#define LAYOUT(member) offsetof(struct irl_py_layout, member)

// _Py_DebugOffsets starts _PyRuntime. Its own layout is fixed within a minor version.
enum { TABLE_VERSION = 8, TABLE_FREE_THREADED = 16 };
static const char table_cookie[] = "xdebugpy";
static const struct {
    size_t offset_in_layout;
    unsigned place_in_table[2]; // in 3.13 and 3.14
} table_entries[] = {
    {LAYOUT(runtime_interpreters), {40, 40}},  {LAYOUT(interpreter_next), {64, 64}},
    {LAYOUT(interpreter_threads), {72, 72}},   {LAYOUT(thread_next), {168, 192}},
    {LAYOUT(thread_frame), {184, 208}},        {LAYOUT(frame_previous), {232, 256}},
    {LAYOUT(frame_code), {240, 264}},          {LAYOUT(frame_instruction), {248, 272}},
    {LAYOUT(frame_variables), {256, 280}},     {LAYOUT(frame_owner), {264, 288}},
    {LAYOUT(code_file), {280, 320}},           {LAYOUT(code_name), {296, 336}},
    {LAYOUT(code_lines), {304, 344}},          {LAYOUT(code_first_line), {312, 352}},
    {LAYOUT(code_variable_names), {328, 368}}, {LAYOUT(code_variable_kinds), {336, 376}},
    {LAYOUT(code_start), {344, 384}},          {LAYOUT(tuple_items), {408, 456}},
    {LAYOUT(ascii_text), {560, 640}},
};

static const char *const type_symbols[PY_TYPE_COUNT] = {
    [PY_BOOL] = "PyBool_Type",
    [PY_BUILTIN_FUNCTION] = "PyCFunction_Type",
    [PY_BYTEARRAY] = "PyByteArray_Type",
    [PY_BYTES] = "PyBytes_Type",
    [PY_CELL] = "PyCell_Type",
    [PY_CODE] = "PyCode_Type",
    [PY_COMPLEX] = "PyComplex_Type",
    [PY_DICT] = "PyDict_Type",
    [PY_FLOAT] = "PyFloat_Type",
    [PY_FROZENSET] = "PyFrozenSet_Type",
    [PY_FUNCTION] = "PyFunction_Type",
    [PY_INT] = "PyLong_Type",
    [PY_LIST] = "PyList_Type",
    [PY_METHOD_DESCRIPTOR] = "PyMethodDescr_Type",
    [PY_MODULE] = "PyModule_Type",
    [PY_OBJECT] = "PyBaseObject_Type",
    [PY_ORDERED_DICT] = "PyODict_Type",
    [PY_RANGE] = "PyRange_Type",
    [PY_SET] = "PySet_Type",
    [PY_STR] = "PyUnicode_Type",
    [PY_TRACEBACK] = "PyTraceBack_Type",
    [PY_TUPLE] = "PyTuple_Type",
    [PY_TYPE] = "PyType_Type",
};

bool irl_py_member_at(const struct irl_py *py, uint64_t type, size_t index,
                      struct irl_py_member *ret)
{
    struct {
        uint64_t name;
        int32_t type;
        uint64_t offset, flags, doc;
    } definition;
    uint64_t members = irl_py_word(py, type + PY_TYPE_MEMBERS);
    if (!members || index >= MEMBER_LIMIT ||
        !irl_read(py->stop, members + index * sizeof definition, &definition, sizeof definition) ||
        !definition.name)
        return false;
    *ret = (struct irl_py_member){irl_read_string(py->stop, definition.name, NAME_LIMIT),
                                  definition.type, definition.offset};
    return ret->name != NULL;
}

uint64_t irl_py_setter_of(const struct irl_py *py, enum irl_py_type type, const char *name)
{
    struct {
        uint64_t name, get, set, doc, closure;
    } definition;
    uint64_t table = irl_py_word(py, py->cpython->types[type] + PY_TYPE_PROPERTIES);
    for (size_t i = 0; i < MEMBER_LIMIT; i++) {
        if (!irl_read(py->stop, table + i * sizeof definition, &definition, sizeof definition) ||
            !definition.name)
            break;
        if (irl_equal(irl_read_string(py->stop, definition.name, NAME_LIMIT), name))
            return definition.set;
    }
    return 0;
}

static uint64_t member_offset(const struct irl_py *py, enum irl_py_type type, const char *name)
{
    struct irl_py_member member;
    for (size_t i = 0; irl_py_member_at(py, py->cpython->types[type], i, &member); i++)
        if (irl_equal(member.name, name))
            return member.offset;
    return 0;
}

// The first thing that the interpreter's types say otherwise than the layout does, or NULL. Frames,
// dicts and strings do not describe themselves, so each is checked as it is read.
static const char *find_mismatch(const struct irl_py *py)
{
    const struct irl_py_layout *layout = py->layout;
    const uint64_t *types = py->cpython->types;
    bool is_oldest = layout->minor == OLDEST_MINOR;
    const struct {
        const char *what;
        uint64_t found, expected;
    } checks[] = {
        {"an object's type", irl_py_word(py, types[PY_TYPE] + PY_OBJECT_TYPE), types[PY_TYPE]},
        {"a type's base", irl_py_word(py, types[PY_BOOL] + PY_TYPE_BASE), types[PY_INT]},
        {"a type's flags", member_offset(py, PY_TYPE, "__flags__"), PY_TYPE_FLAGS},
        {"a type's dict", irl_py_word(py, types[PY_TYPE] + PY_TYPE_DICT_OFFSET), PY_TYPE_DICT},
        {"a tuple's items", irl_py_word(py, types[PY_TUPLE] + PY_TYPE_BASIC_SIZE),
         layout->tuple_items},
        {"the data of bytes", irl_py_word(py, types[PY_BYTES] + PY_TYPE_BASIC_SIZE) - 1,
         PY_BYTES_DATA},
        {"a string's text", irl_py_word(py, types[PY_STR] + PY_TYPE_BASIC_SIZE) - PY_WORD,
         layout->unicode_text},
        {"a function's globals", member_offset(py, PY_FUNCTION, "__globals__"),
         PY_FUNCTION_GLOBALS},
        {"co_flags", member_offset(py, PY_CODE, "co_flags"), layout->code_flags},
        {"co_consts", member_offset(py, PY_CODE, "co_consts"), layout->code_constants},
        {"co_filename", member_offset(py, PY_CODE, "co_filename"), layout->code_file},
        {"co_firstlineno", member_offset(py, PY_CODE, "co_firstlineno"), layout->code_first_line},
        {"co_linetable", member_offset(py, PY_CODE, "co_linetable"), layout->code_lines},
        {"co_code",
         is_oldest ? member_offset(py, PY_CODE, "co_code")
                   : irl_py_word(py, types[PY_CODE] + PY_TYPE_BASIC_SIZE),
         layout->code_start},
    };
    for (size_t i = 0; i < IRL_COUNT(checks); i++)
        if (checks[i].found != checks[i].expected)
            return checks[i].what;
    return NULL;
}

// Why the table for debuggers is of no use, or NULL.
static const char *read_table(const struct irl_py *py, uint64_t version,
                              struct irl_py_layout *layout)
{
    uint64_t table = py->cpython->runtime;
    if (!irl_equal(irl_read_bytes(py->stop, table, strlen(table_cookie)), table_cookie) ||
        irl_py_word(py, table + TABLE_VERSION) != version)
        return "it has no table of offsets for debuggers";
    if (irl_py_word(py, table + TABLE_FREE_THREADED))
        return "it is a free-threaded build";
    for (size_t i = 0; i < IRL_COUNT(table_entries); i++) {
        unsigned place = table_entries[i].place_in_table[layout->minor - FIRST_WITH_TABLE];
        unsigned offset = (unsigned)irl_py_word(py, table + place);
        memcpy((char *)layout + table_entries[i].offset_in_layout, &offset, sizeof offset);
    }
    return NULL;
}

// As PY_VERSION_HEX; 0 before 3.10. Py_Version came with 3.11, and Py_NewRef() with 3.10.
static uint64_t read_version(const struct irl_py *py)
{
    uint64_t address = irl_modules_object(py->stop->modules, "Py_Version");
    if (address)
        return irl_py_word(py, address);
    return irl_module_function(py->cpython->module, "Py_NewRef") ? 3 << 24 | OLDEST_MINOR << 16 : 0;
}

struct irl_cpython irl_cpython_study(struct irl_stop *stop, struct irl_module *module)
{
    struct irl_modules *modules = stop->modules;
    struct irl_cpython cpython = {.module = module,
                                  .runtime = irl_modules_object(modules, "_PyRuntime"),
                                  .none = irl_modules_object(modules, "_Py_NoneStruct")};
    for (size_t i = 0; i < PY_TYPE_COUNT; i++)
        cpython.types[i] = irl_modules_object(modules, type_symbols[i]);
    struct irl_py py = {stop, &cpython, &cpython.layout};
    uint64_t version = read_version(&py);
    unsigned major = version >> 24 & 0xff, minor = version >> 16 & 0xff;
    for (size_t i = 0; i < IRL_COUNT(candidates); i++)
        if (major == 3 && minor == candidates[i].minor)
            cpython.layout = candidates[i];

    const char *why = cpython.layout.minor ? NULL : "only 3.10 to 3.14 can be";
    if (!why && minor >= FIRST_WITH_TABLE)
        why = read_table(&py, version, &cpython.layout);
    const char *mismatch = why ? NULL : find_mismatch(&py);
    cpython.is_starting =
        mismatch && irl_py_word(&py, cpython.types[PY_TYPE] + PY_OBJECT_TYPE) < module->low;
    if (cpython.is_starting) {
        cpython.problem = "pending: Python has not started";
        return cpython;
    }
    if (mismatch)
        why = IRL_JOIN(&stop->arena, "unknown layout: the offset of ", mismatch);
    if (why && version)
        cpython.problem = irl_arena_format(&modules->arena, "this Python %u.%u cannot be read: %s",
                                           major, minor, why);
    else if (why)
        cpython.problem = "this Python cannot be read: it is older than 3.10";
    return cpython;
}
