// The IR of a stripped library is *bare*: no constructor can be found that would show its layout.
// irlens follows only the links between modules, functions and blocks, each of which is checked,
// and leaves the rest to LLVM's own printer.
#include "passes.h"

enum {
    WORD = 8,
    GLOBAL_PARENT = 40, // GlobalValue::Parent
    FUNCTION_LINKS = 56,
    BLOCK_SIZE = 88,
    MODULE_FUNCTIONS = 24, // after its context and its variables
    ENTRY_KEY = 16,        // a name follows its length and its value
    NAME_LIMIT = 4096,
    FUNCTION_LIMIT = 1 << 22,
};

// A module starts with its context, and so does a type. A value has its type in one of two words.
uint64_t irl_ll_bare_module_of(struct irl_stop *stop, uint64_t function)
{
    uint64_t module = irl_ll_peek(stop, function + GLOBAL_PARENT);
    uint64_t context = irl_ll_peek(stop, module);
    for (uint64_t at = function; context && at <= function + WORD; at += WORD)
        if (irl_ll_peek(stop, irl_ll_peek(stop, at)) == context && irl_ll_peek(stop, at) != module)
            return module;
    return 0;
}

// A block ends with its parent.
uint64_t irl_ll_bare_function_of(struct irl_stop *stop, uint64_t block)
{
    for (uint64_t at = block + GLOBAL_PARENT; block && at < block + BLOCK_SIZE; at += WORD)
        if (irl_ll_bare_module_of(stop, irl_ll_peek(stop, at)))
            return irl_ll_peek(stop, at);
    return 0;
}

bool irl_ll_bare_functions(struct irl_viewer *viewer, uint64_t module, irl_addresses *into)
{
    struct irl_stop *stop = viewer->stop;
    uint64_t head = module + MODULE_FUNCTIONS, link = irl_ll_peek(stop, head + IRL_LL_NEXT);
    for (size_t i = 0; link != head; link = irl_ll_peek(stop, link + IRL_LL_NEXT), i++) {
        if (!module || i == FUNCTION_LIMIT ||
            irl_ll_bare_module_of(stop, link - FUNCTION_LINKS) != module)
            return false;
        IRL_PUSH(viewer->arena, into, link - FUNCTION_LINKS);
    }
    return true;
}

// One of the candidates is Value::getName(): the entry that it finds leads back to the value.
const char *irl_ll_bare_name(struct irl_viewer *viewer, struct irl_module *library, uint64_t value)
{
    struct irl_stop *stop = viewer->stop;
    irl_addresses *getters = &irl_ll_recovered(library)->name_getters;
    IRL_EACH(getter, getters) {
        struct irl_emulated_call call = {library->bias + *getter, {value}};
        uint64_t entry = irl_emulate(stop, &call) ? 0 : call.results[0] - ENTRY_KEY;
        if (!entry || irl_ll_peek(stop, entry + WORD) != value ||
            irl_ll_peek(stop, entry) != call.results[1])
            continue;
        getters->at[0] = *getter;
        getters->count = 1;
        return irl_read_bytes(stop, call.results[0], IRL_MIN(call.results[1], NAME_LIMIT));
    }
    return NULL;
}

const char *irl_ll_bare_operand_text(struct irl_viewer *viewer, struct irl_module *library,
                                     uint64_t value)
{
    const char *name = irl_ll_bare_name(viewer, library, value);
    if (!name)
        return "(unnamed)";
    IRL_AUTO_BUF text = {0};
    irl_buf_puts(&text, irl_ll_bare_module_of(viewer->stop, value) ? "@" : "%");
    irl_buf_add_escaped(&text, name, strlen(name));
    return irl_arena_strdup(viewer->arena, text.data);
}

// ---- As a value, it is a text with no rows ----

static void print(struct irl_printer *printer, struct irl_node *node)
{
    struct irl_viewer *viewer = irl_printer_viewer(printer);
    struct irl_module *library = node->data;
    if (!irl_printer_style(printer)->whole) {
        bool is_module = irl_equal(node->key, "Module");
        return irl_print(printer, is_module
                                      ? "module"
                                      : irl_ll_bare_operand_text(viewer, library, node->identity));
    }
    const char *text;
    const char *failure =
        irl_ll_interpret_printer(viewer, library, node->key, node->identity, &text);
    irl_print(printer, failure ? IRL_JOIN(viewer->arena, "<", failure, ">") : text);
}

struct irl_value irl_ll_bare_value(struct irl_viewer *viewer, struct irl_module *library,
                                   const char *class_name, uint64_t object)
{
    static const struct irl_node_ops ops = {.print = print, .language = "ll", .copies_whole = true};
    if (!object)
        return irl_value_trouble(viewer->stop, irl_null);
    return irl_node_value(
        viewer, (struct irl_node){.ops = &ops,
                                  .data = library,
                                  .framework = irl_framework_of_name(viewer->views, "llvm::Module"),
                                  .key = class_name,
                                  .type_name = IRL_JOIN(viewer->arena, "llvm::", class_name),
                                  .identity = object});
}
