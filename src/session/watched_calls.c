// The call whose frame holds what a data breakpoint watches. Once that is over, other calls use the
// same memory. Its return has a site; an exception or a longjmp() is noticed at the next access.
#include "internal.h"

enum { FRAME_LIMIT = 100000, RED_ZONE = 128 };

// An argument that is passed on the stack lies in the caller's frame.
static bool has_argument_at(struct irl_frame *frame, uint64_t address)
{
    if (!frame->has_debug)
        return false;
    const struct irl_declarations *declarations = irl_frame_declarations(frame);
    IRL_EACH(declaration, &declarations->all) {
        if (!declaration->is_argument)
            continue;
        struct irl_variable argument = irl_frame_variable(frame, declaration);
        if (!argument.place.trouble && !argument.place.bytes &&
            address - argument.place.address < irl_type_size(argument.type))
            return true;
    }
    return false;
}

// The physical frame of @p thread that @p address is in, or NULL.
static struct irl_frame *frame_holding(struct irl_stop *stop, int thread, uint64_t address)
{
    struct irl_frame *frame = irl_stack_frame(stop, thread, 0), *callee = NULL;
    if (!frame)
        return NULL;
    uint64_t low = irl_frame_registers(frame)->values[irl_arch.sp] - RED_ZONE;
    for (size_t i = 0; i < FRAME_LIMIT && (frame = irl_stack_frame(stop, thread, i)); i++) {
        if (frame->depth || frame->is_tail_call)
            continue;
        if (address >= low && address < frame->cfa)
            return callee && has_argument_at(callee, address) ? callee : frame;
        low = frame->cfa;
        callee = frame;
    }
    return NULL;
}

static uint64_t return_address_at(struct irl_stop *stop, uint64_t cfa)
{
    uint64_t address = 0;
    irl_read_word(stop, irl_arch_return_slot(cfa), &address);
    return address;
}

void irl_watched_call_find(struct irl_session *session, struct irl_breakpoint *breakpoint)
{
    struct irl_stop *stop = session->stop;
    uint64_t address = breakpoint->spec.address;
    irl_threads threads = {0};
    if (!stop || session->target->foreign || irl_modules_at(stop->modules, address))
        return;
    irl_error_destroy(session->engine->ops->threads(session->engine, &stop->arena, &threads));
    IRL_EACH(thread, &threads) {
        struct irl_frame *frame = frame_holding(stop, thread->id, address);
        if (!frame || !frame->has_debug)
            continue;
        struct irl_watched_call *call = &breakpoint->call;
        *call = (struct irl_watched_call){
            thread->id, frame->cfa, return_address_at(stop, frame->cfa), irl_frame_identity(frame)};
        if (irl_modules_is_code(stop->modules, call->return_address))
            call->return_site = irl_site_plant_at(session, call->return_address);
        return;
    }
}

static bool has_returned(struct irl_stop *stop, const struct irl_watched_call *call, int thread)
{
    const struct irl_frame *top = thread == call->thread ? irl_stack_frame(stop, thread, 0) : NULL;
    return top && irl_frame_registers(top)->values[irl_arch.sp] >= call->cfa;
}

static bool is_on_stack(struct irl_stop *stop, const struct irl_watched_call *call, int thread)
{
    struct irl_frame *frame;
    for (size_t i = 0; i < FRAME_LIMIT && (frame = irl_stack_frame(stop, thread, i)); i++)
        if (frame->cfa == call->cfa && irl_frame_identity(frame) == call->function)
            return true;
    return false;
}

// An access from another stack, such as another thread's, finds no frame that holds the address.
static bool is_replaced(struct irl_stop *stop, const struct irl_breakpoint *breakpoint, int thread)
{
    const struct irl_watched_call *call = &breakpoint->call;
    if (return_address_at(stop, call->cfa) != call->return_address)
        return true;
    if (thread == call->thread && is_on_stack(stop, call, thread))
        return false;
    return frame_holding(stop, thread, breakpoint->spec.address) != NULL;
}

bool irl_watched_call_is_over(struct irl_session *session, const struct irl_breakpoint *breakpoint,
                              const struct irl_event *event)
{
    const struct irl_watched_call *call = &breakpoint->call;
    bool is_over = false;
    for (size_t i = 0; call->thread && i < event->hit_count; i++) {
        if (event->hits[i] == call->return_site)
            is_over |= has_returned(session->stop, call, event->thread);
        for (size_t k = 0; k < breakpoint->site_count; k++)
            if (event->hits[i] == breakpoint->sites[k])
                is_over |= is_replaced(session->stop, breakpoint, event->thread);
    }
    return is_over;
}
