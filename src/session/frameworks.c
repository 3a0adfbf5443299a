// Which frameworks a module holds. Each is known by messages that its core cannot be built
// without.
#include "irlens/frameworks.h"

#include "passes.h"
#include "raised.h"
#include "rewrites.h"

#include <ctype.h>

/** Breakpoints that stand or fall with the first hook of a service. */
struct feature {
    const char *label;
    const struct irl_service *service;
};

struct framework {
    const char *name;
    const char *marks[2];          // texts that every copy has
    const char *pass_manager_mark; // and one that its pass manager has, or NULL
    const struct irl_hook *pass_hook;
    const char *(*version)(const struct irl_module *module);
    const char *(*assertions)(const struct irl_module *module);
    struct feature features[5]; // up to one with no label
};

// ---- Versions and assertions ----

// Three parts or more, as in 24.0.0git or 0.21.dev0, and nothing after them.
static bool is_version(const char *text)
{
    unsigned dots = 0;
    if (!isdigit((unsigned char)*text))
        return false;
    for (; isalnum((unsigned char)*text) || (*text && strchr(".+-", *text)); text++)
        dots += *text == '.';
    return !*text && dots >= 2;
}

enum { NAME_LENGTH = 4 }; // of "LLVM" and "MLIR"

static bool is_name_and_version(const char *text)
{
    return is_version(text + NAME_LENGTH);
}

// The writers of bitcode and of bytecode name their producer so. MLIR has the version of LLVM.
static const char *llvm_version(const struct irl_module *module)
{
    const char *producer = irl_module_find_text(module, "MLIR", is_name_and_version);
    if (!producer)
        producer = irl_module_find_text(module, "LLVM", is_name_and_version);
    if (producer)
        return producer + NAME_LENGTH;
    static const char banner[] = "LLVM version ";
    const char *said = irl_module_find_text(module, banner, NULL);
    return said && is_version(said + strlen(banner)) ? said + strlen(banner) : NULL;
}

// Libraries that are linked in have versions too, but TVM's is alone with two digits after its
// zero.
static bool is_tvm_version(const char *text)
{
    return !text[-1] && is_version(text) && strspn(text + 2, "0123456789") == 2 && text[2] != '0';
}

static const char *tvm_version(const struct irl_module *module)
{
    return irl_module_find_text(module, "0.", is_tvm_version);
}

// The symbol that tells of assertions may have been dropped by the linker. Their texts have not.
static const char *llvm_assertions(const struct irl_module *module)
{
    return irl_module_find_text(module, "isa<> used on a null pointer", NULL) ? "on" : "off";
}

static const char *tvm_assertions(const struct irl_module *module)
{
    (void)module;
    return "always on"; // no build leaves out ICHECK
}

static const struct framework frameworks[] = {
    {.name = "TVM",
     .marks = {"Invalid config option '", "transform.PassContext"},
     .pass_manager_mark = "Invalid config option '",
     .pass_hook = &irl_tvm_pass_begins,
     .version = tvm_version,
     .assertions = tvm_assertions,
     .features = {{"tvm_error", &irl_tvm_error_service}}},
    {.name = "MLIR",
     .marks = {"<<UNKNOWN SSA VALUE>>", "builtin.module"},
     .pass_manager_mark = "trying to schedule a pass on an",
     .pass_hook = &irl_mlir_pass_runs,
     .version = llvm_version,
     .assertions = llvm_assertions,
     .features = {{"op:", &irl_op_service},
                  {"pattern:", &irl_pattern_service},
                  {"lines of .mlir files", &irl_ir_line_service},
                  {"mlir_error", &irl_mlir_error_service}}},
    {.name = "LLVM",
     .marks = {"LLVM ERROR: ", "LLVM ERROR: out of memory"},
     .version = llvm_version,
     .assertions = llvm_assertions,
     .features = {{"llvm_fatal", &irl_llvm_fatal_service}}},
};

// ---- Hooks ----

static bool has_hook(struct irl_module *module, const struct irl_hook *hook)
{
    size_t count;
    const struct irl_symbol *symbols = irl_module_symbols(module, &count);
    for (size_t i = 0; i < count; i++)
        if (irl_hook_fits(hook, &symbols[i]))
            return true;
    return false;
}

// A framework may be split over several libraries.
static bool any_has_hook(struct irl_modules *modules, const struct irl_hook *hook)
{
    IRL_EACH(module, &modules->loaded)
        if (has_hook(*module, hook))
            return true;
    return false;
}

static void add_hook(struct irl_arena *arena, struct irl_framework_copy *copy, const char *label,
                     bool can_be_placed)
{
    irl_strings *list = can_be_placed ? &copy->hooked : &copy->unhooked;
    IRL_PUSH(arena, list, label);
}

static struct irl_module *pass_manager_of(const struct framework *framework,
                                          struct irl_modules *modules, struct irl_module *core)
{
    const char *mark = framework->pass_manager_mark;
    if (!mark)
        return NULL;
    if (irl_module_find_text(core, mark, NULL))
        return core;
    IRL_EACH(module, &modules->loaded)
        if (irl_module_find_text(*module, mark, NULL))
            return *module;
    return NULL;
}

static struct irl_framework_copy examine(struct irl_arena *arena, const struct framework *framework,
                                         struct irl_modules *modules, struct irl_module *module)
{
    struct irl_framework_copy copy = {framework->name, module,
                                      irl_arena_strdup(arena, framework->version(module)),
                                      framework->assertions(module)};
    struct irl_module *pass_manager = pass_manager_of(framework, modules, module);
    if (pass_manager) {
        copy.hides_passes = !has_hook(pass_manager, framework->pass_hook);
        add_hook(arena, &copy, "pass:", !copy.hides_passes);
        add_hook(arena, &copy, "after-pass:", !copy.hides_passes);
    }
    for (const struct feature *feature = framework->features; feature->label; feature++) {
        const struct irl_hook *hook = feature->service->hooks[0];
        add_hook(arena, &copy, feature->label,
                 has_hook(module, hook) || any_has_hook(modules, hook));
    }
    return copy;
}

irl_framework_copies irl_find_frameworks(struct irl_arena *arena, struct irl_modules *modules)
{
    irl_framework_copies copies = {0};
    for (size_t i = 0; i < IRL_COUNT(frameworks); i++)
        IRL_EACH(module, &modules->loaded)
            if (irl_module_find_text(*module, frameworks[i].marks[0], NULL) &&
                irl_module_find_text(*module, frameworks[i].marks[1], NULL))
                IRL_PUSH(arena, &copies, examine(arena, &frameworks[i], modules, *module));
    return copies;
}
