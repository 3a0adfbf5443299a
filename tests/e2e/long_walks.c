// Walks that are long enough to go through many scratches give the same as short ones would.
#include "e2e.h"

#include <sys/resource.h>

enum { COUNT = 20000 };

static struct dap *open_sized(const char *shape, int count)
{
    struct dap *dap = dap_open();
    dap_launch(dap, "gdb", "long_ir", "{'args': ['%s', '%d'], 'views': [%s]}", shape, count,
               json_quote(source_path("long_ir.json")));
    dap_break_at(dap, "long_ir.cc", "built");
    dap_configured(dap);
    dap_stopped(dap);
    return dap;
}

static struct dap *open_shape(const char *shape)
{
    return open_sized(shape, COUNT);
}

static const char *document(struct dap *dap, const char *expression)
{
    return dap_evaluate(dap, "clipboard", FORMAT("$ir(%s)", expression)).value;
}

// The numbers below COUNT, each after @p prefix.
static const char *numbers(const char *prefix, const char *separator)
{
    IRL_AUTO_BUF text = {0};
    for (int i = 0; i < COUNT; i++)
        irl_buf_printf(&text, "%s%s%d", i ? separator : "", prefix, i);
    return FORMAT("%s", text.data);
}

static void expect_document(const char *got, const char *want)
{
    cr_expect(irl_equal(got, want), "got %zu bytes, which end in `%s`; wanted %zu", strlen(got),
              got + strlen(got) - IRL_MIN(strlen(got), 80), strlen(want));
}

// The last that was found is the last node, and its path leads there.
static void expect_found(struct dap *dap, const char *shape, const char *kind, int count)
{
    struct row found = dap_evaluate(dap, "watch", FORMAT("$find(%s, \"%s\")", shape, kind));
    expect_match("found", found.value, FORMAT("size=%d *", count));
    row_list last =
        rows_of(dap_ask(dap, "variables",
                        "{'variablesReference': %d, 'filter': 'indexed', 'start': %d, 'count': 1}",
                        found.reference, count - 1));
    cr_assert_eq(last.count, 1);
    expect_text(last.at->evaluate_name, dap_value(dap, FORMAT("%s.number", last.at->evaluate_name)),
                FORMAT("%d", count - 1));
}

static void long_walks_over_a_list(const char *shape, const char *kind)
{
    AUTO_DAP *dap = open_shape(shape);
    expect_document(document(dap, shape), FORMAT("[%s]", numbers("", ", ")));
    expect_found(dap, shape, kind, COUNT);
    expect_document(document(dap, FORMAT("$find(%s, \"%s\")", shape, kind)),
                    FORMAT("[%s]", numbers("", ", ")));
}
TestVariant(long_walks, over_a_list, vector, "wide", "Leaf");
TestVariant(long_walks, over_a_list, of_the_library, "listed", "Leaf");
TestVariant(long_walks, over_a_list, of_a_view, "linked", "Item");

Test(long_walks, over_a_list_with_a_form)
{
    AUTO_DAP *dap = open_shape("formed");
    expect_document(document(dap, "formed"), numbers("#", ", "));
}

Test(long_walks, down_a_chain)
{
    AUTO_DAP *dap = open_shape("chain");
    char closers[COUNT] = "";
    memset(closers, ')', COUNT - 1);
    expect_document(document(dap, "chain"), FORMAT("%s%s", numbers("", " ("), closers));
    expect_found(dap, "chain", "Load", COUNT);
}

Test(long_walks, through_a_tree)
{
    AUTO_DAP *dap = open_shape("tree");
    expect_found(dap, "tree", "Leaf", COUNT / 2);
    expect_text("all", dap_value(dap, "$len($find(tree, \"Expr\"))"), FORMAT("%d", COUNT - 1));
}

// From here on irlens aborts if it takes more than this much further address space.
static void leave_room(struct dap *dap, size_t bytes)
{
    // A sanitiser holds on to what is freed, so its build runs the same requests with no cap.
    if (getenv("IRLENS_TEST_BINARY"))
        return;
    const char *size = strstr(read_file(FORMAT("/proc/%d/status", dap->pid)), "VmSize:");
    rlim_t cap = strtoull(size + strlen("VmSize:"), NULL, 10) * 1024 + bytes;
    cr_assert_eq(prlimit(dap->pid, RLIMIT_AS, &(struct rlimit){cap, cap}, NULL), 0);
}

// At a kilobyte a node they would not fit. bench/walks.c has the figures.
static void long_walks_fit_in_little_memory(const char *shape)
{
    enum { MANY = 200000, ROOM = 100 << 20 };
    AUTO_DAP *dap = open_sized(shape, MANY);
    leave_room(dap, ROOM);
    cr_expect_geq(strtol(dap_value(dap, FORMAT("$len($find(%s, \"*\"))", shape)), NULL, 10), MANY);
    cr_expect(!strstr(document(dap, shape), "left out"));
}
TestVariant(long_walks, fit_in_little_memory, deep, "chain");
TestVariant(long_walks, fit_in_little_memory, wide, "formed");

Test(long_walks, a_request_of_very_many_values_is_refused_in_little_memory)
{
    AUTO_DAP *dap = dap_open();
    leave_room(dap, 200 << 20);
    IRL_AUTO_BUF body = {0};
    irl_buf_puts(&body, "{\"arguments\":{\"text\":\"]}\\\"\",\"many\":[0");
    while (body.length < IRL_MESSAGE_LIMIT - 100)
        irl_buf_puts(&body, ",0");
    irl_buf_puts(&body, "]},\"seq\":900,\"type\":\"request\",\"command\":\"threads\"}");
    dap_send_raw(dap, FORMAT("Content-Length: %zu\r\n\r\n%s", body.length, body.data));
    expect_text("refusal", dap_failure(dap, 900),
                "a message may have 500000 JSON values, and this one has more");
    dap_ask(dap, "threads", "{}");
}
