// IR as a document, which an editor opens in a tab: for a value that is clicked, and as the source
// of a pass's frame.
#include "server.h"

// The extension's own tabs, which follow the program. editors/vscode/src/documents.ts reads these.
static const char live_scheme[] = "irlens:/";

// Text in no language of its own looks most like Python, and gets its colours.
static const char plain_suffix[] = "py", plain_mime_type[] = "text/x-python";

const char *irl_document_suffix(struct irl_viewer *viewer, const struct irl_value *value)
{
    const char *language = irl_describe(viewer, value).language;
    return language ? language : plain_suffix;
}

// The URI's path is the tab's title, and its query the expression that gives the text.
static void put_live_source(struct irl_arena *arena, cJSON *source, const char *expression,
                            const char *suffix)
{
    char *title = IRL_JOIN(arena, expression, ".", suffix);
    for (char *slash = title; (slash = strpbrk(slash, "/\\"));)
        *slash = '_';
    IRL_AUTO_BUF uri = {0};
    irl_buf_puts(&uri, live_scheme);
    irl_add_percent_encoded(&uri, title);
    irl_buf_putc(&uri, '?');
    irl_add_percent_encoded(&uri, IRL_JOIN(arena, "$ir(", expression, ")"));
    irl_json_put_string(source, "name", title);
    irl_json_put_string(source, "path", uri.data);
}

// Gives its id.
static int64_t keep(struct irl_documents *documents, const char *text, const char *suffix)
{
    struct irl_document *document = &documents->kept[++documents->count % IRL_KEPT_DOCUMENTS];
    free(document->text);
    document->text = irl_format("%s\n", text);
    document->mime_type = irl_equal(suffix, plain_suffix) ? plain_mime_type : NULL;
    return documents->count;
}

static bool is_kept(const struct irl_documents *documents, int64_t id)
{
    return id > 0 && id <= documents->count && id > documents->count - IRL_KEPT_DOCUMENTS;
}

// Adds a `source` for the caller to fill in.
static cJSON *put_start(const struct irl_server *server, cJSON *json)
{
    irl_json_put_int(json, "line", server->client.line_base);
    irl_json_put_int(json, "column", server->client.column_base);
    return cJSON_AddObjectToObject(json, "source");
}

static void put_copy(cJSON *source, const char *name, int64_t id)
{
    irl_json_put_string(source, "name", name);
    irl_json_put_string(source, "origin", "a copy, which does not follow the program");
    irl_json_put_int(source, "sourceReference", id);
}

static void put_document(struct irl_exchange *exchange, cJSON *json, const struct irl_row *row)
{
    struct irl_server *server = exchange->server;
    const char *suffix = irl_document_suffix(exchange->viewer, &row->value);
    cJSON *source = put_start(server, json);
    // To follow the result of a call would be to make the call again at each stop.
    if (server->client.is_extension && !server->call_number)
        return put_live_source(&exchange->arena, source, row->path, suffix);
    // Among live tabs, one that is not must say so.
    const char *mark = server->client.is_extension ? " (a copy)" : "";
    put_copy(source, IRL_JOIN(&exchange->arena, row->name, mark, ".", suffix),
             keep(&server->documents, irl_document(exchange->viewer, &row->value), suffix));
}

// A pass that has nothing to run on yet, as before instruction selection, starts from its function.
static bool starts_from_function(struct irl_viewer *viewer, const struct irl_pass *pass,
                                 struct irl_value *ret)
{
    const struct irl_snapshot *given = pass->before.snapshot;
    return pass->phase == IRL_PASS_BEFORE && given && !given->gap && !given->size &&
           pass->ir->function && pass->ir->function(viewer, pass, ret);
}

void irl_put_pass_document(struct irl_exchange *exchange, cJSON *json, const struct irl_pass *pass)
{
    struct irl_documents *documents = &exchange->server->documents;
    const char *suffix = pass->ir->suffix, *expression = pass->ir->in_place ? "$op" : "$module";
    struct irl_value shown;
    bool shows_function = starts_from_function(exchange->viewer, pass, &shown);
    if (shows_function) {
        suffix = irl_document_suffix(exchange->viewer, &shown);
        expression = "$function";
    } else {
        shown = irl_pass_subject(exchange->viewer, pass);
    }
    cJSON *source = put_start(exchange->server, json);
    if (exchange->server->client.is_extension)
        return put_live_source(&exchange->arena, source, expression, suffix);
    if (!is_kept(documents, documents->of_pass)) {
        // The pass's own text names values as its diff does. The other shows what cannot be read.
        const char *text = shows_function ? NULL : irl_pass_text(exchange->viewer, pass);
        if (!text)
            text = irl_document(exchange->viewer, &shown);
        if (!irl_interrupted())
            documents->of_pass = keep(documents, text, suffix);
    }
    const char *when = pass->phase == IRL_PASS_AFTER ? "after-" : "before-";
    put_copy(source, IRL_JOIN(&exchange->arena, when, pass->name->shown, ".", suffix),
             documents->of_pass);
}

bool irl_is_document(const cJSON *source)
{
    return irl_json_int(source, "sourceReference", 0) > 0 ||
           irl_starts_with(irl_json_string(source, "path"), live_scheme);
}

void irl_documents_deinit(struct irl_documents *documents)
{
    for (size_t i = 0; i < IRL_KEPT_DOCUMENTS; i++)
        free(documents->kept[i].text);
}

struct irl_error *irl_on_locations(struct irl_exchange *exchange)
{
    struct irl_row row = {0};
    struct irl_frame *frame = NULL;
    IRL_TRY(irl_reference_row(exchange, irl_json_int(exchange->arguments, "locationReference", 0),
                              &row, &frame));
    const struct irl_line *place = irl_describe(exchange->viewer, &row.value).source;
    if (!place || !irl_put_source(exchange, exchange->body, "source", place))
        put_document(exchange, exchange->body, &row);
    return NULL;
}

struct irl_error *irl_on_source(struct irl_exchange *exchange)
{
    const struct irl_documents *documents = &exchange->server->documents;
    const cJSON *source = irl_json_get(exchange->arguments, "source");
    int64_t id = irl_json_int(source, "sourceReference",
                              irl_json_int(exchange->arguments, "sourceReference", 0));
    if (id <= 0 && irl_json_string(source, "path"))
        return irl_fail("%s is not on this machine: set sourceMap",
                        irl_json_string(source, "path"));
    if (!is_kept(documents, id))
        return irl_fail("there is no text %" PRId64 ": irlens keeps the last %d", id,
                        IRL_KEPT_DOCUMENTS);
    const struct irl_document *document = &documents->kept[id % IRL_KEPT_DOCUMENTS];
    irl_json_put_string(exchange->body, "content", document->text);
    irl_json_put_string(exchange->body, "mimeType", document->mime_type);
    return NULL;
}
