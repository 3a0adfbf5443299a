// Where a breakpoint on a function stops. Functions are found by their symbols, so only the units
// that have them are read; their inlined copies are found in the debug info.
#include "linespec.h"

enum {
    SYMBOLS_A_JOB = 1 << 13,
    JOBS_AT_ONCE = 8,       // between looks at irl_interrupted()
    TYPEDEF_UNIT_LIMIT = 8, // that are read for the meaning of a typedef
};

/** A function or an inlined copy that has the wanted name, in whatever scope. */
struct candidate {
    const char *signature;
    uint64_t address;
    bool is_inlined, is_resolver;
    Dwarf_Die call; // if it is inlined
    enum irl_name_fit fit;
};

typedef IRL_VEC(struct candidate) candidate_list;

struct search {
    struct irl_module *module;
    const char *file; // NULL if any will do
    const char *text; // what the user wrote after that
    struct irl_function_name name;
    const char *simple_name;
    irl_strings mangled_words; // each is in the symbol of any C++ function that fits
    candidate_list candidates;
    struct irl_arena arena;
};

// ---- Symbols ----

struct batch {
    const struct search *search;
    const struct irl_symbol *symbols;
    size_t count;
    struct {
        candidate_list found;
        struct irl_arena arena;
    } jobs[JOBS_AT_ONCE];
};

// Whether @p symbol is @p name, or a clone or a version of it: `f.isra.0`, `f@@GLIBC_2.14`.
static bool is_symbol_of(const char *symbol, const char *name)
{
    size_t length = strlen(name);
    return *symbol == *name && strncmp(symbol, name, length) == 0 && strchr(".@", symbol[length]);
}

// NULL if the symbol cannot be the wanted function's. Most are ruled out without being demangled.
static const char *signature_of(const struct search *search, const char *symbol,
                                struct irl_arena *arena)
{
    if (is_symbol_of(symbol, search->text))
        return search->text;
    if (symbol[0] != '_' || symbol[1] != 'Z')
        return is_symbol_of(symbol, search->simple_name) ? search->simple_name : NULL;
    IRL_EACH(word, &search->mangled_words)
        if (!strstr(symbol, *word))
            return NULL;
    IRL_AUTO_ARENA scratch = {0};
    const char *without_clone = irl_arena_strndup(&scratch, symbol, strcspn(symbol, "."));
    const char *signature = irl_demangle(&scratch, without_clone);
    struct irl_function_name name = irl_function_name_parse(&scratch, signature);
    const char *own = name.components.at[name.components.count - 1];
    return irl_starts_with(own, search->simple_name) ? irl_arena_strdup(arena, signature) : NULL;
}

static void scan_symbols(void *arg, size_t item, size_t worker)
{
    (void)worker;
    struct batch *batch = arg;
    struct irl_arena *arena = &batch->jobs[item].arena;
    size_t end = IRL_MIN((item + 1) * SYMBOLS_A_JOB, batch->count);
    for (size_t i = item * SYMBOLS_A_JOB; i < end; i++) {
        const struct irl_symbol *symbol = &batch->symbols[i];
        if (symbol->type != STT_FUNC && symbol->type != STT_GNU_IFUNC)
            continue;
        const char *signature = signature_of(batch->search, symbol->name, arena);
        if (signature && !irl_symbol_is_cold_part(symbol->name))
            IRL_PUSH(arena, &batch->jobs[item].found,
                     {signature, symbol->address + batch->search->module->bias,
                      .is_resolver = symbol->type == STT_GNU_IFUNC});
    }
}

static void add_symbols(struct search *search, const struct irl_symbol *symbols, size_t count)
{
    enum { SYMBOLS_AT_ONCE = SYMBOLS_A_JOB * JOBS_AT_ONCE };
    Elf *elf = search->module->elf;
    for (size_t first = 0; first < count && !irl_interrupted(); first += SYMBOLS_AT_ONCE) {
        struct batch batch = {search, symbols + first, IRL_MIN(count - first, SYMBOLS_AT_ONCE)};
        size_t jobs = (batch.count + SYMBOLS_A_JOB - 1) / SYMBOLS_A_JOB;
        irl_parallel_for(jobs, scan_symbols, &batch);
        for (size_t i = 0; i < jobs; i++) {
            IRL_EACH(found, &batch.jobs[i].found) {
                found->signature = irl_arena_strdup(&search->arena, found->signature);
                IRL_PUSH(&search->arena, &search->candidates, *found);
            }
            irl_arena_deinit(&batch.jobs[i].arena);
        }
        if (count > SYMBOLS_AT_ONCE)
            irl_release_pages(elf, irl_section_bytes(elf, ".strtab"));
    }
}

// ---- Inlined copies ----

static void add_inlined_copies(struct search *search)
{
    struct irl_module *module = search->module;
    irl_dies calls = {0};
    irl_module_inlined_calls(module, search->simple_name, &search->arena, &calls);
    IRL_AUTO_TABLE signatures = {0}; // by the DIE of the function
    IRL_EACH(call, &calls) {
        uint64_t entry = irl_inlined_call_entry(module, call);
        // The linker may have dropped the caller, or kept another unit's copy of it.
        if (!entry || irl_module_unit_at(module, entry) != irl_unit_of(module, call))
            continue;
        uintptr_t key = (uintptr_t)irl_die_declaration(call).addr;
        const char *signature = irl_table_get(&signatures, key);
        if (!signature) {
            signature = irl_die_signature(module, call, &search->arena);
            irl_table_put(&signatures, key, (void *)signature);
        }
        IRL_PUSH(&search->arena, &search->candidates,
                 {signature, entry, .is_inlined = true, .call = *call});
    }
}

// ---- Choosing among them ----

// @return the best fit.
static enum irl_name_fit judge(struct search *search, const struct irl_function_name *wanted)
{
    enum irl_name_fit best = IRL_FIT_NONE;
    IRL_EACH(candidate, &search->candidates) {
        IRL_AUTO_ARENA scratch = {0};
        struct irl_function_name name = irl_function_name_parse(&scratch, candidate->signature);
        enum irl_name_fit fit = irl_function_name_fit(wanted, &name);
        candidate->fit = IRL_MAX(candidate->fit, fit);
        best = IRL_MAX(best, fit);
    }
    return best;
}

// A symbol has `unsigned long` where the user writes `size_t`. A unit that has the function knows.
static enum irl_name_fit judge_through_typedefs(struct search *search, enum irl_name_fit nearest)
{
    IRL_CLEANUP(irl_set_deinit) struct irl_set tried = {0};
    IRL_EACH(candidate, &search->candidates) {
        if (candidate->fit < nearest || tried.count == TYPEDEF_UNIT_LIMIT)
            continue;
        struct irl_unit *unit = irl_module_unit_at(search->module, candidate->address);
        if (!unit || !irl_set_add(&tried, (uintptr_t)unit))
            continue;
        const char *text = irl_expand_typedefs(unit, search->text, &search->arena);
        struct irl_function_name name = irl_function_name_parse(&search->arena, text);
        enum irl_name_fit best = judge(search, &name);
        if (best >= IRL_FIT_OTHER_QUALIFIERS)
            return best;
    }
    return nearest;
}

static struct irl_code_location locate_copy(struct irl_module *module, struct candidate *candidate)
{
    uint64_t address = candidate->address;
    const char *caller = irl_modules_symbol_at(module->owner, address, NULL);
    // The caller's prologue may be mixed in with the start of the copy.
    uint64_t body = irl_symbol_is_cold_part(caller) ? 0 : irl_module_function_body(module, address);
    if (address < body && dwarf_haspc(&candidate->call, body - module->bias) > 0)
        address = body;
    struct irl_code_location location = irl_location_at(module, address);
    location.depth = irl_inlined_call_depth(module, &candidate->call, address);
    return location;
}

static struct irl_code_location locate(struct irl_module *module, struct candidate *candidate)
{
    if (candidate->is_resolver)
        return (struct irl_code_location){candidate->address, .is_resolver = true};
    if (candidate->is_inlined)
        return locate_copy(module, candidate);
    return irl_location_at(module, irl_module_function_body(module, candidate->address));
}

// A thunk that does not pass the call on has the function inlined. g++ does not describe that copy.
static bool is_needless_thunk(struct irl_module *module, const struct candidate *candidate)
{
    Dwarf_Die described;
    return strstr(candidate->signature, "thunk to ") &&
           (irl_is_bare_thunk(module, candidate->address) ||
            irl_module_function_at(module, candidate->address, &described));
}

static bool is_in_file(const struct search *search, const struct candidate *candidate)
{
    Dwarf_Die function = candidate->call;
    if (!candidate->is_inlined &&
        !irl_module_function_at(search->module, candidate->address, &function))
        return false;
    const char *file = irl_die_file(search->module, &function, DW_AT_decl_file);
    const char *code = irl_location_at(search->module, candidate->address).file;
    return (file && irl_paths_match(file, search->file)) ||
           (code && irl_paths_match(code, search->file));
}

// ---- The user's text ----

// The colon of `file.cc:f`, or NULL.
static const char *end_of_file_name(const char *text)
{
    const char *colon = text + strcspn(text, ":(<[");
    return colon > text && colon[0] == ':' && colon[1] != ':' ? colon : NULL;
}

static const char *unquoted(struct irl_arena *arena, const char *text)
{
    text += strspn(text, " \t");
    size_t length = strlen(text);
    while (length && strchr(" \t", text[length - 1]))
        length--;
    if (length >= 2 && strchr("'\"", *text) && text[length - 1] == *text)
        return irl_arena_strndup(arena, text + 1, length - 2);
    return irl_arena_strndup(arena, text, length);
}

// A symbol has each name after its length. An operator has a code instead.
static void add_mangled_word(struct search *search, const char *component)
{
    component += *component == '~';
    int length = 0;
    while (irl_is_word_char(component[length]))
        length++;
    const char *word = irl_arena_strndup(&search->arena, component, length);
    if (length && !irl_equal(word, "operator"))
        IRL_PUSH(&search->arena, &search->mangled_words,
                 irl_arena_format(&search->arena, "%d%s", length, word));
}

static void parse(struct search *search, const char *text)
{
    struct irl_arena *arena = &search->arena;
    text = unquoted(arena, text);
    const char *colon = end_of_file_name(text);
    if (colon) {
        search->file = irl_arena_strndup(arena, text, colon - text);
        text = unquoted(arena, colon + 1);
    }
    search->text = text;
    search->name = irl_function_name_parse(arena, text);
    const irl_strings *components = &search->name.components;
    const char *own = components->at[components->count - 1];
    search->simple_name = irl_simple_name(arena, own);
    add_mangled_word(search, own);
    // For an operator its class narrows the search, unless symbols abbreviate that, as in `std`.
    if (!search->mangled_words.count && components->count > 1 &&
        !irl_equal(components->at[0], "std"))
        add_mangled_word(search, components->at[components->count - 2]);
}

static void add_candidates(struct search *search)
{
    struct irl_module *module = search->module;
    size_t count;
    if (!irl_debug_is_searched(module)) {
        const struct irl_symbol *exported = irl_module_symbols(module, &count);
        add_symbols(search, exported, count);
        if (judge(search, &search->name) == IRL_FIT_NONE)
            return;
        search->candidates.count = 0;
    }
    const struct irl_symbol *symbols = irl_module_all_symbols(module, &count);
    add_symbols(search, symbols, count);
    add_inlined_copies(search);
}

void irl_linespec_function(struct irl_module *module, const char *name, struct irl_arena *arena,
                           irl_code_locations *into)
{
    struct search search = {module};
    parse(&search, name);
    // Whatever stands before the name is taken for a result type, so it must start like one.
    bool is_name = irl_is_word_char(*search.text) || strchr("(:~", *search.text);
    if (is_name && *search.simple_name)
        add_candidates(&search);
    enum irl_name_fit best = judge(&search, &search.name);
    if (best < IRL_FIT_OTHER_QUALIFIERS && irl_debug_is_searched(module))
        best = judge_through_typedefs(&search, best);
    irl_code_locations found = {0};
    IRL_EACH(candidate, &search.candidates) {
        if (candidate->fit < IRL_MAX(best, IRL_FIT_OTHER_QUALIFIERS) || irl_interrupted() ||
            is_needless_thunk(module, candidate) ||
            (search.file && !is_in_file(&search, candidate)))
            continue;
        struct irl_code_location location = locate(module, candidate);
        location.has_abi_tag = strstr(candidate->signature, "[abi:") != NULL;
        IRL_PUSH(&search.arena, &found, location);
    }
    irl_locations_merge(&found, arena, into);
    irl_arena_deinit(&search.arena);
}
