// Python's repr(), worked out from memory. A class whose __repr__ is code that irlens does not know
// is written as a call of the class with its attributes, as a dataclass is.
#include "value.h"

#include <math.h>

enum { DEPTH_LIMIT = 100, LONGEST_CHARACTER = 4 };
enum { METHOD_FUNCTION = 16, METHOD_SELF = 24, BUILTIN_DEFINITION = 16, BUILTIN_SELF = 24 };
enum { DEQUE_MAXIMUM = 64 };

struct writer {
    const struct irl_py *py;
    struct irl_buf text;
    size_t limit; // in bytes
    uint64_t above[DEPTH_LIMIT];
    size_t depth;
    bool is_exact;
};

static void write_value(struct writer *writer, const struct irl_py_value *value);

static void put(struct writer *writer, const char *text)
{
    irl_buf_puts(&writer->text, text);
}

static void write_object(struct writer *writer, uint64_t object)
{
    struct irl_py_value value = irl_py_load(writer->py, object);
    write_value(writer, &value);
}

// Writes what comes before the next of a list. False, after an ellipsis, if there is no more room.
static bool separate(struct writer *writer, size_t index)
{
    put(writer, index ? ", " : "");
    if (writer->text.length < writer->limit && !irl_interrupted())
        return true;
    put(writer, IRL_ELLIPSIS);
    writer->is_exact = false;
    return false;
}

// @param as_pairs A dict's items are written as tuples.
static void write_items(struct writer *writer, const struct irl_py_value *container,
                        const char *open, const char *close, bool as_pairs)
{
    struct irl_py_cursor cursor = {*container};
    put(writer, open);
    for (uint64_t i = 0; i < container->count && separate(writer, i); i++) {
        struct irl_py_value key, item = irl_py_item(writer->py, &cursor, i, &key);
        if (container->kind == PY_KIND_DICT) {
            put(writer, as_pairs ? "(" : "");
            write_value(writer, &key);
            put(writer, as_pairs ? ", " : ": ");
        }
        if (item.kind == PY_KIND_ARRAY && !item.object)
            write_items(writer, &item, "[", "]", false);
        else
            write_value(writer, &item);
        put(writer, as_pairs ? ")" : "");
    }
    put(writer, close);
}

static void write_attributes(struct writer *writer, const char *name,
                             const struct irl_py_value *value)
{
    irl_py_attributes attributes = irl_py_attributes_of(writer->py, value);
    irl_buf_printf(&writer->text, "%s(", name);
    for (size_t i = 0; i < attributes.count && separate(writer, i); i++) {
        irl_buf_printf(&writer->text, "%s=", attributes.at[i].name);
        write_value(writer, &attributes.at[i].value);
    }
    put(writer, ")");
}

static void write_string(struct writer *writer, const struct irl_py_value *value)
{
    size_t room = writer->limit - IRL_MIN(writer->text.length, writer->limit);
    struct irl_py_chars chars = irl_py_chars_of(writer->py, value, room);
    writer->is_exact &= chars.count == chars.total;
    bool is_array = irl_py_extends(writer->py, value->object, PY_BYTEARRAY);
    if (is_array)
        irl_buf_printf(&writer->text, "%s(", irl_py_value_type_name(writer->py, value));
    irl_py_add_quoted(&writer->text, &chars, value->kind == PY_KIND_BYTES);
    put(writer, is_array ? ")" : "");
}

static void write_set(struct writer *writer, const struct irl_py_value *value)
{
    bool is_named =
        !value->count || (value->object && !irl_py_is(writer->py, value->object, PY_SET));
    if (is_named)
        irl_buf_printf(&writer->text, "%s(", irl_py_value_type_name(writer->py, value));
    if (value->count)
        write_items(writer, value, "{", "}", false);
    put(writer, is_named ? ")" : "");
}

static void write_deque(struct writer *writer, const struct irl_py_value *value)
{
    int64_t maximum = (int64_t)irl_py_word(writer->py, value->object + DEQUE_MAXIMUM);
    put(writer, irl_py_value_type_name(writer->py, value));
    write_items(writer, value, "([", "]", false);
    if (maximum >= 0)
        irl_buf_printf(&writer->text, ", maxlen=%" PRId64, maximum);
    put(writer, ")");
}

// Its shape and dtype come first, since its items seldom fit.
static void write_array(struct writer *writer, const struct irl_py_value *value)
{
    irl_py_attributes attributes = irl_py_attributes_of(writer->py, value);
    put(writer, "array(shape=");
    write_value(writer, &attributes.at[0].value);
    irl_buf_printf(&writer->text, ", dtype=%s, ", value->array->dtype.name);
    if (value->array->rank) {
        write_items(writer, value, "[", "]", false);
    } else {
        struct irl_py_value only =
            irl_py_item(writer->py, &(struct irl_py_cursor){*value}, 0, NULL);
        write_value(writer, &only);
    }
    put(writer, ")");
    writer->is_exact = false;
}

// As the built-in type that it is or extends would.
static void write_builtin(struct writer *writer, const struct irl_py_value *value)
{
    switch (value->kind) {
    case PY_KIND_NONE:
        return put(writer, "None");
    case PY_KIND_BOOL:
        return put(writer, value->integer ? "True" : "False");
    case PY_KIND_INT:
        return irl_py_add_int(&writer->text, value->integer);
    case PY_KIND_FLOAT:
        return irl_py_add_float(&writer->text, value->real, true);
    case PY_KIND_STR:
    case PY_KIND_BYTES:
        return write_string(writer, value);
    case PY_KIND_TUPLE:
        return write_items(writer, value, "(", value->count == 1 ? ",)" : ")", false);
    case PY_KIND_LIST:
        return write_items(writer, value, "[", "]", false);
    case PY_KIND_DICT:
        return write_items(writer, value, "{", "}", false);
    case PY_KIND_SET:
        return write_set(writer, value);
    case PY_KIND_DEQUE:
        return write_deque(writer, value);
    default:
        return write_array(writer, value);
    }
}

// ---- Objects, by the class whose __repr__ they have ----

static const char *text_at(const struct irl_py *py, uint64_t address)
{
    const char *text = irl_py_text(py, irl_py_word(py, address));
    return text ? text : "?";
}

static void write_attribute(struct writer *writer, const struct irl_py_value *value,
                            const char *before, const char *name)
{
    struct irl_py_value attribute;
    put(writer, before);
    if (irl_succeeded(irl_py_get_attribute(writer->py, value, name, &attribute)))
        write_value(writer, &attribute);
    else
        put(writer, "?");
}

static void write_plain(struct writer *writer, const struct irl_py_value *value)
{
    irl_buf_printf(&writer->text, "<%s object at 0x%" PRIx64 ">",
                   irl_py_type_full_name(writer->py, irl_py_value_type(writer->py, value)),
                   value->object);
}

static void write_long(struct writer *writer, const struct irl_py_value *value)
{
    struct irl_py_digits digits;
    if (irl_py_read_digits(writer->py, value->object, &digits)) {
        irl_py_add_digits(&writer->text, &digits);
        return;
    }
    write_plain(writer, value);
    writer->is_exact = false;
}

static void write_complex(struct writer *writer, const struct irl_py_value *value)
{
    double parts[2] = {0};
    irl_read(writer->py->stop, value->object + PY_OBJECT_BODY, parts, sizeof parts);
    bool has_real = parts[0] != 0 || signbit(parts[0]);
    if (has_real) {
        put(writer, "(");
        irl_py_add_float(&writer->text, parts[0], false);
        put(writer, signbit(parts[1]) && !isnan(parts[1]) ? "" : "+");
    }
    irl_py_add_float(&writer->text, parts[1], false);
    put(writer, has_real ? "j)" : "j");
}

static void write_range(struct writer *writer, const struct irl_py_value *value)
{
    struct irl_py_value step = {0};
    irl_error_destroy(irl_py_get_attribute(writer->py, value, "step", &step));
    bool is_range = irl_py_is(writer->py, value->object, PY_RANGE);
    write_attribute(writer, value, is_range ? "range(" : "slice(", "start");
    write_attribute(writer, value, ", ", "stop");
    if (!is_range || step.kind != PY_KIND_INT || step.integer != 1)
        write_attribute(writer, value, ", ", "step");
    put(writer, ")");
}

static void write_class(struct writer *writer, const struct irl_py_value *value)
{
    irl_buf_printf(&writer->text, "<class '%s'>", irl_py_type_full_name(writer->py, value->object));
}

static void write_enum_class(struct writer *writer, const struct irl_py_value *value)
{
    irl_buf_printf(&writer->text, "<enum '%s'>", irl_py_type_name(writer->py, value->object));
}

static void write_function(struct writer *writer, const struct irl_py_value *value)
{
    irl_buf_printf(&writer->text, "<function %s at 0x%" PRIx64 ">",
                   text_at(writer->py, value->object + PY_FUNCTION_QUALIFIED_NAME), value->object);
}

static void write_method(struct writer *writer, const struct irl_py_value *value)
{
    const struct irl_py *py = writer->py;
    uint64_t function = irl_py_word(py, value->object + METHOD_FUNCTION);
    bool is_plain = irl_py_is(py, function, PY_FUNCTION);
    writer->is_exact &= is_plain;
    irl_buf_printf(&writer->text, "<bound method %s of ",
                   is_plain ? text_at(py, function + PY_FUNCTION_QUALIFIED_NAME) : "?");
    write_object(writer, irl_py_word(py, value->object + METHOD_SELF));
    put(writer, ">");
}

static void write_builtin_function(struct writer *writer, const struct irl_py_value *value)
{
    enum { NAME_LIMIT = 256 };
    const struct irl_py *py = writer->py;
    uint64_t definition = irl_py_word(py, value->object + BUILTIN_DEFINITION);
    uint64_t self = irl_py_word(py, value->object + BUILTIN_SELF);
    const char *name = irl_read_string(py->stop, irl_py_word(py, definition), NAME_LIMIT);
    name = name ? name : "?";
    if (!self || irl_py_extends(py, self, PY_MODULE))
        irl_buf_printf(&writer->text, "<built-in function %s>", name);
    else
        irl_buf_printf(&writer->text, "<built-in method %s of %s object at 0x%" PRIx64 ">", name,
                       irl_py_type_c_name(py, irl_py_type_of(py, self)), self);
}

static void write_generator(struct writer *writer, const struct irl_py_value *value)
{
    const struct irl_py *py = writer->py;
    irl_buf_printf(
        &writer->text, "<%s object %s at 0x%" PRIx64 ">", irl_py_value_type_name(py, value),
        text_at(py, value->object + py->layout->generator_qualified_name), value->object);
}

static void write_module(struct writer *writer, const struct irl_py_value *value)
{
    const struct irl_py *py = writer->py;
    uint64_t spec = irl_py_own_attribute(py, value->object, "__spec__");
    const char *origin = irl_py_text(py, irl_py_own_attribute(py, spec, "origin"));
    write_attribute(writer, value, "<module ", "__name__");
    if (irl_among(origin, "built-in frozen"))
        irl_buf_printf(&writer->text, " (%s)", origin);
    else if (irl_py_text(py, irl_py_own_attribute(py, value->object, "__file__")))
        write_attribute(writer, value, " from ", "__file__");
    put(writer, ">");
}

static void write_exception(struct writer *writer, const struct irl_py_value *value)
{
    struct irl_py_value arguments =
        irl_py_load(writer->py, irl_py_word(writer->py, value->object + PY_EXCEPTION_ARGUMENTS));
    put(writer, irl_py_value_type_name(writer->py, value));
    if (arguments.kind == PY_KIND_TUPLE)
        write_items(writer, &arguments, "(", ")", false);
}

static void write_member_of_enum(struct writer *writer, const struct irl_py_value *value)
{
    const char *name =
        irl_py_text(writer->py, irl_py_own_attribute(writer->py, value->object, "_name_"));
    irl_buf_printf(&writer->text, "<%s%s%s", irl_py_value_type_name(writer->py, value),
                   name ? "." : "", name ? name : "");
    write_attribute(writer, value, ": ", "_value_");
    put(writer, ">");
}

static void write_namespace(struct writer *writer, const struct irl_py_value *value)
{
    const char *name = irl_py_value_type_name(writer->py, value);
    write_attributes(writer, irl_equal(name, "SimpleNamespace") ? "namespace" : name, value);
}

static void write_ordered_dict(struct writer *writer, const struct irl_py_value *value)
{
    bool as_pairs = writer->py->layout->minor < 12;
    irl_buf_printf(&writer->text, "%s(", irl_py_value_type_name(writer->py, value));
    if (value->count)
        write_items(writer, value, as_pairs ? "[" : "{", as_pairs ? "]" : "}", as_pairs);
    put(writer, ")");
}

static void write_default_dict(struct writer *writer, const struct irl_py_value *value)
{
    put(writer, irl_py_value_type_name(writer->py, value));
    write_attribute(writer, value, "(", "default_factory");
    write_items(writer, value, ", {", "})", false);
}

static void write_numpy_number(struct writer *writer, const struct irl_py_value *value)
{
    const struct irl_py *py = writer->py;
    bool is_bool = value->kind == PY_KIND_BOOL;
    if (!irl_py_class_attribute(py, irl_py_value_type(py, value), "__array_namespace__"))
        return write_builtin(writer, value); // numpy 1
    irl_buf_printf(&writer->text, "np.%s%s",
                   is_bool ? "" : irl_py_value_type_name(writer->py, value), is_bool ? "" : "(");
    write_builtin(writer, value);
    put(writer, is_bool ? "_" : ")");
}

static void write_unknown(struct writer *writer, const struct irl_py_value *value)
{
    const struct irl_py *py = writer->py;
    const char *name = irl_py_type_qualified_name(py, irl_py_value_type(py, value));
    writer->is_exact = false;
    if (irl_py_extends(py, value->object, PY_TYPE)) {
        write_class(writer, value);
    } else if (irl_py_field_names(py, value).count) {
        write_attributes(writer, irl_py_value_type_name(py, value), value);
    } else if (irl_py_is_number(value) &&
               irl_starts_with(irl_py_type_c_name(py, irl_py_value_type(py, value)), "numpy.")) {
        write_numpy_number(writer, value);
    } else if (value->kind != PY_KIND_OBJECT) {
        irl_buf_printf(&writer->text, "%s(", name);
        write_builtin(writer, value);
        put(writer, ")");
    } else if (irl_py_attributes_of(py, value).count) {
        write_attributes(writer, name, value);
    } else {
        write_plain(writer, value);
    }
}

typedef void write_fn(struct writer *, const struct irl_py_value *);

// The class whose __repr__ an instance of @p type has. From 3.12 the dict of a built-in type is not
// at hand, so for those it is the last one that has the same C function.
static uint64_t class_of_repr(const struct irl_py *py, uint64_t type)
{
    irl_addresses mro = irl_py_mro(py, type);
    IRL_EACH(class, &mro) {
        uint64_t dict = irl_py_word(py, *class + PY_TYPE_DICT);
        uint64_t base = irl_py_word(py, *class + PY_TYPE_BASE);
        if (dict ? irl_py_dict_get(py, dict, "__repr__")
                 : irl_py_word(py, *class + PY_TYPE_REPR) != irl_py_word(py, base + PY_TYPE_REPR))
            return *class;
    }
    return type;
}

static write_fn *choose_writer(const struct irl_py *py, const struct irl_py_value *value)
{
    static const struct {
        const char *classes;
        write_fn *write;
    } writers[] = {
        {"object", write_plain},
        {"int", write_long},
        {"complex", write_complex},
        {"range slice", write_range},
        {"type", write_class},
        {"enum.EnumMeta enum.EnumType", write_enum_class},
        {"function", write_function},
        {"method", write_method},
        {"builtin_function_or_method", write_builtin_function},
        {"generator coroutine async_generator", write_generator},
        {"module", write_module},
        {"BaseException", write_exception},
        {"types.SimpleNamespace", write_namespace},
        {"collections.OrderedDict", write_ordered_dict},
        {"collections.defaultdict", write_default_dict},
        {"NoneType bool float str bytes bytearray tuple list dict set frozenset collections.deque",
         write_builtin},
    };
    uint64_t type = irl_py_value_type(py, value);
    if (!value->object || value->kind == PY_KIND_ARRAY)
        return write_builtin;
    for (enum irl_py_type each = 0; each < PY_TYPE_COUNT; each++)
        if (type == py->cpython->types[each] && value->kind != PY_KIND_OBJECT &&
            each != PY_ORDERED_DICT)
            return write_builtin;
    // Python gives each class of an enum a copy of the method.
    if (irl_py_class_attribute(py, type, "_member_map_") &&
        irl_py_own_attribute(py, value->object, "_value_"))
        return write_member_of_enum;
    const char *class = irl_py_type_full_name(py, class_of_repr(py, type));
    for (size_t i = 0; i < IRL_COUNT(writers); i++)
        if (irl_among(class, writers[i].classes) &&
            (writers[i].write != write_builtin || value->kind != PY_KIND_OBJECT))
            return writers[i].write;
    return write_unknown;
}

// What Python writes for a container inside itself.
static const char *cycle_mark(const struct irl_py_value *value)
{
    if (value->kind == PY_KIND_LIST || value->kind == PY_KIND_DEQUE)
        return "[...]";
    if (value->kind == PY_KIND_DICT)
        return "{...}";
    return value->kind == PY_KIND_TUPLE ? "(...)" : "...";
}

static void write_value(struct writer *writer, const struct irl_py_value *value)
{
    if (value->kind == PY_KIND_FOREIGN) {
        put(writer, irl_describe(writer->py->viewer, value->foreign).summary);
        writer->is_exact = false;
        return;
    }
    for (size_t i = 0; value->object && i < writer->depth; i++)
        if (writer->above[i] == value->object)
            return put(writer, cycle_mark(value));
    if (writer->depth == DEPTH_LIMIT) {
        writer->is_exact = false;
        return put(writer, IRL_ELLIPSIS);
    }
    writer->above[writer->depth++] = value->object;
    choose_writer(writer->py, value)(writer, value);
    writer->depth--;
}

const char *irl_py_repr(const struct irl_py *py, const struct irl_py_value *value, size_t limit,
                        bool *is_exact)
{
    struct writer writer = {py, .limit = limit * LONGEST_CHARACTER, .is_exact = true};
    write_value(&writer, value);
    const char *text = irl_arena_strdup(&py->stop->arena, irl_buf_text(&writer.text));
    irl_buf_deinit(&writer.text);
    if (is_exact)
        *is_exact = writer.is_exact;
    return text;
}
