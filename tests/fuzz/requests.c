// Whole sessions on a core file. Each line of an input is a command, a space and its arguments.
#include "../../src/server/server.h"
#include "fuzz.h"
#include "irlens/server.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { REQUEST_LIMIT = 32, PIPE_ROOM = 60000 };

struct script {
    struct irl_buf bytes;
    int count;
};

static void add_request(struct script *script, const char *command, cJSON *arguments)
{
    IRL_AUTO_JSON *request = irl_dap_request(++script->count, command, arguments);
    irl_dap_frame(&script->bytes, request, false);
}

// These would run whatever program the input names, so they go no further than their parser.
static bool would_start_a_program(const char *command, const cJSON *arguments)
{
    if (!irl_equal(command, "launch") && !irl_equal(command, "attach") &&
        !irl_equal(command, "restart"))
        return false;
    IRL_AUTO_ARENA arena = {0};
    struct irl_launch launch = {0};
    struct irl_server_keys keys = {0};
    irl_error_destroy(irl_parse_launch(&arena, arguments, command[0] == 'a', &launch, &keys));
    return true;
}

static void add_lines(struct script *script, char *lines)
{
    for (char *line; script->count < REQUEST_LIMIT && (line = strsep(&lines, "\n"));) {
        const char *command = strsep(&line, " ");
        cJSON *arguments = cJSON_Parse(line);
        if (irl_equal(command, "disconnect") || would_start_a_program(command, arguments))
            cJSON_Delete(arguments);
        else
            add_request(script, command, arguments);
    }
}

static void expect_one_answer_each(int output, int count)
{
    struct irl_dap_reader reader = {0};
    int answers[REQUEST_LIMIT + 1] = {0};
    REQUIRE(lseek(output, 0, SEEK_SET) == 0);
    for (cJSON *message; (message = irl_dap_receive(&reader, output, -1)); cJSON_Delete(message)) {
        int64_t seq = irl_json_int(message, "request_seq", 0);
        REQUIRE(seq >= 0 && seq <= count);
        answers[seq]++;
    }
    for (int seq = 1; seq <= count; seq++)
        REQUIRE(answers[seq] == 1);
    irl_buf_deinit(&reader.input);
}

void fuzz_requests(const uint8_t *data, size_t size)
{
    static struct subject subject = {"everyday", "everyday.cc", "edit"};
    static const cJSON *attach;
    if (!attach)
        attach =
            json_parse("{'program': %s, 'coreFile': %s}", json_quote(program_path(subject.program)),
                       json_quote(subject_core(&subject)));
    struct script script = {0};
    add_request(&script, "initialize",
                cJSON_Parse(size % 2 ? "{}" : "{\"supportsVariablePaging\": true}"));
    add_request(&script, "attach", cJSON_Duplicate(attach, true));
    add_request(&script, "configurationDone", NULL);
    IRL_AUTO_FREE char *lines = strndup((const char *)data, size);
    add_lines(&script, lines);
    int input[2], output = memfd_create("output", MFD_CLOEXEC);
    if (script.bytes.length < PIPE_ROOM && pipe2(input, O_CLOEXEC) == 0) {
        REQUIRE(irl_write_all(input[1], script.bytes.data, script.bytes.length));
        close(input[1]);
        irl_serve(input[0], dup(output));
        expect_one_answer_each(output, script.count);
    }
    close(output);
    irl_buf_deinit(&script.bytes);
}
