// The classes of Halide's IR, and their members. Each layout here is only a candidate. It is used
// if the class's own destructor agrees with it on where the members are.
#include "halide.h"

#include "irlens/emulator.h"

enum { WORD = 8, VECTOR_SIZE = 24, LARGEST_NODE = 512, STRIDE = 4 };
// A node starts with its vtable, a count of references and a tag. An expression's type follows.
enum { HEADER_SIZE = 16, EXPR_HEADER_SIZE = 32 };
enum { TYPE_INFO_BEFORE_VTABLE = 8, BASE_IN_TYPE_INFO = 16, DELETING_DESTRUCTOR = 2 * WORD };

struct layout {
    const char *kinds; // separated by spaces
    struct irl_halide_member members[HALIDE_MEMBER_LIMIT];
    const char *mark; // a text that the library has only with this layout, or NULL
};

#define EXPR(name) {name, HALIDE_EXPR}
#define EXPRS(name) {name, HALIDE_EXPR, true}
#define STMT(name) {name, HALIDE_STMT}
#define STRING(name) {name, HALIDE_STRING}
#define INT(name) {name, HALIDE_INT}
#define NAME STRING("name")
#define BODY STMT("body")
#define CONDITION EXPR("condition")
#define PREDICATE EXPR("predicate")
#define VALUE EXPR("value")
#define IMAGE {"image", HALIDE_REFERENCE, .after_vtable = true}
#define PARAM {"param", HALIDE_REFERENCE}
#define ALIGNMENT {"alignment", HALIDE_ALIGNMENT}
#define MEMORY_TYPE {"memory_type", HALIDE_MEMORY_TYPE}
#define TYPES {"types", HALIDE_TYPE, true}
#define BOUNDS {"bounds", HALIDE_RANGE, true}
#define LOOP(end)                                                                                  \
    NAME, EXPR("min"), EXPR(end), {"for_type", HALIDE_FOR_TYPE},                                   \
        {"device_api", HALIDE_DEVICE_API}, BODY,                                                   \
    {                                                                                              \
        "partition_policy", HALIDE_PARTITION                                                       \
    }
#define ALLOCATION                                                                                 \
    NAME, {"type", HALIDE_TYPE}, MEMORY_TYPE, EXPRS("extents"), CONDITION, EXPR("new_expr"),       \
        STRING("free_function")

static const struct layout layouts[] = {
    {"IntImm", {{"value", HALIDE_INT64}}},
    {"UIntImm", {{"value", HALIDE_UINT64}}},
    {"FloatImm", {{"value", HALIDE_DOUBLE}}},
    {"StringImm", {STRING("value")}},
    {"Cast Reinterpret Evaluate", {VALUE}},
    {"Add Sub Mul Div Mod Min Max EQ NE LT LE GT GE And Or", {EXPR("a"), EXPR("b")}},
    {"Not", {EXPR("a")}},
    {"Select", {CONDITION, EXPR("true_value"), EXPR("false_value")}},
    {"Load", {NAME, PREDICATE, EXPR("index"), IMAGE, PARAM, ALIGNMENT}},
    {"Ramp", {EXPR("base"), EXPR("stride"), INT("lanes")}},
    {"Broadcast", {VALUE, INT("lanes")}},
    {"Let", {NAME, VALUE, EXPR("body")}},
    {"Call",
     {NAME,
      EXPRS("args"),
      INT("call_type"),
      {"func", HALIDE_FUNCTION},
      INT("value_index"),
      IMAGE,
      PARAM}},
    {"Variable", {NAME, PARAM, IMAGE, {"reduction_domain", HALIDE_REFERENCE}}},
    {"Shuffle", {EXPRS("vectors"), {"indices", HALIDE_INT, true}}},
    {"VectorReduce", {VALUE, {"op", HALIDE_REDUCTION}}},

    {"LetStmt", {NAME, VALUE, BODY}},
    {"AssertStmt", {CONDITION, EXPR("message")}},
    {"ProducerConsumer", {NAME, {"is_producer", HALIDE_BOOL}, BODY}},
    {"Store", {NAME, PREDICATE, VALUE, EXPR("index"), PARAM, ALIGNMENT}},
    {"Provide", {NAME, EXPRS("values"), EXPRS("args"), PREDICATE}},
    {"Allocate", {ALLOCATION, BODY}},
    {"Allocate", {ALLOCATION, INT("padding"), BODY}},
    {"Free", {NAME}},
    {"Realize", {NAME, TYPES, MEMORY_TYPE, BOUNDS, CONDITION, BODY}},
    {"Block Fork", {STMT("first"), STMT("rest")}},
    {"IfThenElse", {CONDITION, STMT("then_case"), STMT("else_case")}},
    {"For", {LOOP("extent")}, "For with non-integer extent"},
    {"For", {LOOP("max")}, "For with non-integer max"},
    {"Acquire", {EXPR("semaphore"), EXPR("count"), BODY}},
    // The six members after the bounds are those of its PrefetchDirective.
    {"Prefetch",
     {NAME, TYPES, BOUNDS, STRING("prefetch_name"), STRING("at"), STRING("from"), EXPR("offset"),
      INT("strategy"), PARAM, CONDITION, BODY}},
    {"Atomic", {STRING("producer_name"), STRING("mutex_name"), BODY}},
    {"HoistedStorage", {NAME, BODY}},
};

void irl_halide_add_kinds(struct irl_kinds *into)
{
    for (size_t i = 0; i < IRL_COUNT(layouts); i++)
        for (const char *at = layouts[i].kinds; *at; at += strspn(at, " ")) {
            size_t length = strcspn(at, " ");
            irl_kinds_add(into, irl_arena_strndup(into->arena, at, length), NULL);
            at += length;
        }
}

// ---- Laying members out, as C++ does ----

static uint32_t size_of(const struct irl_halide_member *member)
{
    return member->is_vector ? VECTOR_SIZE : irl_halide_sorts[member->sort].size;
}

static uint32_t round_up(uint32_t number, uint32_t alignment)
{
    return (number + alignment - 1) / alignment * alignment;
}

// A member of an enum that this release does not have is not there either.
static bool is_in_release(struct irl_viewer *viewer, const struct irl_halide_member *member)
{
    const char *printer = irl_halide_sorts[member->sort].printer;
    return member->sort != HALIDE_PARTITION || irl_halide_function(viewer, printer);
}

// Fills in the members of @p shape, and gives the size of its class.
static uint32_t lay_out(struct irl_viewer *viewer, struct irl_halide_shape *shape,
                        const struct layout *layout)
{
    const struct irl_halide_member type = {"type", HALIDE_TYPE, .offset = HEADER_SIZE};
    uint32_t end = shape->sort == HALIDE_EXPR ? EXPR_HEADER_SIZE : HEADER_SIZE;
    struct irl_halide_member *member = shape->members;
    for (size_t i = 0; i < HALIDE_MEMBER_LIMIT && layout->members[i].name; i++) {
        if (!is_in_release(viewer, &layout->members[i]))
            continue;
        *member = layout->members[i];
        member->offset = round_up(end, IRL_MIN(size_of(member), WORD));
        member->offset += member->after_vtable ? WORD : 0;
        end = member->offset + size_of(member);
        member++;
    }
    if (shape->sort == HALIDE_EXPR)
        *member = type;
    return round_up(end, WORD);
}

// ---- What a destructor tells, when it is interpreted on an object that is all zeros ----

struct destruction {
    struct irl_emulated_call call;
    const struct irl_halide_shape *shape; // with no members yet
    uint64_t object;
    uint64_t size; // that it gives to operator delete; 0 in a build that gives none
    bool was_read[LARGEST_NODE / STRIDE];
};

static void on_read(struct irl_emulated_call *call, uint64_t address, size_t size)
{
    struct destruction *destruction = IRL_CONTAINER(call, struct destruction, call);
    for (uint64_t at = address - destruction->object; size && at < LARGEST_NODE; at++, size--)
        destruction->was_read[at / STRIDE] = true;
}

static enum irl_import_answer on_import(struct irl_emulated_call *call, struct irl_import *import)
{
    struct destruction *destruction = IRL_CONTAINER(call, struct destruction, call);
    if (irl_equal(import->symbol, "_ZdlPvm") && import->arguments[0] == destruction->object)
        destruction->size = import->arguments[1];
    return IRL_IMPORT_DECLINED;
}

static bool destroy_blank(struct irl_stop *stop, uint64_t vtable, struct destruction *into)
{
    IRL_AUTO_EMULATOR *emulator = irl_emulator_create(stop);
    into->object = irl_emulator_allocate(emulator, LARGEST_NODE);
    irl_emulator_write(emulator, into->object, &vtable, sizeof vtable);
    into->call = (struct irl_emulated_call){
        .function = irl_emulator_word(emulator, vtable + DELETING_DESTRUCTOR),
        .arguments = {into->object},
        .on_read = on_read,
        .on_import = on_import,
    };
    return !irl_emulator_call(emulator, &into->call);
}

// A constant has no member for its destructor to read. So this has Halide make a string constant,
// and looks for the string where the members of an expression should start.
static bool has_known_header(struct irl_viewer *viewer)
{
    static const char make[] = "_ZN6Halide8Internal9StringImm4makeERKNSt7__cxx1112basic_stringIcSt"
                               "11char_traitsIcESaIcEEE";
    enum { OWN_BYTES = 16 };
    IRL_AUTO_EMULATOR *emulator = irl_emulator_create(viewer->stop);
    uint64_t empty = irl_emulator_allocate(emulator, irl_halide_sorts[HALIDE_STRING].size);
    irl_emulator_write(emulator, empty, &(uint64_t){empty + OWN_BYTES}, WORD);
    struct irl_emulated_call call = {irl_halide_function(viewer, make), {empty}};
    if (irl_emulator_call(emulator, &call))
        return false;
    uint64_t string = call.results[0] + EXPR_HEADER_SIZE;
    return irl_emulator_word(emulator, string) == string + OWN_BYTES;
}

static bool agrees_with_reads(const struct irl_halide_shape *shape, uint32_t size,
                              const struct destruction *destruction)
{
    for (const struct irl_halide_member *member = shape->members; member->name; member++) {
        bool has_destructor = member->is_vector || irl_halide_sorts[member->sort].has_destructor;
        if (destruction->was_read[member->offset / STRIDE] != has_destructor)
            return false;
    }
    for (uint32_t offset = size; offset < LARGEST_NODE; offset += STRIDE)
        if (destruction->was_read[offset / STRIDE])
            return false;
    return true;
}

// The witness is the vtable of the class.
static bool fits(const struct irl_probe *probe, uint64_t candidate)
{
    struct irl_viewer *viewer = probe->viewer;
    const struct destruction *destruction = probe->context;
    const struct layout *layout = &layouts[candidate];
    struct irl_halide_shape shape = *destruction->shape;
    if (!irl_among(shape.kind, layout->kinds))
        return false;
    uint32_t size = lay_out(viewer, &shape, layout);
    bool has_size = destruction->size ? destruction->size == size : has_known_header(viewer);
    if (!has_size || !agrees_with_reads(&shape, size, destruction))
        return false;
    // A program that makes nodes has vtables of its own, so the library is found by a function.
    uint64_t printer = irl_halide_function(viewer, irl_halide_sorts[HALIDE_STMT].printer);
    const struct irl_module *library = irl_modules_at(probe->stop->modules, printer);
    return !layout->mark || (library && irl_module_find_text(library, layout->mark, NULL));
}

static void settle(struct irl_viewer *viewer, struct irl_halide_shape *shape, uint64_t vtable)
{
    struct destruction destruction = {.shape = shape};
    if (!destroy_blank(viewer->stop, vtable, &destruction))
        return;
    struct irl_probe probe = {viewer, viewer->stop, &shape->fact, vtable, &destruction};
    struct irl_finding finding =
        irl_fact_settle(irl_findings_of(viewer->views, "Halide", 0), &probe, NULL);
    shape->is_settled = irl_finding_has_value(&finding);
    if (shape->is_settled)
        lay_out(viewer, shape, &layouts[finding.value]);
}

// ---- Finding the class of a node ----

// Each class of node derives from ExprNode or StmtNode of itself. The base's own vtable, which a
// node has while it is made or destroyed, is no such class.
static bool sort_of_class(struct irl_stop *stop, uint64_t vtable, enum irl_halide_sort *ret)
{
    uint64_t type_info, base_info;
    if (!irl_read_word(stop, vtable - TYPE_INFO_BEFORE_VTABLE, &type_info) ||
        !irl_read_word(stop, type_info + BASE_IN_TYPE_INFO, &base_info))
        return false;
    const char *base = irl_class_of_type_info(stop, base_info);
    *ret = irl_starts_with(base, "Halide::Internal::ExprNode<") ? HALIDE_EXPR : HALIDE_STMT;
    return *ret == HALIDE_EXPR || irl_starts_with(base, "Halide::Internal::StmtNode<");
}

static struct irl_halide_shape *shape_of_vtable(struct irl_viewer *viewer, uint64_t vtable)
{
    struct irl_arena *arena = &viewer->views->arena;
    struct irl_table *shapes = &irl_halide_of(viewer)->shapes;
    const char *name = irl_class_of_vtable(viewer->stop, vtable);
    enum irl_halide_sort sort;
    if (!name || !sort_of_class(viewer->stop, vtable, &sort))
        return NULL;
    struct irl_halide_shape *shape = irl_table_get(shapes, irl_hash_text(name));
    if (shape)
        return shape;
    shape = IRL_NEW(arena, struct irl_halide_shape);
    shape->fact = (struct irl_fact){.class_name = irl_arena_strdup(arena, name),
                                    .topic = "the members",
                                    .candidates = {0, IRL_COUNT(layouts) - 1, 1},
                                    .check = fits};
    shape->kind = irl_simple_name(arena, name);
    shape->sort = sort;
    shape->type = irl_type_make_struct(viewer->stop->modules, shape->fact.class_name, HEADER_SIZE);
    irl_table_put(shapes, irl_hash_text(name), shape);
    return shape;
}

const struct irl_halide_shape *irl_halide_shape_at(struct irl_viewer *viewer, uint64_t address)
{
    struct irl_table *vtables = &irl_halide_of(viewer)->vtables;
    uint64_t vtable;
    if (address % WORD || !irl_read_word(viewer->stop, address, &vtable) || !vtable)
        return NULL;
    struct irl_halide_shape *shape = irl_table_get(vtables, vtable);
    if (shape)
        return shape;
    shape = shape_of_vtable(viewer, vtable);
    if (shape && !shape->is_settled)
        settle(viewer, shape, vtable);
    if (shape && !irl_interrupted())
        irl_table_put(vtables, vtable, shape);
    return shape;
}

uint64_t irl_halide_statement_in(struct irl_viewer *viewer, uint64_t address)
{
    uint64_t node = 0;
    irl_read_word(viewer->stop, address, &node);
    const struct irl_halide_shape *shape = irl_halide_shape_at(viewer, node);
    return shape && shape->sort == HALIDE_STMT ? node : 0;
}
