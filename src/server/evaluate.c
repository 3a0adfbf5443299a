// Watches, hovers, the console, and completion.
#include "server.h"

enum { WATCH_ERROR_LIMIT = 150 };

static void put_plain_result(struct irl_exchange *exchange, const char *text)
{
    irl_json_put_string(exchange->body, "result", text);
    irl_json_put_int(exchange->body, "variablesReference", 0);
}

static struct irl_error *run_command(struct irl_exchange *exchange, const char *command)
{
    struct irl_frame *frame = NULL;
    IRL_AUTO_BUF output = {0};
    if (irl_succeeded(irl_session_viewer(exchange->session, &exchange->viewer)))
        IRL_TRY(irl_requested_frame(exchange, &frame));
    IRL_TRY(irl_session_command(exchange->session, frame, command, &output));
    irl_buf_truncate(&output, output.length - irl_ends_with(output.data, "\n"));
    put_plain_result(exchange, irl_buf_text(&output));
    return NULL;
}

static struct irl_error *evaluate(struct irl_exchange *exchange, const char *text,
                                  const char *context)
{
    IRL_TRY(irl_requested_viewer(exchange));
    struct irl_frame *frame = NULL;
    IRL_TRY(irl_requested_scope(exchange, &frame));
    struct irl_row row = {.path = irl_arena_strdup(exchange->viewer->arena, text)};
    row.name = row.path;
    unsigned changes = exchange->viewer->stop->changes;
    IRL_TRY(irl_session_evaluate(exchange->session, frame, row.path, !irl_equal(context, "hover"),
                                 &row.value));
    if (exchange->viewer->stop->changes != changes) // it ran code
        exchange->server->call_number = exchange->request->seq + 1;
    irl_put_row(exchange, exchange->body, "result", &row, frame);
    bool copying = irl_equal(context, "clipboard");
    const char *whole = copying || irl_equal(context, "repl") ? irl_full_text(&row.value) : NULL;
    if (!whole && copying)
        whole = irl_copy_text(exchange->viewer, &row.value);
    if (whole)
        cJSON_ReplaceItemInObject(exchange->body, "result", cJSON_CreateString(whole));
    if (exchange->server->client.is_extension && !copying)
        irl_json_put_string(exchange->body, "irlensSuffix",
                            irl_document_suffix(exchange->viewer, &row.value));
    return NULL;
}

struct irl_error *irl_on_evaluate(struct irl_exchange *exchange)
{
    const char *text = irl_json_string(exchange->arguments, "expression"),
               *context = irl_json_string(exchange->arguments, "context");
    if (!text)
        return irl_fail("evaluate needs an expression");
    text += strspn(text, " \t\r\n");
    if (*text == '`' && context && !irl_equal(context, "repl"))
        return irl_fail("engine commands work only in the console");
    if (*text == '`')
        return run_command(exchange, text + 1);
    if (!*text && irl_equal(context, "repl")) { // a stray Enter
        put_plain_result(exchange, "");
        return NULL;
    }
    enum irl_text whose;
    IRL_TRY(irl_requested_text(exchange, &whose));
    struct irl_history *history = irl_session_history(exchange->session);
    irl_history_show_text(history, whose);
    struct irl_error *error = evaluate(exchange, text, context);
    irl_history_show_text(history, IRL_TEXT_FROM_MEMORY);
    bool would_stay = exchange->server->client.keeps_stale_watches && irl_equal(context, "watch");
    if (!error || !would_stay || error->code > IRL_ERROR_UNKNOWN)
        return error;
    int length = (int)IRL_MIN(strcspn(error->message, "\n"), WATCH_ERROR_LIMIT);
    put_plain_result(exchange, irl_arena_format(&exchange->arena, "<not available: %.*s>", length,
                                                error->message));
    irl_error_destroy(error);
    return NULL;
}

// The text before the cursor, whose column counts UTF-16 units.
static const char *before_cursor(struct irl_exchange *exchange)
{
    const char *text = irl_json_string(exchange->arguments, "text");
    text = text ? text : "";
    for (int64_t line = irl_json_int(exchange->arguments, "line", 0);
         line > exchange->server->client.line_base && strchr(text, '\n'); line--)
        text = strchr(text, '\n') + 1;
    size_t length = 0, total = strlen(text);
    for (int64_t units = irl_json_int(exchange->arguments, "column", INT32_MAX) -
                         exchange->server->client.column_base;
         units > 0 && length < total;) {
        size_t size = irl_utf8_size(text + length, total - length);
        length += size ? size : 1;
        units -= size == 4 ? 2 : 1;
    }
    return irl_arena_strndup(&exchange->arena, text, length);
}

// The client's column for a place in `line`.
static int64_t column_of(struct irl_exchange *exchange, const char *line, const char *place)
{
    return exchange->server->client.column_base + (int64_t)irl_utf16_count(line, place - line);
}

// Where the path that ends at `end` starts.
static const char *path_start(const char *text, const char *end)
{
    int depth = 0;
    for (; end > text; end--) {
        bool arrow = end[-1] == '>' && end - 1 > text && end[-2] == '-';
        depth += (end[-1] == ')' || end[-1] == ']') - (end[-1] == '(' || end[-1] == '[');
        if (depth < 0 ||
            (!depth && !arrow && !irl_is_word_char(end[-1]) && !strchr(".:#([", end[-1])))
            break;
        end -= arrow;
    }
    return end;
}

// The `.`, `->` or `::` before `word`, or "".
static const char *joint_before(const char *text, const char *word)
{
    static const char *const joints[] = {".", "->", "::"};
    for (size_t i = 0; i < IRL_COUNT(joints); i++)
        if ((size_t)(word - text) >= strlen(joints[i]) &&
            irl_starts_with(word - strlen(joints[i]), joints[i]))
            return joints[i];
    return "";
}

// What may follow the path that ends at `end`, and the joint after it.
static irl_strings names_after(struct irl_exchange *exchange, struct irl_frame *frame,
                               const char *text, const char *end, const char *joint)
{
    struct irl_viewer *viewer = exchange->viewer;
    const char *start = path_start(text, end),
               *path = irl_arena_strndup(viewer->arena, start, end - start);
    struct irl_value subject;
    if (!*joint)
        return irl_completions(viewer, frame, NULL, false);
    if (irl_equal(joint, "::"))
        return irl_scope_completions(viewer, frame, path);
    if (!irl_succeeded(irl_session_evaluate(exchange->session, frame, path, false, &subject)))
        return (irl_strings){0};
    return irl_completions(viewer, frame, &subject, irl_equal(joint, "->"));
}

struct irl_error *irl_on_completions(struct irl_exchange *exchange)
{
    cJSON *targets = cJSON_AddArrayToObject(exchange->body, "targets");
    const char *text = before_cursor(exchange), *word = text + strlen(text);
    struct irl_frame *frame = NULL;
    if (*text == '`' || !irl_succeeded(irl_session_viewer(exchange->session, &exchange->viewer)))
        return NULL;
    IRL_TRY(irl_requested_scope(exchange, &frame));
    while (word > text && irl_is_word_char(word[-1]))
        word--;
    const char *joint = joint_before(text, word);
    irl_strings names = names_after(exchange, frame, text, word - strlen(joint), joint);
    IRL_EACH(name, &names) {
        if (!irl_starts_with(*name, word))
            continue;
        cJSON *target = irl_json_append(targets);
        irl_json_put_string(target, "label", *name);
        const char *kind = **name == '$' ? "function" : "variable";
        irl_json_put_string(target, "type", *joint ? "field" : kind);
        irl_json_put_int(target, "start", column_of(exchange, text, word));
        irl_json_put_int(target, "length", (int64_t)irl_utf16_count(word, strlen(word)));
    }
    return NULL;
}
