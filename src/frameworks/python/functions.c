// Subscripts, and the built-in functions and methods whose results memory alone gives.
#include "syntax.h"

enum { ITEM_LIMIT = 1 << 20, TEXT_LIMIT = 1 << 20 };

static bool is_index(const struct irl_py_value *value)
{
    return value->kind == PY_KIND_INT || value->kind == PY_KIND_BOOL;
}

static struct irl_py_value character_of(const struct irl_py_value *string, const uint32_t *at)
{
    if (string->kind == PY_KIND_BYTES)
        return irl_py_int(*at);
    return (struct irl_py_value){PY_KIND_STR, .count = 1, .chars = at};
}

static struct irl_error *index_sequence(const struct irl_py *py,
                                        const struct irl_py_value *sequence,
                                        const struct irl_py_value *key, struct irl_py_value *ret)
{
    const char *type = irl_py_value_type_name(py, sequence);
    if (!(irl_py_is_container(sequence) || irl_py_is_string(sequence)) ||
        sequence->kind == PY_KIND_SET)
        return irl_fail("irlens cannot subscript this %s", type);
    if (!is_index(key))
        return irl_fail("%s indices must be integers", type);
    __int128 index = key->integer < 0 ? key->integer + sequence->count : key->integer;
    if (index < 0 || index >= sequence->count)
        return irl_fail("%s index out of range", type);
    if (!irl_py_is_string(sequence)) {
        *ret = irl_py_item(py, &(struct irl_py_cursor){*sequence}, index, NULL);
        return NULL;
    }
    struct irl_py_chars chars = irl_py_chars_of(py, sequence, IRL_MIN(index + 1, TEXT_LIMIT));
    if (chars.count <= index)
        return irl_fail("only the first %d characters can be indexed", TEXT_LIMIT);
    *ret = character_of(sequence, chars.at + index);
    return NULL;
}

struct irl_error *irl_py_subscript(const struct irl_py *py, const struct irl_py_value *container,
                                   const struct irl_py_value *key, struct irl_py_value *ret)
{
    IRL_TRY(irl_py_check_not_overridden(py, container, "__getitem__"));
    if (container->kind == PY_KIND_ARRAY && key->kind == PY_KIND_TUPLE) {
        *ret = *container;
        for (uint64_t i = 0; i < key->count; i++) {
            struct irl_py_value part = *ret;
            struct irl_py_value index = irl_py_item(py, &(struct irl_py_cursor){*key}, i, NULL);
            IRL_TRY(index_sequence(py, &part, &index, ret));
        }
        return NULL;
    }
    if (container->kind != PY_KIND_DICT) {
        struct irl_py_value index = irl_py_plain(py, key);
        return index_sequence(py, container, &index, ret);
    }
    int64_t position;
    IRL_TRY(irl_py_find(py, container, key, &position));
    if (position < 0)
        IRL_TRY(irl_py_check_not_overridden(py, container, "__missing__"));
    if (position < 0)
        return irl_fail("the dict has no key %s", irl_py_repr(py, key, IRL_SUMMARY_LIMIT, NULL));
    *ret = irl_py_item(py, &(struct irl_py_cursor){*container}, position, NULL);
    return NULL;
}

static __int128 clamp_bound(const struct irl_py_value *bound, __int128 count, __int128 step,
                            bool is_start)
{
    __int128 lowest = step < 0 ? -1 : 0, highest = count + lowest;
    if (bound->kind == PY_KIND_NONE)
        return is_start == (step > 0) ? lowest : highest;
    __int128 index = bound->integer < 0 ? bound->integer + count : bound->integer;
    return IRL_MIN(IRL_MAX(index, lowest), highest);
}

struct irl_error *irl_py_slice(const struct irl_py *py, const struct irl_py_value *container,
                               const struct irl_py_value bounds[static 3], struct irl_py_value *ret)
{
    IRL_TRY(irl_py_check_not_overridden(py, container, "__getitem__"));
    bool is_string = irl_py_is_string(container);
    if (!is_string && container->kind != PY_KIND_LIST && container->kind != PY_KIND_TUPLE)
        return irl_fail("irlens cannot slice this %s", irl_py_value_type_name(py, container));
    for (size_t i = 0; i < 3; i++)
        if (bounds[i].kind != PY_KIND_NONE && !is_index(&bounds[i]))
            return irl_fail("slice indices must be integers or None");
    __int128 step = bounds[2].kind == PY_KIND_NONE ? 1 : bounds[2].integer;
    if (!step)
        return irl_fail("slice step cannot be zero");
    __int128 start = clamp_bound(&bounds[0], container->count, step, true);
    __int128 stop = clamp_bound(&bounds[1], container->count, step, false);
    struct irl_py_chars whole = {0};
    if (is_string)
        whole = irl_py_chars_of(py, container, IRL_MIN(IRL_MAX(start + 1, stop), TEXT_LIMIT));
    struct irl_py_cursor cursor = {*container};
    irl_py_values items = {0};
    IRL_VEC(uint32_t) chars = {0};
    for (__int128 i = start; step > 0 ? i < stop : i > stop; i += step) {
        if (is_string ? i >= whole.count : items.count == ITEM_LIMIT)
            return irl_fail("a slice can have only %d items", ITEM_LIMIT);
        if (is_string)
            IRL_PUSH(&py->stop->arena, &chars, whole.at[i]);
        else
            IRL_PUSH(&py->stop->arena, &items, irl_py_item(py, &cursor, i, NULL));
    }
    *ret = (struct irl_py_value){container->kind, .count = items.count, .items = items.at};
    if (is_string)
        *ret = (struct irl_py_value){container->kind, .count = chars.count, .chars = chars.at};
    return NULL;
}

// ---- Functions ----

// What iterating over a container gives; with @p values, a dict's values in place of its keys.
static struct irl_error *iterate(const struct irl_py *py, const struct irl_py_value *container,
                                 bool values, irl_py_values *into)
{
    IRL_TRY(irl_py_check_not_overridden(py, container, "__iter__"));
    if (irl_py_is_string(container) && container->count <= ITEM_LIMIT) {
        struct irl_py_chars chars = irl_py_chars_of(py, container, ITEM_LIMIT);
        for (size_t i = 0; i < chars.count; i++)
            IRL_PUSH(&py->stop->arena, into, character_of(container, chars.at + i));
        return NULL;
    }
    if (!irl_py_is_container(container) || container->count > ITEM_LIMIT)
        return irl_fail("irlens cannot iterate over this %s",
                        irl_py_value_type_name(py, container));
    struct irl_py_cursor cursor = {*container};
    for (uint64_t i = 0; i < container->count; i++) {
        struct irl_py_value key, item = irl_py_item(py, &cursor, i, &key);
        IRL_PUSH(&py->stop->arena, into, container->kind == PY_KIND_DICT && !values ? key : item);
    }
    return NULL;
}

static struct irl_error *collect(const struct irl_py *py, const struct irl_py_value *container,
                                 bool values, enum irl_py_kind kind, struct irl_py_value *ret)
{
    irl_py_values items = {0};
    IRL_TRY(iterate(py, container, values, &items));
    *ret = (struct irl_py_value){kind, .count = items.count, .items = items.at};
    return NULL;
}

static struct irl_error *length_of(const struct irl_py *py, const struct irl_py_value *value,
                                   struct irl_py_value *ret)
{
    if (value->kind == PY_KIND_FOREIGN) {
        struct irl_expr_host *host = irl_viewer_host(py->viewer, NULL);
        struct irl_value length;
        IRL_TRY(host->ops->call(
            host, &(struct irl_call){"$len", .arguments = value->foreign, .count = 1}, &length));
        struct irl_py_value number = irl_py_foreign(py, length);
        *ret = irl_py_plain(py, &number);
        return NULL;
    }
    IRL_TRY(irl_py_check_not_overridden(py, value, "__len__"));
    if (!irl_py_is_container(value) && !irl_py_is_string(value))
        return irl_fail("irlens cannot take the length of this %s",
                        irl_py_value_type_name(py, value));
    *ret = irl_py_int(value->count);
    return NULL;
}

// A class of the IR that has never been wrapped is known by its kind alone, so that cannot be
// asked.
static struct irl_error *is_instance(const struct irl_py *py, const struct irl_py_value *value,
                                     const struct irl_py_value *classes, bool *ret)
{
    uint64_t type = irl_py_value_type(py, value);
    if (!type)
        return irl_fail("this value is no Python object; $kind() tells what it is");
    irl_py_values wanted = {0};
    if (classes->kind == PY_KIND_TUPLE)
        IRL_TRY(iterate(py, classes, false, &wanted));
    else
        IRL_PUSH(&py->stop->arena, &wanted, *classes);
    irl_addresses mro = irl_py_mro(py, type);
    IRL_EACH(class, &wanted)
        IRL_EACH(base, &mro)
            if (*base == class->object) {
                *ret = true;
                return NULL;
            }
    *ret = false;
    IRL_EACH(class, &wanted) {
        if (!irl_py_extends(py, class->object, PY_TYPE))
            return irl_fail("isinstance() needs a type, or a tuple of types");
        IRL_TRY(irl_py_check_not_overridden(py, class, "__instancecheck__"));
    }
    return NULL;
}

static struct irl_error *text_of(const struct irl_py *py, const struct irl_py_value *value,
                                 bool is_str, struct irl_py_value *ret)
{
    struct irl_py_value plain = irl_py_plain(py, value);
    IRL_TRY(irl_py_check_not_overridden(py, &plain, is_str ? "__str__" : "__repr__"));
    if (is_str && plain.kind == PY_KIND_STR) {
        *ret = plain;
        return NULL;
    }
    bool is_exact;
    const char *text = irl_py_repr(py, &plain, TEXT_LIMIT, &is_exact);
    if (!is_exact ||
        (is_str && irl_py_base_named(py, irl_py_value_type(py, &plain), "BaseException")))
        return irl_fail("only Python's own code can give the text of this %s",
                        irl_py_value_type_name(py, value));
    *ret = irl_py_str(py, text, strlen(text));
    return NULL;
}

// min(), max(), sum(), any() and all().
static struct irl_error *reduce(const struct irl_py *py, const char *name,
                                const irl_py_values *items, struct irl_py_value *ret)
{
    bool is_all = irl_equal(name, "all"), truth = false;
    *ret = irl_equal(name, "sum") ? irl_py_int(0) : irl_py_bool(is_all);
    if (name[0] == 'm' && !items->count)
        return irl_fail("%s() of nothing", name);
    IRL_EACH(item, items) {
        struct irl_py_value so_far = *ret;
        if (irl_equal(name, "sum") && item->kind == PY_KIND_FLOAT && py->layout->minor >= 12)
            return irl_fail(
                "this Python corrects the rounding in a sum of floats, and irlens does not");
        if (irl_equal(name, "sum")) {
            IRL_TRY(irl_py_binary(py, "+", &so_far, item, ret));
        } else if (name[0] == 'm') {
            if (item > items->at)
                IRL_TRY(irl_py_compare(py, irl_equal(name, "min") ? "<" : ">", item, ret, &truth));
            *ret = item == items->at || truth ? *item : so_far;
        } else {
            IRL_TRY(irl_py_truth(py, item, &truth));
            *ret = irl_py_bool(truth);
            if (truth != is_all)
                break;
        }
    }
    return NULL;
}

static struct irl_error *convert_number(const char *name, const struct irl_py_value *number,
                                        struct irl_py_value *ret)
{
    bool is_real = number->kind == PY_KIND_FLOAT;
    if (number->numpy_size && (is_real || irl_equal(name, "abs")))
        return irl_fail("irlens cannot take %s() of this number of numpy's", name);
    if (irl_equal(name, "float"))
        *ret = irl_py_float(is_real ? number->real : (double)number->integer);
    else if (irl_equal(name, "abs") && is_real)
        *ret = irl_py_float(__builtin_fabs(number->real));
    else if (irl_equal(name, "abs"))
        *ret = irl_py_int(number->integer < 0 ? -number->integer : number->integer);
    else if (is_real && !(__builtin_fabs(number->real) < 0x1p120))
        return irl_fail("the float is too large for an int");
    else
        *ret = irl_py_int(is_real ? (__int128)number->real : number->integer);
    return NULL;
}

static struct irl_error *call_with_one(const struct irl_py *py, const char *name,
                                       const struct irl_py_value *value, struct irl_py_value *ret)
{
    struct irl_py_value plain = irl_py_plain(py, value);
    irl_py_values items = {0};
    bool truth = false;
    if (irl_equal(name, "len"))
        return length_of(py, value, ret);
    if (irl_among(name, "str repr"))
        return text_of(py, value, name[0] == 's', ret);
    if (irl_among(name, "list tuple"))
        return collect(py, value, false, name[0] == 'l' ? PY_KIND_LIST : PY_KIND_TUPLE, ret);
    if (irl_among(name, "int float abs") && irl_py_is_number(&plain))
        return convert_number(name, &plain, ret);
    if (irl_among(name, "int float abs"))
        return irl_fail("irlens takes %s() only of a number", name);
    if (irl_among(name, "min max sum any all")) {
        IRL_TRY(iterate(py, value, false, &items));
        return reduce(py, name, &items, ret);
    }
    if (irl_equal(name, "bool")) {
        IRL_TRY(irl_py_truth(py, value, &truth));
        *ret = irl_py_bool(truth);
    } else if (irl_equal(name, "type") && irl_py_value_type(py, value)) {
        *ret = irl_py_load(py, irl_py_value_type(py, value));
    } else if (irl_equal(name, "id") && value->object) {
        *ret = irl_py_int(value->object);
    } else {
        return irl_unknown("calling %s would run Python code, which irlens does not do", name);
    }
    return NULL;
}

struct irl_error *irl_py_call_builtin(const struct irl_py *py, const char *name,
                                      const irl_py_values *arguments, struct irl_py_value *ret)
{
    if (arguments->count == 1)
        return call_with_one(py, name, arguments->at, ret);
    if (irl_among(name, "min max"))
        return reduce(py, name, arguments, ret);
    bool truth = false;
    if (arguments->count == 2 && irl_equal(name, "isinstance")) {
        IRL_TRY(is_instance(py, &arguments->at[0], &arguments->at[1], &truth));
        *ret = irl_py_bool(truth);
        return NULL;
    }
    if (arguments->count != 2 || !irl_equal(name, "hasattr") ||
        arguments->at[1].kind != PY_KIND_STR)
        return irl_unknown("calling %s would run Python code, which irlens does not do", name);
    struct irl_py_chars chars = irl_py_chars_of(py, &arguments->at[1], TEXT_LIMIT);
    struct irl_error *error =
        irl_py_get_attribute(py, arguments->at, irl_py_encode(&py->stop->arena, &chars), ret);
    if (error && error->code != IRL_ERROR_UNKNOWN)
        return error;
    *ret = irl_py_bool(irl_succeeded(error));
    return NULL;
}

// ---- Methods ----

static struct irl_error *has_affix(const struct irl_py *py, const struct irl_py_value *string,
                                   const struct irl_py_value *affix, bool at_end, bool *ret)
{
    struct irl_py_value bounds[3] = {0}, part;
    if (affix->kind != string->kind)
        return irl_fail("a %s is no part of a string", irl_py_value_type_name(py, affix));
    if (at_end)
        bounds[0] = irl_py_int(string->count - IRL_MIN(affix->count, string->count));
    else
        bounds[1] = irl_py_int(affix->count);
    IRL_TRY(irl_py_slice(py, string, bounds, &part));
    return irl_py_compare(py, "==", &part, affix, ret);
}

struct irl_error *irl_py_call_method(const struct irl_py *py, const struct irl_py_value *receiver,
                                     const char *name, const irl_py_values *arguments,
                                     struct irl_py_value *ret)
{
    IRL_TRY(irl_py_check_not_overridden(py, receiver, name));
    bool is_dict = receiver->kind == PY_KIND_DICT, found = false;
    if (is_dict && irl_among(name, "keys values") && !arguments->count)
        return collect(py, receiver, name[0] == 'v', PY_KIND_LIST, ret);
    if (is_dict && irl_equal(name, "get") && (arguments->count == 1 || arguments->count == 2)) {
        IRL_TRY(irl_py_compare(py, "in", arguments->at, receiver, &found));
        *ret = arguments->count == 2 ? arguments->at[1] : (struct irl_py_value){PY_KIND_NONE};
        return found ? irl_py_subscript(py, receiver, arguments->at, ret) : NULL;
    }
    if (!irl_py_is_string(receiver) || !irl_among(name, "startswith endswith") ||
        arguments->count != 1)
        return irl_unknown("calling %s would run Python code, which irlens does not do", name);
    irl_py_values affixes = *arguments;
    if (arguments->at->kind == PY_KIND_TUPLE) {
        affixes = (irl_py_values){0};
        IRL_TRY(iterate(py, arguments->at, false, &affixes));
    }
    for (size_t i = 0; i < affixes.count && !found; i++)
        IRL_TRY(has_affix(py, receiver, &affixes.at[i], name[0] == 'e', &found));
    *ret = irl_py_bool(found);
    return NULL;
}
