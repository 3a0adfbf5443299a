// The fields of a class in classic TVM. They are listed only by code: VisitAttrs() passes the name
// and address of each to a visitor. So that function is interpreted, with a visitor of irlens's.
#include "irlens/emulator.h"
#include "tvm.h"

// The virtual functions of AttrVisitor, after its two destructors.
enum visit {
    VISIT_DOUBLE = 2,
    VISIT_INT64,
    VISIT_UINT64,
    VISIT_INT,
    VISIT_BOOL,
    VISIT_STRING,
    VISIT_POINTER,
    VISIT_DTYPE,
    VISIT_ARRAY,
    VISIT_OBJECT,
};

enum { OBJECT_LIMIT = 4096, VISIT_LIMIT = 1024 };

struct visited_field {
    const char *name;
    unsigned visit;
    int64_t offset;
};

struct listing {
    struct irl_emulated_call call;
    struct irl_stop *stop;
    uint64_t object;
    IRL_VEC(struct visited_field) fields;
};

static uint64_t on_visit(struct irl_emulated_call *call, unsigned number,
                         const uint64_t arguments[static IRL_CPU_ARGUMENTS])
{
    enum { KEY = 1, VALUE };
    struct listing *listing = IRL_CONTAINER(call, struct listing, call);
    if (listing->fields.count < VISIT_LIMIT)
        IRL_PUSH(&listing->stop->arena, &listing->fields,
                 {irl_read_string(listing->stop, arguments[KEY], KEY_LIMIT), number,
                  (int64_t)(arguments[VALUE] - listing->object)});
    return 0;
}

// @param functions The vector of the classes' functions. @param object 0 for a blank one.
static bool list_fields(struct irl_viewer *viewer, uint64_t functions, uint32_t index,
                        uint64_t object, struct listing *ret)
{
    uint64_t place = irl_tvm_word(viewer, functions) + index * (uint64_t)WORD;
    if (place >= irl_tvm_word(viewer, functions + WORD))
        return false;
    IRL_AUTO_EMULATOR *emulator = irl_emulator_create(viewer->stop);
    uint64_t vtable = irl_emulator_allocate(emulator, IRL_EMULATOR_CALLBACKS * WORD);
    for (unsigned i = 0; i < IRL_EMULATOR_CALLBACKS; i++)
        irl_emulator_write(emulator, vtable + i * WORD, &(uint64_t){irl_emulator_callback(i)},
                           WORD);
    if (!object)
        object = irl_emulator_allocate(emulator, OBJECT_LIMIT);
    *ret = (struct listing){.call = {irl_tvm_word(viewer, place),
                                     {object, irl_emulator_place_word(emulator, vtable)},
                                     .on_callback = on_visit},
                            .stop = viewer->stop,
                            .object = object};
    return !irl_emulator_call(emulator, &ret->call);
}

// ---- The facts ----

// The vector is the first member of the table.
static bool find_functions(const struct irl_probe *probe, uint64_t *ret)
{
    struct irl_emulated_call call = {
        irl_modules_function(probe->stop->modules, "_ZN3tvm16ReflectionVTable6GlobalEv")};
    if (irl_emulate(probe->stop, &call))
        *ret =
            irl_modules_object(probe->stop->modules, "_ZZN3tvm16ReflectionVTable6GlobalEvE4inst");
    else
        *ret = call.results[0];
    return irl_tvm_word(probe->viewer, *ret) != 0;
}

static bool visits_as(const struct irl_probe *probe, const char *key, const char *name,
                      enum visit visit)
{
    const struct irl_tvm_class *class =
        irl_tvm_class_with_key(irl_tvm_state(probe->viewer), probe->stop, key);
    struct listing listing;
    if (!class || !list_fields(probe->viewer, probe->witness, class->index, 0, &listing))
        return false;
    IRL_EACH(field, &listing.fields)
        if (irl_equal(field->name, name))
            return field->visit == visit;
    return false;
}

// These fields have had their types in every release. They take in the first and last functions.
static bool known_fields_agree(const struct irl_probe *probe, uint64_t candidate)
{
    (void)candidate;
    return visits_as(probe, "FloatImm", "value", VISIT_DOUBLE) &&
           visits_as(probe, "IntImm", "value", VISIT_INT64) &&
           visits_as(probe, "transform.PassInfo", "opt_level", VISIT_INT) &&
           visits_as(probe, "IntImm", "dtype", VISIT_DTYPE) &&
           visits_as(probe, "tir.Add", "a", VISIT_OBJECT);
}

static const struct irl_fact functions_fact = {"tvm::ReflectionVTable", .topic = "the address",
                                               .derive = find_functions};
static const struct irl_fact numbering_fact = {
    "tvm::AttrVisitor", .topic = "the order of the functions", .check = known_fields_agree};

static const struct irl_fact *settle(struct irl_viewer *viewer, uint64_t *functions)
{
    if (!irl_tvm_settle(viewer, &functions_fact, 0, NULL, functions))
        return &functions_fact;
    return irl_tvm_holds(viewer, &numbering_fact, *functions) ? NULL : &numbering_fact;
}

const struct irl_fact *irl_tvm_visitor_doubt(struct irl_viewer *viewer)
{
    uint64_t functions;
    return settle(viewer, &functions);
}

// ---- Fields ----

// In the C++11 ABI a string has its size after its pointer. In the older one it is only a pointer.
static uint64_t string_size(struct irl_viewer *viewer, const struct irl_tvm_class *class)
{
    uint64_t after_pointer = class->entry + irl_tvm_state(viewer)->key_at + WORD;
    return irl_tvm_word(viewer, after_pointer) == strlen(class->key) ? 4 * WORD : WORD;
}

static struct irl_type *type_of(struct irl_viewer *viewer, const struct irl_tvm_class *class,
                                enum visit visit)
{
    struct irl_tvm *tvm = irl_tvm_state(viewer);
    struct irl_modules *modules = viewer->stop->modules;
    static const enum irl_builtin numbers[] = {[VISIT_DOUBLE] = IRL_F64,
                                               [VISIT_INT64] = IRL_I64,
                                               [VISIT_UINT64] = IRL_U64,
                                               [VISIT_INT] = IRL_I32,
                                               [VISIT_BOOL] = IRL_BOOL};
    switch (visit) {
    case VISIT_STRING:
        return irl_tvm_std_string(modules, string_size(viewer, class));
    case VISIT_POINTER:
        return irl_type_pointer_to(irl_type_builtin(modules, IRL_VOID));
    case VISIT_DTYPE:
        return tvm->dtype;
    case VISIT_ARRAY:
    case VISIT_OBJECT:
        return tvm->handle;
    default:
        if (visit >= VISIT_DOUBLE && visit <= VISIT_BOOL)
            return irl_type_builtin(modules, numbers[visit]);
        return NULL;
    }
}

bool irl_tvm_add_visited_fields(struct irl_viewer *viewer, const struct irl_tvm_class *class,
                                uint64_t object, struct irl_type *into)
{
    uint64_t functions;
    struct listing listing;
    if (settle(viewer, &functions) ||
        !list_fields(viewer, functions, class->index, object, &listing))
        return false;
    bool is_whole = true;
    IRL_EACH(field, &listing.fields) {
        struct irl_type *type = type_of(viewer, class, field->visit);
        // Some classes show the visitor a temporary, which is nowhere in the object.
        if (!type || !field->name || field->offset < 0 || field->offset >= OBJECT_LIMIT)
            is_whole = false;
        else if (!irl_type_field(into, field->name))
            irl_type_add_field(into, field->name, type, field->offset);
    }
    return is_whole;
}
