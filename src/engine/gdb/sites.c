// Breakpoints under GDB.
#include "gdb.h"

#include <unistd.h>

// `addr` is left out after `set print address off`, so it cannot tell.
static bool is_pending(const struct irl_mi_value *location)
{
    return irl_mi_get(location, "pending") != NULL;
}

// A breakpoint keeps its locations in a library that has been unloaded.
static struct irl_site read_site(const struct irl_mi_value *breakpoint)
{
    const struct irl_mi_value *place = irl_mi_first(irl_mi_get(breakpoint, "locations"));
    while (place && place->next && is_pending(place))
        place = place->next;
    place = place ? place : breakpoint;
    return (struct irl_site){.id = (int)irl_mi_number(breakpoint, "number"),
                             .line = (int)irl_mi_number(place, "line"),
                             .verified = !is_pending(place)};
}

static struct irl_gdb_site *site_with(const struct irl_gdb *gdb, int id)
{
    IRL_EACH(known, &gdb->sites)
        if (known->site.id == id)
            return known;
    return NULL;
}

// A stop names only one of the breakpoints at its address; the counts show them all.
void irl_gdb_site_modified(struct irl_gdb *gdb, const struct irl_mi_value *breakpoint)
{
    struct irl_site now = read_site(breakpoint);
    struct irl_gdb_site *known = site_with(gdb, now.id);
    if (!known)
        return;
    if (irl_mi_number(breakpoint, "times") > known->times && !known->ignored)
        irl_event_add_hit(&gdb->hit, now.id);
    if (now.verified != known->site.verified || now.line != known->site.line)
        irl_engine_post(&gdb->debugger.engine,
                        (struct irl_event){IRL_EVENT_SITE_CHANGED, .site = now});
    known->site = now;
    known->times = irl_mi_number(breakpoint, "times");
    known->ignored = irl_mi_number(breakpoint, "ignore") != 0;
}

static bool forget(struct irl_gdb *gdb, int id)
{
    struct irl_gdb_site *known = site_with(gdb, id);
    if (known)
        IRL_REMOVE(&gdb->sites, known - gdb->sites.at);
    return known != NULL;
}

void irl_gdb_site_deleted(struct irl_gdb *gdb, int id)
{
    if (forget(gdb, id))
        irl_engine_post(&gdb->debugger.engine,
                        (struct irl_event){IRL_EVENT_SITE_DELETED, .site.id = id});
}

// Without debug info, GDB also breaks on the stub through which a library calls a function. That
// is no hit: the function itself comes next.
void irl_gdb_drop_hits_on_stub(const struct irl_gdb *gdb, struct irl_event *event)
{
    IRL_EACH(known, &gdb->sites)
        for (size_t i = event->hit_count; known->by_name && i-- > 0;)
            if (event->hits[i] == known->site.id)
                event->hits[i] = event->hits[--event->hit_count];
}

// The kernel gives each executable that a process runs some random bytes.
static void read_mark(struct irl_gdb *gdb)
{
    uint64_t address = irl_succeeded(irl_gdb_console(gdb, "info auxv"))
                           ? irl_gdb_auxv_value(gdb, "AT_RANDOM ")
                           : 0;
    bool known = address && irl_gdb_read(&gdb->debugger.engine, address, sizeof gdb->mark.value,
                                         (uint8_t *)&gdb->mark.value) == sizeof gdb->mark.value;
    gdb->mark.address = known ? address : 0;
}

// GDB 18 also tries to write a breakpoint into a library that has just been closed, and then
// neither goes on nor reports a stop. So the address is one that can be computed only while it can
// be read.
static struct irl_error *insert_marked(struct irl_gdb *gdb, uint64_t address)
{
    IRL_AUTO_BUF checks = {0};
    if (gdb->mark.address)
        irl_buf_printf(&checks, "*%#" PRIx64 "==%#x&&", gdb->mark.address, gdb->mark.value);
    irl_buf_printf(&checks, "*(char*)%#" PRIx64 "<256", address);
    return irl_gdb_run(gdb, "-break-insert --language c *%#" PRIx64 "/(%s)", address, checks.data);
}

// After an exec, GDB evaluates each address again and writes a breakpoint there, into the middle of
// another program's instruction or into nothing, from which it does not recover. So the address is
// one that divides by zero in any other executable: GDB then disables the breakpoint.
static struct irl_error *insert_at(struct irl_gdb *gdb, uint64_t address)
{
    if (gdb->mark.address) {
        struct irl_error *error = insert_marked(gdb, address);
        if (!error || error->code != IRL_ERROR_OTHER)
            return error;
        irl_error_destroy(error);
    }
    read_mark(gdb);
    return insert_marked(gdb, address);
}

static struct irl_error *insert(struct irl_gdb *gdb, const struct irl_site_spec *spec)
{
    static const char *const watch_flags[] = {
        [IRL_ACCESS_WRITE] = "", [IRL_ACCESS_READ] = "-r", [IRL_ACCESS_ANY] = "-a"};
    const char *name = irl_gdb_quote(gdb, spec->name ? spec->name : "");
    switch (spec->kind) {
    case IRL_SITE_LINE:
        return irl_gdb_run(gdb, "-break-insert -f --source %s --line %d", name, spec->line);
    case IRL_SITE_FUNCTION:
        return irl_gdb_run(gdb, "-break-insert -f --function %s", name);
    case IRL_SITE_SYMBOL:
        return irl_gdb_run(gdb, "-break-insert -f --qualified --function %s", name);
    case IRL_SITE_ADDRESS:
        return insert_at(gdb, spec->address);
    default:
        return irl_gdb_run(gdb, "-break-watch --language c %s \"*(char(*)[%u])%#" PRIx64 "\"",
                           watch_flags[spec->access], spec->size, spec->address);
    }
}

struct irl_error *irl_gdb_plant(struct irl_engine *engine, const struct irl_site_spec *spec,
                                struct irl_site *ret)
{
    struct irl_gdb *gdb = irl_gdb_of(engine);
    IRL_TRY(insert(gdb, spec));
    *ret = read_site(gdb->reply.results.first); // named bkpt, wpt, hw-rwpt or hw-awpt
    IRL_PUSH(NULL, &gdb->sites,
             {*ret, .by_name = spec->kind == IRL_SITE_FUNCTION || spec->kind == IRL_SITE_SYMBOL});
    return NULL;
}

void irl_gdb_unplant(struct irl_engine *engine, int site)
{
    struct irl_gdb *gdb = irl_gdb_of(engine);
    if (forget(gdb, site))
        irl_error_destroy(irl_gdb_run(gdb, "-break-delete %d", site));
}

struct irl_error *irl_gdb_list_enabled(struct irl_gdb *gdb, struct irl_buf *into)
{
    IRL_TRY(irl_gdb_run(gdb, "-break-list"));
    IRL_MI_EACH(breakpoint, irl_mi_get(irl_gdb_result(gdb, "BreakpointTable"), "body"))
        if (irl_equal(irl_mi_text(breakpoint, "enabled"), "y"))
            irl_buf_printf(into, " %" PRIu64, irl_mi_number(breakpoint, "number"));
    return NULL;
}

// Setting the path makes GDB look for each library again. If it finds one in a new place, it may
// only drop the old file, and read the new one the next time.
static struct irl_error *search_first(struct irl_gdb *gdb, const char *directory)
{
    IRL_TRY(irl_gdb_run(gdb, "-gdb-show solib-search-path"));
    IRL_AUTO_FREE char *old = irl_strdup(irl_mi_text(&gdb->reply.results, "value"));
    IRL_AUTO_BUF path = {0};
    irl_buf_puts(&path, directory);
    for (char *rest = old, *each; (each = strsep(&rest, ":"));)
        if (*each && !irl_equal(each, directory))
            irl_buf_printf(&path, ":%s", each);
    IRL_TRY(irl_gdb_console(gdb, "set solib-search-path %s", path.data));
    return irl_gdb_console(gdb, "set solib-search-path %s", path.data);
}

struct irl_error *irl_gdb_place_library(struct irl_engine *engine,
                                        const struct irl_library *library)
{
    struct irl_gdb *gdb = irl_gdb_of(engine);
    if (!library->loaded)
        return NULL;
    IRL_AUTO_FREE char *whole = irl_format("%s/%s", library->directory, library->path);
    const char *found = irl_same_file(whole, library->file) ? whole : library->file;
    IRL_AUTO_FREE char *parent = irl_format("%.*s", (int)(irl_basename(found) - found), found);
    if (strpbrk(parent, ":\n"))
        return irl_fail("its directory has a colon or a newline in its name");
    // GDB tries the path from its own directory, and then only its last part in the search path. If
    // it has found another file in the first way, it reads the right one only by another path.
    const char *from = access(library->path, F_OK) == 0 ? "/proc" : library->directory;
    IRL_TRY(irl_gdb_run(gdb, "-environment-pwd"));
    IRL_AUTO_FREE char *own = irl_strdup(irl_mi_text(&gdb->reply.results, "cwd"));
    IRL_TRY(irl_gdb_run(gdb, "-environment-cd %s", irl_gdb_quote(gdb, from)));
    struct irl_error *error = search_first(gdb, parent);
    irl_error_destroy(irl_gdb_run(gdb, "-environment-cd %s", irl_gdb_quote(gdb, own ? own : "/")));
    return error;
}
