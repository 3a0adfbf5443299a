#include "irlens/protocol.h"

#include <criterion/criterion.h>

// Feeds a stream byte by byte. Each message adds its `n` to the result, and each error a "!".
static void read_stream(const char *stream, struct irl_buf *result)
{
    struct irl_dap_reader reader = {0};
    for (; *stream; stream++) {
        irl_buf_putc(&reader.input, *stream);
        IRL_AUTO_JSON *message = NULL;
        if (!irl_succeeded(irl_dap_read(&reader, &message)))
            irl_buf_putc(result, '!');
        else if (message)
            irl_buf_printf(result, "%" PRId64, irl_json_int(message, "n", 0));
    }
    irl_buf_deinit(&reader.input);
}

#define MESSAGE(n) "Content-Length: 7\r\n\r\n{\"n\":" #n "}"

Test(framing, messages_are_cut_from_a_stream)
{
    static const struct {
        const char *name, *stream, *want;
    } rows[] = {
        {"two in a row", MESSAGE(1) MESSAGE(2), "12"},
        {"another header", "Content-Type: json\r\n" MESSAGE(1), "1"},
        {"unfinished body", "Content-Length: 8\r\n\r\n{\"n\":1}", ""},
        {"no length", "Accept: all\r\n\r\n" MESSAGE(2), "!2"},
        {"negative length", "Content-Length: -7\r\n\r\n{\"n\":1}" MESSAGE(2), "!2"},
        {"huge length", "Content-Length: 99999999999\r\n\r\n{}" MESSAGE(2), "!2"},
        {"not an object", "Content-Length: 2\r\n\r\n[]" MESSAGE(2), "!2"},
    };
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        IRL_AUTO_BUF got = {0};
        read_stream(rows[i].stream, &got);
        cr_expect_str_eq(irl_buf_text(&got), rows[i].want, "%s: got %s", rows[i].name,
                         irl_buf_text(&got));
    }
}

Test(framing, halves_of_surrogate_pairs_are_read)
{
    static const char body[] = "{\"s\":\"caf\\udce9 \\ud83d \\ud834\\udd1e \\\\udce9\"}";
    struct irl_dap_reader reader = {0};
    irl_buf_printf(&reader.input, "Content-Length: %zu\r\n\r\n%s", strlen(body), body);
    IRL_AUTO_JSON *message = NULL;
    cr_assert(irl_succeeded(irl_dap_read(&reader, &message)));
    cr_expect_str_eq(irl_json_string(message, "s"), "caf\xe9 \uFFFD \U0001D11E \\udce9");
    irl_buf_deinit(&reader.input);
}
