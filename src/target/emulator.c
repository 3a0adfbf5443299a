// The emulator's copy of memory, and its way through the program's code.
#include "emulator.h"

#include "internal.h"

enum {
    STEP_LIMIT = 20000000,
    BYTES_PER_STEP = 16, // that a model reads or writes
    EFFORT_OF_STEP = 15,
    STEPS_BETWEEN_POLLS = 1 << 14,
    STACK_SIZE = 1 << 20,
    HEAP_SIZE = 1 << 28,
    BLOCK_ALIGNMENT = 16, // the size of a block is kept this far before it
    RECENT_PAGES = 64,
    ALIAS_LIMIT = 16,
    LONGEST_INSTRUCTION = 15,
};

// What exists only in the copy is above the addresses that a process can have.
#define RETURN_ADDRESS (UINT64_C(1) << 47)
#define FIRST_CALLBACK (RETURN_ADDRESS + IRL_PAGE_SIZE)
#define STACK_START (FIRST_CALLBACK + IRL_PAGE_SIZE)
#define HEAP_START (STACK_START + STACK_SIZE)

struct irl_emulator {
    struct irl_cpu cpu;
    struct irl_stop *stop;
    struct irl_emulated_call *call; // that is under way
    uint64_t steps;                 // that it has taken
    uint64_t heap_end;
    struct irl_arena arena;
    struct irl_table pages;
    struct recent_page {
        uint64_t start;
        uint8_t *bytes;
    } recent[RECENT_PAGES];
};

// ---- Memory ----

static uint8_t *copy_page(struct irl_emulator *emulator, uint64_t start)
{
    bool is_own = irl_emulator_owns(emulator, start);
    if (!is_own && (start >= RETURN_ADDRESS || !irl_is_readable(emulator->stop, start)))
        return NULL;
    uint8_t *page = irl_arena_alloc(&emulator->arena, IRL_PAGE_SIZE);
    if (!is_own)
        irl_read(emulator->stop, start, page, IRL_PAGE_SIZE);
    irl_table_put(&emulator->pages, start, page);
    return page;
}

static uint8_t *page_at(struct irl_emulator *emulator, uint64_t start)
{
    struct recent_page *recent = &emulator->recent[start / IRL_PAGE_SIZE % RECENT_PAGES];
    if (recent->start != start) {
        uint8_t *page = irl_table_get(&emulator->pages, start);
        if (!page)
            page = copy_page(emulator, start);
        *recent = (struct recent_page){start, page};
    }
    uint8_t *bytes = recent->bytes;
    if (!bytes) // the heap may yet grow over it
        recent->start = 0;
    return bytes;
}

static bool transfer(struct irl_emulator *emulator, uint64_t address, uint8_t *bytes, size_t size,
                     bool writing)
{
    while (size) {
        size_t offset = address % IRL_PAGE_SIZE, part = IRL_MIN(size, IRL_PAGE_SIZE - offset);
        uint8_t *page = page_at(emulator, address - offset);
        if (!page)
            return false;
        if (writing)
            memcpy(page + offset, bytes, part);
        else
            memcpy(bytes, page + offset, part);
        address += part;
        bytes += part;
        size -= part;
    }
    return true;
}

static bool access_for_cpu(struct irl_cpu *cpu, uint64_t address, void *bytes, size_t size,
                           bool writing)
{
    struct irl_emulator *emulator = IRL_CONTAINER(cpu, struct irl_emulator, cpu);
    if (!writing && emulator->call->on_read)
        emulator->call->on_read(emulator->call, address, size);
    return transfer(emulator, address, bytes, size, writing);
}

bool irl_emulator_owns(const struct irl_emulator *emulator, uint64_t address)
{
    return address >= STACK_START && address < emulator->heap_end;
}

bool irl_emulator_read(struct irl_emulator *emulator, uint64_t address, void *into, size_t size)
{
    emulator->steps += 1 + size / BYTES_PER_STEP;
    return transfer(emulator, address, into, size, false);
}

bool irl_emulator_write(struct irl_emulator *emulator, uint64_t address, const void *bytes,
                        size_t size)
{
    emulator->steps += 1 + size / BYTES_PER_STEP;
    return transfer(emulator, address, (uint8_t *)bytes, size, true);
}

uint64_t irl_emulator_word(struct irl_emulator *emulator, uint64_t address)
{
    uint64_t word;
    return irl_emulator_read(emulator, address, &word, sizeof word) ? word : 0;
}

uint64_t irl_emulator_allocate(struct irl_emulator *emulator, uint64_t size)
{
    uint64_t block = emulator->heap_end + BLOCK_ALIGNMENT;
    if (size > HEAP_SIZE || block + size > HEAP_START + HEAP_SIZE)
        return 0;
    emulator->heap_end = block + size + -size % BLOCK_ALIGNMENT;
    irl_emulator_write(emulator, block - BLOCK_ALIGNMENT, &size, sizeof size);
    return block;
}

uint64_t irl_emulator_size_of(struct irl_emulator *emulator, uint64_t block)
{
    return block > HEAP_START ? irl_emulator_word(emulator, block - BLOCK_ALIGNMENT) : 0;
}

uint64_t irl_emulator_place_word(struct irl_emulator *emulator, uint64_t word)
{
    uint64_t place = irl_emulator_allocate(emulator, sizeof word);
    irl_emulator_write(emulator, place, &word, sizeof word);
    return place;
}

// ---- Code. What is known of it lasts until a module comes or goes. ----

struct site {
    const struct irl_instruction *instruction; // NULL if it is not known
    const char *symbol;                        // of the model
    irl_model *model;                          // stands for the function that starts here,
    bool is_import;                            // or for the one that the instruction goes to
    const char *import;                        // the symbol that it goes to, if it is imported
    uint64_t target;                           // of an import that the loader has not yet bound
    struct site *following;                    // the site that came next when it last ran
    uint64_t address;
};

struct irl_decoded_code {
    struct irl_arena arena;
    struct irl_table sites;
    unsigned generation;
};

void irl_decoded_code_destroy(struct irl_decoded_code *code)
{
    if (!code)
        return;
    irl_table_deinit(&code->sites);
    irl_arena_deinit(&code->arena);
    free(code);
}

static void find_model(struct irl_module *module, struct site *site)
{
    const struct irl_symbol *symbols[ALIAS_LIMIT];
    size_t count = irl_module_symbols_at(module, site->address, symbols, ALIAS_LIMIT);
    for (size_t i = 0; i < count && !site->model; i++)
        if (symbols[i]->address + module->bias == site->address) {
            site->symbol = symbols[i]->name;
            site->model = irl_model_named(site->symbol);
        }
}

// An import is known by its name: the function that the loader chose for `memcpy` has no symbol.
static void find_import(struct irl_stop *stop, struct irl_module *module, uint64_t slot,
                        struct site *site)
{
    uint64_t bound, own;
    irl_read_word(stop, slot, &bound);
    site->symbol = site->import = irl_module_import(module, slot, &own);
    site->model = irl_model_named(site->symbol);
    site->is_import = site->model;
    // Until it is bound, the slot leads back into the module's own stubs.
    if (site->symbol && !site->model && irl_modules_at(stop->modules, bound) == module)
        site->target = own ? own : irl_modules_function(stop->modules, site->symbol);
}

static struct site *site_at(struct irl_stop *stop, uint64_t address)
{
    struct irl_decoded_code *code = stop->target->code;
    struct site *site = irl_table_get(&code->sites, address);
    if (site)
        return site;
    if (!irl_modules_is_code(stop->modules, address))
        return NULL;
    struct irl_module *module = irl_modules_at(stop->modules, address);
    uint8_t bytes[LONGEST_INSTRUCTION];
    size_t size = irl_read_some(stop, address, bytes, sizeof bytes);
    site = IRL_NEW(&code->arena, struct site);
    site->address = address;
    site->instruction = irl_cpu_decode(&code->arena, bytes, size, address);
    find_model(module, site);
    uint64_t slot = site->instruction ? irl_cpu_slot_of(site->instruction) : 0;
    if (slot && !site->model && module->elf)
        find_import(stop, module, slot, site);
    if (irl_interrupted())
        return NULL;
    irl_table_put(&code->sites, address, site);
    return site;
}

// ---- Calls ----

struct irl_emulator *irl_emulator_create(struct irl_stop *stop)
{
    struct irl_emulator *emulator = irl_alloc(sizeof *emulator);
    const struct irl_frame *top = irl_stack_frame(stop, stop->thread, 0);
    emulator->cpu.access = access_for_cpu;
    if (top)
        emulator->cpu.thread_pointer = irl_frame_registers(top)->values[irl_arch.thread_pointer];
    emulator->stop = stop;
    emulator->heap_end = HEAP_START;
    return emulator;
}

void irl_emulator_destroy(struct irl_emulator *emulator)
{
    if (!emulator)
        return;
    irl_table_deinit(&emulator->pages);
    irl_arena_deinit(&emulator->arena);
    free(emulator);
}

uint64_t irl_emulator_callback(unsigned number)
{
    return FIRST_CALLBACK + number * (uint64_t)BLOCK_ALIGNMENT;
}

static void get_arguments(const struct irl_cpu *cpu, uint64_t ret[static IRL_CPU_ARGUMENTS])
{
    for (size_t i = 0; i < IRL_CPU_ARGUMENTS; i++)
        ret[i] = irl_cpu_argument(cpu, i);
}

static bool run_callback(struct irl_emulator *emulator)
{
    struct irl_cpu *cpu = &emulator->cpu;
    struct irl_emulated_call *call = emulator->call;
    uint64_t number = (cpu->pc - FIRST_CALLBACK) / BLOCK_ALIGNMENT, arguments[IRL_CPU_ARGUMENTS];
    if (number >= IRL_EMULATOR_CALLBACKS || !call->on_callback)
        return false;
    get_arguments(cpu, arguments);
    irl_cpu_return(cpu, call->on_callback(call, number, arguments));
    return true;
}

static enum irl_import_answer offer_import(struct irl_emulator *emulator, const struct site *site)
{
    struct irl_cpu *cpu = &emulator->cpu;
    struct irl_import import = {site->import};
    get_arguments(cpu, import.arguments);
    memcpy(&import.real, irl_cpu_real(cpu), sizeof import.real);
    enum irl_import_answer answer = emulator->call->on_import(emulator->call, &import);
    if (answer == IRL_IMPORT_ANSWERED) {
        irl_cpu_step_to(cpu, site->instruction, 0);
        memcpy(irl_cpu_real(cpu), &import.real, sizeof import.real);
        irl_cpu_return(cpu, import.result);
    }
    return answer;
}

static bool run_site(struct irl_emulator *emulator, const struct site *site)
{
    struct irl_cpu *cpu = &emulator->cpu;
    if (site->import && emulator->call->on_import) {
        enum irl_import_answer answer = offer_import(emulator, site);
        if (answer != IRL_IMPORT_DECLINED)
            return answer == IRL_IMPORT_ANSWERED && !cpu->faulted;
    }
    if (site->is_import || site->target)
        irl_cpu_step_to(cpu, site->instruction, site->target);
    else if (site->instruction && !site->model)
        irl_cpu_step(cpu, site->instruction);
    if (!site->model)
        return site->instruction && !cpu->faulted;
    uint64_t arguments[IRL_CPU_ARGUMENTS], result = 0;
    get_arguments(cpu, arguments);
    if (!site->model(emulator, arguments, &result))
        return false;
    irl_cpu_return(cpu, result);
    return !cpu->faulted;
}

static const char *failure_at(struct irl_stop *stop, const struct site *site)
{
    if (site->model || site->import)
        return irl_arena_format(&stop->arena, "its call of %s fails", site->symbol);
    const char *symbol = irl_modules_symbol_at(stop->modules, site->address, NULL);
    const struct irl_module *module = irl_modules_at(stop->modules, site->address);
    const char *where = "";
    if (symbol)
        where = IRL_JOIN(&stop->arena, ", in ", irl_demangle(&stop->arena, symbol));
    return irl_arena_format(&stop->arena, "irlens cannot %s the instruction at %s+0x%" PRIx64 "%s",
                            site->instruction ? "carry out" : "interpret", module->name,
                            site->address - module->bias, where);
}

static const char *run(struct irl_emulator *emulator)
{
    struct irl_cpu *cpu = &emulator->cpu;
    struct irl_stop *stop = emulator->stop;
    uint64_t limit = emulator->call->step_limit ? emulator->call->step_limit : STEP_LIMIT;
    struct site *last = NULL;
    for (unsigned round = 1; cpu->pc != RETURN_ADDRESS; round++) {
        if (++emulator->steps > limit || (round % STEPS_BETWEEN_POLLS == 0 && irl_interrupted()))
            return "it takes too long";
        if (cpu->pc >= FIRST_CALLBACK && run_callback(emulator))
            continue;
        struct site *site = last ? last->following : NULL;
        if (!site || site->address != cpu->pc)
            site = site_at(stop, cpu->pc);
        if (!site)
            return "it jumps to where there is no code";
        if (last)
            last->following = site;
        if (!run_site(emulator, site))
            return failure_at(stop, site);
        last = site;
    }
    return NULL;
}

const char *irl_emulator_call(struct irl_emulator *emulator, struct irl_emulated_call *call)
{
    struct irl_stop *stop = emulator->stop;
    struct irl_target *target = stop->target;
    if (!call->function)
        return "the program has no symbol for it";
    if (!target->code || target->code->generation != stop->modules->generation) {
        irl_decoded_code_destroy(target->code);
        target->code = irl_alloc(sizeof *target->code);
        target->code->generation = stop->modules->generation;
    }
    emulator->call = call;
    emulator->steps = 0;
    uint64_t stack_top = HEAP_START - sizeof call->stack_arguments;
    irl_emulator_write(emulator, stack_top, call->stack_arguments, sizeof call->stack_arguments);
    irl_cpu_enter(&emulator->cpu, call->function, call->arguments, stack_top, RETURN_ADDRESS);
    const char *failure = run(emulator);
    stop->effort += emulator->steps * EFFORT_OF_STEP;
    for (size_t i = 0; i < IRL_CPU_RESULTS; i++)
        call->results[i] = failure ? 0 : irl_cpu_result(&emulator->cpu, i);
    return failure;
}

const char *irl_emulate(struct irl_stop *stop, struct irl_emulated_call *call)
{
    IRL_AUTO_EMULATOR *emulator = irl_emulator_create(stop);
    return irl_emulator_call(emulator, call);
}
