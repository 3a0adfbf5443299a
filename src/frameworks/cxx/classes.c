// Matching a type to the template that shows it, and reading the members that the template lists.
#include "std.h"

static struct irl_std_class no_class;

bool irl_std_is_library_name(const char *name)
{
    return irl_starts_with(name, "std::") || irl_starts_with(name, "__gnu_");
}

bool irl_std_is_named(struct irl_viewer *viewer, const char *name, const char *among)
{
    return irl_std_is_library_name(name) && irl_among(irl_simple_name(viewer->arena, name), among);
}

// Every reserved inner namespace but libstdc++'s own is taken for libc++'s, which vendors rename.
static bool enter_namespace(const char *name, struct irl_std_class *class)
{
    if (irl_among(name, "chrono filesystem __fs __cxx11 __debug __cxx1998 __detail"))
        return true;
    class->libcxx |= !irl_equal(name, "__8");
    class->stable_abi &= irl_among(name, "__1 __ndk1");
    return irl_starts_with(name, "__");
}

static bool parse_name(struct irl_viewer *viewer, const char *name, struct irl_std_class *class)
{
    if (!irl_std_is_library_name(name))
        return false;
    class->stable_abi = true;
    size_t length = strcspn(name, ":<");
    while (name[length] == ':') {
        name += length + 2;
        length = strcspn(name, ":<");
        if (name[length] == ':' &&
            !enter_namespace(irl_arena_strndup(viewer->arena, name, length), class))
            return false;
    }
    const char *end = name + length;
    class->arguments = *end ? end + 1 : end;
    while (*end == '<' || *end == ',')
        end = irl_argument_end(end + 1);
    if (*end && irl_starts_with(end + 1, "::")) // a class inside the template
        return false;
    class->name = irl_arena_strndup(&viewer->views->arena, name, length);
    return true;
}

// Whether the debug info only declares the class, a base, or a member on the way to `path`.
static bool is_opaque(struct irl_viewer *viewer, struct irl_type *type, const char *path)
{
    for (;;) {
        type = irl_type_real(type);
        if (!type->module || type->declared_only || irl_type_layout(type)->missing_base)
            return true;
        size_t length = strcspn(path, ". ");
        const struct irl_field *field =
            irl_type_field(type, irl_arena_strndup(viewer->arena, path, length));
        if (!field || path[length] != '.')
            return false;
        type = field->type;
        path += length + 1;
    }
}

static bool find_member(struct irl_viewer *viewer, struct irl_std_class *class, const char *paths,
                        struct irl_std_member *ret)
{
    struct irl_type *type = class->type;
    size_t marks = strspn(paths, "?&");
    *ret = (struct irl_std_member){.optional = memchr(paths, '?', marks) != NULL,
                                   .unread = memchr(paths, '&', marks) != NULL};
    struct irl_value whole = irl_value_at(type, 0), member;
    bool opaque = false;
    for (paths += marks; *paths && !ret->present; paths += strspn(paths, " ")) {
        size_t length = strcspn(paths, " ");
        if (*paths == '@') {
            ret->present = opaque && class->stable_abi;
            class->assumed |= ret->present;
            ret->offset = strtoull(paths + 1, NULL, 10);
        } else if (irl_value_member(viewer->stop, &whole,
                                    irl_arena_strndup(viewer->arena, paths, length), &member)) {
            ret->present = true;
            ret->type = member.type;
            ret->offset = member.place.address;
        }
        opaque = opaque || is_opaque(viewer, type, paths);
        paths += length;
    }
    return ret->present || ret->optional;
}

// The first of the paths that is in the class's own library, where libc++'s all start with `__`.
static const char *path_in_library(struct irl_viewer *viewer, const struct irl_std_class *class,
                                   const char *paths)
{
    paths += strspn(paths, "?&");
    const char *of_libcxx = irl_starts_with(paths, "__") ? NULL : strstr(paths, " __");
    if (class->libcxx && of_libcxx)
        paths = of_libcxx + 1;
    return irl_arena_strndup(&viewer->views->arena, paths, strcspn(paths, " "));
}

// A class that does not fit keeps the template that was tried last, and what it lacks for that.
static bool fits(struct irl_viewer *viewer, const struct irl_std_template *template,
                 struct irl_std_class *class)
{
    if (!(template->library & (class->libcxx ? IRL_LIBCXX : IRL_LIBSTDCXX)) ||
        !irl_among(class->name, template->names) || irl_type_real(class->type)->declared_only)
        return false;
    class->template = template;
    class->missing = NULL;
    class->assumed = false;
    memset(class->members, 0, sizeof class->members);
    for (size_t i = 0; i < IRL_STD_MEMBERS && template->members[i]; i++)
        if (!find_member(viewer, class, template->members[i], &class->members[i])) {
            class->missing = path_in_library(viewer, class, template->members[i]);
            return false;
        }
    return true;
}

static struct irl_std_class *classify(struct irl_viewer *viewer, struct irl_type *type)
{
    struct irl_std_class class = {.type = type};
    bool settled = !parse_name(viewer, irl_type_canonical(type), &class);
    for (const struct irl_std_template *const *table = irl_std_state(viewer->views)->templates;
         *table; table++)
        for (const struct irl_std_template *each = *table; each->names && !settled; each++)
            settled = fits(viewer, each, &class);
    return class.template ? irl_arena_copy(&viewer->views->arena, &class, sizeof class) : &no_class;
}

static void deinit(void *state)
{
    irl_table_deinit(&((struct irl_std *)state)->classes);
}

struct irl_std *irl_std_state(struct irl_views *views)
{
    static const struct irl_state_type type = {sizeof(struct irl_std), .deinit = deinit};
    struct irl_std *std = irl_views_state(views, &type);
    if (std->generation != views->modules->generation) // a new module may define more
        irl_table_deinit(&std->classes);
    std->generation = views->modules->generation;
    return std;
}

static struct irl_std_class *class_of(struct irl_viewer *viewer, struct irl_type *type)
{
    struct irl_views *views = viewer->views;
    type = irl_type_strip(type);
    if (type->kind != IRL_TYPE_STRUCT)
        return NULL;

    struct irl_std_class *class = irl_table_get(&irl_std_state(views)->classes, (uintptr_t)type);
    if (!class) {
        class = classify(viewer, type);
        if (!irl_interrupted())
            irl_table_put(&irl_std_state(views)->classes, (uintptr_t)type, class);
    }
    return class->template ? class : NULL;
}

// With no @p member, it is the places of all the members that are in doubt.
static const char *unknown_layout(struct irl_viewer *viewer, const struct irl_std_class *class,
                                  const char *member)
{
    struct irl_fact fact = {.class_name = IRL_JOIN(viewer->arena, "std::", class->name),
                            .member = member,
                            .topic = "the members"};
    return irl_unknown_layout(viewer->stop, &fact);
}

bool irl_std_read(struct irl_viewer *viewer, const struct irl_value *value,
                  struct irl_std_object *ret)
{
    struct irl_std_class *class = value->node ? NULL : class_of(viewer, value->type);
    if (!class)
        return false;
    *ret = (struct irl_std_object){.class = class, .value = *value};
    if (class->missing) {
        ret->trouble = unknown_layout(viewer, class, class->missing);
        return true;
    }
    for (size_t i = 0; i < IRL_STD_MEMBERS; i++) {
        const struct irl_std_member *member = &class->members[i];
        if (!member->present || member->unread)
            continue;
        struct irl_value part = irl_std_member(ret, i, NULL);
        uint64_t size = member->type ? irl_type_strip(member->type)->size : 0;
        const char *trouble = irl_value_read(viewer->stop, &part, &ret->words[i],
                                             size && size < IRL_STD_WORD ? size : IRL_STD_WORD);
        ret->known[i] = !trouble;
        if (!ret->trouble && !member->optional)
            ret->trouble = trouble;
    }
    return true;
}

struct irl_value irl_std_member(const struct irl_std_object *object, size_t index,
                                struct irl_type *type)
{
    const struct irl_std_member *member = &object->class->members[index];
    return irl_value_part(&object->value, type ? type : member->type, member->offset);
}

uint64_t irl_std_address(const struct irl_std_object *object, size_t index)
{
    if (!irl_value_in_memory(&object->value))
        return 0;
    return object->value.place.address + object->class->members[index].offset;
}

const char *irl_std_unconstructed(struct irl_viewer *viewer, const struct irl_std_object *object)
{
    // A string's layout cannot differ from its ABI's, since the shared library has its code.
    if (object->class->assumed && object->class->template->family != IRL_STD_STRING)
        return unknown_layout(viewer, object->class, NULL);
    const char *name = object->class->name;
    name += irl_starts_with(name, "basic_") ? strlen("basic_") : strspn(name, "_");
    return irl_invalid(viewer->stop, "not a constructed %s",
                       strstr(name, "_iterator") ? "iterator" : name);
}

const char *irl_std_undescribed(struct irl_viewer *viewer, const struct irl_std_object *object)
{
    return irl_invalid(viewer->stop, "no debug info describes what this %s holds",
                       object->class->name);
}

uint64_t irl_std_word(struct irl_viewer *viewer, uint64_t address)
{
    uint64_t word;
    return irl_read_word(viewer->stop, address, &word) ? word : 0;
}

static void open_object(struct irl_viewer *viewer, struct irl_node *node,
                        const struct irl_std_object *object)
{
    const char *trouble =
        object->trouble ? object->trouble : object->class->template->open(viewer, node, object);
    if (irl_mentions_unknown_layout(trouble))
        return irl_open_unknown_layout(viewer, node, trouble);
    node->trouble = trouble ? trouble : node->trouble;
    node->viewed = true;
}

bool irl_std_open(struct irl_viewer *viewer, struct irl_node *node)
{
    struct irl_std_object object;
    if (!irl_std_read(viewer, &node->value, &object) || !object.class->template->open)
        return false;
    open_object(viewer, node, &object);
    return true;
}

const char *irl_std_show(struct irl_viewer *viewer, const struct irl_std_object *object,
                         struct irl_node **ret)
{
    struct irl_node *node =
        irl_open(viewer, &object->value); // which keeps the links it has followed
    if (node->custom || !node->viewed) {
        node = irl_node_copy(viewer, node);
        irl_node_reset(node);
        open_object(viewer, node, object);
    }
    *ret = node;
    return irl_mentions_unknown_layout(node->words) ? node->words : node->trouble;
}

// The members that a class adds to its base of the standard library.
static void own_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    IRL_EACH(field, &irl_type_layout(node->object.type)->fields)
        if (!irl_std_is_library_name(irl_type_canonical(field->owner)))
            IRL_PUSH(viewer->arena, into,
                     {.name = field->name,
                      .value = irl_value_field(viewer->stop, &node->object, field)});
}

static struct irl_entry base_element(struct irl_viewer *viewer, struct irl_node *node,
                                     uint64_t index)
{
    return irl_node_element(viewer, node->data, index);
}

static bool base_keys_repeat(const struct irl_node *node)
{
    const struct irl_node *base = node->data;
    return base->ops->keys_repeat && base->ops->keys_repeat(base);
}

void irl_std_open_derived(struct irl_viewer *viewer, struct irl_node *node)
{
    static const struct irl_node_ops ops = {
        .fields = own_fields, .element = base_element, .keys_repeat = base_keys_repeat};
    IRL_EACH(base, &irl_type_layout(node->object.type)->bases) {
        const struct irl_std_class *class = class_of(viewer, base->type);
        if (!class || !class->template->open)
            continue;
        struct irl_value part = irl_value_field(viewer->stop, &node->object, base);
        struct irl_node *inner = irl_open(viewer, &part);
        irl_rows added = {0};
        own_fields(viewer, node, &added);
        if (!added.count) {
            irl_node_forward(viewer, node, &part);
        } else if (irl_node_has_elements(inner) && !inner->via_pointer) {
            node->ops = &ops;
            node->data = inner;
            node->count = inner->count;
            node->keyed = inner->keyed;

            node->viewed = true;
        }
        return;
    }
}
