#include "fake.h"

#include "irlens/builtins.h"

static size_t read_page(struct irl_engine *engine, uint64_t address, size_t size, uint8_t *into)
{
    const struct fake *fake = IRL_CONTAINER(engine, struct fake, engine);
    if (address != FAKE_PAGE || size < sizeof fake->page)
        return 0;
    memcpy(into, fake->page, sizeof fake->page);
    return sizeof fake->page;
}

struct fake *fake_create_with(const struct irl_frameworks *frameworks)
{
    static const struct irl_engine_ops ops = {.name = "fake", .read = read_page};
    struct fake *fake = irl_alloc(sizeof *fake);
    fake->engine.ops = &ops;
    // As for a remote target, the loader's list is read only when there is a reason to.
    fake->target = (struct irl_target){
        .engine = &fake->engine, .modules = irl_modules_create(&(irl_strings){0}), .remote = true};
    fake->stop = irl_stop_create(&fake->target, 1);
    irl_viewer_init(&fake->viewer, irl_views_create(fake->target.modules, frameworks), fake->stop);
    return fake;
}

struct fake *fake_create(void)
{
    return fake_create_with(&irl_all_frameworks);
}

void fake_destroy_at(struct fake **fake)
{
    irl_viewer_deinit(&(*fake)->viewer);
    irl_views_destroy((*fake)->viewer.views);
    irl_stop_destroy((*fake)->stop);
    irl_modules_destroy((*fake)->target.modules);
    free(*fake);
}

void fake_store(struct fake *fake, const uint64_t *words, size_t count)
{
    memcpy(fake->page, words, count * sizeof *words);
    irl_stop_forget(fake->stop);
}

struct irl_type *fake_type(struct fake *fake, enum irl_builtin which)
{
    return irl_type_builtin(fake->target.modules, which);
}

const char *fake_summary(struct fake *fake, struct irl_value value)
{
    return irl_describe(&fake->viewer, &value).summary;
}

const char *fake_evaluate(struct fake *fake, struct irl_value subject, const char *expression)
{
    struct irl_viewer *viewer = &fake->viewer;
    struct irl_view_host host = irl_host_for(viewer, NULL, irl_open(viewer, &subject));
    host.host.in_view = true;
    struct irl_value result;
    struct irl_error *error = irl_expr_evaluate_text(&host.host, expression, &result);
    return error ? irl_error_take(viewer->arena, error) : fake_summary(fake, result);
}

uint32_t fake_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state >> 33;
}
