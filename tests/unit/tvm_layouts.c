// Each fact about TVM's layouts is moved in turn, in a model that has no debug info. Every value
// must then be right or say "unknown layout", whichever was asked for first.
#include "../../src/frameworks/tvm/stops.h"
#include "irlens/facts.h"
#include "tvm_model.h"

#include <criterion/criterion.h>
#include <sys/auxv.h>
#include <sys/uio.h>
#include <unistd.h>

// ---- This process as the program ----

static size_t read_own(struct irl_engine *engine, uint64_t address, size_t size, uint8_t *into)
{
    (void)engine;
    struct iovec to = {into, size}, from = {(void *)(uintptr_t)address, size}; // NOLINT(*-to-ptr)
    ssize_t count = process_vm_readv(getpid(), &to, 1, &from, 1, 0);
    return count < 0 ? 0 : (size_t)count;
}

static struct irl_error *no_registers(struct irl_engine *engine, int thread,
                                      struct irl_registers *ret)
{
    (void)engine, (void)thread, (void)ret;
    return irl_fail("there is no stack");
}

struct self {
    struct irl_engine engine;
    struct irl_target target;
};

static void open_self(struct self *self, enum tvm_family family)
{
    static const struct irl_engine_ops ops = {
        .name = "self", .read = read_own, .registers = no_registers};
    struct irl_modules *modules = irl_modules_create(&(irl_strings){0});
    struct irl_module *module = irl_module_open(
        modules, family == TVM_CLASSIC ? "libtvm.so" : "libtvm_ffi.so", "/proc/self/exe");
    irl_module_place(module, getauxval(AT_ENTRY) - module->entry);
    IRL_PUSH(&modules->arena, &modules->loaded, module);
    *self = (struct self){{&ops}, {.engine = &self->engine, .modules = modules, .remote = true}};
}

// The rows of all samples, in a session that has seen nothing yet and starts with @p first.
static irl_strings rows_from(struct self *self, struct tvm_model *model, size_t first)
{
    struct irl_stop *stop = irl_stop_create(&self->target, 1);
    struct irl_viewer viewer;
    irl_viewer_init(&viewer, irl_views_create(self->target.modules, &irl_all_frameworks), stop);
    size_t count = model->samples.count;
    irl_strings rows = {irl_arena_alloc(&model->arena, count * sizeof *rows.at), count};
    for (size_t n = 0, i = first; n < count; n++, i = (i + 1) % count) {
        struct irl_value value = irl_tvm_ir.value(&viewer, model->samples.at[i].object);
        rows.at[i] = irl_arena_strdup(&model->arena, irl_describe(&viewer, &value).summary);
    }
    irl_viewer_deinit(&viewer);
    irl_views_destroy(viewer.views);
    irl_stop_destroy(stop);
    return rows;
}

// ---- The tests ----

static void expect_right_in_any_order(struct self *self, struct tvm_model *model)
{
    for (size_t first = 0; first < model->samples.count; first++) {
        irl_strings rows = rows_from(self, model, first);
        for (size_t i = 0; i < rows.count; i++)
            cr_expect(irl_matches(model->samples.at[i].text, rows.at[i]),
                      "starting with sample %zu: got %s, wanted %s", first, rows.at[i],
                      model->samples.at[i].text);
    }
}

// Gives how many rows are right.
static size_t expect_right_or_unknown(struct self *self, enum tvm_family family,
                                      struct tvm_move move)
{
    enum { FIRST_FULL_SAMPLE = 5 }; // those before it are freed or empty, and so prove least
    struct tvm_model model = {.family = family, .move = move};
    tvm_model_build(&model);
    size_t right = 0;
    for (size_t first = 0; first <= FIRST_FULL_SAMPLE; first += FIRST_FULL_SAMPLE) {
        irl_strings rows = rows_from(self, &model, first);
        right = 0;
        for (size_t i = 0; i < rows.count; i++) {
            bool is_right = irl_matches(model.samples.at[i].text, rows.at[i]);
            right += is_right;
            cr_expect(is_right || irl_mentions_unknown_layout(rows.at[i]),
                      "%s with %#" PRIx64 " before member %u: got %s, wanted %s", move.subject,
                      move.content, move.position, rows.at[i], model.samples.at[i].text);
        }
    }
    irl_arena_deinit(&model.arena);
    return right;
}

static void move_each_fact(enum tvm_family family)
{
    static char elsewhere[] = "some other member";
    const uint64_t contents[] = {0, 1, 2, (uintptr_t)elsewhere};
    struct self self;
    struct tvm_model usual = {.family = family};
    open_self(&self, family);
    tvm_model_build(&usual);
    expect_right_in_any_order(&self, &usual);
    cr_expect_gt(usual.possible.count, 30);
    IRL_EACH(move, &usual.possible)
        for (size_t i = 0; i < IRL_COUNT(contents); i++)
            expect_right_or_unknown(&self, family,
                                    (struct tvm_move){move->subject, move->position, contents[i]});
    // The header has changed twice, so a third change must be read and not merely noticed.
    size_t right = expect_right_or_unknown(&self, family, (struct tvm_move){"Object", 1});
    cr_expect_eq(right, usual.samples.count, "with a longer header, %zu are right", right);
    irl_arena_deinit(&usual.arena);
    irl_modules_destroy(self.target.modules);
}

Test(tvm_layouts, classic)
{
    move_each_fact(TVM_CLASSIC);
}

Test(tvm_layouts, of_0_21)
{
    move_each_fact(TVM_EARLY_FFI);
}

Test(tvm_layouts, of_tvm_ffi)
{
    move_each_fact(TVM_FFI);
}
