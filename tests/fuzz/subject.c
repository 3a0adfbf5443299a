// Real programs to look at.
#include "fuzz.h"
#include "outside.h"

enum { CHILDREN_LOOKED_AT = 12 };

const char *subject_core(struct subject *subject)
{
    if (!subject->core)
        subject->core = core_from_gcore(subject->program, subject->source, subject->marker);
    return subject->core;
}

static void require_success(struct irl_error *error)
{
    if (error)
        test_fail("%s", error->message);
}

static void open_subject(struct subject *subject)
{
    struct irl_engine_config config = {.program = program_path(subject->program),
                                       .core = subject_core(subject)};
    struct irl_engine *engine;
    require_success(irl_engine_create(NULL, &config, &engine));
    require_success(irl_target_create(engine, &config, &subject->target));
    subject->learnt = irl_views_create(subject->target->modules, &irl_all_frameworks);
    irl_strings problems = {0};
    if (subject->views)
        REQUIRE(irl_views_add_file(subject->learnt, FORMAT("%s/%s", SOURCE_DIR, subject->views),
                                   &problems));
}

void look_begin(struct look *look, struct subject *subject)
{
    if (!subject->target)
        open_subject(subject);
    *look = (struct look){0};
    struct irl_stop *stop = irl_stop_create(subject->target, subject->target->engine->thread);
    irl_viewer_init(&look->viewer, subject->learnt, stop);
    look->viewer.paging = true;
    look->frame = irl_stack_frame(stop, stop->thread, 0);
    REQUIRE(look->frame);
    struct irl_row scope = irl_scope_row(&look->viewer, look->frame, IRL_SCOPE_LOCALS);
    irl_named_rows(&look->viewer, &scope, &look->locals);
    REQUIRE(look->locals.count);
}

void look_end(struct look *look)
{
    irl_viewer_deinit(&look->viewer);
    irl_stop_destroy(look->viewer.stop);
}

bool is_valid_utf8(const char *text)
{
    size_t left = strlen(text);
    for (size_t size; left && (size = irl_utf8_size(text, left)); left -= size)
        text += size;
    return !left;
}

void look_at(struct look *look, const struct irl_row *row, int depth)
{
    struct irl_viewer *viewer = &look->viewer;
    struct irl_description shown = irl_describe(viewer, &row->value);
    if (strchr(shown.summary, '\n') || !is_valid_utf8(shown.summary) ||
        irl_utf8_count(shown.summary, strlen(shown.summary)) > IRL_SUMMARY_LIMIT)
        test_fail("%s is not one short line: %s", row->path, shown.summary);
    REQUIRE(shown.element_count <= INT32_MAX);
    if (!depth)
        return;
    irl_rows rows = {0};
    irl_element_rows(viewer, row, 0, CHILDREN_LOOKED_AT / 3, &rows);
    if (shown.element_count > rows.count)
        irl_element_rows(viewer, row, IRL_MIN(shown.element_count - 1, IRL_ROW_LIMIT), 1, &rows);
    irl_named_rows(viewer, row, &rows);
    for (size_t i = 0; i < IRL_MIN(rows.count, CHILDREN_LOOKED_AT); i++)
        look_at(look, &rows.at[i], depth - 1);
}

void look_at_expression(struct look *look, const char *text)
{
    struct irl_row row = {text, text};
    struct irl_expr *expr;
    if (irl_succeeded(irl_expr_parse(look->viewer.arena, text, NULL, &expr)) &&
        irl_succeeded(
            irl_expr_evaluate(irl_viewer_host(&look->viewer, look->frame), expr, &row.value)))
        look_at(look, &row, 1);
}
