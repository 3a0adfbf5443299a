// What is kept of TVM for a run, and settling the facts of its layouts.
#include "tvm.h"

// ---- Classes for what has no debug info ----

struct member {
    const char *name;
    enum irl_builtin type;
};

// The members follow one another with no padding, up to one that has no name.
static struct irl_type *make_struct(struct irl_modules *modules, const char *name, uint64_t size,
                                    const struct member *members)
{
    struct irl_type *type = irl_type_make_struct(modules, name, size);
    uint64_t offset = 0;
    for (const struct member *member = members; member->name; member++) {
        struct irl_type *member_type = irl_type_builtin(modules, member->type);
        irl_type_add_field(type, member->name, member_type, offset);
        offset += member_type->size;
    }
    return type;
}

void irl_tvm_make_handle_types(struct irl_tvm *tvm)
{
    struct irl_modules *modules = tvm->views->modules;
    const struct irl_tvm_header *header = &tvm->header;
    struct irl_type *number = irl_type_builtin(modules, IRL_I32);
    tvm->object = irl_type_make_struct(
        modules, tvm->classic ? "tvm::runtime::Object" : "tvm::ffi::Object", header->size);
    if (tvm->has_header) {
        irl_type_add_field(tvm->object, "type_index_", number, header->index_at);
        irl_type_add_field(tvm->object, "ref_counter_", number, header->count_at);
        irl_type_add_field(tvm->object, "deleter_",
                           irl_type_pointer_to(irl_type_builtin(modules, IRL_VOID)),
                           header->deleter_at);
    }
    tvm->handle = irl_type_make_struct(
        modules, tvm->classic ? "tvm::runtime::ObjectRef" : "tvm::ffi::ObjectRef", WORD);
    irl_type_add_field(tvm->handle, "data_", irl_type_pointer_to(tvm->object), 0);
}

struct irl_type *irl_tvm_std_string(struct irl_modules *modules, uint64_t size)
{
    enum { CXX11_SIZE = 32, LIBCXX_SIZE = 24 };
    const char *space = "";
    if (size == CXX11_SIZE)
        space = "__cxx11::";
    else if (size == LIBCXX_SIZE)
        space = "__1::";
    IRL_AUTO_FREE char *name = irl_format(
        "std::%sbasic_string<char, std::char_traits<char>, std::allocator<char> >", space);
    struct irl_type *type = irl_type_make_struct(modules, name, size);
    struct irl_type *word = irl_type_builtin(modules, IRL_REGISTER);
    irl_type_add_field(type, "words", irl_type_array_of(&modules->arena, word, size / WORD), 0);
    return type;
}

// ---- The state ----

static void init(void *state, struct irl_views *views)
{
    static const struct member any[] = {
        {"type_index", IRL_I32}, {"small_str_len", IRL_U32}, {"v_int64", IRL_I64}, {NULL}};
    static const struct member dtype[] = {
        {"code", IRL_U8}, {"bits", IRL_U8}, {"lanes", IRL_U16}, {NULL}};
    static const struct member device[] = {
        {"device_type", IRL_I32}, {"device_id", IRL_I32}, {NULL}};
    struct irl_tvm *tvm = state;
    tvm->views = views;
    tvm->arena = &views->arena;
    tvm->findings = irl_findings_of(views, "TVM", 0);
    tvm->any = make_struct(views->modules, "tvm::ffi::Any", 2 * WORD, any);
    tvm->dtype = make_struct(views->modules, "DLDataType", WORD / 2, dtype);
    tvm->device = make_struct(views->modules, "DLDevice", WORD, device);
    tvm->no_fields = irl_type_make_struct(views->modules, "object", 0);
    irl_tvm_make_handle_types(tvm);
}

static void deinit(void *state)
{
    struct irl_tvm *tvm = state;
    irl_table_deinit(&tvm->roles);
    irl_table_deinit(&tvm->classes);
    irl_table_deinit(&tvm->shapes);
    irl_table_deinit(&tvm->plans);
    irl_table_deinit(&tvm->named_indices);
}

struct irl_tvm *irl_tvm_state(struct irl_viewer *viewer)
{
    static const struct irl_state_type type = {sizeof(struct irl_tvm), init, deinit};
    return irl_views_state(viewer->views, &type);
}

// ---- Single facts ----

static struct irl_finding settle(const struct irl_probe *probe, struct irl_type *class)
{
    // A member that debug info lacks may only have a new name, which does not hinder a check.
    struct irl_finding described = irl_fact_described(probe->fact, class);
    return irl_fact_settle(irl_tvm_state(probe->viewer)->findings, probe,
                           irl_finding_has_value(&described) ? class : NULL);
}

bool irl_tvm_settle(struct irl_viewer *viewer, const struct irl_fact *fact, uint64_t witness,
                    struct irl_type *class, uint64_t *ret)
{
    struct irl_finding finding =
        settle(&(struct irl_probe){viewer, viewer->stop, fact, witness}, class);
    *ret = finding.value;
    return irl_finding_has_value(&finding);
}

bool irl_tvm_holds(struct irl_viewer *viewer, const struct irl_fact *fact, uint64_t witness)
{
    uint64_t unused;
    return irl_tvm_settle(viewer, fact, witness, NULL, &unused);
}

// ---- The members of a container ----

// How far after the header the first member is looked for.
enum { START_LIMIT = 3 * WORD };

bool irl_tvm_check_member(const struct irl_probe *probe, uint64_t candidate)
{
    const struct irl_tvm_layout *layout = probe->context;
    uint64_t earliest = irl_tvm_state(probe->viewer)->header.size;
    uint64_t start = candidate - (probe->fact - layout->facts) * WORD;
    uint64_t object = probe->witness;
    if (start - earliest > START_LIMIT || !layout->fits(probe->viewer, object, object + start))
        return false;
    // A later start reads past the end of a small object, where anything may be left over.
    return start == earliest || !layout->fits(probe->viewer, object, object + earliest);
}

bool irl_tvm_place(struct irl_viewer *viewer, struct irl_node *node,
                   const struct irl_tvm_layout *layout, uint64_t ret[static IRL_TVM_MEMBER_LIMIT])
{
    uint64_t object = node->identity;
    struct irl_type *class = node->real.type->module ? node->real.type : NULL;
    struct irl_probe probe = {viewer, viewer->stop, .witness = object, .context = (void *)layout};
    const struct irl_fact *doubt = NULL;
    bool is_described = true;
    for (size_t i = 0; i < IRL_TVM_MEMBER_LIMIT && layout->facts[i].class_name && !doubt; i++) {
        probe.fact = &layout->facts[i];
        struct irl_finding finding = irl_fact_described(probe.fact, class);
        if (irl_finding_has_value(&finding)) {
            // Debug info counts from the start of the class, which may be before the header.
            ret[i] = node->real.place.address + finding.value;
            continue;
        }
        is_described = false;
        finding = settle(&probe, NULL);
        ret[i] = object + finding.value;
        if (!irl_finding_has_value(&finding))
            doubt = probe.fact;
    }
    // An empty container says little, so what one of those has confirmed is not taken on trust.
    if (!doubt && !is_described && !layout->fits(viewer, object, ret[0]))
        doubt = &layout->facts[0];
    if (doubt)
        irl_open_unknown_layout(viewer, node, irl_unknown_layout(viewer->stop, doubt));
    return !doubt;
}
