// What is kept of a program's LLVM for a run, and how that was built.
#include "llvm.h"

#include "irlens/emulator.h"

enum { EPOCH_SIZE = 8 };

static void deinit(void *state)
{
    struct irl_llvm *llvm = state;
    irl_table_deinit(&llvm->classes);
    irl_table_deinit(&llvm->stand_ins);
    irl_table_deinit(&llvm->ir_classes);
    irl_table_deinit(&llvm->slots.numbers);
    irl_table_deinit(&llvm->slots.done);
    irl_table_deinit(&llvm->slots.names);
    irl_table_deinit(&llvm->copy_in_module);
}

struct irl_llvm *irl_llvm_state(struct irl_viewer *viewer)
{
    static const struct irl_state_type type = {sizeof(struct irl_llvm), .deinit = deinit};
    return irl_views_state(viewer->views, &type);
}

/** Inserts into a zeroed SmallPtrSet, in the emulator. An epoch at its front counts that. */
static struct irl_candidates epochs_by_code(struct irl_stop *stop)
{
    enum { SET_SIZE = 64, SOME_POINTER = 4096 };
    uint64_t insert =
        irl_modules_function(stop->modules, "_ZN4llvm19SmallPtrSetImplBase14insert_imp_bigEPKv");
    IRL_AUTO_EMULATOR *emulator = irl_emulator_create(stop);
    uint64_t set = irl_emulator_allocate(emulator, SET_SIZE);
    if (irl_emulator_call(emulator, &(struct irl_emulated_call){insert, {set, SOME_POINTER}}))
        return (struct irl_candidates){0, EPOCH_SIZE, EPOCH_SIZE};
    uint64_t front = irl_emulator_word(emulator, set);
    uint32_t size = front && front < SOME_POINTER ? EPOCH_SIZE : 0;
    return (struct irl_candidates){size, size, EPOCH_SIZE};
}

// A linker may drop either symbol, so the lack of one proves nothing. Both are there where the
// process has two copies of LLVM.
static struct irl_candidates find_epochs(struct irl_stop *stop)
{
    bool enabled = irl_modules_object(stop->modules, "_ZN4llvm23EnableABIBreakingChecksE");
    bool disabled = irl_modules_object(stop->modules, "_ZN4llvm24DisableABIBreakingChecksE");
    if (!enabled && !disabled)
        return epochs_by_code(stop);
    return (struct irl_candidates){disabled ? 0 : EPOCH_SIZE, enabled ? EPOCH_SIZE : 0, EPOCH_SIZE};
}

struct irl_llvm_build *irl_llvm_build(struct irl_viewer *viewer)
{
    struct irl_llvm_build *build = &irl_llvm_state(viewer)->build;
    unsigned generation = viewer->stop->modules->generation + 1;
    if (build->generation != generation) {
        *build = (struct irl_llvm_build){.epochs = find_epochs(viewer->stop)};
        build->generation = irl_interrupted() ? 0 : generation;
    }
    return build;
}

struct irl_candidates irl_llvm_epochs(struct irl_viewer *viewer)
{
    return irl_llvm_build(viewer)->epochs;
}

const struct irl_element_ops *irl_llvm_element_ops(struct irl_viewer *viewer,
                                                   const char *class_name)
{
    static const struct irl_element_ops none;
    const struct irl_framework *framework = irl_framework_of_name(viewer->views, class_name);
    return framework && framework->elements ? framework->elements : &none;
}
