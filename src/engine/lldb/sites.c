// Breakpoints under LLDB. Those that carry a user's text go as DAP requests, which need no
// quoting but replace a whole set at a time.
#include "lldb.h"

#include <unistd.h>

static bool same_set(const struct irl_site_spec *a, const struct irl_site_spec *b)
{
    return a->kind == b->kind && (a->kind == IRL_SITE_FUNCTION ||
                                  (a->kind == IRL_SITE_LINE && irl_equal(a->name, b->name)));
}

static bool same_place(const struct irl_site_spec *a, const struct irl_site_spec *b)
{
    return same_set(a, b) && a->line == b->line && irl_equal(a->name, b->name);
}

static struct irl_site read_site(const cJSON *breakpoint)
{
    return (struct irl_site){(int)irl_json_int(breakpoint, "id", 0),
                             (int)irl_json_int(breakpoint, "line", 0),
                             irl_json_bool(breakpoint, "verified", false),
                             irl_json_address(breakpoint, "instructionReference")};
}

void irl_lldb_site_changed(struct irl_lldb *lldb, const cJSON *breakpoint)
{
    struct irl_site now = read_site(breakpoint);
    bool changed = false;
    IRL_EACH(known, &lldb->sites)
        if (known->site.id == now.id &&
            (known->site.verified != now.verified || known->site.line != now.line)) {
            known->site = now;
            changed = true;
        }
    if (changed)
        irl_engine_post(&lldb->debugger.engine,
                        (struct irl_event){IRL_EVENT_SITE_CHANGED, .site = now});
}

static bool is_first_at_place(const struct irl_lldb *lldb, const struct irl_lldb_site *site)
{
    for (const struct irl_lldb_site *other = lldb->sites.at; other < site; other++)
        if (same_place(&other->spec, &site->spec))
            return false;
    return true;
}

static struct irl_error *send_set(struct irl_lldb *lldb, const struct irl_site_spec *member)
{
    bool lines = member->kind == IRL_SITE_LINE;
    cJSON *arguments = cJSON_CreateObject(),
          *list = cJSON_AddArrayToObject(arguments, "breakpoints");
    if (lines)
        irl_json_put_string(cJSON_AddObjectToObject(arguments, "source"), "path", member->name);
    IRL_EACH(site, &lldb->sites) {
        if (!same_set(&site->spec, member) || !is_first_at_place(lldb, site))
            continue;
        if (lines)
            irl_json_put_int(irl_json_append(list), "line", site->spec.line);
        else
            irl_json_put_string(irl_json_append(list), "name", site->spec.name);
    }
    return irl_lldb_request(lldb, lines ? "setBreakpoints" : "setFunctionBreakpoints", arguments);
}

static struct irl_error *plant_in_set(struct irl_lldb *lldb, const struct irl_site_spec *spec,
                                      struct irl_site *ret)
{
    IRL_EACH(site, &lldb->sites)
        if (site->site.id && same_place(&site->spec, spec)) {
            *ret = site->site;
            return NULL;
        }
    IRL_TRY(send_set(lldb, spec));
    // The reply is not in the order of the request, but the new breakpoint has the highest id.
    *ret = (struct irl_site){0};
    IRL_JSON_EACH(breakpoint, irl_lldb_result(lldb, "breakpoints"))
        if (read_site(breakpoint).id > ret->id)
            *ret = read_site(breakpoint);
    return ret->id ? NULL : irl_fail("LLDB did not accept the breakpoint");
}

static struct irl_error *plant_by_command(struct irl_lldb *lldb, const struct irl_site_spec *spec,
                                          struct irl_site *ret)
{
    static const char *const accesses[] = {
        [IRL_ACCESS_WRITE] = "modify", [IRL_ACCESS_READ] = "read", [IRL_ACCESS_ANY] = "read_write"};
    IRL_AUTO_ARENA arena = {0};
    const char *output = "";
    if (spec->kind == IRL_SITE_SYMBOL) // -F misses a C function that debug info puts in a namespace
        IRL_TRY(irl_lldb_console(lldb, &output, "breakpoint set -K false -n %s",
                                 irl_lldb_quote(&arena, spec->name)));
    else if (spec->kind == IRL_SITE_ADDRESS)
        IRL_TRY(irl_lldb_console(lldb, &output, "breakpoint set -a %#" PRIx64, spec->address));
    else
        IRL_TRY(irl_lldb_console(lldb, &output,
                                 "watchpoint set expression -w %s -s %u -- %#" PRIx64,
                                 accesses[spec->access], spec->size, spec->address));
    int id = (int)strtol(output + strcspn(output, "0123456789"), NULL, 10); // "Breakpoint 3: ..."
    if (!id)
        return irl_fail("LLDB did not accept the breakpoint: %s", output);
    *ret = (struct irl_site){.id = id + (spec->kind == IRL_SITE_WATCH ? IRL_LLDB_WATCH_IDS : 0),
                             .verified = !strstr(output, "(pending)")};
    return NULL;
}

static void forget(struct irl_lldb *lldb, size_t index)
{
    free((char *)lldb->sites.at[index].spec.name);
    IRL_REMOVE(&lldb->sites, index);
}

static struct irl_error *plant(struct irl_engine *engine, const struct irl_site_spec *spec,
                               struct irl_site *ret)
{
    struct irl_lldb *lldb = irl_lldb_of(engine);
    size_t index = lldb->sites.count;
    IRL_PUSH(NULL, &lldb->sites, {.spec = *spec});
    lldb->sites.at[index].spec.name = irl_strdup(spec->name);
    struct irl_error *error =
        (same_set(spec, spec) ? plant_in_set : plant_by_command)(lldb, spec, ret);
    if (error)
        forget(lldb, index);
    else
        lldb->sites.at[index].site = *ret;
    return error;
}

void irl_lldb_unplant(struct irl_engine *engine, int site)
{
    struct irl_lldb *lldb = irl_lldb_of(engine);
    size_t index = 0;
    while (index < lldb->sites.count && lldb->sites.at[index].site.id != site)
        index++;
    if (index == lldb->sites.count)
        return;
    struct irl_site_spec spec = lldb->sites.at[index].spec;
    IRL_AUTO_FREE char *name = irl_strdup(spec.name);
    spec.name = name;
    forget(lldb, index);
    if (same_set(&spec, &spec))
        irl_error_destroy(send_set(lldb, &spec));
    else
        irl_error_destroy(irl_lldb_console(
            lldb, NULL, "%s delete %d", spec.kind == IRL_SITE_WATCH ? "watchpoint" : "breakpoint",
            site % IRL_LLDB_WATCH_IDS));
}

// lldb-server cannot take a breakpoint out of a library that has been closed, and from then on
// believes that the address has one. Taking it out once more, when there is code again, corrects
// that.
struct irl_error *irl_lldb_plant(struct irl_engine *engine, const struct irl_site_spec *spec,
                                 struct irl_site *ret)
{
    IRL_TRY(plant(engine, spec, ret));
    if (!engine->has_closed_library || spec->kind == IRL_SITE_WATCH)
        return NULL;
    irl_lldb_unplant(engine, ret->id);
    return plant(engine, spec, ret);
}

static struct irl_error *slide(struct irl_lldb *lldb, const char *file, uint64_t bias)
{
    IRL_AUTO_ARENA arena = {0};
    return irl_lldb_console(lldb, NULL, "target modules load --file %s --slide %#" PRIx64,
                            irl_lldb_quote(&arena, file), bias);
}

// No command removes a module, so one that is not in the program is moved to where nothing can be.
static const uint64_t nowhere = 1ULL << 62;

// LLDB has taken another file of that name, from its own directory, and lists it by a relative
// path.
static struct irl_error *put_namesake_aside(struct irl_lldb *lldb,
                                            const struct irl_library *library)
{
    const char *listing = "";
    IRL_TRY(irl_lldb_console(lldb, &listing, "image list -u -f"));
    IRL_AUTO_FREE char *lines = irl_strdup(listing);
    for (char *rest = lines, *line; (line = strsep(&rest, "\n"));) {
        char uuid[64];
        int path = 0; // "[  4] 1B2C3D4E-... liba.so"
        if (sscanf(line, "%*[^]]] %63[0-9A-F-] %n", uuid, &path) != 1 || !path)
            continue;
        for (size_t end = strlen(line); end && line[end - 1] == ' ';)
            line[--end] = '\0';
        if (line[path] != '/' && irl_same_file(line + path, library->path))
            return irl_lldb_console(lldb, NULL, "target modules load --uuid %s --slide %#" PRIx64,
                                    uuid, 2 * nowhere + library->bias);
    }
    return NULL;
}

struct irl_error *irl_lldb_place_library(struct irl_engine *engine,
                                         const struct irl_library *library)
{
    struct irl_lldb *lldb = irl_lldb_of(engine);
    if (!library->loaded)
        return slide(lldb, library->file, nowhere + library->bias);
    if (access(library->path, F_OK) == 0)
        irl_error_destroy(put_namesake_aside(lldb, library));
    if (irl_succeeded(slide(lldb, library->file, library->bias))) // it has been added before
        return NULL;
    IRL_AUTO_ARENA arena = {0};
    IRL_TRY(irl_lldb_console(lldb, NULL, "target modules add %s",
                             irl_lldb_quote(&arena, library->file)));
    return slide(lldb, library->file, library->bias);
}
