// The editor's name for a source file need not be the compiler's.
#include "e2e.h"
#include "outside.h"

#include <unistd.h>

// Each case has DIR/real/src/ticker.c, and DIR/link for DIR/real.
struct layout {
    const char *built_in, *flags, *edited_in;
    const char *source_map; // JSON, or NULL
    bool started_in_sources;
};

static void expect_editors_path(const char *engine, struct layout layout)
{
    const char *dir = temp_dir(), *source = FORMAT("%s/%s/src/ticker.c", dir, layout.edited_in);
    shell(dir,
          "mkdir -p real/src; cp \"$SOURCES/ticker.c\" real/src; ln -s real link; cd %s;"
          "gcc -g %s src/ticker.c -o ../ticker",
          layout.built_in, layout.flags);
    if (layout.started_in_sources)
        cr_assert_eq(chdir(FORMAT("%s/real", dir)), 0);
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, engine, FORMAT("%s/ticker", dir), "{'stopOnEntry': true, 'sourceMap': %s}",
               layout.source_map ? replace_all(layout.source_map, "DIR", dir) : "{}");
    dap_configured(dap);
    dap_stopped(dap);
    if (layout.source_map) // otherwise only a breakpoint tells irlens of the editor's path
        expect_text("path in main", json_string_at(dap_frames(dap), "0.source.path"), source);
    cr_assert(irl_json_bool(dap_break_at(dap, source, "tick"), "verified", false),
              "the breakpoint is not verified");
    expect_stop(dap, dap_step(dap, "continue"), "breakpoint", source, "tick");
    expect_text("path", json_string_at(dap_frames(dap), "0.source.path"), source);
}

#define LAYOUT(name, ...)                                                                          \
    EngineTest(source_paths, name)                                                                 \
    {                                                                                              \
        expect_editors_path(engine, (struct layout){__VA_ARGS__});                                 \
    }
#define RENAMED(to) "real", "-fdebug-prefix-map=\"$PWD\"=" to, "real"

LAYOUT(edited_through_a_link, "real", "", "link")
LAYOUT(built_through_a_link, "link", "", "real")
LAYOUT(relative, RENAMED("."))
LAYOUT(relative_and_mapped, RENAMED("."), "{\".\": \"DIR/real\"}")
LAYOUT(elsewhere, RENAMED("/no/such/build"))
LAYOUT(elsewhere_and_mapped, RENAMED("/no/such/build"), "[[\"/no/such/build\", \"DIR/real\"]]")
LAYOUT(mapped_and_started_there, RENAMED("/no/such/build"), "{\"/no/such/build\": \"DIR/real\"}",
       true)
