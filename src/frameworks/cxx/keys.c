// Finding a key in a map or a set, as its comparator does.
//
// With std::less, std::greater or std::equal_to on a number, a pointer or a class of the library,
// irlens knows what the comparator means. Any other comparator is the program's own code. It must
// still take a key for equal to itself, so an identical key is found, but a miss proves nothing.
#include "operations.h"

enum { KEY_BYTES_LIMIT = 256 };

enum comparator { OWN, ASCENDING, DESCENDING, EQUALITY, SAME_OBJECT };

struct search {
    struct irl_view_host host; // which runs no code
    struct irl_std_chain *chain;
    enum comparator comparator;
    bool is_transparent; // the comparator takes the key as it is given

    struct irl_value key;
    enum {
        BY_NUMBER,
        BY_TEXT,
        BY_OPERATOR, // the library's `<` or `==`
        BY_BYTES,
        BY_DISPLAY, // the object, number or string that a key is shown as
    } how;
    __int128_t number;
    struct irl_std_text text;
    bool hit_is_sure, miss_is_sure; // the library's answer would be the same
};

// ---- Choosing how to compare ----

static void read_comparator(struct search *search)
{
    struct irl_viewer *viewer = search->host.viewer;
    const struct irl_std_class *class = search->chain->class;
    size_t index = 1 + irl_ends_with(class->name, "map") + (search->chain->shape == IRL_STD_HASH);
    const char *name = irl_std_argument_text(viewer, class->arguments, index);
    if (irl_class_traits(viewer->views, name).compares_identity)
        search->comparator = SAME_OBJECT;
    const char *open = name ? strchr(name, '<') : NULL;
    const char *compared = open ? irl_std_argument_text(viewer, open + 1, 0) : NULL;
    bool is_void = irl_equal(compared, "void");
    if (!is_void && !irl_equal(compared, irl_std_argument_text(viewer, class->arguments, 0)))
        return;
    search->is_transparent = is_void && search->chain->shape == IRL_STD_TREE;
    if (irl_std_is_named(viewer, name, "less"))
        search->comparator = ASCENDING;
    else if (irl_std_is_named(viewer, name, "greater"))
        search->comparator = DESCENDING;
    else if (irl_std_is_named(viewer, name, "equal_to"))
        search->comparator = EQUALITY;
}

static bool is_standard(const struct search *search)
{
    return search->comparator != OWN && search->comparator != SAME_OBJECT;
}

static struct irl_error *prepare_scalar(struct search *search, struct irl_type *type, bool converts)
{
    struct irl_value given = search->key;
    if (irl_full_text(&given)) { // an enumerator's name, or what a `char *` key points to
        search->how = BY_DISPLAY;
        search->hit_is_sure = search->miss_is_sure =
            irl_type_strip(type)->kind == IRL_TYPE_ENUM && is_standard(search);
        return NULL;
    }
    search->how = BY_OPERATOR;
    if (!converts)
        return NULL;
    IRL_TRY(irl_expr_convert(&search->host.host, &given, type, &search->key));
    if (irl_type_strip(type)->kind == IRL_TYPE_FLOAT || irl_type_size(type) > sizeof(uint64_t))
        return NULL;
    search->how = BY_NUMBER;
    return irl_std_unusable(
        irl_value_bits(search->host.viewer->stop, &search->key, (__uint128_t *)&search->number));
}

// `sample` is one of the container's keys.
static void prepare_class(struct search *search, const struct irl_value *sample)
{
    struct irl_viewer *viewer = search->host.viewer;
    struct irl_std_operand own = irl_std_operand(viewer, sample, "operator<");
    const struct irl_node *given = irl_open(viewer, &search->key), *key = irl_open(viewer, sample);
    bool is_library = irl_std_is_library_name(irl_type_canonical(sample->type));
    bool same_type =
        irl_equal(irl_type_canonical(sample->type), irl_type_canonical(search->key.type));
    struct irl_std_text text = {0};
    if (own.family == IRL_STD_STRING && irl_type_same(own.object.value.type, sample->type) &&
        irl_succeeded(irl_std_text_of(viewer, sample, &text)) &&
        irl_succeeded(irl_std_text_of(viewer, &search->key, &search->text)) &&
        search->text.first.type &&
        irl_type_size(text.first.type) == irl_type_size(search->text.first.type)) {
        search->how = BY_TEXT;
    } else if (is_library && own.family && own.family != IRL_STD_STRING && same_type &&
               is_standard(search)) {
        search->how = BY_OPERATOR;
    } else if (given->key && key->key && !given->string) { // handles are equal for one object
        search->how = BY_DISPLAY;
        search->miss_is_sure =
            search->comparator == SAME_OBJECT ||
            (search->miss_is_sure &&
             irl_framework_of_name(viewer->views, irl_type_canonical(sample->type)));
    } else if (same_type && !given->string) {
        search->how = BY_BYTES;
        search->miss_is_sure = false;
    } else {
        search->how = BY_DISPLAY;
        // A compiler's own string, or one of wide characters, is equal to its text.
        bool is_string = given->string && key->string &&
                         (irl_framework_of_name(viewer->views, irl_type_canonical(sample->type)) ||
                          (is_library && text.first.type));
        search->hit_is_sure = search->miss_is_sure = is_string && is_standard(search);
    }
}

// With `as_key`, the key is converted even for a transparent comparator, as `[]` and `at` do.
static struct irl_error *prepare(struct irl_view_host *host, struct irl_std_chain *chain,
                                 const struct irl_value *key, bool as_key, struct search *ret)
{
    *ret = (struct search){*host, chain, .key = irl_value_referent(host->viewer->stop, key)};
    ret->host.host.runner = NULL;
    read_comparator(ret);
    ret->hit_is_sure = true;
    ret->miss_is_sure = is_standard(ret) || !chain->count;
    if (!chain->count)
        return NULL;
    uint64_t first = irl_std_chain_node(host->viewer, chain, 0);
    struct irl_value sample = irl_value_at(chain->payload->key, first + chain->payload->key_at);
    IRL_TRY(irl_std_unusable(ret->key.place.trouble));
    if (irl_std_is_scalar(&sample))
        return prepare_scalar(ret, sample.type, as_key || !ret->is_transparent);
    prepare_class(ret, &sample);
    return NULL;
}

// ---- Comparing ----

static bool has_same_bytes(struct irl_stop *stop, const struct irl_value *a,
                           const struct irl_value *b)
{
    uint8_t left[KEY_BYTES_LIMIT], right[KEY_BYTES_LIMIT];
    uint64_t size = irl_type_size(a->type);
    if (irl_value_in_memory(b) && a->place.address == b->place.address)
        return true;
    return size && size <= KEY_BYTES_LIMIT && !irl_value_read(stop, a, left, size) &&
           !irl_value_read(stop, b, right, size) && memcmp(left, right, size) == 0;
}

static bool is_shown_alike(struct search *search, const struct irl_value *key)
{
    const struct irl_node *a = irl_open(search->host.viewer, key),
                          *b = irl_open(search->host.viewer, &search->key);
    if (a->key && b->key && !b->string)
        return a->identity == b->identity;
    if (a->string && b->string)
        return !a->string->length_beyond && !b->string->length_beyond &&
               a->string->length == b->string->length &&
               memcmp(a->string->text, b->string->text, a->string->length) == 0;
    return irl_expr_equal(&search->host.host, a->number.type ? &a->number : key, &search->key);
}

static bool can_descend(const struct search *search)
{
    return search->how <= BY_OPERATOR && search->chain->shape == IRL_STD_TREE &&
           is_standard(search);
}

// The order of a node's key and the one that is wanted. Unless can_descend(), only 0 means much.
static struct irl_error *compare(struct search *search, uint64_t node, int *ret)
{
    struct irl_viewer *viewer = search->host.viewer;
    const struct irl_std_payload *payload = search->chain->payload;
    struct irl_value key = irl_value_at(payload->key, node + payload->key_at);
    struct irl_std_object string;
    struct irl_std_text text = {0};
    __uint128_t bits = 0;
    bool equal = false;
    switch (search->how) {
    case BY_NUMBER:
        IRL_TRY(irl_std_unusable(irl_value_bits(viewer->stop, &key, &bits)));
        *ret = IRL_COMPARE((__int128_t)bits, search->number);
        return NULL;
    case BY_TEXT:
        irl_std_read(viewer, &key, &string);
        IRL_TRY(irl_std_unusable(irl_std_characters(viewer, &string, &text)));
        return irl_std_order_texts(viewer, &text, &search->text, ret);
    case BY_OPERATOR:
        if (can_descend(search))
            return irl_std_order(&search->host, &key, &search->key, ret);
        IRL_TRY(irl_std_holds(&search->host, "==", &key, &search->key, &equal));
        break;
    case BY_BYTES:
        equal = has_same_bytes(viewer->stop, &key, &search->key);
        break;
    case BY_DISPLAY:
        equal = is_shown_alike(search, &key);
        break;
    }
    *ret = !equal;
    return NULL;
}

// ---- Searching ----

// The first node that does not come before the key or, with `after`, that comes after it; or 0.
static struct irl_error *descend(struct search *search, bool after, uint64_t *ret)
{
    uint64_t node = search->chain->root;
    *ret = 0;
    for (int depth = 0; node && depth < IRL_STD_TREE_DEPTH; depth++) {
        int order = 0;
        IRL_TRY(compare(search, node, &order));
        if (search->comparator == DESCENDING)
            order = -order;
        bool is_before = order < 0 || (after && order == 0);
        if (!is_before)
            *ret = node;
        node = irl_std_word(search->host.viewer, node + search->chain->links->links[is_before]);
    }
    return NULL;
}

struct matches {
    uint64_t first; // a node, or 0
    uint64_t count; // at most 1, unless all are asked for
};

static struct irl_error *find_matches(struct search *search, bool all, struct matches *ret)
{
    struct irl_std_chain *chain = search->chain;
    int order = 1;
    *ret = (struct matches){0};
    if (can_descend(search)) {
        uint64_t bound = 0;
        IRL_TRY(descend(search, false, &bound));
        if (bound)
            IRL_TRY(compare(search, bound, &order));
        if (!order && !all)
            *ret = (struct matches){bound, 1};
        if (order || !all)
            return NULL;
    }
    for (uint64_t i = 0; i < chain->count && (all || !ret->count); i++) {
        uint64_t node = irl_std_chain_node(search->host.viewer, chain, i);
        if (!node || irl_interrupted())
            return irl_fail("the container has fewer elements than its size");
        IRL_TRY(compare(search, node, &order));
        if (!order && !ret->count++)
            ret->first = node;
    }
    return NULL;
}

static struct irl_error *unsure(const struct search *search)
{
    return irl_unknown("only the program can tell which keys of this %s are equal to that one",
                       search->chain->class->name);
}

struct irl_error *irl_std_find(struct irl_view_host *host, struct irl_node *node,
                               const struct irl_value *key, struct irl_value *ret)
{
    struct search search;
    struct matches found;
    IRL_TRY(prepare(host, node->data, key, true, &search));
    IRL_TRY(find_matches(&search, false, &found));
    if (!found.count && !search.miss_is_sure)
        return unsure(&search);
    if (!found.count)
        return irl_fail("the map has no key %s",
                        irl_summary(host->viewer, key, (struct irl_style){0}));
    const struct irl_std_payload *payload = search.chain->payload;
    *ret = irl_value_at(payload->mapped, found.first + payload->mapped_at);
    return NULL;
}

static struct irl_error *find_for(struct search *search, const char *name, struct matches *ret)
{
    if (irl_among(name, "lower_bound upper_bound")) {
        if (!can_descend(search) && search->chain->count)
            return unsure(search);
        return descend(search, irl_equal(name, "upper_bound"), &ret->first);
    }
    bool all = search->chain->repeats && !irl_equal(name, "contains");
    IRL_TRY(find_matches(search, all, ret));
    if ((ret->count && !search->hit_is_sure) || ((all || !ret->count) && !search->miss_is_sure))
        return unsure(search);
    if (irl_equal(name, "find") && ret->count > 1)
        return irl_unknown("only the program can tell which of %" PRIu64 " equal keys it finds",
                           ret->count);
    return NULL;
}

struct irl_error *irl_std_look_up(struct irl_view_host *host, const struct irl_std_object *object,
                                  const char *name, const struct irl_value *key,
                                  struct irl_value *ret)
{
    struct irl_viewer *viewer = host->viewer;
    struct irl_node *node;
    IRL_TRY(irl_std_unusable(irl_std_show(viewer, object, &node)));
    if (!irl_std_chain_of(node))
        return NULL;
    struct search search;
    struct matches found = {0};
    struct irl_std_position position;
    IRL_TRY(prepare(host, irl_std_chain_of(node), key, false, &search));
    IRL_TRY(find_for(&search, name, &found));
    if (irl_equal(name, "count")) {
        *ret = irl_std_size(viewer, found.count);
    } else if (irl_equal(name, "contains")) {
        *ret = irl_value_bool(viewer->stop, found.count);
    } else if (irl_std_first_position(viewer, object, &position)) {
        position.at = found.first ? found.first : position.end;
        *ret = irl_std_iterator_at(viewer, &position);
    }
    return NULL;
}
