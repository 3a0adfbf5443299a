// Times the standard library's containers: a walk over nested ones, beside the peers and their own
// printers, and pages of huge ones. An argument chooses one part: walk, peers or huge.
#include "measure.h"

enum { SESSIONS = 3, PAGE = 100, VECTOR_SIZE = 10000000, MAP_SIZE = 1000000, JUMPS = 200 };
enum { NESTED_ROWS = 100000, FEWEST_ROWS = 100, WALK_MS = 8000, TENTHS = 10 };
static const char program[] = BUILD_DIR "/bench/programs/containers",
                  source[] = SOURCE_DIR "/bench/programs/containers.cc";

static struct dap *start(enum adapter adapter, const char *marker)
{
    struct dap *dap = adapter_open(adapter);
    dap_launch_to(dap, adapter == IRLENS ? "native" : NULL, program, source, marker);
    return dap;
}

// Written as text, since the client's time counts against every adapter. A count of 0 asks for all.
static cJSON *ask_for_rows(struct dap *dap, int reference, int first, int count)
{
    static int seq = 1000000; // apart from the client's own
    IRL_AUTO_FREE char *page =
        count ? irl_format(",\"filter\":\"indexed\",\"start\":%d,\"count\":%d", first, count)
              : NULL;
    IRL_AUTO_FREE char *body =
        irl_format("{\"seq\":%d,\"type\":\"request\",\"command\":\"variables\","
                   "\"arguments\":{\"variablesReference\":%d%s}}",
                   ++seq, reference, page ? page : "");
    IRL_AUTO_FREE char *framed = irl_format("Content-Length: %zu\r\n\r\n%s", strlen(body), body);
    dap_send_raw(dap, framed);
    return dap_take_response(dap, seq);
}

static const cJSON *rows_in(const cJSON *response)
{
    return irl_json_get(irl_json_get(response, "body"), "variables");
}

// Opens every row but `[raw]`, as an editor would, and counts them. A peer may need a quarter of an
// hour for all, so the walk ends at @p until.
static size_t walk(struct dap *dap, int reference, int indexed, double until)
{
    size_t rows = 0;
    for (int first = 0; first < IRL_MAX(indexed, 1) && now_ms() < until; first += PAGE) {
        cJSON *response = ask_for_rows(dap, reference, first, IRL_MIN(PAGE, indexed - first));
        IRL_JSON_EACH(row, rows_in(response)) {
            int inner = (int)irl_json_int(row, "variablesReference", 0);
            if (irl_equal(irl_json_string(row, "name"), "[raw]"))
                continue;
            rows++;
            // A string's `[raw]` is all that it opens to.
            if (inner && !irl_ends_with(irl_json_string(row, "value"), "\""))
                rows += walk(dap, inner, (int)irl_json_int(row, "indexedVariables", 0), until);
        }
        cJSON_Delete(response);
    }
    return rows;
}

static void measure_walk(enum adapter adapter)
{
    struct dap *dap = start(adapter, "nested");
    struct row records = dap_row(dap, "records");
    double begin = now_ms();
    size_t rows = walk(dap, records.reference, records.indexed, begin + WALK_MS);
    double elapsed = now_ms() - begin;
    // Without its printers, an adapter would walk the members, which are fewer or endless.
    if (rows < (elapsed < WALK_MS ? NESTED_ROWS : FEWEST_ROWS))
        test_fail("%s gave only %zu rows", adapter_names[adapter], rows);
    record("nested containers, rows walked", adapter_names[adapter], (double)rows);

    record("nested containers, each row, us", adapter_names[adapter], elapsed * 1e3 / (double)rows);
    adapter_close(dap);
}

// In all three containers, the entry with the name [N] has the value N.
static double time_page(struct dap *dap, struct row container, int first)
{
    double begin = now_ms();
    cJSON *response = ask_for_rows(dap, container.reference, first, PAGE);
    double elapsed = now_ms() - begin;
    const cJSON *rows = rows_in(response);
    const char *name = json_string_at(rows, "0.name");
    if (cJSON_GetArraySize(rows) != PAGE ||
        !irl_equal(name, FORMAT("[%s]", json_string_at(rows, "0.value"))))
        test_fail("the page of %s at %d is wrong: %.200s", container.name, first, json_text(rows));
    cJSON_Delete(response);
    return elapsed;
}

static void jump_about(struct dap *dap, struct row container, int size, const char *work)
{
    unsigned short seed[3] = {1, 2, 3};
    double sum = 0;
    for (int i = 0; i < JUMPS; i++) {
        double elapsed = time_page(dap, container, (int)(nrand48(seed) % (size - PAGE)));
        record(FORMAT("%s, a page anywhere, ms", work), "irlens", elapsed);
        sum += elapsed;
    }
    record(FORMAT("%s, %d such pages, ms", work, JUMPS), "irlens", sum);
}

// Linear paging takes as long for the last tenth as for the first.
static void page_through(struct dap *dap, struct row map)
{
    for (int tenth = 0, first = 0; tenth < TENTHS; tenth++) {
        double sum = 0;
        for (; first < MAP_SIZE / TENTHS * (tenth + 1); first += PAGE)
            sum += time_page(dap, map, first);
        if (tenth == 0 || tenth == TENTHS - 1)
            record("map of a million, paging through, ms",
                   tenth ? "irlens, last tenth" : "irlens, first tenth", sum);
    }
}

static void time_lookup(struct dap *dap, const char *name)
{
    double begin = now_ms();
    const char *value = dap_evaluate(dap, "hover", FORMAT("%s[7]", name)).value;
    record(FORMAT("%s[7] among a million, ms", name), "irlens", now_ms() - begin);
    if (!irl_equal(value, "7"))
        test_fail("%s[7] is %s", name, value);
}

static void measure_huge(void)
{
    struct dap *dap = start(IRLENS, "huge");
    time_lookup(dap, "map");
    time_lookup(dap, "hashed");
    jump_about(dap, dap_row(dap, "vector"), VECTOR_SIZE, "vector of 10 million");
    jump_about(dap, dap_row(dap, "map"), MAP_SIZE, "map of a million");
    adapter_close(dap);
    dap = start(IRLENS, "huge");
    page_through(dap, dap_row(dap, "map"));
    record("map of a million, memory after paging through, MB", "irlens",
           resident_megabytes(dap->pid));
    adapter_close(dap);
}

int main(int argc, char **argv)
{
    const char *part = argc > 1 ? argv[1] : NULL;
    for (int i = 0; i < SESSIONS && (!part || irl_equal(part, "walk")); i++)
        measure_walk(IRLENS);
    for (enum adapter peer = GDB_DAP; peer < ADAPTER_COUNT && (!part || irl_equal(part, "peers"));
         peer++)
        measure_walk(peer);
    if (!part || irl_equal(part, "huge"))
        measure_huge();
    report();
    return 0;
}
