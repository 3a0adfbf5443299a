// All text for a terminal goes through here. Names and strings come from the debugged program, from
// its input and from view files, and none of them may move the cursor or start a line of its own.
#pragma once

#include "irlens/base.h"

/**
 * Adds bytes with an escape, such as `\n`, `\x1b` or `\u009b`, in place of each character that a
 * terminal would act on, and of each byte that is not UTF-8.
 */
void irl_buf_add_printable(struct irl_buf *buf, const char *bytes, size_t length);
/** The same for a text of many lines, which keeps its newlines and tabs. JSON stays JSON. */
void irl_buf_add_printable_lines(struct irl_buf *buf, const char *text);

/**
 * In place of fprintf(): prints a line or a part of one. Only a newline at the very end of
 * @p format ends the line; any other is escaped.
 */
void irl_terminal_printf(FILE *stream, const char *format, ...) IRL_PRINTF(2);
/** Prints a text of many lines, such as a document or the help. It adds no newline. */
void irl_terminal_lines(FILE *stream, const char *text);
/** Prints what these functions have written to a stream in memory. */
void irl_terminal_put_made(FILE *stream, const char *text);
/** Prints "irlens: " and a message, as one line on standard error. */
void irl_complain(const char *format, ...) IRL_PRINTF(1);
/** The same for words of irlens's own, when no memory can be had. */
void irl_complain_plainly(const char *message);
/**
 * Prints what a session has to say on standard error. What the program itself wrote, which is
 * every @p category but "console", is passed on as it would be without irlens.
 */
void irl_terminal_output(const char *category, const char *text);
/** Writes the program's own output to standard error, byte for byte. */
void irl_terminal_pass_on(const char *bytes, size_t length);

/** Sends one of irlens's own control sequences, given without its introducer: "1m" for bold. */
void irl_terminal_control(FILE *stream, const char *sequence);
/** Erases the line that the cursor is on, and goes to its start. */
void irl_terminal_erase_line(FILE *stream);
