// Builds the name index, a batch of units at a time. Within a batch, threads only read it.
#include "internal.h"

// Batches start small, since a name is often found early, and stay short enough to be cancelled.
enum { FIRST_BATCH = 1 << 19, LARGEST_BATCH = 1 << 23 };

struct irl_collected_name {
    struct irl_index_entry entry;
    uint64_t key;   // 0 if its name is in another DIE
    uint64_t exact; // 0 if copies cannot be told
    enum irl_name_kind kind;
};

struct job {
    struct irl_unit_bytes bytes;
    struct irl_name_collector collector;
};

struct batch {
    IRL_VEC(struct job) jobs;
    struct irl_skimmer skimmers[IRL_WORKER_LIMIT];
};

static uint64_t extend(uint64_t scope, const char *name, size_t length)
{
    return scope ? irl_hash(scope, name, length) : 0;
}

// Before DWARF 5, a static constant of a class is a member. No other member is collected.
static bool is_variable(const struct irl_skimmed *die)
{
    return die->tag == DW_TAG_variable || die->tag == DW_TAG_member;
}

static bool is_wanted(const struct irl_name_collector *collector, const struct irl_skimmed *die,
                      struct irl_scope_hash scope)
{
    // Each instance of a template repeats its typedefs and constants, which would fill the index.
    bool minor_too = collector->thorough || !scope.in_template;
    if (is_variable(die))
        return die->traits & IRL_SKIM_LOCATION || (minor_too && die->traits & IRL_SKIM_CONSTANT);
    if (die->tag == DW_TAG_typedef || die->tag == DW_TAG_enumerator)
        return minor_too;
    return die->tag != DW_TAG_namespace &&
           !(die->traits & (IRL_SKIM_DECLARATION | IRL_SKIM_SIGNATURE));
}

static bool has_parameters(const struct irl_skimmer *skimmer, const struct irl_skimmed *die)
{
    struct irl_skimmed first;
    return die->traits & IRL_SKIM_CHILDREN && irl_skim(skimmer, die->after, &first) &&
           irl_tag_is_template_parameter((int)first.tag);
}

struct irl_scope_hash irl_collect_name(struct irl_name_collector *collector,
                                       const struct irl_skimmer *skimmer,
                                       const struct irl_skimmed *die, struct irl_scope_hash scope)
{
    bool wanted = is_wanted(collector, die, scope);
    if (!wanted && !(die->traits & IRL_SKIM_CHILDREN))
        return scope;
    bool is_value = is_variable(die) || die->tag == DW_TAG_enumerator;
    struct irl_collected_name found = {{.die = die->start, .unit = collector->unit},
                                       .kind = is_value ? IRL_NAME_VALUE : IRL_NAME_TYPE};
    if (die->traits & IRL_SKIM_ELSEWHERE) {
        if (wanted)
            IRL_PUSH(NULL, &collector->names, found);
        return (struct irl_scope_hash){0};
    }
    const char *name = irl_skimmed_name(skimmer, die);
    if (!name && die->tag == DW_TAG_namespace) // each unit's is its own
        return (struct irl_scope_hash){extend(scope.plain, IRL_ANONYMOUS, strlen(IRL_ANONYMOUS))};
    if (!name && die->tag == DW_TAG_enumeration_type)
        return scope;
    if (!name)
        return (struct irl_scope_hash){.in_template = scope.in_template};
    size_t simple = strchrnul(name, '<') - name;
    bool lacks_arguments = !name[simple] && has_parameters(skimmer, die);
    struct irl_scope_hash own = {.plain = extend(scope.plain, name, simple),
                                 .in_template =
                                     scope.in_template || name[simple] || lacks_arguments};
    if (!is_variable(die) && !lacks_arguments)
        own.exact = extend(scope.exact, name, strlen(name));
    if (own.exact)
        found.exact = own.exact + die->tag; // `typedef struct x x` has two DIEs
    if (wanted && !irl_table_get(&collector->unit->module->debug->seen_names, found.exact)) {
        found.key = irl_hash(found.kind, name, simple);
        // An enumerator is known both inside its enum and beside it.
        found.entry.plain_scope = die->tag == DW_TAG_enumerator ? 0 : scope.plain;
        IRL_PUSH(NULL, &collector->names, found);
    }
    return own;
}

static void index_name(struct irl_module *module, struct irl_collected_name *found)
{
    struct irl_debug *debug = module->debug;
    if (irl_table_get(&debug->seen_names, found->exact))
        return;
    if (!found->key) {
        const char *name =
            dwarf_diename(&(Dwarf_Die){.addr = found->entry.die, .cu = found->entry.unit->root.cu});
        if (!name)
            return;
        found->key = irl_hash(found->kind, name, strchrnul(name, '<') - name);
    }
    found->entry.next = irl_table_get(&debug->names, found->key);
    struct irl_index_entry *entry =
        irl_arena_copy(&module->owner->arena, &found->entry, sizeof *entry);
    irl_table_put(&debug->names, found->key, entry);
    if (found->exact)
        irl_table_put(&debug->seen_names, found->exact, entry);
}

void irl_index_names(struct irl_name_collector *collector)
{
    IRL_EACH(found, &collector->names)
        index_name(collector->unit->module, found);
    free(collector->names.at);
}

static void run_job(void *arg, size_t item, size_t worker)
{
    struct batch *batch = arg;
    struct job *job = &batch->jobs.at[item];
    irl_skimmer_open(&batch->skimmers[worker], &job->bytes);
    irl_collect_unit_names(&job->collector, &batch->skimmers[worker]);
}

bool irl_index_more(struct irl_module *module)
{
    struct irl_debug *debug = irl_debug_units(module);
    if (debug->indexed_count == debug->units.count)
        return false;
    irl_progress("Indexing the debug info of", module->name, debug->indexed_count,
                 debug->units.count);
    size_t cores = irl_worker_count(), size = 0;
    size_t wanted = IRL_MIN(FIRST_BATCH + debug->indexed_size, LARGEST_BATCH);
    struct batch batch = {0};
    while (debug->indexed_count < debug->units.count &&
           (size < wanted || batch.jobs.count % cores)) {
        struct job job = {.collector.unit = debug->units.at[debug->indexed_count++]};
        if (!job.collector.unit->outlined && irl_unit_bytes(job.collector.unit, &job.bytes)) {
            IRL_PUSH(NULL, &batch.jobs, job);
            size += job.bytes.end - job.bytes.header;
        }
    }
    irl_parallel_for(batch.jobs.count, run_job, &batch);
    for (size_t i = 0; i < cores; i++)
        irl_skimmer_deinit(&batch.skimmers[i]);
    IRL_EACH(job, &batch.jobs)
        irl_index_names(&job->collector);
    free(batch.jobs.at);
    debug->indexed_size += size;
    if (size >= LARGEST_BATCH)
        irl_release_unit_pages(debug);
    return true;
}
