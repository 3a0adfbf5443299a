// Types and attributes by their identity, and the two ways in which one can change all the same.
#include "uniqued.h"

#include "irlens/snapshot.h"

// How much of a dialect's storage is watched. Its size is not known, so this may take in
// neighbours.
enum { WATCHED_SIZE = 16 * IRL_MLIR_WORD, KEPT_TEXT_LIMIT = 1 << 12 };

struct irl_mlir_watch {
    uint8_t bytes[WATCHED_SIZE];
    size_t size;
    uint64_t revision; // a hash of its text, once that has changed
};

// ---- Eras ----

void irl_mlir_end_era(struct irl_mlir_eras *eras)
{
    irl_table_deinit(&eras->op_forms);
    irl_table_deinit(&eras->properties);
    irl_arena_deinit(&eras->arena);
    eras->era++;
    eras->edition++;
}

static void deinit(void *state)
{
    struct irl_mlir_eras *eras = state;
    for (size_t i = 0; i < eras->objects.capacity; i++) {
        struct irl_mlir_uniqued *object = eras->objects.slots[i].value;
        if (!object)
            continue;
        free(object->parts.at);
        free(object->text);
        free(object->watch);
        free(object);
    }
    irl_table_deinit(&eras->objects);
    irl_table_deinit(&eras->names);
    irl_mlir_end_era(eras);
}

struct irl_mlir_eras *irl_mlir_eras(struct irl_mlir *mlir)
{
    static const struct irl_state_type type = {sizeof(struct irl_mlir_eras), .deinit = deinit};
    struct irl_mlir_eras *eras = mlir->eras = irl_views_state(mlir->viewer->views, &type);
    bool is_same_stop = eras->serial == mlir->stop->serial && eras->changes == mlir->stop->changes;
    if (!eras->era || (!eras->is_watched && !is_same_stop))
        irl_mlir_end_era(eras);
    eras->serial = mlir->stop->serial;
    eras->changes = mlir->stop->changes;
    return eras;
}

// ---- Objects and their parts ----

static int nature_of(const struct irl_mlir_kind *kind)
{
    if (!irl_equal(kind->dialect, "builtin"))
        return UNIQUED_DIALECT;
    const char *name = strchrnul(kind->name, '.');
    if (irl_equal(name, ".dense_resource_elements"))
        return UNIQUED_RESOURCE;
    bool holds_others =
        irl_among(name, ".dictionary .array .type .distinct .function .graph .tuple "
                        ".tensor .unranked_tensor .memref .unranked_memref .vector "
                        ".sparse_elements");
    return holds_others || !kind->form ? UNIQUED_HOLDER : UNIQUED_FIXED;
}

struct irl_mlir_uniqued *irl_mlir_uniqued(struct irl_mlir *mlir, uint64_t storage, bool is_type)
{
    struct irl_mlir_eras *eras = mlir->eras;
    struct irl_mlir_uniqued *object = irl_table_get(&eras->objects, storage);
    if (object && object->era == eras->era)
        return object->is_type == is_type ? object : NULL;
    const struct irl_mlir_kind *kind = irl_mlir_kind_at(mlir, storage, is_type);
    if (!kind)
        return NULL;
    if (!object)
        irl_table_put(&eras->objects, storage, object = irl_alloc(sizeof *object));
    object->storage = storage;
    object->is_type = is_type;
    object->nature = nature_of(kind);
    object->era = eras->era;
    object->has_parts = false;
    return object;
}

static void add_part(struct irl_mlir *mlir, struct irl_mlir_uniqued *object, uint64_t storage,
                     bool is_type)
{
    struct irl_mlir_uniqued *part = irl_mlir_uniqued(mlir, storage, is_type);
    if (part && part->nature != UNIQUED_FIXED)
        IRL_PUSH(NULL, &object->parts, part);
}

struct part_walk {
    struct irl_emulated_call call;
    irl_addresses found[2]; // attributes, and types
};

static uint64_t on_part(struct irl_emulated_call *call, unsigned is_type,
                        const uint64_t arguments[static IRL_CPU_ARGUMENTS])
{
    struct part_walk *walk = IRL_CONTAINER(call, struct part_walk, call);
    IRL_PUSH(NULL, &walk->found[is_type != 0], arguments[1]);
    return 0;
}

static bool is_object(struct irl_mlir *mlir, uint64_t address)
{
    return irl_mlir_kind_at(mlir, address, true) || irl_mlir_kind_at(mlir, address, false);
}

// False if @p address is no type or attribute.
static bool add_guess(struct irl_mlir *mlir, struct irl_mlir_uniqued *object, uint64_t address)
{
    add_part(mlir, object, address, irl_mlir_kind_at(mlir, address, true) != NULL);
    return is_object(mlir, address);
}

// Whatever its storage points to, itself or through an array. Neither's length is known, so this
// may take in what belongs to a neighbour.
static void guess_parts(struct irl_mlir *mlir, struct irl_mlir_uniqued *object)
{
    enum { WIDEST_ELEMENT = 4 }; // in words
    object->parts_are_guessed = true;
    uint64_t end = object->storage + WATCHED_SIZE;
    for (uint64_t at = object->storage + IRL_MLIR_WORD; at < end && !is_object(mlir, at);
         at += IRL_MLIR_WORD) {
        uint64_t member = irl_mlir_word(mlir, at);
        if (add_guess(mlir, object, member))
            continue;
        for (int misses = 0; misses < WIDEST_ELEMENT && !is_object(mlir, member);
             member += IRL_MLIR_WORD)
            misses = add_guess(mlir, object, irl_mlir_word(mlir, member)) ? 0 : misses + 1;
    }
}

// Only a class's own code knows what is inside it. Each function_ref takes two registers.
static void ask_for_parts(struct irl_mlir *mlir, struct irl_mlir_uniqued *object)
{
    static const char *const symbols[] = {
        "_ZNK4mlir17AbstractAttribute24walkImmediateSubElementsENS_9AttributeEN4llvm12function_"
        "refIFvS1_EEENS3_IFvNS_4TypeEEEE",
        "_ZNK4mlir12AbstractType24walkImmediateSubElementsENS_4TypeEN4llvm12function_refIFvNS_"
        "9AttributeEEEENS3_IFvS1_EEE"};
    struct part_walk walk = {{irl_mlir_function(mlir, symbols[object->is_type]),
                              {irl_mlir_word(mlir, object->storage), object->storage,
                               irl_emulator_callback(false), 0, irl_emulator_callback(true)},
                              .on_callback = on_part}};
    if (irl_emulate(mlir->stop, &walk.call))
        guess_parts(mlir, object);
    for (int is_type = 0; is_type < 2; is_type++) {
        IRL_EACH(storage, &walk.found[is_type])
            add_part(mlir, object, *storage, is_type);
        free(walk.found[is_type].at);
    }
}

static void find_parts(struct irl_mlir *mlir, struct irl_mlir_uniqued *object)
{
    struct irl_mlir_object read = {0};
    if (!object->is_type && object->nature == UNIQUED_HOLDER)
        read = irl_mlir_object_at(mlir, object->storage, false);
    object->parts.count = 0;
    object->parts_are_guessed = false;
    // These two are the commonest by far. A dictionary's names are attributes too.
    if (read.kind && (irl_mlir_is(read, "dictionary") || irl_mlir_is(read, "array"))) {
        struct irl_mlir_span list = irl_mlir_span_at(mlir, irl_mlir_member(read, 0));
        uint64_t words = list.count * (irl_mlir_is(read, "array") ? 1 : 2);
        for (uint64_t i = 0; i < IRL_MIN(words, IRL_MLIR_COUNT_LIMIT); i++)
            add_part(mlir, object, irl_mlir_word(mlir, list.start + i * IRL_MLIR_WORD), false);
    } else {
        ask_for_parts(mlir, object);
    }
    object->has_parts = !irl_interrupted();
}

// ---- Mutable objects. A mutation writes to the storage, and shows in the text. ----

// NULL if it cannot be printed. @param watch The bytes to print it from; NULL for those it has.
static const char *text_from(struct irl_mlir *mlir, const struct irl_mlir_uniqued *object,
                             const struct irl_mlir_watch *watch)
{
    IRL_CLEANUP(irl_mlir_printer_deinit)
    struct irl_mlir_printer printer = {irl_emulator_create(mlir->stop)};
    const char *text;
    if (watch)
        irl_emulator_write(printer.emulator, object->storage, watch->bytes, watch->size);
    return irl_mlir_print_in(mlir, &printer, object->storage, object->is_type, &text) ? NULL : text;
}

// Storage is allocated in sequence, so the start of the next object is past the end of this one.
static size_t size_to_watch(struct irl_mlir *mlir, const struct irl_mlir_uniqued *object,
                            size_t readable)
{
    size_t size = IRL_MLIR_WORD;
    for (; size < readable; size += IRL_MLIR_WORD) {
        const struct irl_mlir_uniqued *next =
            irl_table_get(&mlir->eras->objects, object->storage + size);
        if (next && next->era == mlir->eras->era)
            break;
    }
    return IRL_MIN(size, readable);
}

static struct irl_mlir_contents watch_dialect(struct irl_mlir *mlir,
                                              struct irl_mlir_uniqued *object)
{
    struct irl_mlir_watch now = {0}, *last = object->watch;
    now.size = irl_read_some(mlir->stop, object->storage, now.bytes, sizeof now.bytes);
    if (!last)
        last = object->watch = memcpy(irl_alloc(sizeof now), &now, sizeof now);
    if (memcmp(now.bytes, last->bytes, now.size) == 0)
        return (struct irl_mlir_contents){last->revision};
    now.revision = last->revision;
    last->size = size_to_watch(mlir, object, IRL_MIN(now.size, last->size));
    if (memcmp(now.bytes, last->bytes, last->size) != 0) {
        const char *text = text_from(mlir, object, NULL);
        if (!text) {
            *last = now;
            return (struct irl_mlir_contents){
                now.revision, .gap = "a type or attribute that cannot be printed may have changed"};
        }
        if (!irl_equal(text, text_from(mlir, object, last))) {
            now.revision = irl_hash_text(text);
            object->has_parts = false;
            mlir->eras->edition++;
        }
    }
    *last = now;
    return (struct irl_mlir_contents){now.revision};
}

// ---- Resources. A handle points to an entry of a StringMap: a key, and an optional blob. ----

enum { BLOB_DATA = 16, BLOB_ALIGNMENT = 32, ENTRY_LEAST = 48, ENTRY_MOST = 160, HANDLE_REACH = 64 };

// The key's characters follow the entry, which tells its size. 0 if there is no entry.
static uint64_t entry_size(struct irl_mlir *mlir, uint64_t entry)
{
    uint64_t size = irl_mlir_word(mlir, entry) - entry;
    return size >= ENTRY_LEAST && size <= ENTRY_MOST && irl_mlir_name_at(mlir, entry) ? size : 0;
}

static struct irl_mlir_contents read_resource(struct irl_mlir *mlir, uint64_t storage)
{
    uint64_t entry = 0, size = 0, hash;
    for (uint64_t at = IRL_MLIR_WORD; at < HANDLE_REACH && !size; at += IRL_MLIR_WORD)
        size = entry_size(mlir, entry = irl_mlir_word(mlir, storage + at));
    if (!size)
        return (struct irl_mlir_contents){.gap = "the blob of a dense_resource cannot be found"};
    const char *key = irl_mlir_name_at(mlir, entry);
    if (!irl_mlir_number(mlir, entry + size - IRL_MLIR_WORD, 1)) // the optional's flag
        return (struct irl_mlir_contents){1, IRL_JOIN(mlir->arena, key, ": no blob")};
    struct irl_mlir_span data = irl_mlir_span_at(mlir, entry + BLOB_DATA);
    uint64_t alignment = irl_mlir_word(mlir, entry + BLOB_ALIGNMENT);
    const char *obstacle = irl_snapshot_hash_memory(mlir->stop, data.start, data.count, &hash);
    if (obstacle)
        return (struct irl_mlir_contents){
            .gap = IRL_JOIN(mlir->arena, "the blob of dense_resource<", key, "> is ", obstacle)};
    return (struct irl_mlir_contents){irl_hash(hash, &alignment, sizeof alignment),
                                      irl_arena_format(mlir->arena,
                                                       "%s: %" PRIu64 " bytes, aligned to %" PRIu64
                                                       ", <digest %016" PRIx64 ">",
                                                       key, data.count, alignment, hash)};
}

struct irl_mlir_contents irl_mlir_contents(struct irl_mlir *mlir, struct irl_mlir_uniqued *object)
{
    struct irl_mlir_contents contents = {0};
    if (object->nature == UNIQUED_RESOURCE)
        contents = read_resource(mlir, object->storage);
    else if (object->nature == UNIQUED_DIALECT)
        contents = watch_dialect(mlir, object);
    if (!object->has_parts)
        find_parts(mlir, object);
    return contents;
}

// ---- Text ----

void irl_mlir_put_uniqued(struct irl_mlir_text *text, uint64_t storage, bool is_type)
{
    struct irl_mlir_uniqued *object = irl_mlir_uniqued(text->mlir, storage, is_type);
    uint64_t edition = text->mlir->eras->edition;
    if (object && object->text_edition == edition)
        return irl_mlir_put(text, object->text);
    size_t start = text->buf.length;
    if (is_type)
        irl_mlir_put_type(text, storage);
    else
        irl_mlir_put_attribute(text, storage, false);
    const char *written = irl_buf_text(&text->buf) + start;
    // Each text numbers its distinct attributes by itself.
    if (!object || text->buf.length - start > KEPT_TEXT_LIMIT || irl_mlir_is_full(text) ||
        strstr(written, "distinct[") || irl_mentions_unknown_layout(written))
        return;
    free(object->text);
    object->text = irl_strdup(written);
    object->text_edition = edition;
}
