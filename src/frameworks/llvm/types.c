// Sizes and template arguments. Clang defines a class only in units that construct it, and a mere
// declaration has neither; so both are also worked out from names.
#include "llvm.h"

#include "irlens/emulator.h"

enum { WORD = 8, NESTING_LIMIT = 32 };

bool irl_llvm_is(const char *name, const char *template)
{
    if (!irl_starts_with(name, "llvm::") || !irl_starts_with(name += strlen("llvm::"), template))
        return false;
    name += strlen(template);
    if (*name != '<')
        return !*name;
    do // a class inside the template is another class
        name = irl_argument_end(name + 1);
    while (*name == ',');
    return irl_equal(name, ">");
}

struct irl_type *irl_llvm_stand_in(struct irl_viewer *viewer, const char *name, uint64_t size)
{
    struct irl_table *made = &irl_llvm_state(viewer)->stand_ins;
    uint64_t key = irl_hash(size, name, strlen(name));
    struct irl_type *type = irl_table_get(made, key);
    if (!type) {
        type = irl_type_make_struct(viewer->stop->modules, name, size);
        type->declared_only = !size;
        irl_table_put(made, key, type);
    }
    return type;
}

bool irl_llvm_is_stand_in(struct irl_viewer *viewer, struct irl_type *type)
{
    const char *name = type->module ? NULL : irl_type_name(type);
    return name && irl_table_get(&irl_llvm_state(viewer)->stand_ins,
                                 irl_hash(type->size, name, strlen(name))) == type;
}

const char *irl_llvm_argument_text(struct irl_viewer *viewer, struct irl_type *type, size_t index)
{
    const char *at = strchr(irl_type_canonical(type), '<');
    for (; at && index && *at != '>'; index--)
        at = irl_argument_end(at + 1);
    if (!at || (*at != '<' && *at != ','))
        return "";
    return irl_arena_strndup(viewer->arena, at + 1, irl_argument_end(at + 1) - (at + 1));
}

static struct irl_type *type_named(struct irl_viewer *viewer, const char *name)
{
    size_t length = strlen(name);
    if (!length)
        return irl_type_builtin(viewer->stop->modules, IRL_VOID);
    if (irl_ends_with(name, " const") || irl_ends_with(name, "*const") ||
        irl_ends_with(name, ">const"))
        return type_named(
            viewer, irl_arena_strndup(viewer->arena, name, length - 5 - (name[length - 6] == ' ')));
    if (strchr("*&", name[length - 1]))
        return irl_type_pointer_to(
            type_named(viewer, irl_arena_strndup(viewer->arena, name, length - 1)));
    struct irl_type *type = irl_type_named(viewer->stop, NULL, name);
    return type ? type : irl_llvm_stand_in(viewer, name, 0);
}

struct irl_type *irl_llvm_argument(struct irl_viewer *viewer, struct irl_type *type, size_t index)
{
    struct irl_type *found = irl_type_argument(type, index);
    return irl_llvm_sized(
        viewer, found ? found : type_named(viewer, irl_llvm_argument_text(viewer, type, index)));
}

/** Every class whose size is known by its name holds a pointer. */
static uint64_t alignment_of(struct irl_type *type, int depth)
{
    const struct irl_layout *layout = irl_type_layout(type);
    uint64_t alignment = irl_type_alignment(type);
    const struct irl_type *real = irl_type_real(type);
    bool undefined = real->kind == IRL_TYPE_STRUCT &&
                     (real->declared_only || !real->module || layout->missing_base);
    IRL_EACH(field, &layout->fields)
        undefined |= depth < NESTING_LIMIT && alignment_of(field->type, depth + 1) >= WORD;
    return undefined && irl_type_size(type) % WORD == 0 ? IRL_MAX(alignment, WORD) : alignment;
}

uint64_t irl_llvm_align(uint64_t offset, struct irl_type *type)
{
    uint64_t alignment = alignment_of(type, 0);
    return (offset + alignment - 1) / alignment * alignment;
}

struct irl_llvm_pair irl_llvm_pair(struct irl_type *pair, struct irl_type *first,
                                   struct irl_type *second)
{
    struct irl_llvm_pair layout = {first, second, 0, irl_type_size(first)};
    const struct irl_field *field = pair && second ? irl_type_field(pair, "second") : NULL;
    if (field) {
        layout.second_at = field->offset;
    } else if (second) {
        layout.second_at = irl_llvm_align(layout.size, second);
        uint64_t end = layout.second_at + irl_type_size(second);
        if (layout.size && irl_type_size(second))
            layout.size = irl_llvm_align(irl_llvm_align(end, first), second);
        else
            layout.size = 0;
    }
    if (pair && irl_type_size(pair))
        layout.size = irl_type_size(pair);
    return layout;
}

struct irl_entry irl_llvm_pair_at(const struct irl_llvm_pair *pair, uint64_t address)
{
    struct irl_value first = irl_value_at(pair->first, address);
    return pair->second
               ? (struct irl_entry){first, irl_value_at(pair->second, address + pair->second_at)}
               : (struct irl_entry){.value = first};
}

static uint64_t count_in(struct irl_viewer *viewer, struct irl_type *type, size_t index)
{
    return strtoull(irl_llvm_argument_text(viewer, type, index), NULL, 10);
}

static uint64_t whole_words(uint64_t size)
{
    return (size + WORD - 1) / WORD * WORD;
}

struct last_read {
    struct irl_emulated_call call;
    uint64_t address;
};

static void note_read(struct irl_emulated_call *call, uint64_t address, size_t size)
{
    (void)size;
    IRL_CONTAINER(call, struct last_read, call)->address = address;
}

/** It is an IEEEFloat, perhaps after padding. Its methods start by reading the format there. */
static uint64_t float_size(struct irl_viewer *viewer)
{
    enum { NOWHERE = 4096, IEEE_FLOAT_SIZE = 24 };
    static const char *const methods[] = {
        "_ZN4llvm7APFloat7convertERKNS_12fltSemanticsENS_12RoundingModeEPb",
        "_ZNK4llvm7APFloat15convertToDoubleEv", "_ZN4llvm10hash_valueERKNS_7APFloatE"};
    struct irl_llvm_build *build = irl_llvm_build(viewer);
    for (size_t i = 0; i < IRL_COUNT(methods) && !build->float_studied; i++) {
        struct last_read read = {{irl_modules_function(viewer->stop->modules, methods[i]),
                                  {NOWHERE},
                                  .on_read = note_read}};
        irl_emulate(viewer->stop, &read.call);
        if (read.address - NOWHERE <= WORD)
            build->float_size = read.address - NOWHERE + IEEE_FLOAT_SIZE;
        build->float_studied = build->float_size;
    }
    build->float_studied = !irl_interrupted();
    return build->float_size;
}

static uint64_t template_size(struct irl_viewer *viewer, struct irl_type *type, const char *name)
{
    enum { DENSE_MAP_SIZE = 24 }; // a map that is given this size must be in a form that has it
    if (irl_llvm_is(name, "DenseMap") || irl_llvm_is(name, "DenseSet")) {
        struct irl_candidates epochs = irl_llvm_epochs(viewer);
        return epochs.first == epochs.last ? epochs.first + DENSE_MAP_SIZE : 0;
    }
    if (irl_llvm_is(name, "APFloat"))
        return float_size(viewer);
    if (irl_llvm_is(name, "SmallString"))
        return whole_words(24 + count_in(viewer, type, 0));
    if (!irl_llvm_is(name, "SmallVector"))
        return 0;
    struct irl_type *element = irl_llvm_argument(viewer, type, 0);
    uint64_t size = irl_type_size(element), storage = size * count_in(viewer, type, 1);
    if (!size)
        return 0;
    return whole_words(irl_llvm_align(size < 4 ? 24 : 16, element) + storage);
}

static uint64_t known_size(struct irl_viewer *viewer, struct irl_type *type)
{
    static const struct {
        uint64_t size;
        const char *patterns[8];
    } sizes[] = {
        {8,
         {"llvm::PointerUnion<*>", "llvm::PointerIntPair<*>", "llvm::TinyPtrVector<*>",
          "llvm::IntrusiveRefCntPtr<*>"}},
        {16,
         {"llvm::StringRef", "llvm::StringLiteral", "llvm::ArrayRef<*>", "llvm::MutableArrayRef<*>",
          "llvm::APInt", "llvm::APSInt"}},
        {24, {"std::__1::basic_string<*>"}},
        {32, {"llvm::Use", "std::__cxx11::basic_string<*>"}},
    };
    const char *name = irl_type_canonical(type);
    uint64_t size = irl_class_traits(viewer->views, name).size;
    if (size)
        return size;
    for (size_t i = 0; i < IRL_COUNT(sizes); i++)
        for (const char *const *pattern = sizes[i].patterns; *pattern; pattern++)
            if (irl_matches(*pattern, name))
                return sizes[i].size;
    return template_size(viewer, type, name);
}

struct irl_type *irl_llvm_sized(struct irl_viewer *viewer, struct irl_type *type)
{
    if (irl_type_strip(type)->kind != IRL_TYPE_STRUCT || irl_type_size(type))
        return type;
    uint64_t size = known_size(viewer, type);
    return size ? irl_llvm_stand_in(viewer, irl_type_name(irl_type_strip(type)), size) : type;
}

struct irl_type *irl_llvm_sized_at(struct irl_viewer *viewer, struct irl_type *type, uint64_t first,
                                   uint64_t end)
{
    type = irl_llvm_sized(viewer, type);
    if (irl_type_strip(type)->kind != IRL_TYPE_STRUCT || irl_type_size(type))
        return type;
    const char *name = irl_type_canonical(type);
    const struct irl_element_ops *ops = irl_llvm_element_ops(viewer, name);
    uint64_t size = ops->stride ? ops->stride(viewer, name, first, end) : 0;
    return size ? irl_llvm_stand_in(viewer, irl_type_name(irl_type_strip(type)), size) : type;
}

struct irl_value irl_llvm_std_string(struct irl_viewer *viewer, uint64_t address)
{
    enum { LIBCXX_SIZE = 24, LIBSTDCXX_SIZE = 32 };
    bool libcxx = false;
    IRL_EACH(module, &viewer->stop->modules->loaded)
        libcxx |= irl_starts_with((*module)->name, "libc++.");
    const char *name = irl_arena_format(
        viewer->arena, "std::%s::basic_string<char, std::char_traits<char>, std::allocator<char> >",
        libcxx ? "__1" : "__cxx11");
    return irl_value_at(irl_llvm_stand_in(viewer, name, libcxx ? LIBCXX_SIZE : LIBSTDCXX_SIZE),
                        address);
}
