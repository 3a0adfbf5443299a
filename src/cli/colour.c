// Rows and diffs on standard output, in colour if that is a terminal.
#include "cli.h"

#include <unistd.h>

// ECMA-48's SGR.
static const char bold[] = "1m", faint[] = "2m", red[] = "31m", green[] = "32m", cyan[] = "36m";
static const char plain[] = "m";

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
    bool coloured = colour && length && wants_colour();
    if (coloured)
        irl_terminal_control(stdout, colour);
    irl_terminal_printf(stdout, "%.*s", (int)length, text);
    if (coloured)
        irl_terminal_control(stdout, plain);
}

// The length of `Add:` in `Add: i + 1`, or 0.
static size_t label_length(const char *summary)
{
    size_t length = strcspn(summary, " ");
    return length && summary[length - 1] == ':' ? length : 0;
}

static const char *colour_of(const char *name, const struct irl_description *shown)
{
    const char *summary = shown->summary;
    if (shown->is_invalid)
        return red;
    if (irl_equal(name, "[raw]") || (summary[0] == '<' && irl_ends_with(summary, ">")))
        return faint;
    return summary[0] == '"' ? green : NULL;
}

void irl_put_row_line(int level, const char *name, struct irl_description shown,
                      const char *same_as)
{
    size_t label = shown.is_ir ? label_length(shown.summary) : 0;
    irl_terminal_printf(stdout, "%*s", 2 * level, "");
    put(irl_equal(name, "[raw]") ? faint : cyan, name, strlen(name));
    irl_terminal_printf(stdout, " = ");
    put(bold, shown.summary, label);
    put(colour_of(name, &shown), shown.summary + label, strlen(shown.summary + label));
    IRL_AUTO_FREE char *pointer = same_as ? irl_format("  (see %s)", same_as) : NULL;
    if (pointer)
        put(faint, pointer, strlen(pointer));
    irl_terminal_printf(stdout, "\n");
}

static const char *colour_in_diff(const char *line)
{
    if (*line == '-')
        return red;
    if (*line == '+')
        return green;
    return *line == '@' ? cyan : NULL;
}

void irl_put_text(const char *text)
{
    bool is_diff = irl_starts_with(text, "--- ") || irl_starts_with(text, "@@ ");
    for (const char *line = text, *end = text; *end || line == text; line = end + 1) {
        end = strchrnul(line, '\n');
        const char *colour = is_diff && wants_colour() ? colour_in_diff(line) : NULL;
        IRL_AUTO_FREE char *copy = irl_format("%.*s", (int)(end - line), line);
        if (colour)
            irl_terminal_control(stdout, colour);
        irl_terminal_lines(stdout, copy); // which keeps tabs
        if (colour)
            irl_terminal_control(stdout, plain);
        irl_terminal_printf(stdout, "\n");
    }
}
