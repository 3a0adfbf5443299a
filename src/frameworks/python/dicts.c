// Dicts, sets and deques, and what instances and classes keep in their dicts.
#include "objects.h"

enum { ENTRY_LIMIT = 1 << 26, ATTRIBUTE_LIMIT = 1 << 16 };
enum { DICT_SIZE = 16, DICT_KEYS = 32, DICT_VALUES = 40 };
enum { SET_SIZE = 24, SET_MASK = 32, SET_TABLE = 40, SET_ENTRY_HASH = 8, SET_ENTRY_SIZE = 16 };
enum { DEQUE_FIRST_BLOCK = 24, DEQUE_FIRST_INDEX = 40, BLOCK_ITEMS = 8, BLOCK_LENGTH = 64 };
enum { ORDER_NODE_NEXT = 16 };

// The keys of a dict, in the order in which they were added. A hash may come before each key.
struct keys {
    uint64_t first, count, stride;
};

static struct keys read_keys(const struct irl_py *py, uint64_t keys)
{
    enum { OLD_SLOTS = 8, OLD_COUNT = 32, OLD_INDEX = 40 };
    enum { LOG_OF_INDEX_SIZE = 9, KIND = 10, COUNT = 24, INDEX = 32, KIND_WITH_HASHES = 0 };
    if (py->layout->minor == 10) {
        uint64_t slots = irl_py_word(py, keys + OLD_SLOTS), width = 4;
        if (slots <= UINT16_MAX)
            width = slots <= UINT8_MAX ? 1 : 2;
        return (struct keys){keys + OLD_INDEX + slots * width + PY_WORD,
                             irl_py_word(py, keys + OLD_COUNT), UINT64_C(3) * PY_WORD};
    }
    uint64_t entries =
        keys + INDEX + (UINT64_C(1) << irl_py_byte(py, keys + LOG_OF_INDEX_SIZE) % 64);
    uint64_t hash = irl_py_byte(py, keys + KIND) == KIND_WITH_HASHES ? PY_WORD : 0;
    return (struct keys){entries + hash, irl_py_word(py, keys + COUNT),
                         hash + UINT64_C(2) * PY_WORD};
}

// Instances of a class share its keys. Each has only values and, from 3.11, their order.
static void add_split(const struct irl_py *py, struct keys keys, uint64_t values,
                      irl_py_entries *into)
{
    enum { CAPACITY = 0, SIZE = 1, FIRST_VALUE = 8, SIZE_BEFORE = 2, ORDER_BEFORE = 3 };
    unsigned minor = py->layout->minor;
    uint64_t first = minor >= 13 ? values + FIRST_VALUE : values;
    uint64_t count = IRL_MIN(keys.count, ATTRIBUTE_LIMIT);
    if (minor > 10)
        count = irl_py_byte(py, minor >= 13 ? values + SIZE : values - SIZE_BEFORE);
    for (uint64_t i = 0; i < count; i++) {
        uint64_t index = i;
        if (minor >= 13)
            index =
                irl_py_byte(py, first + (uint64_t)irl_py_byte(py, values + CAPACITY) * PY_WORD + i);
        else if (minor > 10)
            index = irl_py_byte(py, values - ORDER_BEFORE - i);
        uint64_t value = index < keys.count ? irl_py_word(py, first + index * PY_WORD) : 0;
        if (value)
            IRL_PUSH(&py->stop->arena, into,
                     {irl_py_word(py, keys.first + index * keys.stride), value});
    }
}

static void add_dict(const struct irl_py *py, uint64_t dict, uint64_t limit, irl_py_entries *into)
{
    struct keys keys = read_keys(py, irl_py_word(py, dict + DICT_KEYS));
    uint64_t values = irl_py_word(py, dict + DICT_VALUES);
    if (values) {
        add_split(py, keys, values, into);
        return;
    }
    struct irl_py_entry entry;
    for (uint64_t i = 0; i < IRL_MIN(keys.count, ENTRY_LIMIT) && into->count < limit &&
                         irl_read(py->stop, keys.first + i * keys.stride, &entry, sizeof entry);
         i++)
        if (entry.value)
            IRL_PUSH(&py->stop->arena, into, entry);
}

// Its order is that of a list of its keys, which follows the dict that it extends.
static void add_ordered_dict(const struct irl_py *py, uint64_t dict, uint64_t limit,
                             irl_py_entries *into)
{
    irl_py_entries unordered = {0};
    IRL_AUTO_TABLE by_key = {0};
    add_dict(py, dict, ENTRY_LIMIT, &unordered);
    IRL_EACH(entry, &unordered)
        irl_table_put(&by_key, entry->key, entry);
    uint64_t dict_size = irl_py_word(py, py->cpython->types[PY_DICT] + PY_TYPE_BASIC_SIZE);
    for (uint64_t node = irl_py_word(py, dict + dict_size); node && into->count < limit;
         node = irl_py_word(py, node + ORDER_NODE_NEXT)) {
        const struct irl_py_entry *entry = irl_table_get(&by_key, irl_py_word(py, node));
        if (!entry)
            return;
        IRL_PUSH(&py->stop->arena, into, *entry);
    }
}

static void add_set(const struct irl_py *py, uint64_t set, uint64_t limit, irl_py_entries *into)
{
    uint64_t table = irl_py_word(py, set + SET_TABLE), item;
    uint64_t slots = IRL_MIN(irl_py_word(py, set + SET_MASK), ENTRY_LIMIT) + 1;
    for (uint64_t at = table; at < table + slots * SET_ENTRY_SIZE && into->count < limit &&
                              irl_read_word(py->stop, at, &item);
         at += SET_ENTRY_SIZE)
        if (item && irl_py_word(py, at + SET_ENTRY_HASH) != UINT64_MAX) // or it was removed
            IRL_PUSH(&py->stop->arena, into, {.value = item});
}

static void add_deque(const struct irl_py *py, uint64_t deque, uint64_t limit, irl_py_entries *into)
{
    uint64_t block = irl_py_word(py, deque + DEQUE_FIRST_BLOCK);
    uint64_t index = irl_py_word(py, deque + DEQUE_FIRST_INDEX);
    while (block && index < BLOCK_LENGTH && into->count < limit) {
        IRL_PUSH(&py->stop->arena, into,
                 {.value = irl_py_word(py, block + BLOCK_ITEMS + index++ * PY_WORD)});
        if (index == BLOCK_LENGTH) { // the link to the next block follows the items
            block = irl_py_word(py, block + BLOCK_ITEMS + index * PY_WORD);
            index = 0;
        }
    }
}

static bool is_set(const struct irl_py *py, uint64_t object)
{
    return irl_py_extends(py, object, PY_SET) || irl_py_extends(py, object, PY_FROZENSET);
}

bool irl_py_entry_count(const struct irl_py *py, uint64_t object, uint64_t *ret)
{
    if (irl_py_extends(py, object, PY_DICT))
        *ret = irl_py_word(py, object + DICT_SIZE);
    else if (is_set(py, object))
        *ret = irl_py_word(py, object + SET_SIZE);
    else if (irl_py_base_named(py, irl_py_type_of(py, object), "collections.deque"))
        *ret = irl_py_word(py, object + PY_OBJECT_BODY);
    else
        return false;
    return *ret <= ENTRY_LIMIT;
}

bool irl_py_read_entries(const struct irl_py *py, uint64_t object, uint64_t limit,
                         irl_py_entries *into)
{
    uint64_t count;
    if (!irl_py_entry_count(py, object, &count))
        return false;
    limit = IRL_MIN(limit, count);
    if (irl_py_extends(py, object, PY_ORDERED_DICT))
        add_ordered_dict(py, object, limit, into);
    else if (irl_py_extends(py, object, PY_DICT))
        add_dict(py, object, limit, into);
    else if (is_set(py, object))
        add_set(py, object, limit, into);
    else
        add_deque(py, object, limit, into);
    into->count = IRL_MIN(into->count, limit);
    return into->count == limit;
}

static uint64_t value_for(const struct irl_py *py, const irl_py_entries *entries, const char *key)
{
    IRL_EACH(entry, entries)
        if (irl_py_text_is(py, entry->key, key))
            return entry->value;
    return 0;
}

uint64_t irl_py_dict_get(const struct irl_py *py, uint64_t dict, const char *key)
{
    irl_py_entries entries = {0};
    if (irl_py_extends(py, dict, PY_DICT))
        add_dict(py, dict, ATTRIBUTE_LIMIT, &entries);
    return value_for(py, &entries, key);
}

// From 3.11, an instance of a Python class keeps a dict, or only values, beside the object.
static void find_managed(const struct irl_py *py, uint64_t object, uint64_t type, uint64_t *dict,
                         uint64_t *values)
{
    enum { DICT_BEFORE = 24, VALUES_BEFORE = 32, FLAG_INLINE_VALUES = 1 << 2, VALUES_VALID = 3 };
    *dict = irl_py_word(py, object - DICT_BEFORE);
    if (py->layout->minor == 11) {
        *values = irl_py_word(py, object - VALUES_BEFORE);
    } else if (py->layout->minor == 12 && *dict & 1) {
        *values = *dict + 1;
        *dict = 0;
    } else if (py->layout->minor >= 13 &&
               irl_py_word(py, type + PY_TYPE_FLAGS) & FLAG_INLINE_VALUES) {
        uint64_t inline_values = object + irl_py_word(py, type + PY_TYPE_BASIC_SIZE);
        *values = irl_py_byte(py, inline_values + VALUES_VALID) ? inline_values : 0;
    }
}

// A negative offset counts from the end of an object whose size varies.
static uint64_t dict_at_offset(const struct irl_py *py, uint64_t object, uint64_t type)
{
    int64_t offset = (int64_t)irl_py_word(py, type + PY_TYPE_DICT_OFFSET);
    if (offset < 0) {
        int64_t items = (int64_t)irl_py_word(py, object + PY_OBJECT_BODY);
        uint64_t size = irl_py_word(py, type + PY_TYPE_BASIC_SIZE) +
                        (items < 0 ? -(uint64_t)items : (uint64_t)items) *
                            irl_py_word(py, type + PY_TYPE_ITEM_SIZE);
        object += (size + PY_WORD - 1) / PY_WORD * PY_WORD;
    }
    return offset ? irl_py_word(py, object + offset) : 0;
}

irl_py_entries irl_py_own_attributes(const struct irl_py *py, uint64_t object)
{
    enum { FLAG_MANAGED_DICT = 1 << 4 };
    uint64_t type = irl_py_type_of(py, object), dict = 0, values = 0;
    irl_py_entries entries = {0};
    if (!type)
        return entries;
    if (py->layout->minor > 10 && irl_py_word(py, type + PY_TYPE_FLAGS) & FLAG_MANAGED_DICT)
        find_managed(py, object, type, &dict, &values);
    else
        dict = dict_at_offset(py, object, type);
    if (irl_py_extends(py, dict, PY_DICT))
        add_dict(py, dict, ATTRIBUTE_LIMIT, &entries);
    else if (values)
        add_split(py, read_keys(py, irl_py_word(py, type + py->layout->type_shared_keys)), values,
                  &entries);
    return entries;
}

uint64_t irl_py_own_attribute(const struct irl_py *py, uint64_t object, const char *name)
{
    irl_py_entries entries = irl_py_own_attributes(py, object);
    return value_for(py, &entries, name);
}

uint64_t irl_py_class_attribute(const struct irl_py *py, uint64_t type, const char *name)
{
    irl_addresses mro = irl_py_mro(py, type);
    IRL_EACH(base, &mro) {
        uint64_t found = irl_py_dict_get(py, irl_py_word(py, *base + PY_TYPE_DICT), name);
        if (found)
            return found;
    }
    return 0;
}

const char *irl_py_type_module(const struct irl_py *py, uint64_t type)
{
    if (irl_py_is_heap_type(py, type)) {
        uint64_t dict = irl_py_word(py, type + PY_TYPE_DICT);
        const char *module = irl_py_text(py, irl_py_dict_get(py, dict, "__module__"));
        if (module)
            return module;
    }
    const char *name = irl_py_type_c_name(py, type), *dot = strrchr(name, '.');
    return dot ? irl_arena_strndup(&py->stop->arena, name, dot - name) : "builtins";
}

const char *irl_py_type_full_name(const struct irl_py *py, uint64_t type)
{
    const char *module = irl_py_type_module(py, type);
    if (irl_equal(module, "builtins"))
        return irl_py_type_c_name(py, type);
    return IRL_JOIN(&py->stop->arena, module, ".", irl_py_type_qualified_name(py, type));
}
