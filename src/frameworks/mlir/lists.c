// Lists of MLIR's objects, and of named attributes.
#include "nodes.h"

struct irl_error *irl_mlir_method(struct irl_view_host *host, struct irl_node *node,
                                  const struct irl_call *call, struct irl_value *ret)
{
    return irl_mlir_of(host->viewer)->tables->method(host, node, call, ret);
}

struct irl_mlir_run irl_mlir_pointers(enum irl_mlir_what what, struct irl_mlir_span span)
{
    return (struct irl_mlir_run){what, span.count, span.start, IRL_MLIR_WORD, .indirect = true};
}

struct irl_mlir_run irl_mlir_listed(enum irl_mlir_what what, const struct irl_mlir_list *list)
{
    return (struct irl_mlir_run){what, list->items.count, .known = list->items.at,
                                 .trouble = list->trouble};
}

struct irl_mlir_run irl_mlir_uses(struct irl_mlir *mlir, enum irl_mlir_what what,
                                  struct irl_mlir_span uses)
{
    return (struct irl_mlir_run){what, uses.count, uses.start + irl_mlir_offset(mlir, USE_VALUE),
                                 irl_mlir_offset(mlir, USE_SIZE), .indirect = true};
}

struct irl_mlir_run irl_mlir_users(struct irl_mlir *mlir, struct irl_mlir_list uses)
{
    struct irl_mlir_list owners = irl_mlir_owners(mlir, uses);
    return irl_mlir_listed(WHAT_OP, &owners);
}

uint64_t irl_mlir_run_address(struct irl_mlir *mlir, const struct irl_mlir_run *run, uint64_t index)
{
    uint64_t address = run->start + index * run->stride;
    if (run->known)
        address = run->known[index];
    else if (run->results_of)
        address = irl_mlir_result(mlir, run->results_of, run->start + index);
    return run->indirect ? irl_mlir_word(mlir, address) : address;
}

struct irl_value irl_mlir_run_element(struct irl_mlir *mlir, const struct irl_mlir_run *run,
                                      uint64_t index)
{
    uint64_t address = irl_mlir_run_address(mlir, run, index);
    if (!run->as_types || run->what != WHAT_VALUE)
        return irl_mlir_make(mlir, run->what, address);
    struct irl_mlir_value value;
    const char *trouble = irl_mlir_read_value(mlir, address, &value);
    if (trouble)
        return irl_value_trouble(mlir->stop, trouble);
    return irl_mlir_make(mlir, WHAT_TYPE, value.type);
}

struct irl_entry irl_mlir_run_entry(struct irl_viewer *viewer, struct irl_node *node,
                                    uint64_t index)
{
    return (struct irl_entry){.value =
                                  irl_mlir_run_element(irl_mlir_of(viewer), node->data, index)};
}

static bool run_member(struct irl_viewer *viewer, struct irl_node *node, const char *name,
                       struct irl_value *ret)
{
    struct irl_mlir_run run = *(struct irl_mlir_run *)node->data;
    if (run.what != WHAT_VALUE || run.as_types ||
        !(irl_equal(name, "types") || irl_equal(name, "type")))
        return false;
    run.as_types = true;
    *ret = irl_mlir_run_value(irl_mlir_of(viewer), run);
    return true;
}

void irl_mlir_set_run(struct irl_mlir *mlir, struct irl_node *node, struct irl_mlir_run run)
{
    static const struct irl_node_ops ops = {
        .member = run_member, .element = irl_mlir_run_entry, .method = irl_mlir_method};
    node->ops = &ops;
    node->data = irl_arena_copy(mlir->arena, &run, sizeof run);
    node->count = run.count;
    if (run.trouble && (!run.count || irl_mentions_unknown_layout(run.trouble)))
        node->trouble = run.trouble;
    else if (run.trouble)
        node->note = "the list is broken after these elements";
    if (run.stride &&
        !irl_mlir_span_is_readable(mlir, (struct irl_mlir_span){run.start, run.count > 0}, 1))
        node->trouble = irl_unreadable(mlir->stop, run.start);
    else if (run.count > UINT32_MAX ||
             (run.stride && run.count &&
              !irl_is_readable(mlir->stop, run.start + (run.count - 1) * run.stride)))
        node->trouble = irl_invalid(mlir->stop, "a size of %" PRId64, (int64_t)run.count);
}

struct irl_value irl_mlir_run_value(struct irl_mlir *mlir, struct irl_mlir_run run)
{
    struct irl_node node = {0};
    irl_mlir_set_run(mlir, &node, run);
    return irl_node_value(mlir->viewer, node);
}

static struct irl_value value_of(struct irl_mlir *mlir, const struct irl_mlir_entry *entry)
{
    if (!entry->text)
        return irl_mlir_make(mlir, WHAT_ATTRIBUTE, entry->attribute);
    if (!entry->native.type)
        return irl_words(mlir->viewer, entry->text);
    struct irl_value value = irl_node_value(mlir->viewer, *irl_open(mlir->viewer, &entry->native));
    value.node->words = entry->text;
    value.node->viewed = false;
    return value;
}

struct irl_entry irl_mlir_entry_at(struct irl_mlir *mlir, const irl_mlir_entries *entries,
                                   uint64_t index)
{
    return (struct irl_entry){irl_value_text(mlir->stop, entries->at[index].name),
                              value_of(mlir, &entries->at[index])};
}

bool irl_mlir_find_entry(struct irl_mlir *mlir, const irl_mlir_entries *entries, const char *name,
                         struct irl_value *ret)
{
    IRL_EACH(entry, entries)
        if (irl_equal(entry->name, name)) {
            *ret = value_of(mlir, entry);
            return true;
        }
    return false;
}

static struct irl_entry entry_element(struct irl_viewer *viewer, struct irl_node *node,
                                      uint64_t index)
{
    return irl_mlir_entry_at(irl_mlir_of(viewer), node->data, index);
}

static bool entry_member(struct irl_viewer *viewer, struct irl_node *node, const char *name,
                         struct irl_value *ret)
{
    return irl_mlir_find_entry(irl_mlir_of(viewer), node->data, name, ret);
}

static void write_entries(struct irl_mlir_text *text, uint64_t address, const void *data)
{
    (void)address;
    const irl_mlir_entries *entries = data;
    if (text->own_row && !text->whole)
        IRL_MLIR_PUTF(text, "size=%zu ", entries->count);
    irl_mlir_put(text, "{");
    irl_mlir_put_entries(text, entries);
    irl_mlir_put(text, "}");
}

static void print_entries(struct irl_printer *printer, struct irl_node *node)
{
    irl_mlir_print(printer, write_entries, 0, node->data);
}

void irl_mlir_set_entries(struct irl_mlir *mlir, struct irl_node *node, irl_mlir_entries entries)
{
    static const struct irl_node_ops ops = {.print = print_entries,
                                            .member = entry_member,
                                            .element = entry_element,
                                            .method = irl_mlir_method};
    node->ops = &ops;
    node->data = irl_arena_copy(mlir->arena, &entries, sizeof entries);
    node->count = entries.count;
    node->keyed = true;
}

struct irl_value irl_mlir_entries_value(struct irl_mlir *mlir, irl_mlir_entries entries)
{
    struct irl_node node = {0};
    irl_mlir_set_entries(mlir, &node, entries);
    return irl_node_value(mlir->viewer, node);
}

struct irl_value irl_mlir_dim(struct irl_mlir *mlir, uint64_t address)
{
    struct irl_value number = irl_value_at(irl_type_builtin(mlir->stop->modules, IRL_I64), address);
    if ((int64_t)irl_mlir_word(mlir, address) == INT64_MIN)
        return irl_node_value(mlir->viewer, (struct irl_node){.number = number, .words = "?"});
    return number;
}

static struct irl_entry dim_element(struct irl_viewer *viewer, struct irl_node *node,
                                    uint64_t index)
{
    const struct irl_mlir_run *run = node->data;
    return (struct irl_entry){
        .value = irl_mlir_dim(irl_mlir_of(viewer), run->start + index * run->stride)};
}

struct irl_value irl_mlir_dims(struct irl_mlir *mlir, struct irl_mlir_span dims)
{
    static const struct irl_node_ops ops = {.element = dim_element, .method = irl_mlir_method};
    struct irl_value value = irl_mlir_run_value(mlir, irl_mlir_pointers(WHAT_NOTHING, dims));
    value.node->ops = &ops;
    return value;
}
