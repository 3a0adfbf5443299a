// A row's whole IR as a document, which an editor opens in a tab when the value is clicked.
#include "server.h"

enum { KEPT_DOCUMENTS = IRL_COUNT(((struct irl_server *)NULL)->documents) };

struct irl_error *irl_on_locations(struct irl_exchange *exchange)
{
    struct irl_server *server = exchange->server;
    struct irl_row row = {0};
    struct irl_frame *frame = NULL;
    IRL_TRY(irl_reference_row(exchange, irl_json_int(exchange->arguments, "locationReference", 0),
                              &row, &frame));
    struct irl_description shown = irl_describe(exchange->viewer, &row.value);
    if (shown.source && irl_put_source(exchange, exchange->body, "source", shown.source))
        return NULL;
    // The text is kept, since the tab outlives the stop.
    char **kept = &server->documents[++server->document_count % KEPT_DOCUMENTS];
    uint32_t bit = 1U << server->document_count % KEPT_DOCUMENTS;
    server->python_documents = (server->python_documents & ~bit) | (shown.language ? 0 : bit);
    free(*kept);
    *kept = irl_format("%s\n", irl_document(exchange->viewer, &row.value));
    cJSON *source = cJSON_AddObjectToObject(exchange->body, "source");
    irl_json_put_string(
        source, "name",
        irl_arena_format(&exchange->arena, "%s.%s", row.name,
                         shown.language ? shown.language : "py")); // for its colours
    irl_json_put_int(source, "sourceReference", server->document_count);
    irl_json_put_int(exchange->body, "line", server->client.line_base);
    return NULL;
}

struct irl_error *irl_on_source(struct irl_exchange *exchange)
{
    struct irl_server *server = exchange->server;
    const cJSON *source = irl_json_get(exchange->arguments, "source");
    int64_t id = irl_json_int(source, "sourceReference",
                              irl_json_int(exchange->arguments, "sourceReference", 0));
    if (id <= 0 && irl_json_string(source, "path"))
        return irl_fail("%s is not on this machine: set sourceMap",
                        irl_json_string(source, "path"));
    if (id <= 0 || id > server->document_count || id <= server->document_count - KEPT_DOCUMENTS)
        return irl_fail("there is no text %" PRId64 ": irlens keeps the last %d", id,
                        KEPT_DOCUMENTS);
    irl_json_put_string(exchange->body, "content", server->documents[id % KEPT_DOCUMENTS]);
    if (server->python_documents >> id % KEPT_DOCUMENTS & 1) // otherwise its name tells
        irl_json_put_string(exchange->body, "mimeType", "text/x-python");
    return NULL;
}
