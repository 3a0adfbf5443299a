// The history, on an IR that is one word of fake memory.
#include "irlens/history.h"

#include "fake.h"

static void read_word(struct irl_viewer *viewer, struct irl_snapshot *snapshot,
                      struct irl_snapshot_node *node)
{
    uint64_t word;
    node->kind = "word";
    if (irl_read_word(viewer->stop, node->address, &word))
        irl_snapshot_add(snapshot, (struct irl_edge){"bits", word,
                                                     .text = irl_arena_format(&snapshot->arena,
                                                                              "%" PRIu64, word)});
    else
        irl_snapshot_cut(snapshot, "<unreadable>");
}

static struct irl_value word_at(struct irl_viewer *viewer, uint64_t address)
{
    return irl_value_at(irl_type_builtin(viewer->stop->modules, IRL_U64), address);
}

static const char *text_of(struct irl_viewer *viewer, const struct irl_snapshot *snapshot)
{
    struct irl_value value = word_at(viewer, snapshot->nodes.at[0].address);
    return IRL_JOIN(viewer->arena, "read ", irl_describe(viewer, &value).summary);
}

static const struct irl_snapshot_format format = {.read = read_word};
static const struct irl_ir word_ir = {
    .snapshots = &format, .in_place = true, .value = word_at, .text = text_of};

struct world {
    struct fake *fake;
    struct irl_history *history;
    unsigned prints;
    bool printer_fails;
};

static const char *print(void *arg, const struct irl_value *value, bool is_subject)
{
    struct world *world = arg;
    cr_expect(is_subject);
    world->prints++;
    if (world->printer_fails)
        return NULL;
    return IRL_JOIN(world->fake->viewer.arena, "printed ", fake_summary(world->fake, *value));
}

static void world_init(struct world *world, unsigned texts)
{
    *world = (struct world){fake_create(), irl_history_create(NULL, NULL)};
    irl_history_lend(world->history, &world->fake->viewer);
    irl_history_use_printer(world->history, print, world);
    irl_history_keep_texts(world->history, texts);
}

static void world_deinit(struct world *world)
{
    irl_history_destroy(world->history);
    fake_destroy_at(&world->fake);
}
#define AUTO_WORLD IRL_CLEANUP(world_deinit) struct world

static struct irl_pass_name *name_pass(struct irl_history *history, const char *text)
{
    struct irl_pass_name *name = irl_history_name(history, irl_hash_text(text));
    if (!name->shown)
        irl_history_spell(history, name, text);
    return name;
}

static struct irl_pass *begin(struct world *world, uint64_t subject)
{
    struct irl_pass *pass =
        irl_pass_create(&(struct irl_pass){&word_ir, name_pass(world->history, "fold"), subject});
    irl_pass_keep_ir(&world->fake->viewer, pass);
    return pass;
}

// Takes @p pass.
static struct irl_comparison end(struct world *world, struct irl_pass *pass, uint64_t word)
{
    fake_store(world->fake, &word, 1);
    pass->phase = IRL_PASS_AFTER;
    struct irl_comparison changes = irl_pass_compare(&world->fake->viewer, pass);
    irl_pass_unref(pass);
    return changes;
}

Test(history, runs_no_code_unless_it_is_asked)
{
    AUTO_WORLD world;
    world_init(&world, IRL_TEXT_FROM_MEMORY);
    cr_expect_str_eq(end(&world, begin(&world, FAKE_PAGE), 7).diff.text,
                     "--- before fold\n+++ after fold\n@@ -1 +1 @@\n-read 0\n+read 7");
    cr_expect_eq(world.prints, 0);
}

Test(history, prints_each_state_of_the_ir_once)
{
    static const struct {
        uint64_t word;
        enum irl_verdict verdict;
        unsigned prints;
    } rows[] = {
        {0, IRL_UNCHANGED, 1}, {5, IRL_CHANGED, 2}, {5, IRL_UNCHANGED, 2}, {6, IRL_CHANGED, 3}};
    AUTO_WORLD world;
    world_init(&world, IRL_TEXT_OF_COMPILER);
    irl_history_show_text(world.history, IRL_TEXT_OF_COMPILER);
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        struct irl_comparison changes = end(&world, begin(&world, FAKE_PAGE), rows[i].word);
        cr_expect_eq(changes.verdict, rows[i].verdict, "row %zu", i);
        cr_expect_eq(world.prints, rows[i].prints, "row %zu", i);
    }
}

Test(history, never_compares_one_kind_of_text_with_the_other)
{
    static const struct {
        unsigned kept;
        bool fails_before, fails_after;
        const char *diff;
    } rows[] = {
        {IRL_TEXT_OF_COMPILER, false, false, "--- before fold\n*-printed 0\n+printed 7"},
        {IRL_TEXT_OF_COMPILER, true, false, "*(text from memory)\n*-read 0\n+read 7"},
        {IRL_TEXT_OF_COMPILER, false, true, "*(text from memory)\n*bits*0*7*"},
        {IRL_TEXT_FROM_MEMORY, false, false, "*(text from memory)\n*-read 0\n+read 7"},
        {IRL_TEXT_FROM_MEMORY | IRL_TEXT_OF_COMPILER, false, true,
         "*(text from memory)\n*-read 0\n+read 7"},
    };
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        AUTO_WORLD world;
        world_init(&world, rows[i].kept);
        irl_history_show_text(world.history, IRL_TEXT_OF_COMPILER);
        world.printer_fails = rows[i].fails_before;
        struct irl_pass *pass = begin(&world, FAKE_PAGE);
        world.printer_fails = rows[i].fails_after;
        const char *diff = end(&world, pass, 7).diff.text;
        cr_expect(irl_matches(rows[i].diff, diff), "row %zu: %s", i, diff);
    }
}

Test(history, gives_no_verdict_on_what_it_has_not_read)
{
    AUTO_WORLD world;
    world_init(&world, IRL_TEXT_FROM_MEMORY);
    cr_expect_eq(end(&world, begin(&world, FAKE_PAGE + IRL_PAGE_SIZE), 0).verdict,
                 IRL_NOT_COMPARED);
    struct irl_pass unkept = {&word_ir, name_pass(world.history, "late"), FAKE_PAGE};
    cr_expect_eq(end(&world, irl_pass_create(&unkept), 0).verdict, IRL_NOT_COMPARED);
}

struct counter {
    struct irl_observer observer;
    unsigned heard;
};

static void count(struct irl_observer *observer, const struct irl_history_event *event)
{
    (void)event;
    IRL_CONTAINER(observer, struct counter, observer)->heard++;
}

Test(history, tells_an_observer_once_of_what_it_wants)
{
    AUTO_WORLD world;
    world_init(&world, IRL_TEXT_FROM_MEMORY);
    struct counter counter = {{IRL_PASS_WAS_LEFT, count}};
    irl_history_observe(world.history, &counter.observer);
    irl_history_observe(world.history, &counter.observer);
    irl_history_reset(world.history);
    cr_expect(irl_history_wants(world.history, IRL_PASS_EVENTS));
    cr_expect_not(irl_history_wants(world.history, IRL_PASS_ENDS));
    struct irl_pass *pass = begin(&world, FAKE_PAGE);
    irl_history_tell(world.history,
                     &(struct irl_history_event){IRL_PASS_BEGINS, &world.fake->viewer, pass});
    irl_history_tell(world.history, &(struct irl_history_event){IRL_PASS_WAS_LEFT, .pass = pass});
    irl_pass_unref(pass);
    cr_expect_eq(counter.heard, 1);
}

Test(history, knows_the_names_that_ran_and_the_closest_to_a_wrong_one)
{
    static const char *const names[] = {"cse", "inline", "canonicalize", "symbol-dce"};
    AUTO_WORLD world;
    world_init(&world, IRL_TEXT_FROM_MEMORY);
    for (size_t i = 0; i < IRL_COUNT(names); i++)
        name_pass(world.history, names[i]);
    irl_history_spell(world.history, name_pass(world.history, "cse"), "CSEPass");
    cr_expect(irl_history_has_pass(world.history, "CSE*"));
    cr_expect_not(irl_history_has_pass(world.history, "Inline"));
    const char *closest =
        irl_history_explain_unseen(world.history, world.fake->viewer.arena, "canonicalise");
    cr_expect(irl_matches("*that ran: canonicalize, *, *", closest), "%s", closest);
    irl_history_reset(world.history);
    cr_expect_not(irl_history_has_pass(world.history, "*"));
}
