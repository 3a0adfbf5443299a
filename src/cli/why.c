// Runs a compiler for `irlens why`, and sorts the histories of the wanted objects into groups.
#include "why.h"

enum {
    SUGGESTIONS = 5,
    FREE_TEXTS = 2000, // after so many, an op that does not last is shown by its name alone
};

typedef IRL_VEC(struct irl_why_group *) group_list;

struct why {
    struct irl_run run;
    const char *name;
    struct irl_line place; // `file` is NULL without `--line`
    bool as_json, with_stacks, lists_all;

    struct irl_origins_client client;
    struct irl_origins *origins;
    struct irl_table sightings; // by their identities
    size_t texts;
    struct irl_set likenesses; // of the final objects that have a text
    struct irl_table files;    // by their hashes

    // What has come of all the executables that the process has run.
    struct irl_buf text;
    cJSON *json;
    size_t groups, made;
    const char *remark; // for standard error; or why there are no groups
};

static bool is_container(struct irl_origin origin)
{
    return origin.ir->container_kinds && irl_among(origin.kind, origin.ir->container_kinds);
}

static bool is_wanted(const struct why *why, irl_origin_id id)
{
    struct irl_origin origin = irl_origin(why->origins, id);
    return irl_matches(why->name, origin.kind) && !is_container(origin);
}

// ---- While the program runs ----

static const char *kept_file(struct why *why, const char *file)
{
    char *kept = irl_table_get(&why->files, irl_hash_text(file));
    if (!kept)
        irl_table_put(&why->files, irl_hash_text(file),
                      kept = irl_arena_strdup(&why->run.arena, file));
    return kept;
}

// The first place, or the one that `--line` asks for. NULL if there is none.
static const struct irl_line *choose_place(const struct why *why, const irl_lines *places)
{
    IRL_EACH(place, places)
        if (!why->place.file ||
            (place->line == why->place.line && (irl_paths_match(place->file, why->place.file) ||
                                                irl_same_file(place->file, why->place.file))))
            return place;
    return NULL;
}

// A text costs more than all else here, and only one of each group is shown.
static bool needs_text(struct why *why, irl_origin_id id)
{
    struct irl_origin origin = irl_origin(why->origins, id);
    if (origin.is_gone)
        return false;
    if (!origin.ir->in_place || (!origin.is_final && why->texts < FREE_TEXTS))
        return true;
    return origin.is_final &&
           irl_set_add(&why->likenesses, irl_origin_likeness(why->origins, id, false) | 1);
}

static const char *without_numbers(struct irl_arena *arena, const char *text, const char *sigils)
{
    IRL_AUTO_BUF plain = {0};
    while (*text) {
        char character = *text++;
        irl_buf_putc(&plain, character);
        if (!strchr(sigils ? sigils : "", character) || !irl_is_word_char(*text))
            continue;
        irl_buf_putc(&plain, '?');
        while (irl_is_word_char(*text))
            text++;
    }
    return irl_arena_strdup(arena, irl_buf_text(&plain));
}

// An op that is in no block yet has a mark such as `<detached>`, which tells only of that moment.
// Its values are then numbered as if it were all the IR.
static const char *read_text(struct why *why, struct irl_viewer *viewer,
                             struct irl_ir_object object, bool is_final)
{
    struct irl_value value = object.ir->value(viewer, object.address);
    viewer->logging = !is_final;
    const char *text = irl_describe(viewer, &value).summary;
    viewer->logging = false;
    if (*text == '<' && strstr(text, "> "))
        text = without_numbers(viewer->arena, strstr(text, "> ") + strlen("> "),
                               object.ir->snapshots->syntax.local_sigils);
    why->texts++;
    return irl_arena_strdup(&why->run.arena, text);
}

static struct irl_sighting *sighting_of(struct why *why, irl_origin_id id)
{
    struct irl_sighting *sighting = irl_table_get(&why->sightings, id);
    if (sighting)
        return sighting;
    irl_table_put(&why->sightings, id, sighting = IRL_NEW(&why->run.arena, struct irl_sighting));
    return sighting;
}

static void look(struct irl_origins_client *client, struct irl_viewer *viewer, irl_origin_id id,
                 struct irl_ir_object object)
{
    struct why *why = IRL_CONTAINER(client, struct why, client);
    if (!is_wanted(why, id))
        return;
    irl_lines places = {0};
    if (object.ir->places)
        places = object.ir->places(viewer, object.address);
    const struct irl_line *place = choose_place(why, &places);
    struct irl_sighting *sighting = sighting_of(why, id);
    bool is_final = irl_origin(why->origins, id).is_final;
    if (places.count) { // a constant loses its location when it is merged, and keeps this one
        sighting->file = place ? kept_file(why, place->file) : NULL;
        sighting->line = place ? place->line : 0;
    }
    if (is_final) // an earlier text is out of date
        sighting->text = NULL;
    if ((sighting->file || !why->place.file) && needs_text(why, id))
        sighting->text = read_text(why, viewer, object, is_final);
}

// ---- Groups ----

static group_list sort_into_groups(struct why *why, bool only_final)
{
    struct irl_arena *arena = &why->run.arena;
    IRL_AUTO_TABLE by_likeness = {0};
    IRL_CLEANUP(irl_set_deinit) struct irl_set places = {0};
    group_list groups = {0};
    for (irl_origin_id id = 1; id <= irl_origins_count(why->origins); id++) {
        bool is_final = irl_origin(why->origins, id).is_final;
        if ((only_final && !is_final) || !is_wanted(why, id))
            continue;
        struct irl_sighting *sighting = sighting_of(why, id);
        if (why->place.file && !sighting->file)
            continue;
        sighting->id = id;
        uint64_t key = irl_origin_likeness(why->origins, id, false) + is_final;
        struct irl_why_group *group = irl_table_get(&by_likeness, key);
        if (!group) {
            irl_table_put(&by_likeness, key, group = IRL_NEW(arena, struct irl_why_group));
            IRL_PUSH(arena, &groups, group);
        }
        if (!group->count)
            group->exact_likeness = irl_origin_likeness(why->origins, id, true);
        else if (!group->numbers_differ)
            group->numbers_differ =
                group->exact_likeness != irl_origin_likeness(why->origins, id, true);
        if (!group->count || (!group->first.text && sighting->text))
            group->first = *sighting;
        group->count++;
        uint64_t place[] = {key, (uintptr_t)sighting->file, sighting->line};
        if (sighting->file && irl_set_add(&places, irl_hash(0, place, sizeof place) | 1))
            IRL_PUSH(arena, &group->places, {sighting->file, sighting->line});
    }
    return groups;
}

// ---- When there is none ----

struct suggestion {
    const char *kind;
    size_t distance;
};

static int compare_suggestions(const void *a, const void *b)
{
    const struct suggestion *left = a, *right = b;
    if (left->distance != right->distance)
        return IRL_COMPARE(left->distance, right->distance);
    return strcmp(left->kind, right->kind);
}

static const char *last_part(const char *name)
{
    return strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
}

// People give a part of a name, leave a dialect out, or take one for another.
static size_t distance_to(const char *name, const char *kind)
{
    if (strcasestr(kind, name))
        return 0;
    size_t of_ends = irl_edit_distance(last_part(name), last_part(kind));
    return IRL_MIN(2 * irl_edit_distance(name, kind), 2 * of_ends + 1);
}

static const char *closest_kinds(struct why *why)
{
    struct irl_arena *arena = &why->run.arena;
    IRL_CLEANUP(irl_set_deinit) struct irl_set met = {0};
    IRL_VEC(struct suggestion) all = {0};
    for (irl_origin_id id = 1; id <= irl_origins_count(why->origins); id++) {
        struct irl_origin origin = irl_origin(why->origins, id);
        if (!is_container(origin) && irl_set_add(&met, (uintptr_t)origin.kind))
            IRL_PUSH(arena, &all, {origin.kind, distance_to(why->name, origin.kind)});
    }
    IRL_SORT(&all, compare_suggestions);
    const char *list = "";
    for (size_t i = 0; i < IRL_MIN(all.count, SUGGESTIONS); i++)
        list = IRL_JOIN(arena, list, i ? ", " : "", all.at[i].kind);
    return list;
}

static const char *explain_absence(struct why *why)
{
    struct irl_arena *arena = &why->run.arena;
    size_t elsewhere = 0;
    for (irl_origin_id id = 1; id <= irl_origins_count(why->origins); id++)
        elsewhere += is_wanted(why, id);
    if (elsewhere)
        return irl_arena_format(arena, "of the %zu called %s, none has the location %s:%d",
                                elsewhere, why->name, why->place.file, why->place.line);
    return irl_arena_format(arena, "nothing called %s was seen in the IR. The closest: %s",
                            why->name, closest_kinds(why));
}

// ---- The end of an executable ----

static void put_groups(struct why *why, const group_list *groups)
{
    IRL_EACH(group, groups) {
        if (why->as_json) {
            irl_why_put_json(why->origins, *group, why->json);
            continue;
        }
        if (why->text.length)
            irl_buf_putc(&why->text, '\n');
        irl_why_put_text(why->origins, *group, why->with_stacks, &why->text);
    }
    why->groups += groups->count;
}

static void conclude(struct irl_origins_client *client)
{
    struct why *why = IRL_CONTAINER(client, struct why, client);
    const char *gap = irl_origins_gap(why->origins);
    if (gap)
        irl_complain("some passes could not be followed, since %s", gap);
    group_list groups = sort_into_groups(why, !why->lists_all);
    if (!groups.count) {
        groups = sort_into_groups(why, false);
        why->remark = groups.count ? IRL_JOIN(&why->run.arena, "the final IR has no ", why->name,
                                              why->place.file ? " from that line" : "",
                                              "; these lived on the way")
                                   : explain_absence(why);
    }
    put_groups(why, &groups);
    why->made += irl_origins_count(why->origins);
    irl_table_deinit(&why->sightings);
    irl_set_deinit(&why->likenesses);
}

// ---- The run ----

static struct why *why_of(struct irl_run *run)
{
    return IRL_CONTAINER(run, struct why, run);
}

static struct irl_error *prepare(struct irl_run *run)
{
    struct why *why = why_of(run);
    why->client = (struct irl_origins_client){why->with_stacks ? NULL : why->name, look, conclude};
    why->origins = irl_session_record_origins(run->session, &why->client);
    return NULL;
}

// The IR that a crash leaves is the final IR.
static bool on_stopped(struct irl_run *run)
{
    struct irl_viewer *viewer;
    if (irl_among(irl_session_halt(run->session)->exception,
                  "SIGABRT SIGSEGV SIGBUS SIGILL SIGFPE") &&
        irl_succeeded(irl_session_viewer(run->session, &viewer)))
        irl_origins_conclude(why_of(run)->origins, viewer);
    return true;
}

static struct irl_error *print_answer(struct why *why)
{
    if (!why->made)
        return irl_fail("no IR was seen in this process: it ran no pass of %s, and made no op with "
                        "a function that has a symbol. Its %s",
                        irl_pass_manager_names(&why->run.arena, &irl_all_frameworks),
                        irl_hint_of_children);
    if (why->as_json) {
        IRL_AUTO_FREE char *printed = cJSON_Print(why->json);
        irl_json_add_valid(&why->text, printed);
        irl_buf_putc(&why->text, '\n');
    }
    if (why->remark && why->groups)
        irl_complain("%s", why->remark);
    if (irl_print_and_finish(irl_buf_text(&why->text)) != 0)
        why->run.exit_code = IRL_EXIT_FAILURE;
    return why->groups ? NULL : irl_fail("%s", why->remark);
}

static int parse_place(struct why *why, const char *text)
{
    const char *colon = strrchr(text, ':');
    if (!colon || colon == text || !irl_parse_int(colon + 1, 1, INT32_MAX, &why->place.line))
        return irl_misuse("--line takes FILE:LINE, not `%s`", text);
    why->place.file = irl_arena_strndup(&why->run.arena, text, colon - text);
    return IRL_GO_ON;
}

static int parse_options(struct why *why, int argc, char **argv)
{
    struct irl_options options = {&why->run.arena};
    const char *line = NULL;
    IRL_OPTION(&options, "line", .text = &line);
    IRL_OPTION(&options, "all", .flag = &why->lists_all);
    IRL_OPTION(&options, "stack", .flag = &why->with_stacks);
    IRL_OPTION(&options, "json", .flag = &why->as_json);
    irl_run_add_options(&why->run, &options);
    int after_dashes = 0;
    for (int i = argc; i-- > 0;)
        if (irl_equal(argv[i], "--"))
            after_dashes = argc - i - 1;
    char **words;
    int status = irl_parse_options(&options, argc, argv, &words);
    if (status != IRL_GO_ON)
        return status;
    long before_dashes = argv + argc - words - after_dashes;
    if (!before_dashes || !*words[0])
        return irl_misuse("why needs the name of an op or a node, such as arith.addi");
    if (after_dashes && before_dashes > 1)
        return irl_misuse("why takes one name; quote a * so that the shell leaves it alone");
    if (!words[1])
        return irl_misuse("why needs a program");
    why->name = words[0];
    irl_run_set_command(&why->run, words + 1);
    return line ? parse_place(why, line) : IRL_GO_ON;
}

static int run_and_answer(struct why *why)
{
    static const struct irl_run_ops ops = {.prepare = prepare, .stopped = on_stopped};
    why->run.ops = &ops;
    irl_run_set_unattended(&why->run);
    struct irl_error *error = irl_run_program(&why->run);
    if (!error)
        error = print_answer(why);
    if (error)
        irl_complain("%s", error->message);
    return irl_succeeded(error) && why->run.exit_code >= 0 ? why->run.exit_code : IRL_EXIT_FAILURE;
}

int irl_why_main(int argc, char **argv)
{
    struct why why = {.json = cJSON_CreateArray()};
    int status = parse_options(&why, argc, argv);
    if (status == IRL_GO_ON)
        status = run_and_answer(&why);
    cJSON_Delete(why.json);
    irl_buf_deinit(&why.text);
    irl_table_deinit(&why.sightings);
    irl_set_deinit(&why.likenesses);
    irl_table_deinit(&why.files);
    irl_arena_deinit(&why.run.arena);
    return status;
}
