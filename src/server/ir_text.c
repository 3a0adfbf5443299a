// Whose text of the IR an editor is given. The compiler's own runs code, so it has to be asked for.
#include "server.h"

struct irl_error *irl_requested_text(const struct irl_exchange *exchange, enum irl_text *ret)
{
    const cJSON *given = irl_json_get(exchange->arguments, "text");
    const char *text = irl_json_string(exchange->arguments, "text");
    *ret = irl_equal(text, "compiler") ? IRL_TEXT_OF_COMPILER : IRL_TEXT_FROM_MEMORY;
    if (given && *ret != IRL_TEXT_OF_COMPILER && !irl_equal(text, "memory"))
        return irl_fail("text must be compiler or memory");
    return NULL;
}

// The text from before a pass can be printed only as the pass begins.
struct irl_error *irl_on_text(struct irl_exchange *exchange)
{
    enum irl_text text;
    IRL_TRY(irl_requested_text(exchange, &text));
    irl_history_keep_texts(irl_session_history(exchange->session), IRL_TEXT_FROM_MEMORY | text);
    struct irl_pass *pass = irl_session_halt(exchange->session)->pass;
    if (pass && pass->phase == IRL_PASS_BEFORE &&
        irl_succeeded(irl_session_viewer(exchange->session, &exchange->viewer)))
        irl_pass_keep_ir(exchange->viewer, pass);
    return NULL;
}
