// The session's side of the history of ops: whose code a frame is, and the stop at a creation.
#include "hooks.h"
#include "irlens/failure.h"
#include "irlens/node.h"

const char irl_op_pending[] =
    "pending: no module that is loaded has a symbol for the code that makes such an op or node";

void irl_report_unmade(struct irl_session *session, const struct irl_service *service,
                       const char *pattern)
{
    (void)service;
    irl_session_say(session, "irlens: no op called %s was created", pattern);
}

void irl_halt_after_rewrite(struct irl_session *session, const struct irl_pass *rewrite)
{
    session->halt.rewrite = rewrite;
}

// Histories are also read once the program has ended, when there is no stop to work in.
static const char *local_path(struct irl_session *session, struct irl_arena *arena,
                              const char *path)
{
    if (session->stop)
        return irl_arena_strdup(arena, irl_session_source(session, path));
    session->stop = irl_stop_create(session->target, 0);
    path = irl_arena_strdup(arena, irl_session_source(session, path));
    irl_stop_destroy(session->stop);
    session->stop = NULL;
    return path;
}

static void describe_frame(void *arg, struct irl_arena *arena, struct irl_frame *frame,
                           struct irl_origin_frame *shown)
{
    struct irl_session *session = arg;
    if (shown->source.line <= 0)
        shown->source.file = NULL;
    if (!shown->source.file)
        return;
    if (frame)
        shown->is_users = irl_session_role(session, frame) == IRL_ROLE_USERS;
    else
        shown->is_users = irl_session_script_role(session, shown->source.file) == IRL_ROLE_USERS;
    shown->source.file = local_path(session, arena, shown->source.file);
}

// The frame that an editor gets if the stack has none of the user's.
static void show_object(struct irl_session *session, struct irl_ir_object object)
{
    const struct irl_failure_reader *reader =
        irl_failure_reader_of(irl_session_frameworks(session), object.ir);
    irl_lines places = {0};
    if (reader && reader->places)
        places = reader->places(session, object.address);
    struct irl_value value = object.ir->value(&session->viewer, object.address);
    if (places.count)
        irl_halt_show_frame(session, irl_describe(&session->viewer, &value).summary, places.at[0]);
}

static void on_found(void *arg, const struct irl_ir_object *object, bool is_late)
{
    struct irl_session *session = arg;
    struct irl_viewer *viewer = &session->viewer;
    if (!object) {
        irl_session_warn(session, "this run differs from the one before, so it does not make that "
                                  "very op or node. It goes on to your breakpoints");
        return;
    }
    const char *kind = object->ir->kind(viewer, object->address);
    session->halt.reason = "goto"; // at a "breakpoint", VS Code opens even a frame that is dimmed
    session->halt.is_at_creation = true;
    irl_halt_at(session, *object);
    show_object(session, *object);
    if (is_late)
        irl_halt_describe(session, "%s first seen: no function that has a symbol made it", kind);
    else
        irl_halt_describe(session, "%s created", kind);
}

struct irl_origins *irl_session_record_origins(struct irl_session *session,
                                               struct irl_origins_client *client)
{
    session->hooks.are_stale = true;
    return irl_history_record(
        session->history, &(struct irl_origins_host){session, describe_frame, on_found}, client);
}
