// Where a frame is in the compiler's work, for the IR scope.
#include "hooks.h"
#include "irlens/failure.h"

struct irl_ir_context irl_pass_context(void *arg, const struct irl_frame *frame, size_t outwards)
{
    struct irl_session *session = arg;
    struct irl_pass_at_frame running = irl_pass_at_frame(session, frame, outwards);
    struct irl_ir_context context = {.has_passes =
                                         !session->target->foreign && irl_has_passes(session),
                                     .pass = running.pass,
                                     .unknown = running.unknown};
    if (frame->thread != session->stop->thread)
        return context;
    context.object = session->halt.object;
    context.rewrite = session->halt.rewrite;
    context.tried = session->halt.tried;
    context.failure = irl_session_failure(session);
    if (context.failure) {
        context.object = context.failure->object;
        context.tried = context.failure->tried;
    }
    return context;
}
