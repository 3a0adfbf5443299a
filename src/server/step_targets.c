// Requests about the calls on a line. A target's id is 1 + its distance from the frame's pc.
#include "server.h"

static int64_t id_of(const struct irl_frame *frame, const struct irl_step_target *target)
{
    return (int64_t)(target->address - frame->pc) + 1;
}

struct irl_error *irl_on_step_in_targets(struct irl_exchange *exchange)
{
    struct irl_frame *frame = NULL;
    irl_step_targets targets = {0};
    IRL_TRY(irl_requested_frame(exchange, &frame));
    if (frame)
        IRL_TRY(irl_session_step_targets(exchange->session, frame, &targets));
    cJSON *list = cJSON_AddArrayToObject(exchange->body, "targets");
    IRL_AUTO_TABLE taken = {0};
    IRL_EACH(target, &targets) {
        cJSON *json = irl_json_append(list);
        irl_json_put_int(json, "id", id_of(frame, target));
        irl_json_put_string(json, "label",
                            irl_unique_name(&exchange->arena, &taken, target->label));
    }
    return NULL;
}

struct irl_error *irl_on_step_into_target(struct irl_exchange *exchange)
{
    IRL_TRY(irl_session_viewer(exchange->session, &exchange->viewer));
    struct irl_stop *stop = exchange->viewer->stop;
    int thread = (int)irl_json_int(exchange->arguments, "threadId", stop->thread);
    int64_t id = irl_json_int(exchange->arguments, "targetId", 0);
    struct irl_frame *frame = irl_stack_frame(stop, thread, 0);
    irl_step_targets targets = {0};
    if (!frame)
        return irl_stack_failure(stop, thread);
    IRL_TRY(irl_session_step_targets(exchange->session, frame, &targets));
    IRL_EACH(target, &targets)
        if (id_of(frame, target) == id)
            return irl_session_step_into(exchange->session, thread, target->address);
    return irl_fail("there is no call with the targetId %" PRId64 " on this line", id);
}
