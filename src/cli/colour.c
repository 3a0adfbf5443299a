// Rows and diffs on standard output, in colour if that is a terminal.
#include "cli.h"

#include <unistd.h>

// Parameters of ECMA-48's SGR.
static const char bold[] = "1", faint[] = "2", red[] = "31", green[] = "32", cyan[] = "36";

static bool wants_colour(void)
{
    static int wanted = -1;
    const char *refusal = getenv("NO_COLOR");
    if (wanted < 0)
        wanted =
            isatty(STDOUT_FILENO) && !(refusal && *refusal) && !irl_equal(getenv("TERM"), "dumb");
    return wanted;
}

static void put(const char *colour, const char *text, size_t length)
{
    if (colour && length && wants_colour())
        printf("\033[%sm%.*s\033[m", colour, (int)length, text);
    else
        fwrite(text, 1, length, stdout);
}

// The length of `Add:` in `Add: i + 1`, or 0.
static size_t label_length(const char *summary)
{
    size_t length = strcspn(summary, " ");
    return length && summary[length - 1] == ':' ? length : 0;
}

static const char *colour_of(const char *name, const char *summary)
{
    if (irl_starts_with(summary, "<invalid"))
        return red;
    if (irl_equal(name, "[raw]") || (summary[0] == '<' && irl_ends_with(summary, ">")))
        return faint;
    return summary[0] == '"' ? green : NULL;
}

void irl_put_row_line(int level, const char *name, struct irl_description shown,
                      const char *same_as)
{
    size_t label = shown.is_ir ? label_length(shown.summary) : 0;
    printf("%*s", 2 * level, "");
    put(irl_equal(name, "[raw]") ? faint : cyan, name, strlen(name));
    fputs(" = ", stdout);
    put(bold, shown.summary, label);
    put(colour_of(name, shown.summary), shown.summary + label, strlen(shown.summary + label));
    IRL_AUTO_FREE char *pointer = same_as ? irl_format("  (see %s)", same_as) : NULL;
    if (pointer)
        put(faint, pointer, strlen(pointer));
    putchar('\n');
}

void irl_put_text(const char *text)
{
    bool is_diff = irl_starts_with(text, "--- ") || irl_starts_with(text, "@@ ");
    for (const char *line = text, *end = text; *end || line == text; line = end + 1) {
        end = strchrnul(line, '\n');
        put(!is_diff       ? NULL
            : *line == '-' ? red
            : *line == '+' ? green
            : *line == '@' ? cyan
                           : NULL,
            line, end - line);
        putchar('\n');
    }
}
