// Nodes as rows: their names, their paths, and ranges for long lists.
#include "irlens/ir_source.h"
#include "numbers.h"

enum { PAGING_FIELD_LIMIT = 1000, RANGE = 100, NAME_SEARCH_LIMIT = 100000 };

// The path to which a child's own step is added. Only a path from outside needs to be parsed.
static const char *stem_of(struct irl_viewer *viewer, const struct irl_node *node,
                           const struct irl_row *row)
{
    const char *path = irl_forward_path(viewer, row), *bracket = strrchr(path, '[');
    if (irl_slice_of(node) && irl_ends_with(path, "]") && bracket && strstr(bracket, ".."))
        return irl_arena_strndup(viewer->arena, path, bracket - path);
    if (row->is_postfix || irl_expr_is_path(path))
        return path;
    return IRL_JOIN(viewer->arena, "(", path, ")");
}

static const char *element_stem(struct irl_viewer *viewer, const struct irl_node *node,
                                const struct irl_row *row)
{
    const char *stem = stem_of(viewer, node, row);
    return node->via_pointer && !node->key ? irl_arena_format(viewer->arena, "(*%s)", stem) : stem;
}

// Whether the @p text of a key gives the key again in an expression.
static bool is_literal(struct irl_viewer *viewer, const struct irl_value *value, const char *text)
{
    if (irl_is_bare_number(viewer, value))
        return irl_value_kind(value) == IRL_TYPE_INT && *text != '<';
    const struct irl_node *key = irl_open(viewer, value);
    if (key->ops->is_literal)
        return !strstr(text, IRL_ELLIPSIS);
    if (key->trouble || key->labelled)
        return false;
    if (key->string)
        return !key->string->unquoted && !strstr(text, IRL_ELLIPSIS) && !strstr(text, "\\x");
    return key->number.type && irl_value_kind(&key->number) == IRL_TYPE_INT;
}

// What the rows of one container's elements share.
struct listing {
    const char *stem;
    bool by_position; // `[]` would not find them
    struct irl_table taken;
};

// A key that is a string or an integer is written out. Any other is named by its text, and found by
// position.
static struct irl_row entry_row(struct irl_viewer *viewer, struct listing *listing,
                                const struct irl_entry *entry, uint64_t position)
{
    struct irl_arena *arena = viewer->arena;
    struct irl_row row = {.value = entry->value, .is_postfix = true};
    bool is_subscript = !listing->by_position;
    if (entry->key.type) {
        const char *text = irl_summary(viewer, &entry->key, (struct irl_style){0});
        const char *wanted = IRL_JOIN(arena, "[", text, "]");
        row.name = irl_unique_name(arena, &listing->taken, wanted);
        is_subscript = is_subscript && row.name == wanted && is_literal(viewer, &entry->key, text);
    } else {
        row.name = irl_arena_format(arena, "[%" PRIu64 "]", position);
    }
    if (is_subscript)
        row.path = IRL_JOIN(arena, listing->stem, row.name);
    else
        row.path = irl_arena_format(arena, "%s[#%" PRIu64 "]", listing->stem, position);
    return row;
}

static const char *key_text(struct irl_viewer *viewer, struct irl_node *node, uint64_t index)
{
    struct irl_entry entry = irl_node_element(viewer, node, index);
    return entry.key.type ? irl_summary(viewer, &entry.key, (struct irl_style){0}) : NULL;
}

// Counts the entries before `first` that have its key, so that a name does not depend on the page.
static void take_earlier_keys(struct irl_viewer *viewer, struct irl_node *node, uint64_t first,
                              struct irl_table *taken)
{
    const struct irl_slice *slice = irl_slice_of(node);
    if (slice) {
        first += slice->first_index;
        node = slice->whole;
    }
    if (!node->ops->keys_repeat || !node->ops->keys_repeat(node) || first >= node->count)
        return;
    const char *text = key_text(viewer, node, first);
    // Equal keys are side by side, so steps that double and then halve find the first of them.
    size_t earlier = 0, step = 1;
    while (text && step <= first && irl_equal(text, key_text(viewer, node, first - step)))
        step *= 2;
    for (step /= 2; step; step /= 2)
        if (earlier + step <= first &&
            irl_equal(text, key_text(viewer, node, first - earlier - step)))
            earlier += step;
    if (earlier)
        irl_table_put(taken, irl_hash_text(irl_arena_format(viewer->arena, "[%s]", text)),
                      irl_arena_copy(viewer->arena, &earlier, sizeof earlier));
}

void irl_element_rows(struct irl_viewer *viewer, const struct irl_row *parent, uint64_t first,
                      uint64_t count, irl_rows *into)
{
    struct irl_node *node = irl_open(viewer, &parent->value);
    if (!irl_node_has_elements(node))
        return;
    struct listing listing = {element_stem(viewer, node, parent)};
    if (node->keyed)
        take_earlier_keys(viewer, node, first, &listing.taken);
    // A class's own `[]` may count from 1, or take another kind of key.
    struct irl_view_host host = irl_host_for(viewer, NULL, NULL);
    listing.by_position = irl_expr_has_own_subscript(&host.host, &irl_node_object(node)->value);
    size_t before = into->count;
    for (uint64_t i = first; i < node->count && i - first < count && !irl_interrupted(); i++) {
        if (node->ops->row) {
            IRL_PUSH(viewer->arena, into, node->ops->row(viewer, node, i));
            continue;
        }
        struct irl_entry entry = irl_node_element(viewer, node, i);
        IRL_PUSH(viewer->arena, into,
                 entry_row(viewer, &listing, &entry, irl_first_index(node) + i));
    }
    irl_table_deinit(&listing.taken);
    irl_link_rows(viewer, parent, into, before);
}

// In C++ the name may mean another member: one of the static type, which the real class or a view
// hides. The row is then `x["name"]`.
static bool is_member_path(struct irl_viewer *viewer, const struct irl_row *parent,
                           struct irl_node *node, const struct irl_row *row)
{
    const struct irl_node *object = irl_node_object(node);
    bool is_plain = !object->viewed && object->object.type == object->value.type;
    if (!irl_expr_is_name(row->name) || is_plain)
        return irl_expr_is_name(row->name);
    struct irl_view_host host = irl_host_for(viewer, NULL, NULL);
    return irl_expr_member_is(&host.host, &parent->value, irl_equal(parent->path, "this"),
                              row->name, &row->value);
}

static void add_field_rows(struct irl_viewer *viewer, const struct irl_row *parent,
                           struct irl_node *node, irl_rows *into)
{
    const irl_rows *fields = irl_node_fields(viewer, node);
    if (!fields->count)
        return;
    const char *stem = stem_of(viewer, node, parent);
    IRL_EACH(field, fields) {
        struct irl_row row = *field;
        row.is_postfix |= !row.path;
        if (!row.path && is_member_path(viewer, parent, node, &row)) {
            row.path = IRL_JOIN(viewer->arena, stem, node->via_pointer ? "->" : ".", row.name);
        } else if (!row.path) {
            IRL_AUTO_BUF quoted = {0};
            irl_buf_add_escaped(&quoted, row.name, strlen(row.name));
            row.path = irl_arena_format(viewer->arena, "%s[\"%s\"]", stem, irl_buf_text(&quoted));
        }
        IRL_PUSH(viewer->arena, into, row);
    }
}

struct irl_row irl_row_at(struct irl_viewer *viewer, const struct irl_row *parent,
                          uint64_t position)
{
    irl_rows rows = {0};
    add_field_rows(viewer, parent, irl_open(viewer, &parent->value), &rows);
    size_t fields = rows.count;
    if (position >= fields)
        irl_element_rows(viewer, parent, position - fields, 1, &rows);
    return IRL_MIN(position, fields) < rows.count ? rows.at[IRL_MIN(position, fields)] : *parent;
}

static void add_closing_rows(struct irl_viewer *viewer, const struct irl_row *parent,
                             struct irl_node *node, irl_rows *into)
{
    const char *path = irl_forward_path(viewer, parent), *note = irl_node_note(node);
    struct irl_value origin;
    if (viewer->ir && viewer->ir->has_origin(viewer, node) &&
        irl_succeeded(viewer->ir->origin(viewer, node, &origin)))
        IRL_PUSH(viewer->arena, into,
                 {"origin", IRL_JOIN(viewer->arena, "$origin(", path, ")"), origin, .back = true,
                  .is_postfix = true});
    if (note)
        IRL_PUSH(viewer->arena, into,
                 {"[note]", irl_arena_format(viewer->arena, "$note(%s)", path),
                  irl_words(viewer, note)});
    struct irl_value raw = parent->value;
    raw.raw = true;
    raw.is_ancestor = false;
    if (node->viewed)
        IRL_PUSH(viewer->arena, into,
                 {"[raw]", IRL_JOIN(viewer->arena, "$raw(", path, ")"), raw, .is_postfix = true});
}

// Adds `total` children as ranges, of the smallest power of RANGE that needs at most `room` rows.
static void add_ranges(struct irl_viewer *viewer, struct irl_node *node, const char *stem,
                       uint64_t total, uint64_t room, irl_rows *into)
{
    uint64_t step = RANGE;
    while ((total + step - 1) / step > room)
        step *= RANGE;
    for (uint64_t first = irl_first_index(node); first < irl_first_index(node) + total;
         first += step) {
        uint64_t last = IRL_MIN(first + step, irl_first_index(node) + total) - 1;
        struct irl_row row = {
            .name = irl_arena_format(viewer->arena, "[%" PRIu64 "..%" PRIu64 "]", first, last)};
        row.path = irl_arena_format(viewer->arena, "%s%s", stem, row.name);
        if (irl_succeeded(irl_slice(viewer, node, first, last, &row.value)))
            IRL_PUSH(viewer->arena, into, row);
    }
}

void irl_named_rows(struct irl_viewer *viewer, const struct irl_row *parent, irl_rows *into)
{
    struct irl_node *node = irl_open(viewer, &parent->value);
    size_t count = irl_node_fields(viewer, node)->count, before = into->count;
    size_t closing = node->viewed + (irl_node_note(node) != NULL);
    size_t room = viewer->paging ? PAGING_FIELD_LIMIT : IRL_ROW_LIMIT - closing;
    if (count > room && !irl_node_has_elements(node))
        add_ranges(viewer, node, stem_of(viewer, node, parent), count, room, into);
    else
        add_field_rows(viewer, parent, node, into);
    irl_link_rows(viewer, parent, into, before);
    add_closing_rows(viewer, parent, node, into);
}

void irl_page_rows(struct irl_viewer *viewer, const struct irl_row *parent, uint64_t first,
                   uint64_t count, irl_rows *into)
{
    uint64_t elements = irl_element_count(viewer, &parent->value),
             left = elements - IRL_MIN(first, elements);
    if (left)
        irl_element_rows(viewer, parent, first, count, into);
    irl_rows named = {0};
    if (count > left)
        irl_named_rows(viewer, parent, &named);
    for (uint64_t i = first - IRL_MIN(first, elements); i < named.count && left++ < count; i++)
        IRL_PUSH(viewer->arena, into, named.at[i]);
}

void irl_child_rows(struct irl_viewer *viewer, const struct irl_row *parent, irl_rows *into)
{
    struct irl_node *node = irl_open(viewer, &parent->value);
    IRL_PASSING_ROWS(named);
    irl_named_rows(viewer, parent, &named);
    uint64_t room = IRL_ROW_LIMIT - IRL_MIN(named.count, IRL_ROW_LIMIT - RANGE);
    size_t before = into->count;
    if (irl_node_has_elements(node) && node->count > room) {
        add_ranges(viewer, node, element_stem(viewer, node, parent), node->count, room, into);
        irl_link_rows(viewer, parent, into, before);
    } else {
        irl_element_rows(viewer, parent, 0, room, into);
    }
    IRL_EACH(row, &named)
        IRL_PUSH(viewer->arena, into, *row);
}

struct irl_error *irl_child_named(struct irl_viewer *viewer, const struct irl_row *parent,
                                  const char *name, struct irl_row *ret)
{
    struct irl_node *node = irl_open(viewer, &parent->value);
    irl_rows rows = {0};
    add_field_rows(viewer, parent, node, &rows);
    add_closing_rows(viewer, parent, node, &rows);
    if (node->keyed || node->ops->row)
        irl_element_rows(viewer, parent, 0, NAME_SEARCH_LIMIT, &rows);
    else if (name[0] == '[')
        irl_element_rows(viewer, parent, strtoull(name + 1, NULL, 10) - irl_first_index(node), 1,
                         &rows);
    IRL_EACH(row, &rows)
        if (irl_equal(row->name, name)) {
            *ret = *row;
            return NULL;
        }
    return irl_fail("%s has no row called %s", parent->name, name);
}

uint64_t irl_element_count(struct irl_viewer *viewer, const struct irl_value *value)
{
    const struct irl_node *node = irl_open(viewer, value);
    return irl_node_has_elements(node) ? node->count : 0;
}
