// `==`, `<` and their kin on the standard library's classes.
#include "operations.h"

enum { CHUNK = 256, UNORDERED_LIMIT = 256 };

static bool is_equality(const char *token)
{
    return irl_among(token, "== !=");
}

struct irl_error *irl_std_holds(struct irl_view_host *host, const char *token,
                                const struct irl_value *a, const struct irl_value *b, bool *ret)
{
    struct irl_value result;
    IRL_TRY(irl_expr_binary(&host->host, token, a, b, &result));
    return irl_expr_truth(&host->host, &result, ret);
}

struct irl_error *irl_std_order(struct irl_view_host *host, const struct irl_value *a,
                                const struct irl_value *b, int *ret)
{
    bool less = false, greater = false;
    IRL_TRY(irl_std_holds(host, "<", a, b, &less));
    if (!less)
        IRL_TRY(irl_std_holds(host, "<", b, a, &greater));
    *ret = greater - less;
    return NULL;
}

// ---- Strings ----

static bool has_own_traits(struct irl_viewer *viewer, const struct irl_std_class *class)
{
    return !irl_std_is_named(viewer, irl_std_argument_text(viewer, class->arguments, 1),
                             "char_traits");
}

static struct irl_error *read_c_string(struct irl_viewer *viewer, const struct irl_value *value,
                                       struct irl_std_text *ret)
{
    struct irl_type *character = irl_type_strip(value->type)->target;
    if (irl_type_strip(character)->kind != IRL_TYPE_CHAR)
        return NULL;
    const struct irl_node *node = irl_open(viewer, value);
    IRL_TRY(irl_std_unusable(node->trouble));
    const struct irl_string *string = irl_whole_string(viewer, node->string);
    if (!string)
        return NULL;
    if (string->length_beyond)
        return irl_fail("the string does not end within the limit");
    if (string->unit_size)
        *ret = (struct irl_std_text){irl_value_at(character, string->units_at), string->units};
    else if (irl_value_kind(value) == IRL_TYPE_ARRAY) // it is not in memory
        *ret = (struct irl_std_text){irl_value_part(value, character, 0), string->length};
    return NULL;
}

struct irl_error *irl_std_text_of(struct irl_viewer *viewer, const struct irl_value *value,
                                  struct irl_std_text *ret)
{
    struct irl_std_operand operand = irl_std_operand(viewer, value, "operator==");
    value = &operand.value;
    *ret = (struct irl_std_text){0};
    if (operand.family == IRL_STD_STRING) {
        if (has_own_traits(viewer, operand.object.class))
            return irl_unknown("only the program can compare strings that have their own traits");
        return irl_std_unusable(irl_std_characters(viewer, &operand.object, ret));
    }
    if (irl_full_text(value)) { // a literal ends at its first zero
        ret->first = irl_value_part(value, irl_type_builtin(viewer->stop->modules, IRL_CHAR), 0);
        ret->length = strlen(irl_full_text(value));
        return NULL;
    }
    enum irl_type_kind kind = irl_value_kind(value);
    bool may_be_text = !value->node && (kind == IRL_TYPE_POINTER || kind == IRL_TYPE_ARRAY);
    return may_be_text ? read_c_string(viewer, value, ret) : NULL;
}

// Characters compare as unsigned numbers.
static int order_units(const uint8_t *a, const uint8_t *b, size_t size, size_t width)
{
    for (size_t i = 0; i < size; i += width) {
        uint32_t left = 0, right = 0;
        memcpy(&left, a + i, width);
        memcpy(&right, b + i, width);
        if (left != right)
            return IRL_COMPARE(left, right);
    }
    return 0;
}

struct irl_error *irl_std_order_texts(struct irl_viewer *viewer, const struct irl_std_text *a,
                                      const struct irl_std_text *b, int *ret)
{
    uint64_t width = irl_type_size(a->first.type), common = IRL_MIN(a->length, b->length) * width;
    for (uint64_t done = 0; done < common; done += CHUNK) {
        uint8_t left[CHUNK], right[CHUNK];
        size_t size = IRL_MIN(common - done, CHUNK);
        struct irl_value parts[] = {irl_value_part(&a->first, a->first.type, done),
                                    irl_value_part(&b->first, b->first.type, done)};
        IRL_TRY(irl_std_unusable(irl_value_read(viewer->stop, &parts[0], left, size)));
        IRL_TRY(irl_std_unusable(irl_value_read(viewer->stop, &parts[1], right, size)));
        *ret = order_units(left, right, size, width);
        if (*ret)
            return NULL;
    }
    *ret = IRL_COMPARE(a->length, b->length);
    return NULL;
}

static struct irl_error *compare_strings(struct irl_viewer *viewer, const char *token,
                                         const struct irl_std_operand operands[2],
                                         struct irl_value *ret)
{
    struct irl_std_text a, b;
    IRL_TRY(irl_std_text_of(viewer, &operands[0].value, &a));
    IRL_TRY(irl_std_text_of(viewer, &operands[1].value, &b));
    if (!a.first.type || !b.first.type ||
        irl_type_size(a.first.type) != irl_type_size(b.first.type))
        return NULL;
    int order = 1;
    if (!is_equality(token) || a.length == b.length)
        IRL_TRY(irl_std_order_texts(viewer, &a, &b, &order));
    *ret = irl_std_verdict(viewer, token, order);
    return NULL;
}

// Paths compare by their components, which comes to their texts unless a slash is repeated.
static struct irl_error *compare_paths(struct irl_viewer *viewer, const char *token,
                                       const struct irl_std_operand operands[2],
                                       struct irl_value *ret)
{
    const char *texts[2];
    for (size_t i = 0; i < 2; i++) {
        const struct irl_node *node = irl_open(viewer, &operands[i].value);
        IRL_TRY(irl_std_unusable(node->trouble));
        texts[i] = irl_node_text(node);
        if (!texts[i] || node->string->length_beyond || strlen(texts[i]) != node->string->length)
            return irl_unknown("only the program can compare a path with this");
    }
    bool same = irl_equal(texts[0], texts[1]);
    if (!same && (!is_equality(token) || strstr(texts[0], "//") || strstr(texts[1], "//")))
        return irl_unknown("only the program can compare the components of these paths");
    *ret = irl_std_verdict(viewer, token, !same);
    return NULL;
}

// ---- Containers, pairs and tuples ----

// For an equality, the order is only 0 or 1.
static struct irl_error *order_elements(struct irl_view_host *host, const char *token,
                                        const struct irl_value *a, const struct irl_value *b,
                                        int *ret)
{
    bool equal = true;
    if (is_equality(token)) {
        IRL_TRY(irl_std_holds(host, "==", a, b, &equal));
        *ret = !equal;
        return NULL;
    }
    if (irl_open(host->viewer, a)->key) // which counts as its number, and not as its address
        return irl_unknown("only the program can order handles of IR nodes");
    IRL_TRY(irl_std_order(host, a, b, ret));
    // C++17 passes over elements that have no order, such as a NaN, and C++20 stops there.
    struct irl_view_host reader = *host;
    reader.host.runner = NULL;
    if (!*ret && irl_succeeded(irl_std_holds(&reader, "==", a, b, &equal)) && !equal)
        return irl_unknown("two elements are unordered, so only the program can tell");
    return NULL;
}

// A pair or a tuple has no node of the library's view, and `tuple` is set instead.
struct sequence {
    struct irl_node *node;
    const struct irl_value *tuple;
    uint64_t count;
};

static struct irl_error *read_sequence(struct irl_viewer *viewer,
                                       const struct irl_std_operand *operand, struct sequence *ret)
{
    const struct irl_std_object *object = &operand->object;
    *ret = (struct sequence){0};
    if (operand->family == IRL_STD_TUPLE) {
        ret->tuple = &object->value;
        while (irl_std_argument_text(viewer, object->class->arguments, ret->count))
            ret->count++;
        return NULL;
    }
    IRL_TRY(irl_std_unusable(irl_std_show(viewer, object, &ret->node)));
    if (ret->node->note)
        return irl_fail("%s", ret->node->note);
    ret->count = ret->node->count;
    return NULL;
}

static struct irl_entry entry_of(struct irl_viewer *viewer, struct sequence *sequence,
                                 uint64_t index)
{
    struct irl_entry entry = {0};
    if (!sequence->tuple)
        return irl_node_element(viewer, sequence->node, index);
    if (!irl_std_tuple_element(viewer, sequence->tuple, index, &entry.value))
        entry.value = irl_value_trouble(viewer->stop,
                                        irl_invalid(viewer->stop, "no debug info describes it"));
    return entry;
}

// The entries of a map compare as pairs do, whatever its comparator is.
static struct irl_error *order_entries(struct irl_view_host *host, const char *token,
                                       struct irl_entry a, struct irl_entry b, int *ret)
{
    *ret = 0;
    if (irl_interrupted())
        return irl_error_create(IRL_ERROR_CANCELLED, "the comparison was interrupted");
    if (a.key.type && b.key.type)
        IRL_TRY(order_elements(host, token, &a.key, &b.key, ret));
    return *ret ? NULL : order_elements(host, token, &a.value, &b.value, ret);
}

// Two unordered containers of one size are equal if each element is as often in both.
static struct irl_error *order_unordered(struct irl_view_host *host, struct sequence sides[2],
                                         int *ret)
{
    uint64_t count = sides[0].count;
    if (count > UNORDERED_LIMIT)
        return irl_unknown("only the program can compare unordered containers of more than %d "
                           "elements",
                           UNORDERED_LIMIT);
    bool matched[UNORDERED_LIMIT] = {0};
    *ret = 0;
    for (uint64_t i = 0; i < count && !*ret; i++) {
        struct irl_entry wanted = entry_of(host->viewer, &sides[0], i);
        *ret = 1;
        for (uint64_t k = 0; k < count && *ret; k++) {
            if (matched[k])
                continue;
            IRL_TRY(order_entries(host, "==", wanted, entry_of(host->viewer, &sides[1], k), ret));
            matched[k] = !*ret;
        }
    }
    return NULL;
}

static struct irl_error *compare_sequences(struct irl_view_host *host, const char *token,
                                           const struct irl_std_operand operands[2],
                                           struct irl_value *ret)
{
    struct irl_viewer *viewer = host->viewer;
    const char *name = operands[0].object.class->name;
    if (irl_equal(name, "valarray"))
        return irl_unknown("only the program can make the valarray that this comparison gives");
    bool is_unordered = irl_starts_with(name, "unordered_");
    if (is_unordered && !is_equality(token))
        return irl_fail("unordered containers have no order");
    struct sequence sides[2];
    IRL_TRY(read_sequence(viewer, &operands[0], &sides[0]));
    IRL_TRY(read_sequence(viewer, &operands[1], &sides[1]));
    int by_size = IRL_COMPARE(sides[0].count, sides[1].count);
    int order = is_equality(token) ? by_size : 0;
    if (!order && is_unordered)
        IRL_TRY(order_unordered(host, sides, &order));
    uint64_t common = is_unordered ? 0 : IRL_MIN(sides[0].count, sides[1].count);
    for (uint64_t i = 0; i < common && !order; i++)
        IRL_TRY(order_entries(host, token, entry_of(viewer, &sides[0], i),
                              entry_of(viewer, &sides[1], i), &order));
    *ret = irl_std_verdict(viewer, token, order ? order : by_size);
    return NULL;
}

// ---- Classes that hold one value ----

static bool is_nullptr(struct irl_viewer *viewer, const struct irl_value *value)
{
    uint64_t address;
    return !value->node && irl_value_kind(value) == IRL_TYPE_POINTER &&
           irl_type_strip(irl_type_strip(value->type)->target)->kind == IRL_TYPE_VOID &&
           !irl_value_word(viewer->stop, value, &address) && !address;
}

static bool holds_a_number(struct irl_viewer *viewer, const struct irl_std_operand *optional)
{
    struct irl_type *element = irl_std_element(viewer, optional->object.class);
    return element && irl_kind_is_number(irl_type_strip(element)->kind);
}

// An empty optional is less than any value.
static struct irl_error *compare_optionals(struct irl_view_host *host, const char *token,
                                           const struct irl_std_operand operands[2],
                                           struct irl_value *ret)
{
    struct irl_viewer *viewer = host->viewer;
    struct irl_value values[2];
    bool engaged[2];
    for (size_t i = 0; i < 2; i++) {
        const struct irl_std_operand *operand = &operands[i];
        values[i] = operand->value;
        engaged[i] = !irl_std_is_named(viewer, irl_type_canonical(values[i].type), "nullopt_t");
        if (operand->family == IRL_STD_OPTIONAL) {
            IRL_TRY(irl_std_is_engaged(viewer, operand, &engaged[i]));
            values[i] = irl_std_content(viewer, operand);
        } else if (is_nullptr(viewer, &values[i]) && holds_a_number(viewer, &operands[!i])) {
            engaged[i] = false; // C++ rejects this, and an empty optional reads `<null>`
        }
    }
    if (engaged[0] && engaged[1])
        return irl_expr_binary(&host->host, token, &values[0], &values[1], ret);
    *ret = irl_std_verdict(viewer, token, engaged[0] - engaged[1]);
    return NULL;
}

// The index decides first. That of a valueless variant is -1, which is less than any other.
static struct irl_error *compare_variants(struct irl_view_host *host, const char *token,
                                          const struct irl_std_operand operands[2],
                                          struct irl_value *ret)
{
    struct irl_viewer *viewer = host->viewer;
    struct irl_value held[2];
    uint64_t indices[2] = {0};
    for (size_t i = 0; i < 2; i++) {
        const struct irl_std_object *object = &operands[i].object;
        struct irl_value index;
        IRL_TRY(irl_std_unusable(object->trouble));
        object->class->template->method(viewer, object, "index", &index);
        IRL_TRY(irl_expr_integer(&host->host, &index, &indices[i]));
        held[i] = irl_std_content(viewer, &operands[i]);
        if (indices[i] != UINT64_MAX)
            IRL_TRY(irl_std_unusable(held[i].place.trouble));
    }
    int order = IRL_COMPARE((int64_t)indices[0], (int64_t)indices[1]);
    if (!order && indices[0] != UINT64_MAX &&
        !irl_std_is_named(viewer, irl_type_canonical(held[0].type), "monostate"))
        return irl_expr_binary(&host->host, token, &held[0], &held[1], ret);
    *ret = irl_std_verdict(viewer, token, order);
    return NULL;
}

// Smart pointers compare as the pointers that they store, and a function as null or not.
static struct irl_error *compare_pointers(struct irl_view_host *host, const char *token,
                                          const struct irl_std_operand operands[2],
                                          struct irl_value *ret)
{
    struct irl_viewer *viewer = host->viewer;
    struct irl_type *address =
        irl_type_pointer_to(irl_type_builtin(viewer->stop->modules, IRL_VOID));
    struct irl_value pointers[2];
    for (size_t i = 0; i < 2; i++) {
        const struct irl_std_operand *operand = &operands[i];
        pointers[i] = operand->value;
        if (operand->family == IRL_STD_POINTER && !strstr(operand->object.class->name, "weak")) {
            pointers[i] = irl_std_stored_pointer(viewer, operand);
        } else if (operand->family == IRL_STD_FUNCTION && irl_std_is_scalar(&operands[!i].value)) {
            bool engaged = false;
            IRL_TRY(irl_std_is_engaged(viewer, operand, &engaged));
            pointers[i] = irl_value_from_bits(viewer->stop, address, engaged);
        } else if (!irl_std_is_scalar(&operand->value)) {
            return NULL;
        }
    }
    return irl_expr_binary(&host->host, token, &pointers[0], &pointers[1], ret);
}

struct irl_error *irl_std_compare(struct irl_view_host *host, const char *token,
                                  const struct irl_std_operand operands[2], struct irl_value *ret)
{
    enum irl_std_family left = operands[0].family, right = operands[1].family;
    if (left == IRL_STD_OPTIONAL || right == IRL_STD_OPTIONAL)
        return compare_optionals(host, token, operands, ret);
    if (left == IRL_STD_PATH || right == IRL_STD_PATH)
        return compare_paths(host->viewer, token, operands, ret);
    switch (left ? left : right) {
    case IRL_STD_STRING:
        return compare_strings(host->viewer, token, operands, ret);
    case IRL_STD_BITSET:
        return irl_std_compare_bitsets(host, token, operands, ret);
    case IRL_STD_POINTER:
    case IRL_STD_FUNCTION:
        return compare_pointers(host, token, operands, ret);
    default:
        break;
    }
    if (left != right)
        return NULL;
    if (left == IRL_STD_VARIANT)
        return compare_variants(host, token, operands, ret);
    if (left == IRL_STD_ADAPTOR) {
        struct irl_value a = irl_std_content(host->viewer, &operands[0]),
                         b = irl_std_content(host->viewer, &operands[1]);
        return irl_expr_binary(&host->host, token, &a, &b, ret);
    }
    bool is_sequence = left == IRL_STD_TUPLE ||
                       (left == IRL_STD_CONTAINER &&
                        irl_equal(operands[0].object.class->name, operands[1].object.class->name));
    return is_sequence ? compare_sequences(host, token, operands, ret) : NULL;
}
