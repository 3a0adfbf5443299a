// Reading files of rules: the built-in ones, and the user's.
#include "irlens/terminal.h"
#include "reader.h"

#include <sys/stat.h>

enum { FORMAT_VERSION = 1, FORM_LIMIT = 500, PROBLEM_LIMIT = 50 };

struct loader {
    struct irl_rule_reader reader;
    const char *file;
    irl_strings *problems;
    size_t problem_count;
};

// Takes @p error, and tells whether there was none.
static bool is_sound(struct loader *loader, struct irl_error *error)
{
    struct irl_arena *arena = loader->reader.arena;
    const char *problem = irl_error_take(arena, error);
    loader->problem_count += problem != NULL;
    if (problem && loader->problem_count <= PROBLEM_LIMIT)
        IRL_PUSH(arena, loader->problems, problem);
    else if (problem && loader->problem_count == PROBLEM_LIMIT + 1)
        IRL_PUSH(
            arena, loader->problems,
            irl_arena_format(arena, "%s has more than %d problems", loader->file, PROBLEM_LIMIT));
    return !problem;
}

static void read_forms(struct loader *loader, const cJSON *json)
{
    struct irl_rule_reader *reader = &loader->reader;
    struct irl_error *error = json ? irl_check_keys(json, NULL) : NULL;
    if (!error && cJSON_GetArraySize(json) > FORM_LIMIT)
        error = irl_fail("there are more than the limit of %d", FORM_LIMIT);
    if (!is_sound(loader, irl_error_wrap(error, "%s: in `forms`", loader->file)))
        return;
    IRL_JSON_EACH(each, json) {
        struct irl_form *form = IRL_NEW(reader->arena, struct irl_form);
        form->name = irl_arena_strdup(reader->arena, each->string);
        form->earlier = reader->forms;
        if (is_sound(loader, irl_error_wrap(irl_read_templates(reader, each, 0, &form->text),
                                            "%s: the form %s", loader->file, form->name)))
            reader->forms = form;
    }
}

static const char *first_pattern(const cJSON *view)
{
    const cJSON *given = irl_json_get(view, irl_json_get(view, "type") ? "type" : "key");
    return cJSON_GetStringValue(cJSON_IsArray(given) ? given->child : given);
}

static void read_views(struct loader *loader, const cJSON *json, const irl_line_numbers *lines,
                       irl_rule_list *into)
{
    struct irl_arena *arena = loader->reader.arena;
    size_t number = 0, objects = 0;
    IRL_JSON_EACH(view, json) {
        const char *pattern = first_pattern(view), *place = loader->file;
        number++;
        if (cJSON_IsObject(view) && objects < lines->count)
            place = irl_arena_format(arena, "%s:%d", place, lines->at[objects++]);
        const char *name;
        if (pattern)
            name = irl_arena_format(arena, "the view of %s", pattern);
        else
            name = irl_arena_format(arena, "view number %zu", number);
        struct irl_rule *rule = IRL_NEW(arena, struct irl_rule);
        rule->origin = irl_arena_format(arena, "%s in %s", name, irl_basename(place));
        if (is_sound(loader, irl_error_wrap(irl_read_rule(&loader->reader, view, rule), "%s: %s",
                                            place, name)))
            IRL_PUSH(arena, into, rule);
    }
}

static struct irl_error *check_version(const char *file, const cJSON *document)
{
    const cJSON *version = irl_json_get(document, "version");
    if (cJSON_IsNumber(version) && version->valuedouble > FORMAT_VERSION)
        return irl_fail("%s is a view file of version %g, and irlens %s reads version %d: it needs "
                        "a newer irlens",
                        file, version->valuedouble, PACKAGE_VERSION, FORMAT_VERSION);
    if (!cJSON_IsNumber(version) || version->valuedouble != FORMAT_VERSION)
        return irl_fail("%s must be an object with \"version\": %d and \"views\": [...]", file,
                        FORMAT_VERSION);
    return NULL;
}

// Adds the sound rules of one file's text to `into`, and a line to `problems` for each of the rest.
static void parse_file(struct irl_arena *arena, const char *file, const char *text, size_t length,
                       irl_rule_list *into, irl_strings *problems)
{
    struct loader loader = {{arena}, file, problems};
    IRL_AUTO_JSON *document = NULL;
    irl_line_numbers lines = {0};
    if (is_sound(&loader, irl_parse_saved_json(file, text, length, &lines, &document)) &&
        is_sound(&loader, check_version(file, document))) {
        const cJSON *views = irl_json_get(document, "views");
        is_sound(&loader, irl_error_wrap(irl_check_keys(document, "version views forms $schema"),
                                         "%s", file));
        read_forms(&loader, irl_json_get(document, "forms"));
        if (views && !cJSON_IsArray(views))
            is_sound(&loader, irl_fail("%s: `views` must be a list", file));
        else
            read_views(&loader, views, &lines, into);
    }
    free(lines.at);
}

struct irl_rules *irl_rules_create(struct irl_arena *arena, const struct irl_frameworks *frameworks)
{
    struct irl_rules *rules = IRL_NEW(arena, struct irl_rules);
    rules->arena = arena;
    irl_strings problems = {0};
    IRL_EACH_FRAMEWORK(framework, frameworks) {
        const char *json = framework->view_file.json;
        if (json)
            parse_file(arena, framework->view_file.name, json, strlen(json), &rules->built_in,
                       &problems);
    }
    if (problems.count) { // a bug of ours, which any test meets
        irl_complain("%s", problems.at[0]);
        abort();
    }
    return rules;
}

void irl_rules_deinit(struct irl_rules *rules)
{
    irl_table_deinit(&rules->by_type);
    irl_table_deinit(&rules->views);
    irl_table_deinit(&rules->classes);
}

size_t irl_views_rule_count(const struct irl_views *views)
{
    return views->rules->built_in.count;
}

size_t irl_views_add_file(struct irl_views *views, const char *path, irl_strings *problems)
{
    struct irl_rules *rules = views->rules;
    size_t before = rules->own.count;
    IRL_AUTO_BUF text = {0};
    struct stat file;
    // A link in a cloned repository could lead to a terminal, or to irlens's own input.
    const char *failure =
        irl_error_take(rules->arena, stat(path, &file) == 0 && !S_ISREG(file.st_mode)
                                         ? irl_fail("%s is not a regular file", path)
                                         : irl_read_file(path, IRL_VIEW_FILE_LIMIT, &text));
    if (failure)
        IRL_PUSH(rules->arena, problems, failure);
    else
        parse_file(rules->arena, path, irl_buf_text(&text), text.length, &rules->own, problems);
    irl_table_deinit(&rules->views);
    return rules->own.count - before;
}

// The rules stay in the arena, since rows that a client holds may still refer to them.
bool irl_views_have_files(const struct irl_views *views)
{
    return views->rules->own.count > 0;
}

void irl_views_drop_files(struct irl_views *views)
{
    views->rules->own = (irl_rule_list){0};
    irl_table_deinit(&views->rules->views);
}
