// Attributes, sought in Python's order. Where Python would run code for one, irlens says so.
#include "value.h"

// From structmember.h.
enum { MEMBER_INT = 1, MEMBER_LONG = 2, MEMBER_DOUBLE = 4, MEMBER_OBJECT = 6, MEMBER_BOOL = 14 };
enum { MEMBER_OBJECT_OR_UNSET = 16, MEMBER_SIZE = 19 };

static bool read_member(const struct irl_py *py, uint64_t object,
                        const struct irl_py_member *member, struct irl_py_value *ret)
{
    uint64_t address = object + member->offset, word = irl_py_word(py, address);
    double real;
    switch (member->type) {
    case MEMBER_OBJECT:
    case MEMBER_OBJECT_OR_UNSET:
        *ret = irl_py_load(py, word ? word : py->cpython->none);
        return word || member->type == MEMBER_OBJECT;
    case MEMBER_INT:
        *ret = irl_py_int(irl_py_int32(py, address));
        return true;
    case MEMBER_LONG:
    case MEMBER_SIZE:
        *ret = irl_py_int((int64_t)word);
        return true;
    case MEMBER_DOUBLE:
        memcpy(&real, &word, sizeof real);
        *ret = irl_py_float(real);
        return true;
    case MEMBER_BOOL:
        *ret = irl_py_bool(irl_py_byte(py, address));
        return true;
    default:
        return false;
    }
}

// These only tell where an instance keeps something else.
static bool is_directive(const char *name)
{
    return irl_among(name, "__dict__ __dictoffset__ __weaklistoffset__ __vectorcalloffset__");
}

// Those that the C structure has, bases first. With @p name, only that one.
static void add_members(const struct irl_py *py, uint64_t object, const char *name,
                        irl_py_attributes *into)
{
    irl_addresses mro = irl_py_mro(py, irl_py_type_of(py, object));
    struct irl_py_member member;
    struct irl_py_value value;
    for (size_t base = mro.count; base-- > 0;)
        for (size_t i = 0; irl_py_member_at(py, mro.at[base], i, &member); i++)
            if ((name ? irl_equal(member.name, name) : !is_directive(member.name)) &&
                read_member(py, object, &member, &value))
                IRL_PUSH(&py->stop->arena, into, {member.name, value});
    if ((!name || irl_equal(name, "args")) &&
        irl_py_base_named(py, irl_py_type_of(py, object), "BaseException"))
        IRL_PUSH(&py->stop->arena, into,
                 {"args", irl_py_load(py, irl_py_word(py, object + PY_EXCEPTION_ARGUMENTS))});
}

irl_strings irl_py_field_names(const struct irl_py *py, const struct irl_py_value *value)
{
    irl_strings names = {0};
    if (value->kind != PY_KIND_TUPLE || !value->object || irl_py_is(py, value->object, PY_TUPLE))
        return names;
    irl_addresses fields =
        irl_py_tuple(py, irl_py_class_attribute(py, irl_py_type_of(py, value->object), "_fields"));
    IRL_EACH(field, &fields)
        if (irl_py_text(py, *field))
            IRL_PUSH(&py->stop->arena, &names, irl_py_text(py, *field));
    return names.count == value->count ? names : (irl_strings){0};
}

static struct irl_py_value tuple_of(const struct irl_py *py, const int64_t *numbers, size_t count)
{
    struct irl_py_value *items = irl_arena_alloc(&py->stop->arena, (count + 1) * sizeof *items);
    for (size_t i = 0; i < count; i++)
        items[i] = irl_py_int(numbers[i]);
    return (struct irl_py_value){PY_KIND_TUPLE, .count = count, .items = items};
}

static irl_py_attributes array_attributes(const struct irl_py *py, const struct irl_py_array *array)
{
    uint64_t size = 1;
    for (size_t i = 0; i < array->rank; i++)
        size *= array->shape[i];
    const struct irl_py_attribute all[] = {
        {"shape", tuple_of(py, array->shape, array->rank)},
        {"dtype", irl_py_str(py, array->dtype.name, strlen(array->dtype.name))},
        {"ndim", irl_py_int(array->rank)},
        {"size", irl_py_int(size)},
        {"strides", tuple_of(py, array->strides, array->rank)},
    };
    return (irl_py_attributes){irl_arena_copy(&py->stop->arena, all, sizeof all), IRL_COUNT(all),
                               IRL_COUNT(all)};
}

irl_py_attributes irl_py_attributes_of(const struct irl_py *py, const struct irl_py_value *value)
{
    if (value->kind == PY_KIND_ARRAY)
        return array_attributes(py, value->array);
    irl_py_attributes attributes = {0};
    if (!value->object)
        return attributes;
    irl_strings fields = irl_py_field_names(py, value);
    struct irl_py_cursor cursor = {*value};
    for (size_t i = 0; i < fields.count; i++)
        IRL_PUSH(&py->stop->arena, &attributes, {fields.at[i], irl_py_item(py, &cursor, i, NULL)});
    if (!irl_py_extends(py, value->object, PY_TYPE))
        add_members(py, value->object, NULL, &attributes);
    irl_py_entries entries = irl_py_own_attributes(py, value->object);
    IRL_EACH(entry, &entries) {
        const char *name = irl_py_text(py, entry->key);
        if (name)
            IRL_PUSH(&py->stop->arena, &attributes, {name, irl_py_load(py, entry->value)});
    }
    return attributes;
}

// What Python's C code works out, and that people often ask for.
static bool get_special(const struct irl_py *py, const struct irl_py_value *value, const char *name,
                        struct irl_py_value *ret)
{
    uint64_t object = value->object, type = irl_py_value_type(py, value);
    const char *text = NULL;
    if (irl_equal(name, "__class__") && type) {
        *ret = irl_py_load(py, type);
        return true;
    }
    if (irl_py_extends(py, object, PY_TYPE) && irl_equal(name, "__name__"))
        text = irl_py_type_name(py, object);
    else if (irl_py_extends(py, object, PY_TYPE) && irl_equal(name, "__qualname__"))
        text = irl_py_type_qualified_name(py, object);
    else if (irl_py_is(py, object, PY_FUNCTION) && irl_equal(name, "__name__"))
        text = irl_py_text(py, irl_py_word(py, object + PY_FUNCTION_NAME));
    else if (irl_py_is(py, object, PY_FUNCTION) && irl_equal(name, "__qualname__"))
        text = irl_py_text(py, irl_py_word(py, object + PY_FUNCTION_QUALIFIED_NAME));
    if (text)
        *ret = irl_py_str(py, text, strlen(text));
    return text != NULL;
}

static bool has_slot(const struct irl_py *py, uint64_t object, unsigned slot)
{
    return object && irl_py_word(py, irl_py_type_of(py, object) + slot);
}

// A descriptor that only gives what the object holds: a slot, a field of a named tuple, or the
// name or value of an enum's member.
static bool get_held(const struct irl_py *py, const struct irl_py_value *value, const char *name,
                     uint64_t descriptor, struct irl_py_value *ret)
{
    uint64_t kind = irl_py_type_of(py, descriptor);
    const char *kind_name = kind ? irl_py_type_full_name(py, kind) : NULL;
    irl_py_attributes held = {0};
    if (irl_among(kind_name, "enum.property types.DynamicClassAttribute")) {
        uint64_t found =
            irl_py_own_attribute(py, value->object, IRL_JOIN(&py->stop->arena, "_", name, "_"));
        *ret = irl_py_load(py, found);
        return found != 0;
    }
    if (value->kind == PY_KIND_ARRAY || irl_ends_with(kind_name ? kind_name : "", "._tuplegetter"))
        held = irl_py_attributes_of(py, value);
    else if (!kind || irl_among(kind_name, "member_descriptor getset_descriptor"))
        add_members(py, value->object, name, &held);
    IRL_EACH(each, &held)
        if (irl_equal(each->name, name)) {
            *ret = each->value;
            return true;
        }
    return false;
}

static struct irl_error *needs_code(const char *name, const char *what)
{
    return irl_fail("`%s` is %s, and irlens runs no Python code", name, what);
}

static struct irl_error *missing(const struct irl_py *py, const struct irl_py_value *value,
                                 const char *name)
{
    uint64_t type = irl_py_value_type(py, value);
    if (type && irl_py_class_attribute(py, type, "__getattr__"))
        return needs_code(name, "left to __getattr__");
    if (value->kind != PY_KIND_OBJECT || irl_equal(name, "__dict__"))
        return irl_fail("`%s` is no attribute of this %s that can be read from memory", name,
                        irl_py_value_type_name(py, value));
    return irl_unknown("'%s' object has no attribute '%s'", irl_py_value_type_name(py, value),
                       name);
}

struct irl_error *irl_py_get_attribute(const struct irl_py *py, const struct irl_py_value *value,
                                       const char *name, struct irl_py_value *ret)
{
    uint64_t type = irl_py_value_type(py, value);
    if (type && irl_py_is_heap_type(py, type) &&
        irl_py_is(py, irl_py_class_attribute(py, type, "__getattribute__"), PY_FUNCTION))
        return needs_code(name, "left to __getattribute__");
    if (get_special(py, value, name, ret))
        return NULL;
    uint64_t inherited = type ? irl_py_class_attribute(py, type, name) : 0;
    if (get_held(py, value, name, inherited, ret))
        return NULL;
    const char *kind = inherited ? irl_py_type_name(py, irl_py_type_of(py, inherited)) : NULL;
    if (irl_equal(kind, "member_descriptor"))
        return irl_unknown("'%s' object has no attribute '%s'", irl_py_type_name(py, type), name);
    if (has_slot(py, inherited, PY_TYPE_DESCRIPTOR_SET))
        return needs_code(name, "a property");
    bool is_class = irl_py_extends(py, value->object, PY_TYPE);
    uint64_t own = is_class ? irl_py_class_attribute(py, value->object, name)
                            : irl_py_own_attribute(py, value->object, name);
    if (!own && has_slot(py, inherited, PY_TYPE_DESCRIPTOR_GET))
        return needs_code(name, irl_ends_with(kind, "property") ? "a property" : "a method");
    if (!own && !inherited)
        return missing(py, value, name);
    *ret = irl_py_load(py, own ? own : inherited);
    return NULL;
}
