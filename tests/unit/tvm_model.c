#include "tvm_model.h"

enum { RECORD_SIZE = 2048, SLOTS = 16, SHIFT_FOR_SLOTS = 60, INT32 = 32 << 8 | 1 << 16 };
enum { ANY_INT = 1, ANY_DTYPE = 5, FIRST_OBJECT = 64 };

enum class {
    ROOT,
    STRING,
    ARRAY,
    MAP,
    SHAPE,
    TENSOR,
    FUNCTION,
    ERROR,
    ADT,
    BIG_INT,
    PASS_INFO,
    EXPR,
    VAR,
    INT_IMM,
    FLOAT_IMM,
    ADD,
    CLASS_COUNT
};

static const char *const keys[CLASS_COUNT][2] = { // classic, and tvm-ffi's
    {"runtime.Object", "ffi.Object"},
    {"runtime.String", "ffi.String"},
    {"Array", "ffi.Array"},
    {"Map", "ffi.Map"},
    {"runtime.ShapeTuple", "ffi.Shape"},
    {"runtime.NDArray", "ffi.Tensor"},
    {"runtime.PackedFunc", "ffi.Function"},
    {"unused.Error", "ffi.Error"},
    {"runtime.ADT", "unused.ADT"},
    {"unused.BigInt", "ffi.BigInt"},
    {"transform.PassInfo", "transform.PassInfo"},
    {"PrimExpr", "ir.PrimExpr"},
    {"tir.Var", "tir.Var"},
    {"IntImm", "ir.IntImm"},
    {"FloatImm", "ir.FloatImm"},
    {"tir.Add", "tir.Add"}};

// ---- What irlens finds by symbols, or among the statics ----

static struct tvm_model *model;
static unsigned visitor_shift, body_at;
static uint64_t visitors[3];
volatile uint64_t tvm_model_table;
uint64_t tvm_model_infinity __asm__("_ZN3tvm5arith14SymbolicLimits8pos_inf_E");
void *tvm_model_visitors(void) __asm__("_ZN3tvm16ReflectionVTable6GlobalEv");
void TVMObjectTypeKey2Index(void);

void *tvm_model_visitors(void)
{
    return visitors;
}

// It marks a library as classic TVM, and stands for any other function too.
void TVMObjectTypeKey2Index(void)
{
}

static const uint64_t some_code = (uintptr_t)TVMObjectTypeKey2Index;

// ---- Records, which take their members one by one ----

struct record {
    const char *class;
    uint8_t *start, *end;
    unsigned members;
};

static bool moves(const char *subject, unsigned position)
{
    bool is_listed = false;
    IRL_EACH(move, &model->possible)
        is_listed |= irl_equal(move->subject, subject) && move->position == position;
    if (!is_listed)
        IRL_PUSH(&model->arena, &model->possible, {subject, position});
    return irl_equal(model->move.subject, subject) && model->move.position == position;
}

static struct record record_at(const char *class, uint8_t *place)
{
    return (struct record){class, place, place};
}

static struct record new_record(const char *class)
{
    return record_at(class, irl_arena_alloc(&model->arena, RECORD_SIZE));
}

// Where the next member goes, or the record ends.
static uint8_t *next_place(struct record *record)
{
    if (moves(record->class, record->members++)) {
        memcpy(record->end, &model->move.content, sizeof(uint64_t));
        record->end += sizeof(uint64_t);
    }
    return record->end;
}

static uint64_t *put(struct record *record, uint64_t word)
{
    uint64_t *place = (uint64_t *)next_place(record);
    *place = word;
    record->end += sizeof word;
    return place;
}

static uint64_t halves(uint32_t low, uint32_t high)
{
    return low | (uint64_t)high << 32;
}

// A member of a class that never changes, such as DLPack's or the standard library's.
static void put_fixed(struct record *record, const void *bytes, size_t size)
{
    memcpy(next_place(record), bytes, size);
    record->end += size;
}

static void put_text(struct record *record, const char *text)
{
    put_fixed(record, (uint64_t[]){(uintptr_t)text, strlen(text)}, 2 * sizeof(uint64_t));
}

static void put_vector(struct record *record, const void *begin, const void *end)
{
    put_fixed(record, (const void *[]){begin, end, end}, 3 * sizeof begin);
}

// ---- Objects ----

static bool is_classic(void)
{
    return model->family == TVM_CLASSIC;
}

static uint32_t index_of(enum class class)
{
    return is_classic() ? class : FIRST_OBJECT + moves("the index of the root", 0) + class;
}

static uint32_t scalar_index(uint32_t usual)
{
    return usual + moves("the indices of scalars", 0);
}

// The record goes on with the members of the class.
static struct record new_object(enum class class, const char *name, uint32_t count)
{
    struct record object = new_record("Object");
    if (model->family == TVM_FFI)
        put(&object, halves(count, 1));
    put(&object, halves(index_of(class), model->family == TVM_FFI ? 0 : count));
    put(&object, some_code);
    body_at = next_place(&object) - object.start;
    return (struct record){name, object.start, object.end};
}

struct element {
    uint32_t index;
    uint64_t word;
};

static uint8_t *put_element(uint8_t *place, struct element element)
{
    struct record any = record_at(is_classic() ? "ObjectRef" : "TVMFFIAny", place);
    if (is_classic())
        return (uint8_t *)memcpy(place, &element.word, sizeof element.word) + sizeof element.word;
    put(&any, element.index);
    put(&any, element.word);
    return next_place(&any);
}

static struct element finish(struct record *object, enum class class)
{
    return (struct element){index_of(class), (uintptr_t)object->start};
}

// Also gives where its characters are.
static struct element string_with(const char *text, uint32_t count, const char **ret)
{
    struct record string = new_object(STRING, "StringObj", count);
    uint64_t *data = put(&string, 0);
    put(&string, strlen(text));
    char *characters = (char *)next_place(&string);
    if (is_classic()) { // it owns a std::string, which is short enough to hold them itself
        memcpy(characters, (uint64_t[]){(uintptr_t)characters + 16, strlen(text)}, 16);
        characters += 16;
    }
    *ret = memcpy(characters, text, strlen(text) + 1);
    *data = (uintptr_t)characters;
    return finish(&string, STRING);
}

static struct element string(const char *text)
{
    const char *unused;
    return string_with(text, 1, &unused);
}

// The table of fields tells their offsets, so they are not moved.
static struct element expression(enum class class, uint64_t first, uint64_t second)
{
    struct record node = new_object(class, NULL, 1);
    memcpy(node.end, (uint64_t[]){INT32, first, second}, 3 * sizeof first);
    return finish(&node, class);
}

static struct element number(uint64_t value)
{
    return is_classic() ? expression(INT_IMM, value, 0)
                        : (struct element){scalar_index(ANY_INT), value};
}

static struct element array(const struct element *elements, size_t count, size_t capacity)
{
    struct record array = new_object(ARRAY, "ArrayObj", 1);
    uint64_t unused, *data = is_classic() ? &unused : put(&array, 0);
    put(&array, count);
    put(&array, capacity);
    if (model->family == TVM_FFI)
        put(&array, 0);
    uint8_t *place = next_place(&array);
    *data = (uintptr_t)place;
    for (size_t i = 0; i < count; i++)
        place = put_element(place, elements[i]);
    return finish(&array, ARRAY);
}

// The maps take "a" to 1, "b" to 2, and so on.
static uint8_t *put_pair(uint8_t *place, size_t i)
{
    place = put_element(place, string((char[]){(char)('a' + i), '\0'}));
    return put_element(place, number(i + 1));
}

static struct element small_map(size_t count)
{
    enum { SMALL_SLOTS = 2 };
    struct record map = new_object(MAP, "MapObj", 1);
    uint64_t unused, *data = is_classic() ? &unused : put(&map, 0);
    put(&map, is_classic() ? SMALL_SLOTS : count);
    put(&map, is_classic() ? count : SMALL_SLOTS | (uint64_t)(model->family == TVM_FFI) << 63);
    if (!is_classic())
        put(&map, 0);
    uint8_t *place = next_place(&map);
    *data = (uintptr_t)place;
    for (size_t i = 0; i < count; i++)
        place = put_pair(place, i);
    return finish(&map, MAP);
}

// The entries are in every other slot, from the second.
static uint64_t block_with(size_t count)
{
    uint8_t *block = irl_arena_alloc(&model->arena, RECORD_SIZE), *place = block + SLOTS;
    for (size_t slot = 0, i = 0; slot < SLOTS; slot++, i = slot / 2) {
        bool is_used = slot % 2 && i < count;
        struct record item = record_at("the item of a dense map", place);
        item.end = put_pair(next_place(&item), i);
        if (!is_classic()) {
            put(&item, i ? slot - 2 : UINT64_MAX);
            put(&item, i + 1 < count ? slot + 2 : UINT64_MAX);
        }
        block[slot] = is_used ? 0 : UINT8_MAX;
        if (!is_used)
            memset(place, 0, next_place(&item) - place);
        else
            next_place(&item);
        place = item.end;
    }
    return (uintptr_t)block;
}

static struct element dense_map(size_t count)
{
    struct record map = new_object(MAP, "MapObj", 1);
    const uint64_t classic[] = {SLOTS - 1, count, SHIFT_FOR_SLOTS, block_with(count)};
    const uint64_t ffi[] = {block_with(count), count, SLOTS,        some_code,
                            SHIFT_FOR_SLOTS,   1,     2 * count - 1};
    for (size_t i = 0; i < (is_classic() ? IRL_COUNT(classic) : IRL_COUNT(ffi)); i++)
        put(&map, is_classic() ? classic[i] : ffi[i]);
    return finish(&map, MAP);
}

static const int64_t extents[] = {2, 3};

static struct element shape(void)
{
    struct record shape = new_object(SHAPE, "ShapeObj", 1);
    uint64_t *data = put(&shape, (uintptr_t)extents);
    put(&shape, IRL_COUNT(extents));
    if (is_classic()) {
        put_vector(&shape, extents, extents + IRL_COUNT(extents));
    } else {
        put_fixed(&shape, extents, sizeof extents);
        *data = (uintptr_t)shape.end - sizeof extents;
    }
    return finish(&shape, SHAPE);
}

static struct element tensor(void)
{
    static const int32_t numbers[] = {0, 1, 2, 3, 4, 5};
    const uint64_t dl_tensor[] = {
        (uintptr_t)numbers, halves(1, 0), halves(2, INT32), (uintptr_t)extents, 0, 0};
    struct record tensor = new_object(TENSOR, "TensorObj", 1);
    put_fixed(&tensor, dl_tensor, sizeof dl_tensor);
    return finish(&tensor, TENSOR);
}

static struct element function(void)
{
    struct record function = new_object(FUNCTION, "FunctionObj", 1);
    put(&function, some_code);
    return finish(&function, FUNCTION);
}

static struct element error(void)
{
    struct record error = new_object(ERROR, "ErrorObj", 1);
    put_text(&error, "ValueError");
    put_text(&error, "no axis");
    put_text(&error, "");
    put(&error, some_code);
    return finish(&error, ERROR);
}

static struct element adt(void)
{
    struct record adt = new_object(ADT, "ADTObj", 1);
    put(&adt, halves(0, 2));
    put_element(put_element(next_place(&adt), number(1)), number(2));
    return finish(&adt, ADT);
}

static struct element big_int(void)
{
    struct record big = new_object(BIG_INT, "BigIntObj", 1);
    put(&big, 2);
    put_fixed(&big, (uint64_t[]){0, 1}, 2 * sizeof(uint64_t));
    return finish(&big, BIG_INT);
}

// ---- Classic TVM's tables ----

enum { VISIT_DOUBLE = 2, VISIT_INT64, VISIT_INT = 5, VISIT_DTYPE = 9, VISIT_OBJECT = 11 };

typedef void visit_fn(void *visitor, const char *key, void *value);

static void visit(visit_fn ***visitor, unsigned which, const char *key, uint8_t *node, size_t word)
{
    (*visitor)[which + visitor_shift](visitor, key, node + body_at + word * sizeof(uint64_t));
}

#define VISITOR(name, which, key)                                                                  \
    static void name(uint8_t *node, visit_fn ***visitor)                                           \
    {                                                                                              \
        visit(visitor, VISIT_DTYPE, "dtype", node, 0);                                             \
        visit(visitor, which, key, node, 1);                                                       \
    }
VISITOR(visit_var, VISIT_OBJECT, "name")
VISITOR(visit_int, VISIT_INT64, "value")
VISITOR(visit_float, VISIT_DOUBLE, "value")
VISITOR(visit_pass_info, VISIT_INT, "opt_level")
VISITOR(visit_operand, VISIT_OBJECT, "a")

static void visit_add(uint8_t *node, visit_fn ***visitor)
{
    visit_operand(node, visitor);
    visit(visitor, VISIT_OBJECT, "b", node, 2);
}

static enum class parent_of(enum class class) { return class > EXPR ? EXPR : ROOT; }

static void build_classic_tables(struct record *table)
{
    static void (*const functions[CLASS_COUNT])(uint8_t *,
                                                visit_fn ***) = {[PASS_INFO] = visit_pass_info,
                                                                 [VAR] = visit_var,
                                                                 [INT_IMM] = visit_int,
                                                                 [FLOAT_IMM] = visit_float,
                                                                 [ADD] = visit_add};
    uint8_t *first = irl_arena_alloc(&model->arena, RECORD_SIZE), *end = first;
    for (enum class class = ROOT; class < CLASS_COUNT; class ++) {
        struct record entry = record_at("TypeInfo", end);
        put(&entry, halves(class, parent_of(class)));
        put(&entry, halves(1, 1));
        put(&entry, true);
        put(&entry, (uintptr_t)keys[class][0]);
        put(&entry, irl_hash_text(keys[class][0]));
        end = next_place(&entry);
    }
    put_vector(table, first, end);
    visitors[0] = (uintptr_t)functions;
    visitors[1] = visitors[2] = (uintptr_t)(functions + CLASS_COUNT);
    visitor_shift = moves("the functions of AttrVisitor", 0);
    tvm_model_infinity = expression(VAR, string("pos_inf").word, 0).word;
}

// ---- The table of tvm-ffi ----

static uint8_t *put_field(uint8_t *place, const char *name, uint32_t index, size_t word)
{
    struct record field = record_at("TVMFFIFieldInfo", place);
    uint64_t size = index == scalar_index(ANY_DTYPE) ? 4 : 8;
    put_text(&field, name);
    put_text(&field, "");
    put_text(&field, "");
    put(&field, 0);
    put(&field, size);
    put(&field, size);
    put(&field, body_at + word * sizeof(uint64_t));
    put(&field, some_code);
    put(&field, some_code);
    put_fixed(&field, (uint64_t[2]){0}, 2 * sizeof(uint64_t));
    put(&field, index);
    return next_place(&field);
}

static unsigned put_fields(uint8_t *place, enum class class)
{
    if (class == EXPR)
        put_field(place, "dtype", scalar_index(ANY_DTYPE), 0);
    else if (class == VAR)
        put_field(place, "name", index_of(STRING), 1);
    else if (class == INT_IMM)
        put_field(place, "value", scalar_index(ANY_INT), 1);
    else if (class == ADD)
        put_field(put_field(place, "a", index_of(ROOT), 1), "b", index_of(ROOT), 2);
    else
        return 0;
    return class == ADD ? 2 : 1;
}

// @param class CLASS_COUNT for a scalar.
static void add_entry(uint64_t *entries, uint32_t index, const char *key, enum class class)
{
    struct record entry = new_record("TVMFFITypeInfo");
    const uint64_t ancestors[] = {entries[index_of(ROOT)], entries[index_of(EXPR)]};
    uint8_t *fields = irl_arena_alloc(&model->arena, RECORD_SIZE);
    uint64_t owner = string_with(key, 2, &key).word;
    unsigned count = put_fields(fields, class), depth = parent_of(class) == EXPR ? 2 : 1;
    put(&entry, halves(index, class == ROOT || class == CLASS_COUNT ? 0 : depth));
    put_text(&entry, key);
    put(&entry, (uintptr_t)irl_arena_copy(&model->arena, ancestors, sizeof ancestors));
    put(&entry, irl_hash_text(key));
    put(&entry, halves(count, 0));
    put(&entry, count ? (uintptr_t)fields : 0);
    put_fixed(&entry, (uint64_t[2]){0}, 2 * sizeof(uint64_t));
    put(&entry, owner);
    entries[index] = (uintptr_t)entry.start;
}

static void build_ffi_table(struct record *table)
{
    static const char *const scalars[] = {"None",  "int",      "bool",  "float",
                                          "void*", "DataType", "Device"};
    uint64_t *entries = irl_arena_alloc(&model->arena, RECORD_SIZE);
    for (uint32_t i = 0; i < IRL_COUNT(scalars); i++)
        add_entry(entries, i ? scalar_index(i) : 0, scalars[i], CLASS_COUNT);
    for (enum class class = ROOT; class < CLASS_COUNT; class ++)
        add_entry(entries, index_of(class), keys[class][1], class);
    put_vector(table, entries, entries + index_of(CLASS_COUNT));
    // This stands for the map from keys to indices.
    put(table, array((struct element[]){string("tir.Add"), number(index_of(ADD))}, 2, 2).word);
}

// ---- The samples ----

static void add_sample(struct element element, const char *text)
{
    IRL_PUSH(&model->arena, &model->samples, {element.word, text});
}

// As glibc leaves a block: it starts with a disguised pointer.
static struct element freed(struct element element)
{
    const uint64_t links[] = {element.word >> 12, irl_hash_text("tcache")};
    memcpy((void *)(uintptr_t)element.word, links, sizeof links); // NOLINT(*-int-to-ptr)
    return element;
}

void tvm_model_build(struct tvm_model *built)
{
    model = built;
    struct record table = new_record("the table");
    put(&table, 0);
    (is_classic() ? build_classic_tables : build_ffi_table)(&table);
    tvm_model_table = (uintptr_t)table.start;

    struct element i = expression(VAR, string("i").word, 0);
    struct element sum = expression(ADD, i.word, expression(INT_IMM, 4, 0).word);
    add_sample(freed(expression(ADD, i.word, i.word)), "<invalid: no live TVM object at *>");
    add_sample(string(""), "\"\"");
    add_sample(array(NULL, 0, 0), "size=0 []");
    add_sample(array(NULL, 0, 4), "size=0 []");
    add_sample(small_map(0), "size=0 {}");
    add_sample(sum, "Add: i + 4");
    add_sample(string("some words"), "\"some words\"");
    add_sample(array((struct element[]){number(7), string("x"), sum}, 3, 4),
               "size=3 [7, \"x\", i + 4]");
    add_sample(array((struct element[]){{0}, i}, 2, 2), "size=2 [*, i]");
    add_sample(small_map(2), "size=2 {\"a\": 1, \"b\": 2}");
    add_sample(dense_map(5), "size=5 {\"a\": 1, \"b\": 2, \"c\": 3, \"d\": 4, \"e\": 5}");
    add_sample(shape(), "size=2 [2, 3]");
    add_sample(tensor(), "*: int32[2, 3] on cpu:0 = [[0, 1, 2], [3, 4, 5]]");
    add_sample(function(), "*: TVMObjectTypeKey2Index");
    if (is_classic()) {
        add_sample(adt(), "size=2 [1, 2]");
    } else {
        add_sample(error(), "Error: ValueError(\"no axis\")");
        add_sample(big_int(), "18446744073709551616");
    }
}
