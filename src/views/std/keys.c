// Finding a key in a map or a set.
#include "std.h"

enum { CHUNK = 256 };

// Integers and strings are compared in place, and any other key as an expression's `==` does.
struct search {
    struct irl_view_host *host;
    struct irl_std_chain *chain;
    const struct irl_value *key;
    enum { BY_OPERATOR, BY_NUMBER, BY_TEXT } how;
    __int128_t number;
    const char *text;
    uint64_t length;
};

static bool is_integer(struct irl_type *type)
{
    enum irl_type_kind kind = irl_type_strip(type)->kind;
    return (kind >= IRL_TYPE_BOOL && kind <= IRL_TYPE_ENUM) ||
           (kind == IRL_TYPE_POINTER &&
            irl_type_strip(irl_type_strip(type)->target)->kind != IRL_TYPE_CHAR);
}

static struct search prepare(struct irl_view_host *host, struct irl_std_chain *chain,
                             const struct irl_value *key)
{
    struct irl_viewer *viewer = host->viewer;
    struct search search = {host, chain, key};
    const struct irl_node *given = irl_open(viewer, key);
    uint64_t first = chain->count ? irl_std_chain_node(viewer, chain, 0) : 0, address, length;
    if (!first)
        return search;
    struct irl_value sample = irl_value_at(chain->payload->key, first + chain->payload->key_at);
    __uint128_t bits;
    if (is_integer(sample.type) && is_integer(given->value.type) && !given->value.node &&
        !irl_value_bits(viewer->stop, &given->value, &bits)) {
        search.how = BY_NUMBER;
        search.number = (__int128_t)bits;
    } else if (given->string && !given->length_beyond &&
               irl_std_characters(viewer, &sample, &address, &length)) {
        search.how = BY_TEXT;
        search.text = given->string;
        search.length = given->length;
    }
    return search;
}

static int compare_text(const struct search *search, const struct irl_value *key)
{
    struct irl_viewer *viewer = search->host->viewer;
    uint64_t address, length;
    if (!irl_std_characters(viewer, key, &address, &length))
        return 1;
    for (uint64_t done = 0, common = IRL_MIN(length, search->length); done < common;
         done += CHUNK) {
        char bytes[CHUNK];
        size_t size = IRL_MIN(common - done, CHUNK);
        int order = irl_read(viewer->stop, address + done, bytes, size)
                        ? memcmp(bytes, search->text + done, size)
                        : 1;
        if (order)
            return order;
    }
    return IRL_COMPARE(length, search->length);
}

// The order of a node's key and the one that is wanted. BY_OPERATOR knows only 0 and 1.
static int compare(const struct search *search, uint64_t node)
{
    const struct irl_std_payload *payload = search->chain->payload;
    struct irl_value key = irl_value_at(payload->key, node + payload->key_at);
    __uint128_t bits;
    if (search->how == BY_TEXT)
        return compare_text(search, &key);
    if (search->how == BY_OPERATOR)
        return !irl_expr_equal(&search->host->host, &key, search->key);
    return irl_value_bits(search->host->viewer->stop, &key, &bits)
               ? 1
               : IRL_COMPARE((__int128_t)bits, search->number);
}

// The first node with the key, or 0.
static uint64_t descend(const struct search *search)
{
    uint64_t node = search->chain->root, found = 0;
    for (int depth = 0; node && depth < IRL_STD_TREE_DEPTH; depth++) {
        int order = compare(search, node);
        found = order ? found : node;
        node = irl_std_word(search->host->viewer, node + search->chain->links->links[order < 0]);
    }
    return found;
}

// Moves `index` to the next node with the key, which `ret` becomes; 0 if there is none.
static struct irl_error *scan(const struct search *search, uint64_t *index, uint64_t *ret)
{
    for (; *index < search->chain->count; ++*index) {
        *ret = irl_std_chain_node(search->host->viewer, search->chain, *index);
        if (!*ret || irl_interrupted())
            return irl_fail("the container has fewer elements than its size");
        if (compare(search, *ret) == 0)
            return NULL;
    }
    *ret = 0;
    return NULL;
}

static bool can_descend(const struct search *search)
{
    return search->how != BY_OPERATOR && search->chain->payload->ascending;
}

struct irl_error *irl_std_find(struct irl_view_host *host, struct irl_node *node,
                               const struct irl_value *key, struct irl_value *ret)
{
    struct search search = prepare(host, node->data, key);
    uint64_t index = 0, found = 0;
    if (can_descend(&search))
        found = descend(&search);
    else
        IRL_TRY(scan(&search, &index, &found));
    if (!found)
        return irl_fail("the map has no key %s",
                        irl_summary(host->viewer, key, (struct irl_style){0}));
    *ret = irl_value_at(search.chain->payload->mapped, found + search.chain->payload->mapped_at);
    return NULL;
}

struct irl_error *irl_std_count(struct irl_view_host *host, struct irl_std_chain *chain,
                                const struct irl_value *key, uint64_t *ret)
{
    struct search search = prepare(host, chain, key);
    struct irl_value operand = host->host.ops->operand(&host->host, key, false);
    if (search.how == BY_OPERATOR && irl_value_kind(&operand) == IRL_TYPE_STRUCT)
        return irl_unknown("only the program can compare a %s", irl_type_name(key->type));
    *ret = can_descend(&search) && descend(&search);
    if (can_descend(&search) && (!*ret || !chain->repeats))
        return NULL;
    *ret = 0;
    for (uint64_t index = 0, found = 1; found && (chain->repeats || !*ret); index++) {
        IRL_TRY(scan(&search, &index, &found));
        *ret += found != 0;
    }
    return NULL;
}
