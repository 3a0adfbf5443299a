// A snapshot of LLVM's IR is the text of LLVM's own printer, since only that knows all of it. The
// text of a function has mere numbers for attributes and metadata, and one number may stand for
// something else after a pass. Those are uniqued, so their addresses count beside the text.
#include "passes.h"

enum { AVAILABLE_EXTERNALLY = 1 };

struct reading {
    struct irl_viewer *viewer;
    struct irl_snapshot *snapshot;
    const struct irl_ll_unit *unit;
    struct irl_buf text;
    size_t last_start; // of what was last added to that
};

static void give_up(struct reading *reading, const char *why)
{
    irl_snapshot_miss(reading->snapshot, "%s", why);
    reading->snapshot->is_cut = true;
}

// @return the text, or "".
static const char *add_text(struct reading *reading, const char *class_name, uint64_t object)
{
    const char *text = "";
    const char *failure =
        irl_ll_print(reading->viewer, reading->unit->library, class_name, object, &text);
    if (failure) {
        give_up(reading, failure);
        return "";
    }
    irl_buf_puts(&reading->text, reading->text.length ? "\n\n" : "");
    reading->last_start = reading->text.length;
    irl_buf_puts(&reading->text, text);
    return text;
}

// An entry for the function whose text has just been added.
static struct irl_ll_numbered *add_numbered(struct reading *reading)
{
    struct irl_snapshot *snapshot = reading->snapshot;
    if (!snapshot->data)
        snapshot->data = IRL_NEW(&snapshot->arena, irl_ll_numbered_list);
    irl_ll_numbered_list *list = snapshot->data;
    IRL_PUSH(&snapshot->arena, list, {reading->last_start});
    return &list->at[list->count - 1];
}

// In bare IR, only the end of the module's text tells what the numbers stand for.
static void add_definitions(struct reading *reading, uint64_t function)
{
    const char *text,
        *failure = irl_ll_print(reading->viewer, reading->unit->library, "Module",
                                irl_ll_bare_module_of(reading->viewer->stop, function), &text);
    if (failure)
        return irl_snapshot_miss(reading->snapshot, "%s", failure);
    const char *definitions = strstr(text, "\nattributes #");
    if (!definitions)
        definitions = strstr(text, "\n!");
    add_numbered(reading)->definitions =
        irl_arena_strdup(&reading->snapshot->arena, definitions ? definitions + 1 : "");
    irl_snapshot_add(reading->snapshot,
                     (struct irl_edge){"module", definitions ? irl_hash_text(definitions) : 0,
                                       .text = "attributes and metadata"});
}

static void add_function(struct reading *reading, uint64_t function)
{
    const char *text = add_text(reading, "Function", function);
    bool has_numbers = strpbrk(text, "#!");
    if (irl_ll_recovered(reading->unit->library)) {
        if (has_numbers)
            add_definitions(reading, function);
        return;
    }
    // Even with none, this takes the footprint by which the next pass may take the IR over.
    irl_ll_attachment_list attachments = {0};
    const char *trouble =
        irl_ll_function_attachments(reading->viewer, function, strchr(text, '!'), &attachments);
    if (!has_numbers)
        return;
    if (trouble)
        irl_snapshot_cut(reading->snapshot, trouble);
    struct irl_ll_numbered *numbered = add_numbered(reading);
    IRL_EACH(each, &attachments) {
        if (each->sort != LL_LOCATION)
            IRL_PUSH(&reading->snapshot->arena, &numbered->attachments, *each);
        struct irl_edge edge = {each->position ? "instructions" : "function", each->address,
                                .is_label = each->sort == LL_LOCATION, .position = each->position,
                                .text = each->sort == LL_ATTRIBUTES ? "attributes" : "metadata"};
        irl_snapshot_add(reading->snapshot, edge);
    }
}

// @return whether the function has machine code.
static bool add_machine_code(struct reading *reading, uint64_t function)
{
    uint64_t code = 0;
    const char *failure = irl_ll_machine_function(reading->viewer, reading->unit, function, &code);
    if (failure)
        give_up(reading, failure);
    else if (code)
        add_text(reading, "MachineFunction", code);
    return code;
}

static void add_machine_unit(struct reading *reading)
{
    uint64_t function = reading->unit->address;
    if (add_machine_code(reading, function) || !reading->unit->has_run ||
        reading->unit->machine_pass)
        return;
    struct irl_ll ll = irl_ll_reader_for(reading->viewer, function, irl_ll_is_value);
    if (irl_ll_get(&ll, function, LL_LINKAGE) != AVAILABLE_EXTERNALLY)
        give_up(reading, "the machine function cannot be found");
}

static void add_unit(struct reading *reading)
{
    const struct irl_ll_unit *unit = reading->unit;
    if (!unit->address)
        return give_up(reading, "what it runs on cannot be read");
    if (unit->kind == LL_MACHINE_UNIT)
        return add_machine_unit(reading);
    bool is_module = unit->kind == LL_MODULE_UNIT;
    if (is_module)
        add_text(reading, "Module", unit->address);
    if (is_module && !unit->machine_module)
        return;
    irl_addresses functions = irl_ll_unit_functions(reading->viewer, unit);
    IRL_EACH(function, &functions) {
        if (is_module)
            add_machine_code(reading, *function);
        else
            add_function(reading, *function);
    }
}

// An instruction is a line that is indented once.
static uint64_t count_instructions(const char *text)
{
    static const char *const others[] = {" ",   "]",           ";",        "fi#",
                                         "cp#", "%jump-table", "liveins:", "successors:"};
    uint64_t count = 0;
    while ((text = strstr(text, "\n  "))) {
        text += strlen("\n  ");
        size_t i = 0;
        while (i < IRL_COUNT(others) && (*text != *others[i] || !irl_starts_with(text, others[i])))
            i++;
        count += i == IRL_COUNT(others);
    }
    return count;
}

static void read_unit(struct irl_viewer *viewer, struct irl_snapshot *snapshot,
                      struct irl_snapshot_node *node)
{
    bool is_machine = snapshot->format == &irl_ll_machine_snapshots;
    struct reading reading = {viewer, snapshot, irl_ll_unit(viewer, node->address, is_machine)};
    node->kind = "IR";
    irl_snapshot_add(snapshot, (struct irl_edge){"text"});
    add_unit(&reading);
    const char *text = irl_arena_strdup(&snapshot->arena, irl_buf_text(&reading.text));
    snapshot->edges.at[0].text = text;
    snapshot->edges.at[0].value = irl_hash(0, text, reading.text.length);
    snapshot->size = count_instructions(text);
    irl_buf_deinit(&reading.text);
}

const char *irl_ll_snapshot_text(struct irl_viewer *viewer, const struct irl_snapshot *snapshot)
{
    (void)viewer;
    return snapshot->edges.at[0].text;
}

const struct irl_snapshot_format irl_ll_snapshots = {
    .read = read_unit,
    .explain = irl_ll_diff_definitions,
    .labels = "locations",
    .syntax = {.local_sigils = "%", .only_numbers = true, .bare_labels = true},
};

// Virtual registers and blocks keep their numbers.
const struct irl_snapshot_format irl_ll_machine_snapshots = {.read = read_unit};
