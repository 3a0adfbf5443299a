// A pass that no hook has seen begin, read from the frame of Pass::operator() and those inside it.
#include "stops.h"
#include "tvm.h"

// The live objects of one kind that a frame holds, each once.
static irl_addresses held(struct irl_viewer *viewer, const struct irl_frame *frame,
                          const char *kind, bool in_slots)
{
    irl_frame_words words = irl_frame_words_of(frame);
    irl_addresses objects = {0};
    for (size_t i = 0; i < words.count; i++) {
        uint64_t object = words.at[i].value;
        bool is_new = in_slots == (words.at[i].slot != 0);
        IRL_EACH(known, &objects)
            is_new &= *known != object;
        if (is_new && irl_tvm_holds_object(viewer, object) &&
            irl_tvm_is_instance(viewer, object, kind))
            IRL_PUSH(viewer->arena, &objects, object);
    }
    return objects;
}

// The physical frame that @p frame has called, or NULL.
static const struct irl_frame *callee_of(const struct irl_frame *frame)
{
    for (size_t i = frame->index; i-- > 0;) {
        const struct irl_frame *inner = irl_stack_frame(frame->stop, frame->thread, i);
        if (!inner->depth && !inner->is_tail_call)
            return inner;
    }
    return NULL;
}

// The frame has the info of its pass, and perhaps one that an earlier call has left. The frame that
// it has called belongs to the pass itself.
static uint64_t info_in(struct irl_viewer *viewer, const struct irl_frame *frame)
{
    irl_addresses infos = held(viewer, frame, "PassInfo", true);
    if (infos.count == 1)
        return infos.at[0];
    const struct irl_frame *callee = callee_of(frame);
    for (int in_slots = 0; callee && in_slots <= 1; in_slots++) {
        irl_addresses passes = held(viewer, callee, "Pass", in_slots), confirmed = {0};
        IRL_EACH(pass, &passes)
            IRL_EACH(info, &infos)
                if (irl_tvm_info_of(viewer, *pass) == *info)
                    IRL_PUSH(viewer->arena, &confirmed, *info);
        if (confirmed.count)
            return confirmed.count == 1 ? confirmed.at[0] : 0;
    }
    return 0;
}

// The module is passed on by value, so its handle is in a slot. A pass on functions replaces it by
// a copy that lacks the function at work.
static uint64_t module_in(struct irl_viewer *viewer, const struct irl_frame *frame)
{
    irl_addresses modules = held(viewer, frame, "IRModule", true);
    if (!modules.count && callee_of(frame))
        modules = held(viewer, callee_of(frame), "IRModule", true);
    IRL_EACH(module, &modules)
        if (irl_tvm_lacks_function(viewer, *module))
            return *module;
    return modules.count == 1 ? modules.at[0] : 0;
}

static void find_function(struct irl_viewer *viewer, const struct irl_frame *frame, void *data)
{
    while ((frame = callee_of(frame))) {
        irl_addresses functions = held(viewer, frame, "PrimFunc", true);
        if (irl_tvm_restore_function(data, &functions))
            return;
    }
}

// ---- Which frame is that of Pass::operator() ----

#define AFTER_PASS "_ZNK3tvm9transform11PassContext19InstrumentAfterPassE"

enum { CODE_SIZE = 16, INSTRUCTION_LIMIT = 48 };

// The symbol of the function that the instruction at @p address calls, or NULL.
static const char *called_at(const struct irl_frame *frame, uint64_t address)
{
    struct irl_stop *stop = frame->stop;
    uint8_t code[CODE_SIZE];
    struct irl_arch_use call =
        irl_arch_call_at(code, irl_read_some(stop, address, code, sizeof code), address);
    uint64_t slot = call.kind == IRL_USE_SLOT ? call.address : 0, own;
    if (call.kind == IRL_USE_ADDRESS)
        slot = irl_arch_stub_slot(code, irl_read_some(stop, call.address, code, sizeof code),
                                  call.address);
    if (slot)
        return irl_module_import(frame->module, slot, &own);
    return call.kind == IRL_USE_ADDRESS ? irl_modules_symbol_at(stop->modules, call.address, NULL)
                                        : NULL;
}

// A stripped wheel has no symbol for it, but it alone goes on to tell the instruments of the end.
static bool goes_on_to_end_pass(const struct irl_frame *frame)
{
    uint64_t address = frame->pc;
    for (int i = 0; address && i < INSTRUCTION_LIMIT; i++) {
        if (irl_starts_with(called_at(frame, address), AFTER_PASS))
            return true;
        uint8_t code[CODE_SIZE];
        struct irl_arch_flow flow =
            irl_arch_flow_at(code, irl_read_some(frame->stop, address, code, sizeof code), address);
        address = flow.length && flow.goes_on ? address + flow.length : flow.target;
    }
    return false;
}

static enum irl_frame_pass kind_of(const struct irl_frame *frame)
{
    uint64_t pc = frame->index ? frame->pc - 1 : frame->pc;
    const char *symbol = irl_modules_symbol_at(frame->stop->modules, pc, NULL);
    if (symbol ? irl_matches("_ZNK3tvm9transform4PassclE*11PassContextE*", symbol)
               : goes_on_to_end_pass(frame))
        return IRL_FRAME_RUNS_PASS;
    bool can_tell =
        symbol || irl_module_function(frame->module, AFTER_PASS "RKNS_8IRModuleERKNS0_8PassInfoE");
    return can_tell ? IRL_FRAME_RUNS_NO_PASS : IRL_FRAME_RUNS_UNKNOWN_PASS;
}

enum irl_frame_pass irl_tvm_read_pass_frame(struct irl_viewer *viewer, struct irl_frame *frame,
                                            struct irl_pass *ret)
{
    enum irl_frame_pass kind = kind_of(frame);
    if (kind != IRL_FRAME_RUNS_PASS)
        return kind;
    ret->object = frame->index ? info_in(viewer, frame) : 0;
    if (!ret->object)
        return IRL_FRAME_RUNS_UNKNOWN_PASS;
    ret->ir = &irl_tvm_ir;
    ret->subject = module_in(viewer, frame);
    if (irl_tvm_lacks_function(viewer, ret->subject)) {
        ret->data = irl_tvm_pass_data(viewer, ret->subject);
        find_function(viewer, frame, ret->data);
    }
    return IRL_FRAME_RUNS_PASS;
}
