// Inlined calls: those around an address, and all the copies of a function. No table lists the
// copies, so the first search skims each unit that can have any, on every core. It leaves the unit
// with hashes of the names, by which later searches pass it over.
#include "internal.h"

enum {
    BATCH_BYTES = 1 << 23, // between looks at irl_interrupted()
    ORIGIN_LIMIT = 8,
    SCOPE_LIMIT = 256,
    NAME_ELSEWHERE = 1, // the hash of a name that is in another unit, as after LTO or dwz
};

// ---- Around an address ----

uint64_t irl_inlined_call_entry(struct irl_module *module, Dwarf_Die *call)
{
    Dwarf_Addr entry, base, low, high;
    if (dwarf_entrypc(call, &entry) == 0 && dwarf_haspc(call, entry) > 0)
        return entry + module->bias;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(call, at, &base, &low, &high)) > 0;)
        if (low < high)
            return low + module->bias;
    return 0;
}

static bool is_scope(int tag)
{
    return tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine ||
           tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

// Moves @p scope to its block or inlined call that has @p pc. A block with no code is seen through.
static bool enter_scope(Dwarf_Die *scope, uint64_t pc, int depth)
{
    IRL_DIE_EACH(child, scope) {
        int tag = dwarf_tag(&child);
        if (!is_scope(tag))
            continue;
        Dwarf_Die inner = child;
        bool has_pc;
        if (irl_die_has_code(&child))
            has_pc = dwarf_haspc(&child, pc) > 0;
        else
            has_pc = tag == DW_TAG_lexical_block && depth < SCOPE_LIMIT &&
                     enter_scope(&inner, pc, depth + 1);
        if (has_pc) {
            *scope = inner;
            return true;
        }
    }
    return false;
}

const irl_dies *irl_module_scopes_at(struct irl_module *module, uint64_t address)
{
    static const irl_dies none;
    if (!module)
        return &none;
    irl_dies *scopes = irl_table_get(&module->scopes, address - module->bias);
    Dwarf_Die scope;
    if (scopes)
        return scopes;
    if (!irl_module_function_at(module, address, &scope))
        return &none;
    struct irl_arena *arena = &module->owner->arena;
    scopes = IRL_NEW(arena, irl_dies);
    do
        IRL_PUSH(arena, scopes, scope);
    while (scopes->count < SCOPE_LIMIT && enter_scope(&scope, address - module->bias, 0));
    irl_table_put(&module->scopes, address - module->bias, scopes);
    return scopes;
}

static bool declares_something(Dwarf_Die *block)
{
    IRL_DIE_EACH(child, block) {
        int tag = dwarf_tag(&child);
        if (tag != DW_TAG_lexical_block && tag != DW_TAG_call_site && tag != DW_TAG_GNU_call_site)
            return true;
    }
    return false;
}

struct irl_nesting irl_module_nesting_at(struct irl_module *module, uint64_t address, int line)
{
    struct irl_nesting nesting = {0};
    IRL_EACH(scope, irl_module_scopes_at(module, address)) {
        if (!nesting.call) {
            nesting.call = nesting.block = scope->addr;
        } else if (dwarf_tag(scope) != DW_TAG_inlined_subroutine) {
            if (declares_something(scope))
                nesting.block = scope->addr;
        } else if (line && (int)irl_die_number(scope, DW_AT_call_line, 0) == line) {
            break;
        } else {
            nesting = (struct irl_nesting){scope->addr, scope->addr, nesting.depth + 1};
        }
    }
    return nesting;
}

size_t irl_inlined_call_depth(struct irl_module *module, Dwarf_Die *call, uint64_t address)
{
    size_t depth = 0;
    IRL_EACH(scope, irl_module_scopes_at(module, address)) {
        depth += dwarf_tag(scope) == DW_TAG_inlined_subroutine;
        if (scope->addr == call->addr)
            break;
    }
    return depth;
}

// ---- The copies of a function ----

struct job {
    struct irl_unit *unit;
    struct irl_unit_bytes bytes;
    IRL_VEC(unsigned char *) calls; // whose names have the wanted hash, or are elsewhere
};

struct batch {
    uint32_t wanted;
    IRL_VEC(struct job) jobs;
};

// Of as much as all spellings agree on: the first word. So every operator has the same.
static uint32_t hash_name(const char *name)
{
    size_t length = *name == '~';
    while (irl_is_word_char(name[length]))
        length++;
    return irl_hash(0, name, length) | (NAME_ELSEWHERE + 1);
}

static uint32_t hash_of_callee(const struct irl_skimmer *skimmer, struct irl_skimmed die)
{
    for (int i = 0; i < ORIGIN_LIMIT && !die.name; i++)
        if (!die.origin || !irl_skim(skimmer, die.origin, &die))
            return NAME_ELSEWHERE;
    const char *name = irl_skimmed_name(skimmer, &die);
    return name ? hash_name(name) : NAME_ELSEWHERE;
}

static void skim_unit(void *arg, size_t item, size_t worker)
{
    (void)worker;
    struct batch *batch = arg;
    struct job *job = &batch->jobs.at[item];
    IRL_CLEANUP(irl_skimmer_deinit) struct irl_skimmer skimmer = {0};
    IRL_CLEANUP(irl_set_deinit) struct irl_set listed = {0};
    irl_skimmer_open(&skimmer, &job->bytes);
    job->unit->inlined_names.count = 0;
    job->unit->inlined_names_read = true;
    if (!irl_skimmer_may_have(&skimmer, DW_TAG_inlined_subroutine, 0))
        return;
    struct irl_skimmed die;
    for (unsigned char *at = job->bytes.root; irl_skim(&skimmer, at, &die); at = die.after) {
        if (die.tag != DW_TAG_inlined_subroutine)
            continue;
        uint32_t hash = hash_of_callee(&skimmer, die);
        if (irl_set_add(&listed, hash))
            IRL_PUSH(NULL, &job->unit->inlined_names, hash);
        if (hash == batch->wanted || hash == NAME_ELSEWHERE)
            IRL_PUSH(NULL, &job->calls, die.start);
    }
}

static bool may_inline(const struct irl_unit *unit, uint32_t wanted)
{
    IRL_EACH(hash, &unit->inlined_names)
        if (*hash == wanted || *hash == NAME_ELSEWHERE)
            return true;
    return !unit->inlined_names_read;
}

static void take_calls(struct job *job, uint32_t wanted, struct irl_arena *arena, irl_dies *into)
{
    IRL_EACH(call, &job->calls) {
        Dwarf_Die die = {.addr = *call, .cu = job->unit->root.cu};
        const char *name = dwarf_diename(&die);
        if (name && hash_name(name) == wanted)
            IRL_PUSH(arena, into, die);
    }
    free(job->calls.at);
}

void irl_module_inlined_calls(struct irl_module *module, const char *simple_name,
                              struct irl_arena *arena, irl_dies *into)
{
    struct irl_debug *debug = irl_debug_units(module);
    struct batch batch = {hash_name(simple_name)};
    for (size_t next = 0; next < debug->units.count && !irl_interrupted();) {
        irl_progress("Searching the inlined calls of", module->name, next, debug->units.count);
        size_t size = 0;
        batch.jobs.count = 0;
        while (next < debug->units.count && size < BATCH_BYTES) {
            struct job job = {debug->units.at[next++]};
            if (may_inline(job.unit, batch.wanted) && irl_unit_bytes(job.unit, &job.bytes)) {
                IRL_PUSH(NULL, &batch.jobs, job);
                size += job.bytes.end - job.bytes.header;
            }
        }
        irl_parallel_for(batch.jobs.count, skim_unit, &batch);
        IRL_EACH(job, &batch.jobs)
            take_calls(job, batch.wanted, arena, into);
        if (size >= BATCH_BYTES)
            irl_release_unit_pages(debug);
    }
    free(batch.jobs.at);
}
