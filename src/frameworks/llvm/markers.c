// The keys that mark a DenseMap's bucket as empty or erased. They are code, in a DenseMapInfo, so
// LLVM's own are known here and any others are inferred.
#include "buckets.h"

enum { NESTING_LIMIT = 16, POINTER_MARKER_RANGE = 16384 };

/** The first number in a key. A class that is not defined starts with a pointer. */
static struct irl_value first_scalar(struct irl_stop *stop, struct irl_value key)
{
    for (int depth = 0; depth < NESTING_LIMIT && irl_value_kind(&key) == IRL_TYPE_STRUCT; depth++) {
        const struct irl_layout *layout = irl_type_layout(key.type);
        if (!layout->fields.count || layout->missing_base)
            break;
        key = irl_value_field(stop, &key, layout->fields.at);
    }
    enum irl_type_kind kind = irl_value_kind(&key);
    if (kind == IRL_TYPE_STRUCT || kind == IRL_TYPE_ARRAY)
        key.type = irl_type_pointer_to(irl_type_builtin(stop->modules, IRL_VOID));
    return key;
}

/** @param loosely Whether any number at an end of its type's range counts. */
static bool is_marker(struct irl_stop *stop, const struct irl_value *key, bool loosely)
{
    struct irl_value first, second;
    uint32_t width = 1;
    if (irl_matches("llvm::AP*Int", irl_type_canonical(key->type)))
        return irl_read(stop, key->place.address + 8, &width, sizeof width) && !width;
    if (irl_value_kind(key) == IRL_TYPE_STRUCT && irl_value_member(stop, key, "first", &first) &&
        irl_value_member(stop, key, "second", &second))
        return is_marker(stop, &first, loosely) && is_marker(stop, &second, loosely);
    struct irl_value scalar = first_scalar(stop, *key);
    const struct irl_type *type = irl_type_real(scalar.type);
    uint64_t word;
    if (irl_value_word(stop, &scalar, &word) || !type->size || type->size > sizeof word)
        return false;
    if (type->kind == IRL_TYPE_POINTER)
        return word >= (uint64_t)-POINTER_MARKER_RANGE;
    uint64_t ones = UINT64_MAX >> (64 - 8 * type->size), most = ones / 2;
    word &= ones;
    if (loosely)
        return word >= ones - 1 || word - (most - 1) <= 3;
    const char *name = irl_type_canonical(scalar.type);
    if (!type->is_signed || irl_equal(name, "char"))
        return word >= ones - 1;
    return word == most || word == (irl_equal(name, "long") ? most - 1 : most + 1);
}

bool irl_llvm_is_marker(struct irl_viewer *viewer, const struct irl_value *key)
{
    return is_marker(viewer->stop, key, false);
}

static bool points_into_itself(struct irl_type *type)
{
    const char *name = irl_type_canonical(type);
    return irl_starts_with(name, "llvm::Small") || irl_matches("std::*basic_string<*", name) ||
           irl_starts_with(name, "std::vector<");
}

/** Equal for equal keys, whatever their padding. */
static uint64_t hash_key(struct irl_viewer *viewer, const struct irl_value *key, uint64_t hash,
                         int depth)
{
    const struct irl_layout *layout = irl_type_layout(key->type);
    uint64_t word = 0, size = irl_type_size(key->type);
    if (irl_value_kind(key) == IRL_TYPE_STRUCT && points_into_itself(key->type)) {
        const char *text = irl_document(viewer, key);
        return irl_hash(hash, text, strlen(text));
    }
    if (layout->fields.count && depth < NESTING_LIMIT) {
        IRL_EACH(field, &layout->fields) {
            struct irl_value member = irl_value_field(viewer->stop, key, field);
            hash = hash_key(viewer, &member, hash, depth + 1);
        }
        return hash;
    }
    if (key->bit_size && !irl_value_word(viewer->stop, key, &word))
        return irl_hash(hash, &word, sizeof word);
    const char *bytes = irl_read_bytes(viewer->stop, key->place.address, size);
    return bytes ? irl_hash(hash, bytes, size) : hash;
}

/** A marker that occurs once is dropped if just as many keys as are too many look like one. */
static void drop_extremes(struct irl_viewer *viewer, struct irl_buckets *buckets)
{
    irl_addresses kept = {0};
    IRL_EACH(bucket, &buckets->live) {
        struct irl_value key = irl_value_at(buckets->pair.first, *bucket);
        if (!is_marker(viewer->stop, &key, true))
            IRL_PUSH(viewer->arena, &kept, *bucket);
    }
    if (kept.count == buckets->entries)
        buckets->live = kept;
}

// Live keys are unique, so one that occurs twice is a marker.
void irl_llvm_sift(struct irl_viewer *viewer, struct irl_buckets *buckets)
{
    static char once, again;
    IRL_AUTO_TABLE seen = {0};
    IRL_AUTO_FREE uint64_t *hashes = irl_alloc(buckets->count * sizeof *hashes);
    for (uint64_t i = 0; i < buckets->count && !irl_interrupted(); i++) {
        struct irl_value key =
            irl_value_at(buckets->pair.first, buckets->first + i * buckets->pair.size);
        hashes[i] = hash_key(viewer, &key, 0, 0);
        irl_table_put(&seen, hashes[i], irl_table_get(&seen, hashes[i]) ? &again : &once);
    }
    buckets->live.count = 0;
    for (uint64_t i = 0; i < buckets->count; i++)
        if (irl_table_get(&seen, hashes[i]) == &once)
            IRL_PUSH(viewer->arena, &buckets->live, buckets->first + i * buckets->pair.size);
    if (buckets->live.count > buckets->entries)
        drop_extremes(viewer, buckets);
}
