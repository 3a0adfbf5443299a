// `trace --html FILE`: one page with every pass, its diff, its IR, and the history of each op.
// page/page.js describes the data. Passes share most of their lines, so each is written once.
#include "trace.h"

#include "irlens/origins.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static const char page_html[] =
#include "src/cli/page/page.html.inc"
    ;
static const char page_css[] =
#include "src/cli/page/page.css.inc"
    ;
static const char page_js[] =
#include "src/cli/page/page.js.inc"
    ;

enum { NO_TEXT = -1 };

/** The elements of a JSON array, as text. One that has been added before is not added again. */
struct array {
    struct irl_buf text;
    struct irl_table positions; // each plus 1, by a hash
    long count;
};

struct running_pass {
    const struct irl_pass *pass;
    long text; // from before it
};

struct page {
    const char *path;
    int file;
    struct irl_origins *origins;
    struct irl_origins_client client;
    struct array strings, texts;
    struct irl_buf passes, ops;
    IRL_VEC(struct running_pass) running;
    struct irl_set met_ops;
    IRL_VEC(irl_origin_id) waiting_ops; // whose histories are yet to be written
};

// ---- JSON ----

static void separate(struct irl_buf *elements)
{
    if (elements->length && !strchr("[{", elements->data[elements->length - 1]))
        irl_buf_putc(elements, ',');
}

// With no `<` in it, no text can end the script element that the data is in.
static void add_quoted(struct irl_buf *into, const char *text, size_t length)
{
    IRL_AUTO_BUF valid = {0};
    irl_buf_add_valid(&valid, text, length);
    IRL_AUTO_JSON *string = cJSON_CreateStringReference(irl_buf_text(&valid));
    IRL_AUTO_FREE char *quoted = cJSON_PrintUnformatted(string);
    for (const char *c = quoted; *c; c++)
        if (*c == '<')
            irl_buf_puts(into, "\\u003c");
        else
            irl_buf_putc(into, *c);
}

// False if @p key is new: then the caller adds the element's text.
static bool find_or_count(struct array *array, uint64_t key, long *ret)
{
    *ret = (intptr_t)irl_table_get(&array->positions, key) - 1;
    if (*ret >= 0)
        return true;
    *ret = array->count++;
    irl_table_put(&array->positions, key, (void *)(intptr_t)array->count); // NOLINT(*-int-to-ptr)
    separate(&array->text);
    return false;
}

static long add_line(struct page *page, const char *text, size_t length)
{
    long position;
    if (!find_or_count(&page->strings, irl_hash(1, text, length), &position))
        add_quoted(&page->strings.text, text, length);
    return position;
}

static long add_string(struct page *page, const char *text)
{
    return add_line(page, text, strlen(text));
}

static void add_lines(struct page *page, const char *text, struct irl_buf *into)
{
    irl_buf_putc(into, '[');
    for (const char *end; *text; text = end + (*end == '\n')) {
        end = strchrnul(text, '\n');
        separate(into);
        irl_buf_printf(into, "%ld", add_line(page, text, end - text));
    }
    irl_buf_putc(into, ']');
}

// ---- Ops ----

static irl_origin_id mention(struct page *page, irl_origin_id id)
{
    if (id && irl_set_add(&page->met_ops, id))
        IRL_PUSH(NULL, &page->waiting_ops, id);
    return id;
}

static void add_source(struct page *page, const char *relation, irl_origin_id source)
{
    if (!source)
        return;
    separate(&page->ops);
    irl_buf_printf(&page->ops, "[%ld,%u]", add_string(page, relation), mention(page, source));
}

static const char *place_of(struct irl_arena *arena, const struct irl_origin_step *step)
{
    const struct irl_origin_frame *frame = step->place ? step->place : step->script;
    if (!frame || !frame->source.file)
        return frame ? frame->function : "";
    return irl_arena_format(arena, "%s, %s:%d", frame->function, basename(frame->source.file),
                            frame->source.line);
}

static void add_op(struct page *page, irl_origin_id id)
{
    IRL_AUTO_ARENA arena = {0};
    struct irl_origin origin = irl_origin(page->origins, id);
    irl_origin_steps steps = irl_origin_steps_of(page->origins, &arena, id);
    struct irl_buf *ops = &page->ops;
    separate(ops);
    irl_buf_printf(ops, "\"%u\":{\"kind\":%ld,\"steps\":[", id, add_string(page, origin.kind));
    IRL_EACH(step, &steps) {
        if (origin.is_final && step->deed == IRL_DEED_ERASED) // as the compiler ended
            continue;
        separate(ops);
        irl_buf_printf(ops, "[%ld,%zu,", add_string(page, step->text), step->pass_number);
        irl_buf_printf(ops, "%ld]", add_string(page, place_of(&arena, step)));
    }
    irl_buf_puts(ops, "],\"sources\":[");
    add_source(page, "as a clone of", origin.original);
    add_source(page, irl_relation_words(origin.relation), origin.source);
    irl_buf_printf(ops, "],\"successor\":%u}", mention(page, origin.successor));
}

// The histories are complete only as the executable ends.
static void add_ops(struct irl_origins_client *client)
{
    struct page *page = IRL_CONTAINER(client, struct page, client);
    while (page->waiting_ops.count)
        add_op(page, page->waiting_ops.at[--page->waiting_ops.count]);
}

// ---- Passes ----

static void add_ops_of_lines(struct page *page, struct irl_viewer *viewer,
                             const struct irl_pass *pass, const struct irl_pass_ir *ir,
                             struct irl_buf *into)
{
    const struct irl_snapshot *snapshot = ir->snapshot;
    uint32_t previous = IRL_NO_NODE;
    irl_buf_putc(into, '[');
    for (const char *line = ir->text, *end; snapshot->format->node_of_line && *line;
         line = end + (*end == '\n')) {
        end = strchrnul(line, '\n');
        uint32_t node = snapshot->format->node_of_line(snapshot, previous, line, end - line);
        irl_origin_id id = 0;
        if (node != IRL_NO_NODE) {
            struct irl_ir_object op = {pass->ir, snapshot->nodes.at[node].address};
            id = mention(page, irl_origin_of(page->origins, viewer, op));
            previous = node;
        }
        separate(into);
        irl_buf_printf(into, "%u", id);
    }
    irl_buf_putc(into, ']');
}

// @p ir is the subject of @p pass as it is at this stop.
static long add_text(struct page *page, struct irl_viewer *viewer, const struct irl_pass *pass,
                     const struct irl_pass_ir *ir)
{
    if (!ir->text || !ir->snapshot)
        return NO_TEXT;
    IRL_AUTO_BUF ops = {0};
    add_ops_of_lines(page, viewer, pass, ir, &ops);
    long position;
    if (find_or_count(&page->texts, irl_hash(irl_hash_text(ir->text), ops.data, ops.length),
                      &position))
        return position;
    irl_buf_printf(&page->texts.text, "{\"ops\":%s,\"lines\":", ops.data);
    add_lines(page, ir->text, &page->texts.text);
    irl_buf_putc(&page->texts.text, '}');
    return position;
}

static void pass_begins(void *state, struct irl_trace *trace, struct irl_viewer *viewer,
                        struct irl_pass *pass)
{
    struct page *page = state;
    (void)trace;
    if (!page->path)
        return;
    irl_pass_keep_ir(viewer, pass);
    long text = add_text(page, viewer, pass, &pass->before);
    IRL_PUSH(NULL, &page->running, {pass, text});
}

static long take_text_before(struct page *page, const struct irl_pass *pass)
{
    IRL_EACH(running, &page->running)
        if (running->pass == pass) {
            long text = running->text;
            *running = page->running.at[--page->running.count];
            return text;
        }
    return NO_TEXT;
}

static void add_details(struct irl_buf *into, const struct irl_traced_pass *traced)
{
    IRL_AUTO_BUF details = {0};
    irl_buf_puts(&details, irl_trace_verdicts[traced->verdict]);
    if (traced->reason)
        irl_buf_printf(&details, ": %s", traced->reason);
    if (traced->pass->failed)
        irl_buf_puts(&details, ", and failed");
    if (traced->is_counted)
        irl_buf_printf(&details, " · %" PRIu64 " %s", traced->size, traced->pass->ir->unit);
    if (traced->options && *traced->options)
        irl_buf_printf(&details, " · %s", traced->options);
    add_quoted(into, details.data, details.length);
}

static void pass_ends(void *state, struct irl_trace *trace, struct irl_traced_pass *traced)
{
    struct page *page = state;
    struct irl_pass *pass = traced->pass;
    (void)trace;
    if (!page->path)
        return;
    long before = take_text_before(page, pass), after = NO_TEXT;
    if (traced->viewer && irl_pass_text(traced->viewer, pass))
        after = add_text(page, traced->viewer, pass, &pass->after);
    // A pass that has failed is never folded away.
    bool is_failure = pass->failed && traced->verdict == IRL_TRACE_UNCHANGED;
    struct irl_buf *into = &page->passes;
    separate(into);
    irl_buf_printf(into, "{\"number\":%zu,\"verdict\":\"%s\",\"title\":", traced->number,
                   is_failure ? "failed" : irl_trace_verdicts[traced->verdict]);
    add_quoted(into, traced->title, strlen(traced->title));
    irl_buf_puts(into, ",\"details\":");
    add_details(into, traced);
    irl_buf_printf(into, ",\"added\":%zu,\"removed\":%zu,\"before\":%ld,\"after\":%ld,\"diff\":",
                   traced->diff.added, traced->diff.removed, before, after);
    add_lines(page, traced->diff.text ? traced->diff.text : "", into);
    irl_buf_putc(into, '}');
}

// ---- The file ----

static void add_options(void *state, struct irl_trace *trace, struct irl_options *options)
{
    struct page *page = state;
    (void)trace;
    page->file = -1;
    IRL_OPTION(options, "html", .text = &page->path);
}

static struct irl_error *cannot_write(const struct page *page)
{
    return irl_fail("cannot write %s: %s", page->path, strerror(errno));
}

// The file is opened first, so that a wrong path does not cost a whole run.
static struct irl_error *start(void *state, struct irl_trace *trace)
{
    struct page *page = state;
    if (!page->path)
        return NULL;
    page->file = open(page->path, O_WRONLY | O_CREAT | O_CLOEXEC, DEFFILEMODE);
    if (page->file < 0)
        return cannot_write(page);
    page->client.ends = add_ops;
    page->origins = irl_session_record_origins(trace->run.session, &page->client);
    return NULL;
}

static void add_data(struct irl_buf *into, const struct page *page, const struct irl_launch *launch)
{
    IRL_AUTO_BUF command = {0};
    irl_buf_puts(&command, basename(launch->engine.program));
    IRL_EACH(argument, &launch->args)
        irl_buf_printf(&command, " %s", *argument);
    irl_buf_puts(into, "{\"command\":");
    add_quoted(into, command.data, command.length);
    irl_buf_printf(into, ",\n\"strings\":[%s],\n\"texts\":[%s],\n\"passes\":[%s],\n\"ops\":{%s}}",
                   irl_buf_text(&page->strings.text), irl_buf_text(&page->texts.text),
                   irl_buf_text(&page->passes), irl_buf_text(&page->ops));
}

static struct irl_error *finish(void *state, struct irl_trace *trace)
{
    struct page *page = state;
    if (page->file < 0)
        return NULL;
    IRL_AUTO_BUF html = {0};
    const char *place = strstr(page_html, "<!--");
    irl_buf_add(&html, page_html, place - page_html);
    irl_buf_printf(&html, "<style>\n%s</style>\n<script id=\"data\" type=\"application/json\">",
                   page_css);
    add_data(&html, page, &trace->run.launch);
    irl_buf_printf(&html, "</script>\n<script type=\"module\">\n%s</script>%s", page_js,
                   strstr(place, "-->") + strlen("-->"));
    if (!irl_write_all(page->file, html.data, html.length))
        return cannot_write(page);
    // A pipe or a device has no length to set.
    if (ftruncate(page->file, (off_t)html.length) != 0 && errno != EINVAL)
        return cannot_write(page);
    return NULL;
}

static void deinit(void *state)
{
    struct page *page = state;
    if (page->file >= 0)
        close(page->file);
    irl_buf_deinit(&page->strings.text);
    irl_table_deinit(&page->strings.positions);
    irl_buf_deinit(&page->texts.text);
    irl_table_deinit(&page->texts.positions);
    irl_buf_deinit(&page->passes);
    irl_buf_deinit(&page->ops);
    free(page->running.at);
    irl_set_deinit(&page->met_ops);
    free(page->waiting_ops.at);
}

const struct irl_trace_part irl_trace_html = {sizeof(struct page), add_options, start,
                                              pass_begins,         pass_ends,   .finish = finish,
                                              .deinit = deinit};
