// Every view, over a real program's memory with some words changed. An input chooses a program and
// a local. Each four bytes after that change one word, in the n-th page that looking at it reads.
#include "fuzz.h"

enum { HEAD = 3, WORDS = IRL_PAGE_SIZE / sizeof(uint64_t), PAGES = 16 };

static struct {
    const struct irl_engine_ops *real;
    const uint8_t *changes, *end;
    unsigned pages;
} spoiling;

static uint64_t spoilt(const uint64_t *page, uint64_t address, size_t index, unsigned how,
                       uint8_t by)
{
    switch (how) {
    case 0:
        return (uint64_t)(int8_t)by;
    case 1:
        return page[index] ^ UINT64_C(1) << by % 64;
    case 2:
        return page[index] + sizeof *page * (int8_t)by;
    case 3: // a word near by, which is often a pointer to another object
        return page[(index + (int8_t)by) % WORDS];
    case 4: // a cycle
        return address + sizeof *page * (index + (int8_t)by);
    case 5:
        return (page[index] & ~(uint64_t)UINT32_MAX) | (uint32_t)by << by % 32;
    case 6:
        return (uint32_t)page[index] | (uint64_t)by << (32 + by % 32);
    default:
        return by * UINT64_C(0x0101010101010101);
    }
}

static size_t read_spoilt(struct irl_engine *engine, uint64_t address, size_t size, uint8_t *into)
{
    size_t got = spoiling.real->read(engine, address, size, into);
    uint64_t page[WORDS];
    if (got != sizeof page)
        return got;
    memcpy(page, into, sizeof page);
    for (const uint8_t *at = spoiling.changes; at + 4 <= spoiling.end; at += 4) {
        size_t index = at[1] * 2U + (at[2] & 1);
        unsigned how = at[2] >> 1 & 7, run = at[2] >> 7 ? WORDS / 16 : 1;
        for (size_t i = index;
             at[0] % PAGES == spoiling.pages % PAGES && i < IRL_MIN(index + run, WORDS); i++)
            page[i] = spoilt(page, address, i, how, at[3]);
    }
    spoiling.pages++;
    memcpy(into, page, sizeof page);
    return got;
}

static void look_closely(struct look *look, const struct irl_row *row, unsigned how)
{
    static const char *const wholes[] = {"$ir(%s)", "$graph(%s, 50)", "$find(%s, \"*\")"};
    if (how % 8 < IRL_COUNT(wholes))
        look_at_expression(look, irl_arena_format(look->viewer.arena, wholes[how % 8], row->path));
    else
        look_at(look, row, 2);
}

static struct subject *subjects(size_t *count)
{
    static struct subject all[] = {
        {"mlir_locals_gcc", "mlir_locals.cc", "locals"},
        {"mlir_locals_clang", "mlir_locals.cc", "locals"},
        {"llvm_containers_gcc", "llvm_containers.cc", "locals"},
        {"llvm_ir_clang", "llvm_ir.cc", "locals"},
        {"tvm_current_gcc", "tvm_locals.cc", "locals"},
        {"tvm_classic_gcc", "tvm_locals.cc", "locals"},
        {"std_gcc", "std_values.cc", "containers"},
        {"std_gcc", "std_values.cc", "iterators"},
        {"std_gcc", "std_values.cc", "owners"},
        {"std_libcxx", "std_values.cc", "containers"},
        {"std_libcxx", "std_values.cc", "iterators"},
        {"std_libcxx", "std_values.cc", "owners"},
        {"own_ir_gcc", "own_ir.cc", "all", "tests/programs/own_ir.json"},
        {"coco_gcc", SOURCE_DIR "/examples/coco/main.cc", "built", "examples/coco/views.json"},
    };
    // What irlens learns of classes lasts for a session, so it first sees them unspoilt.
    for (struct subject *subject = all; subject < all + IRL_COUNT(all) && !subject->target;
         subject++) {
        struct look look;
        if (strstr(subject->program, "mlir") || strstr(subject->program, "llvm"))
            subject->program = mlir_program(subject->program);
        look_begin(&look, subject);
        IRL_EACH(row, &look.locals)
            look_at(&look, row, 1);
        look_end(&look);
    }
    *count = IRL_COUNT(all);
    return all;
}

void fuzz_memory(const uint8_t *data, size_t size)
{
    size_t count;
    struct subject *subject = subjects(&count);
    if (size < HEAD)
        return;
    subject += data[0] % count;
    struct look look;
    look_begin(&look, subject);
    struct irl_engine *engine = subject->target->engine;
    struct irl_engine_ops ops = *engine->ops;
    ops.read = read_spoilt;
    spoiling = (__typeof__(spoiling)){engine->ops, data + HEAD, data + size};
    engine->ops = &ops;
    irl_table_deinit(&look.viewer.stop->pages);
    look_closely(&look, &look.locals.at[data[1] % look.locals.count], data[2]);
    engine->ops = spoiling.real;
    look_end(&look);
}
