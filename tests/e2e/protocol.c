// What DAP asks of an adapter, in the ways that the usual editors seldom use.
#include "e2e.h"
#include "outside.h"

Test(protocol, no_debug_runs_to_the_end)
{
    AUTO_DAP *dap = dap_open();
    dap_break_at(dap, "everyday.cc", "edit");
    dap_launch(dap, "gdb", "everyday", "{'noDebug': true, 'stopOnEntry': true, 'args': ['crash']}");
    expect_match("message", json_string_at(dap_break_at(dap, "everyday.cc", "int"), "message"),
                 "*without debugging*");
    dap_configured(dap);
    cr_assert(!dap_stops_again(dap));
    expect_int("exit code", dap_exited(dap), 139);
}

Test(protocol, a_document_takes_no_breakpoints)
{
    AUTO_DAP *dap = dap_open();
    const cJSON *set = dap_ask(
        dap, "setBreakpoints",
        "{'source': {'name': 'op.mlir', 'sourceReference': 1}, 'breakpoints': [{'line': 1}]}");
    expect_match("response", json_text(set), "*\"verified\":false*\"reason\":\"failed\"*");
}

Test(protocol, uris_lines_and_columns_are_the_clients)
{
    const char *dir = FORMAT("%s/a b#é", temp_dir());
    cr_assert_eq(RUN("mkdir", dir).status, 0);
    write_file(FORMAT("%s/main.c", dir), "int main(void) {\n"
                                         "    /* é𝄞 */ return 0;\n"
                                         "}\n");
    shell(dir, "gcc -g main.c -o main");
    const char *uri = FORMAT("file://%s", replace_all(dir, "a b#é", "a%20b%23%C3%A9"));
    AUTO_DAP *dap = dap_spawn(ARGV(irlens_path()));
    dap_initialize(dap, "{'pathFormat': 'uri', 'linesStartAt1': false, 'columnsStartAt1': false}");
    dap_launch(dap, "gdb", FORMAT("%s/main", dir), "{}");
    const cJSON *set = // as Java writes a URI, with no authority
        dap_ask(dap, "setBreakpoints", "{'source': {'path': '%s/main.c'}, 'lines': [1]}",
                replace_all(uri, "://", ":"));
    expect_match("response", json_text(set), "*\"verified\":true,\"line\":1}*");
    dap_configured(dap);
    cr_assert(dap_stops_again(dap));
    dap_stopped(dap);
    const cJSON *frame = json_at(dap_frames(dap), "0");
    expect_text("path", json_string_at(frame, "source.path"), FORMAT("%s/main.c", uri));
    expect_int("line", json_int_at(frame, "line"), 1);
    expect_int("the column of `0`, in UTF-16 units", json_int_at(frame, "column"), 21);
}

Test(protocol, a_terminals_folder_is_a_uri_too)
{
    AUTO_DAP *dap = dap_spawn(ARGV(irlens_path()));
    dap_initialize(dap, "{'pathFormat': 'uri', 'supportsRunInTerminalRequest': true}");
    dap_launch(dap, "gdb", "flow", "{'console': 'integratedTerminal', 'cwd': '/usr'}");
    const cJSON *request = dap_reverse_request(dap, "runInTerminal");
    expect_text("cwd", json_string_at(request, "arguments.cwd"), "file:///usr");
    dap_reply(dap, request, false, "{}");
    dap_failure(dap, dap->start_seq);
}

// Nothing is mapped before the program's first page, or after the stack.
Test(protocol, memory_at_the_edge_of_a_mapping)
{
    AUTO_DAP *dap = dap_run_to("gdb", "flow", "flow.c", "call");
    const char *first = json_string_at(dap_ask(dap, "modules", "{}"), "modules.0.id");
    static const char read[] = "{'memoryReference': '%s', 'offset': %d, 'count': %d}";
    expect_int("bytes to skip",
               json_int_at(dap_ask(dap, "readMemory", read, first, -5000, 6000), "unreadableBytes"),
               5000);
    const char *maps = read_file(
        FORMAT("/proc/%d/maps", json_int_at(dap_event(dap, "process"), "systemProcessId")));
    const char *end = replace_all(maps, "^.*-([0-9a-f]+) rw-p 0+ 00:00 0 +\\[stack\\].*$", "0x\\1");
    static const char write[] =
        "{'memoryReference': '%s', 'offset': -3, 'data': 'YWJjZGVm', 'allowPartial': %s}";
    dap_refused(dap, "writeMemory", write, end, "false");
    expect_text("after a refusal",
                json_string_at(dap_ask(dap, "readMemory", read, end, -3, 3), "data"), "AAAA");
    expect_text("written", json_text(dap_ask(dap, "writeMemory", write, end, "true")),
                "{\"offset\":-3,\"bytesWritten\":3}");
    expect_text("after a part",
                json_string_at(dap_ask(dap, "readMemory", read, end, -3, 3), "data"), "YWJj");
}

Test(protocol, a_write_to_memory_invalidates_variables)
{
    AUTO_DAP *dap = dap_spawn(ARGV(irlens_path()));
    dap_initialize(dap, "{'supportsInvalidatedEvent': true, 'supportsMemoryReferences': true}");
    dap_launch_to(dap, "gdb", "flow", "flow.c", "call");
    dap_ask(dap, "writeMemory", "{'memoryReference': '%s', 'data': 'Bw=='}",
            json_string_at(dap_row(dap, "total").json, "memoryReference"));
    expect_text("total", dap_value(dap, "total"), "7");
    expect_int("events", dap_event_count(dap, "invalidated"), 1);
}

Test(protocol, an_exception_belongs_to_its_thread)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "gdb", "crash", "{}");
    dap_configured(dap);
    dap_stopped(dap);
    IRL_JSON_EACH(thread, json_at(dap_ask(dap, "threads", "{}"), "threads")) {
        int id = json_int_at(thread, "id");
        expect_text(json_text(thread),
                    json_string_at(dap_try(dap, "exceptionInfo", "{'threadId': %d}", id),
                                   "body.exceptionId"),
                    id == dap->thread ? "SIGSEGV" : "");
    }
}

static const char *thread_ids(struct dap *dap)
{
    return replace_all(json_text(json_at(dap_ask(dap, "threads", "{}"), "threads")),
                       "\"name\":\"[^\"]*\"|[^0-9}]", "");
}

Test(protocol, a_running_programs_threads_are_listed_and_can_be_paused)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "gdb", "corners", "{'args': ['wait']}");
    dap_break_at(dap, "corners.c", "alone");
    dap_configured(dap);
    dap_stopped(dap);
    expect_text("at the stop", thread_ids(dap), "1}");
    dap_resume(dap, "continue");
    while (json_int_at(dap_event(dap, "thread"), "threadId") != 2)
        continue;
    expect_text("after the event", thread_ids(dap), "1}2}");
    for (int thread = 2; thread > 0; thread--) {
        dap_ask(dap, "pause", "{'threadId': %d}", thread);
        expect_int("paused", json_int_at(dap_stopped(dap), "threadId"), thread);
        dap_resume(dap, "continue");
    }
}

EngineTest(protocol, terminate_lets_the_program_clean_up)
{
    AUTO_DAP *dap = dap_run_to(engine, "corners", "corners.c", "alone");
    dap_ask(dap, "terminate", "{}");
    dap_event(dap, "terminated");
    expect_text("output", dap_output(dap, "stdout"), "cleaned up\n");
}

static const char *frame_named(struct dap *dap, const char *format)
{
    return json_string_at(dap_ask(dap, "stackTrace", "{'threadId': %d, 'format': %s}", dap->thread,
                                  json_text(json_parse("%s", replace_all(format, "'", "\"")))),
                          "stackFrames.0.name");
}

Test(protocol, formats_results_and_changes_at_one_stop)
{
    AUTO_DAP *dap = dap_spawn(ARGV(irlens_path()));
    dap_initialize(dap, "{'supportsInvalidatedEvent': true}");
    dap_launch_to(dap, "gdb", "corners", "corners.c", "alone");
    expect_text("parameters", frame_named(dap, "{'parameters': true}"),
                "converse(then_wait = <null>, turns = 0)");
    expect_text("the rest",
                frame_named(dap, "{'parameterTypes': true, 'module': true, 'line': true}"),
                FORMAT("corners!converse(char *, int) line %d", marker_line("corners.c", "alone")));
    expect_text("none", frame_named(dap, "{'parameters': false, 'parameterNames': true}"),
                "converse");

    int results[2], members[2];
    for (size_t i = 0; i < 2; i++)
        results[i] = dap_evaluate(dap, "repl", "next_one()").reference;
    for (size_t i = 0; i < 2; i++)
        members[i] = row_named(dap_children(dap, results[i]), "inner").reference;
    for (size_t i = 0; i < 2; i++)
        expect_text("each call's own result",
                    row_named(dap_children(dap, members[i]), "number").value, i ? "2" : "1");

    const cJSON *error = json_at(
        dap_try(dap, "evaluate", "{'expression': '1 {a}', 'context': 'hover'}"), "body.error");
    expect_match("format", json_string_at(error, "format"), "*{a}*");
    expect_text("its variable", json_string_at(error, "variables.a"), "{a}");

    expect_int("events before the stack changes", dap_event_count(dap, "invalidated"), 0);
    dap_evaluate(dap, "repl", "`return");
    expect_text("areas", json_text(json_at(dap_event(dap, "invalidated"), "areas")),
                "[\"stacks\"]");
}
