// Frame ids and variable references. Each lasts for one stop.
#include "irlens/script_frames.h"
#include "server.h"

enum { ID_LIMIT = INT32_MAX / 2 };

void irl_ids_expire(struct irl_server *server)
{
    server->frame_base = (server->frame_base + (int64_t)server->frames.count) % ID_LIMIT;
    server->reference_base =
        (server->reference_base + (int64_t)server->references.count) % ID_LIMIT;
    free(server->frames.at);
    free(server->references.at);
    memset(&server->frames, 0, sizeof server->frames);
    memset(&server->references, 0, sizeof server->references);
    server->documents.of_pass = 0;
    irl_table_deinit(&server->frame_ids);
    irl_table_deinit(&server->reference_ids);
}

static struct irl_frame_key key_of(const struct irl_frame *frame)
{
    if (!frame)
        return (struct irl_frame_key){0};
    return (struct irl_frame_key){frame->thread, frame->index, frame->call};
}

static struct irl_frame *frame_of(struct irl_stop *stop, struct irl_frame_key key)
{
    return key.thread ? irl_frame_for_call(irl_stack_frame(stop, key.thread, key.index), key.call)
                      : NULL;
}

// The position, from 1, that `key` has been given; a new one is `next`.
static size_t position_for(struct irl_table *table, uint64_t key, size_t next)
{
    if (!irl_table_get(table, key))
        irl_table_put(table, key, (void *)next); // NOLINT(performance-no-int-to-ptr)
    return (size_t)irl_table_get(table, key);
}

static uint64_t hash_of(struct irl_frame_key key)
{
    return irl_hash((uint64_t)key.thread << 32 | key.index, &key.call, sizeof key.call);
}

static int64_t frame_id(struct irl_server *server, const struct irl_frame *frame, uint64_t key)
{
    size_t position = position_for(&server->frame_ids, key, server->frames.count + 1);
    if (position > server->frames.count)
        IRL_PUSH(NULL, &server->frames, key_of(frame));
    return server->frame_base + (int64_t)position;
}

int64_t irl_frame_id(struct irl_server *server, const struct irl_frame *frame)
{
    return frame_id(server, frame, hash_of(key_of(frame)));
}

int64_t irl_stand_in_frame_id(struct irl_server *server, const struct irl_frame *frame,
                              uint64_t subject)
{
    return frame_id(server, frame, irl_hash(0, &subject, sizeof subject));
}

struct irl_error *irl_requested_viewer(struct irl_exchange *exchange)
{
    IRL_TRY(irl_session_viewer(exchange->session, &exchange->viewer));
    exchange->viewer->paging = exchange->server->client.paging;
    exchange->viewer->hex =
        irl_json_bool(irl_json_get(exchange->arguments, "format"), "hex", false);
    return NULL;
}

struct irl_error *irl_requested_frame(struct irl_exchange *exchange, struct irl_frame **ret)
{
    struct irl_server *server = exchange->server;
    struct irl_stop *stop = exchange->viewer->stop;
    if (!irl_json_get(exchange->arguments, "frameId")) {
        *ret = irl_stack_frame(stop, stop->thread, 0);
        return NULL;
    }
    int64_t id = irl_json_int(exchange->arguments, "frameId", 0);
    size_t index = id - server->frame_base - 1;
    *ret = NULL;
    if (index < server->frames.count)
        *ret = frame_of(stop, server->frames.at[index]);
    return *ret ? NULL : irl_fail("there is no frame %" PRId64 " at this stop", id);
}

struct irl_error *irl_requested_scope(struct irl_exchange *exchange, struct irl_frame **ret)
{
    *ret = NULL;
    return irl_json_get(exchange->arguments, "frameId") ? irl_requested_frame(exchange, ret) : NULL;
}

int64_t irl_reference_id(struct irl_server *server, const struct irl_row *row,
                         const struct irl_frame *frame)
{
    uint64_t key = irl_hash(hash_of(key_of(frame)), row->path, strlen(row->path));
    key = irl_hash(key, &server->call_number, sizeof server->call_number);
    size_t position = position_for(&server->reference_ids, key, server->references.count + 1);
    if (position > server->references.count)
        IRL_PUSH(NULL, &server->references, {0});
    server->references.at[position - 1] =
        (struct irl_reference){*row, key_of(frame), server->call_number};
    return server->reference_base + (int64_t)position;
}

struct irl_error *irl_requested_reference(struct irl_exchange *exchange, struct irl_row *row,
                                          struct irl_frame **frame)
{
    return irl_reference_row(exchange, irl_json_int(exchange->arguments, "variablesReference", 0),
                             row, frame);
}

struct irl_error *irl_reference_row(struct irl_exchange *exchange, int64_t id, struct irl_row *row,
                                    struct irl_frame **frame)
{
    struct irl_server *server = exchange->server;
    size_t index = id - server->reference_base - 1;
    if (index >= server->references.count)
        return irl_fail("there is no variable reference %" PRId64 " at this stop", id);
    const struct irl_reference *reference = &server->references.at[index];
    *row = reference->row;
    server->call_number = reference->call_number;
    *frame = frame_of(exchange->viewer->stop, reference->frame);
    return NULL;
}

struct irl_error *irl_requested_child(struct irl_exchange *exchange, struct irl_row *row,
                                      struct irl_frame **frame)
{
    struct irl_row parent = {0};
    const char *name = irl_json_string(exchange->arguments, "name");
    IRL_TRY(irl_requested_reference(exchange, &parent, frame));
    return irl_child_named(exchange->viewer, &parent, name ? name : "", row);
}
