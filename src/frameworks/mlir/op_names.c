// The names of the ops that a program has: those that its context knows, and those of the dialects
// that it may yet load. No layout is relied on: a table counts only if it has a live op's name.
#include "irlens/kinds.h"
#include "nodes.h"

#include <ctype.h>

enum {
    WORD = 8,
    DIALECT_SEARCHED = 8 * WORD, // for its pointer to the context
    CONTEXT_SEARCHED = 256 * WORD,
    KEY_IN_ENTRY = 2 * WORD, // after the key's length, and a pointer
    BUCKET_LIMIT = 1 << 20,
    NAME_LIMIT = 256,
};

// How an llvm::StringMap begins.
struct string_map {
    uint64_t buckets;
    uint32_t bucket_count, entry_count;
};

static bool add_bases(struct irl_viewer *viewer, const struct irl_node *node,
                      struct irl_kinds *into)
{
    (void)viewer;
    if (irl_mlir_is_op_node(node))
        irl_kinds_add(into, "Operation", NULL);
    else if (irl_among(node->kind, "OpResult BlockArgument"))
        irl_kinds_add(into, "Value", NULL);
    return irl_mlir_is_op_node(node);
}

static uint64_t word_at(struct irl_stop *stop, uint64_t address)
{
    uint64_t word;
    irl_read_word(stop, address, &word);
    return word;
}

static bool add_keys_if_has(struct irl_stop *stop, uint64_t address, const char *witness,
                            struct irl_kinds *into)
{
    struct string_map map;
    if (!irl_read(stop, address, &map, sizeof map) || __builtin_popcount(map.bucket_count) != 1 ||
        map.bucket_count > BUCKET_LIMIT || map.entry_count > map.bucket_count ||
        !irl_is_readable(stop, map.buckets))
        return false;
    size_t before = into->all.count;
    bool has_witness = false;
    for (uint64_t i = 0; i < map.bucket_count; i++) {
        uint64_t entry = word_at(stop, map.buckets + i * WORD), length = word_at(stop, entry);
        char name[NAME_LIMIT] = "";
        if (!length || length >= NAME_LIMIT || !irl_read(stop, entry + KEY_IN_ENTRY, name, length))
            continue;
        irl_kinds_add(into, strchr(name, '.') ? strchr(name, '.') + 1 : name, name);
        has_witness |= irl_equal(name, witness);
    }
    if (!has_witness)
        into->all.count = before;
    return has_witness;
}

// An attribute's first word leads to its class, and that one's to its dialect. A context's first
// word leads to its tables, among which is one of all op names that it has seen, registered or not.
static bool add_all(struct irl_viewer *viewer, uint64_t op, struct irl_kinds *into)
{
    static const char *const parts[] = {"Region",    "Block", "BlockArgument", "OpResult",
                                        "OpOperand", "Value", "BlockOperand"};
    if (!op)
        return false;
    for (size_t i = 0; i < IRL_COUNT(parts); i++)
        irl_kinds_add(into, parts[i], NULL);
    struct irl_stop *stop = viewer->stop;
    struct irl_value value = irl_mlir_op(viewer, op), location;
    struct irl_node *node = irl_node_object(irl_open(viewer, &value));
    if (!node->key || !irl_node_member(viewer, node, "location", &location))
        return false;
    uint64_t dialect = word_at(stop, word_at(stop, irl_open(viewer, &location)->identity));
    bool found = false;
    for (uint64_t member = WORD; member < DIALECT_SEARCHED && !found; member += WORD) {
        uint64_t tables = word_at(stop, word_at(stop, dialect + member));
        for (uint64_t at = 0; tables && at < CONTEXT_SEARCHED; at += WORD)
            found |= add_keys_if_has(stop, tables + at, node->key, into);
    }
    return found;
}

static bool is_name_character(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '.';
}

// The linker may keep "gpu.barrier" only as the end of "amdgpu.barrier".
static bool names_op(const char *pattern, const char *constant)
{
    const char *dot = strchr(constant, '.');
    return dot && (irl_matches(pattern, constant) || irl_matches(pattern, dot + 1) ||
                   (strchr(pattern, '.') && irl_ends_with(constant, pattern)));
}

// Only the strings that have the pattern's longest literal part are looked at.
static bool has_op_name(const char *constants, size_t size, const char *pattern)
{
    const char *literal = pattern, *end = constants + size;
    size_t length = 0;
    for (const char *part = pattern; *part; part += strspn(part, "*")) {
        size_t part_length = strcspn(part, "*");
        if (part_length > length) {
            literal = part;
            length = part_length;
        }
        part += part_length;
    }
    for (const char *at = constants; length && (at = memmem(at, end - at, literal, length));) {
        const char *start = at;
        while (start > constants && is_name_character(start[-1]))
            start--;
        for (at += length; at < end && is_name_character(*at);)
            at++;
        if (at < end && !*at && names_op(pattern, start))
            return true;
    }
    return false;
}

// The name of each op that is defined in C++ is a string constant, whatever has been stripped.
static bool may_load(struct irl_viewer *viewer, const char *pattern)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    uint64_t key = irl_hash_text(pattern);
    if (irl_table_get(&mlir->loadable_ops, key))
        return true;
    IRL_EACH(module, &viewer->stop->modules->loaded) {
        size_t size;
        const char *constants = irl_module_constants(*module, &size);
        if (constants && has_op_name(constants, size, pattern)) {
            irl_table_put(&mlir->loadable_ops, key, *module);
            return true;
        }
    }
    return false;
}

const struct irl_kind_ops irl_mlir_kinds = {add_bases, add_all, may_load};
