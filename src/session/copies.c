// Which frameworks a module holds. Each is known by messages that its core cannot be built
// without.
#include "irlens/copies.h"

#include "hooks.h"
#include "irlens/script_frames.h"

static bool has_hook(struct irl_module *module, const struct irl_hook *hook)
{
    IRL_AUTO_ARENA arena = {0};
    return irl_hook_symbols_in(&arena, hook, module).count ||
           irl_hook_recover(&arena, NULL, hook, module).count;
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

static struct irl_module *module_with(const char *mark, struct irl_module *likeliest)
{
    if (irl_module_find_text(likeliest, mark, NULL))
        return likeliest;
    IRL_EACH(module, &likeliest->owner->loaded)
        if (irl_module_find_text(*module, mark, NULL))
            return *module;
    return NULL;
}

// Its breakpoints stand or fall with its first hook.
static void add_service(struct irl_arena *arena, struct irl_framework_copy *copy, const char *label,
                        const struct irl_service *service)
{
    const struct irl_hook *hook = service->hooks[0];
    add_hook(arena, copy, label,
             has_hook(copy->module, hook) || any_has_hook(copy->module->owner, hook));
}

static struct irl_framework_copy
examine(struct irl_arena *arena, const struct irl_framework *framework, struct irl_module *module)
{
    struct irl_framework_copy copy = {framework, module, .assertions = "unknown"};
    if (framework->version)
        copy.version = irl_arena_strdup(arena, framework->version(module));
    if (framework->assertions)
        copy.assertions = framework->assertions(module);
    const struct irl_pass_manager *manager = framework->pass_manager;
    struct irl_module *home = manager && manager->mark ? module_with(manager->mark, module) : NULL;
    if (home) {
        copy.hides_passes = !has_hook(home, manager->begin_hooks[0]);
        add_hook(arena, &copy, "pass:", !copy.hides_passes);
        add_hook(arena, &copy, "after-pass:", !copy.hides_passes);
    } else if (manager && manager->prefix) {
        // A compiler is of use without its back end's passes, so their lack is no problem.
        bool is_hooked = has_hook(module, manager->begin_hooks[0]);
        add_hook(arena, &copy, IRL_JOIN(arena, "pass:", manager->prefix), is_hooked);
        add_hook(arena, &copy, IRL_JOIN(arena, "after-pass:", manager->prefix), is_hooked);
    }
    for (const struct irl_service *const *each = framework->services; each && *each; each++)
        if ((*each)->label)
            add_service(arena, &copy, (*each)->label, *each);
    for (const struct irl_exception_filter *each = framework->filters; each && each->name; each++)
        if (each->service)
            add_service(arena, &copy, each->name, each->service);
    return copy;
}

static bool holds(const struct irl_module *module, const struct irl_framework *framework)
{
    for (size_t i = 0; i < IRL_COUNT(framework->marks); i++)
        if (framework->marks[i] && !irl_module_find_text(module, framework->marks[i], NULL))
            return false;
    return framework->marks[0] != NULL;
}

irl_framework_copies irl_find_frameworks(struct irl_arena *arena,
                                         const struct irl_frameworks *frameworks,
                                         struct irl_modules *modules)
{
    irl_framework_copies copies = {0};
    IRL_EACH_FRAMEWORK(framework, frameworks)
        IRL_EACH(module, &modules->loaded)
            if (holds(*module, framework))
                IRL_PUSH(arena, &copies, examine(arena, framework, *module));
    return copies;
}

// Most of a large file is code, so the constants alone are searched where they can be told apart.
static bool has_constant(const struct irl_module *module, const char *text)
{
    size_t size;
    const char *constants = irl_module_constants(module, &size);
    if (constants)
        return memmem(constants, size, text, strlen(text)) != NULL;
    return irl_module_find_text(module, text, NULL) != NULL;
}

bool irl_find_hidden_passes(const struct irl_frameworks *frameworks, struct irl_modules *modules,
                            struct irl_framework_copy *ret)
{
    IRL_EACH_FRAMEWORK(framework, frameworks) {
        const struct irl_pass_manager *manager = framework->pass_manager;
        IRL_EACH(module, &modules->loaded) {
            if (!manager || !manager->mark || !has_constant(*module, manager->mark) ||
                has_hook(*module, manager->begin_hooks[0]))
                continue;
            // The mark alone may be in any program that speaks of the framework.
            IRL_EACH(core, &modules->loaded)
                if (holds(*core, framework) && module_with(manager->mark, *core) == *module) {
                    *ret = (struct irl_framework_copy){framework, *core, .hides_passes = true};
                    return true;
                }
        }
    }
    return false;
}

bool irl_is_interpreter(const struct irl_frameworks *frameworks,
                        const struct irl_module *executable)
{
    IRL_EACH_FRAMEWORK(framework, frameworks) {
        const struct irl_interpreter *interpreter = framework->interpreter;
        if (interpreter && irl_matches(interpreter->program, executable->name))
            return true;
    }
    return false;
}

// ---- Naming them in messages ----

static int compare_descending(const void *a, const void *b)
{
    return strcmp(*(const char *const *)b, *(const char *const *)a);
}

// They are sorted, so that no message depends on the order in which frameworks are asked.
static const char *alternatives(struct irl_arena *arena, irl_strings *names)
{
    IRL_SORT(names, compare_descending);
    const char *text = names->count ? names->at[0] : "any compiler";
    for (size_t i = 1; i < names->count; i++)
        text = IRL_JOIN(arena, text, i + 1 < names->count ? ", " : " or ", names->at[i]);
    return text;
}

const char *irl_findable_names(struct irl_arena *arena, const struct irl_frameworks *frameworks)
{
    irl_strings names = {0};
    IRL_EACH_FRAMEWORK(framework, frameworks)
        if (framework->marks[0])
            IRL_PUSH(arena, &names, framework->name);
    return alternatives(arena, &names);
}

const char *irl_pass_manager_names(struct irl_arena *arena, const struct irl_frameworks *frameworks)
{
    irl_strings names = {0};
    IRL_EACH_FRAMEWORK(framework, frameworks)
        if (framework->pass_manager)
            IRL_PUSH(arena, &names, IRL_JOIN(arena, framework->name, "'s"));
    return alternatives(arena, &names);
}

const char *irl_hidden_passes(struct irl_arena *arena, const struct irl_framework_copy *copy)
{
    return IRL_JOIN(arena, "the pass manager of ", copy->framework->name, " in ",
                    copy->module->name,
                    " cannot be hooked: the function that runs a pass has no symbol, because it "
                    "is stripped or inlined");
}
