// Each member of each builtin storage class, moved in turn. What irlens learns of a class lasts for
// a session, so these tests use the views directly, and begin afresh for each case.
#include "../../src/frameworks/mlir/mlir.h"
#include "e2e.h"
#include "irlens/facts.h"
#include "outside.h"

// As in mlir_storages.cc.
enum { WITH_ACCESSORS, WITH_PRINTER, WITH_NEITHER };
struct moved {
    uint64_t storage[9], original, text, is_type, place, code;
};

static struct irl_target *open_core(const char *program, const char *source, const char *marker)
{
    struct irl_engine_config config = {.program = program_path(program),
                                       .core = core_from_gcore(program, source, marker)};
    struct irl_engine *engine;
    struct irl_target *target;
    cr_assert_null(irl_engine_create(NULL, &config, &engine));
    cr_assert_null(irl_target_create(engine, &config, &target));
    return target;
}

static const char *text_in_new_session(struct irl_stop *stop, uint64_t storage, bool is_type)
{
    struct irl_views *views = irl_views_create(stop->modules, &irl_all_frameworks);
    struct irl_viewer viewer;
    irl_viewer_init(&viewer, views, stop);
    struct irl_value value = (is_type ? irl_mlir_type : irl_mlir_attribute)(&viewer, storage);
    const char *text = FORMAT("%s", irl_document(&viewer, &value));
    irl_viewer_deinit(&viewer);
    irl_views_destroy(views);
    return text;
}

Test(mlir_storages, read_right_or_as_unknown_when_a_member_moves)
{
    struct irl_target *target =
        open_core(mlir_program("mlir_storages"), "mlir_storages.cc", "moved");
    struct irl_stop *stop = irl_stop_create(target, target->engine->thread);
    uint64_t first = irl_module_object(target->executable, "_ZL5cases"), count;
    irl_read_word(stop, irl_module_object(target->executable, "_ZL10case_count"), &count);
    cr_assert_gt(count, 500);
    for (uint64_t i = 0; i < count; i++) {
        struct moved moved;
        uint64_t address = first + i * sizeof moved;
        cr_assert(irl_read(stop, address, &moved, sizeof moved));
        const char *want = irl_read_string(stop, moved.text, IRL_PAGE_SIZE);
        const char *got = text_in_new_session(stop, address, moved.is_type);
        // A dialect's text is always its printer's.
        bool is_builtin = !irl_starts_with(want, "!llvm.") && !irl_starts_with(want, "#arith.");
        bool may_be_unknown =
            moved.code == WITH_NEITHER || (moved.code == WITH_ACCESSORS && !is_builtin);
        if (may_be_unknown && (irl_mentions_unknown_layout(got) || irl_ends_with(got, "<…>")))
            continue;
        expect_text(FORMAT("0x%" PRIx64 " before word %" PRIu64 ", with code %" PRIu64,
                           moved.storage[moved.place], moved.place, moved.code),
                    got, want);
    }
    irl_stop_destroy(stop);
}
