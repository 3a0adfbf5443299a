// Printing a node. A view emits pieces, and nested values are expanded later, if there is room.
#pragma once

#include "irlens/node.h"

struct irl_style {
    int precedence; // parenthesise a value that binds less tightly
    bool own_row;   // in the form that its own row has
    bool whole;     // it is what a document is of
    bool bare;      // a string without quotes
    bool hex;
};

struct irl_list_style {
    struct irl_style each;
    bool lines;            // one to a line; otherwise joined by commas
    bool fields;           // the node's fields and not its elements
    const char *separator; // in place of the comma and space, or NULL
};

struct irl_viewer *irl_printer_viewer(const struct irl_printer *printer);
/** How the node that is being printed was asked for. */
const struct irl_style *irl_printer_style(const struct irl_printer *printer);
/** Whether the text is a whole document, and not one line. */
bool irl_printer_is_document(const struct irl_printer *printer);
/** The bytes of the program that digests in this text stand for. Whoever prints one adds to it. */
uint64_t *irl_printer_digested(struct irl_printer *printer);
/** @p text must last as long as the stop. */
void irl_print(struct irl_printer *printer, const char *text);
void irl_printf(struct irl_printer *printer, const char *format, ...) IRL_PRINTF(2);
void irl_print_value(struct irl_printer *printer, const struct irl_value *value,
                     struct irl_style style);
void irl_print_list(struct irl_printer *printer, struct irl_node *node,
                    struct irl_list_style style);
/** A new line, or @p in_one_line where there is only one. */
void irl_print_break(struct irl_printer *printer, const char *in_one_line);
void irl_print_indent(struct irl_printer *printer, int change);
/** Says how tightly the text that is being printed binds. */
void irl_print_precedence(struct irl_printer *printer, int precedence);
/** @p name, with a suffix if another object than @p owner has it. */
void irl_print_name(struct irl_printer *printer, const char *name, const struct irl_node *owner);
/** What follows may use again the names that were given so far. */
void irl_print_forget_names(struct irl_printer *printer);
/** Drops what the current node has printed. */
void irl_print_restart(struct irl_printer *printer);
/** Prints a node as its ops or the defaults do, with no rule. */
void irl_print_default(struct irl_printer *printer, struct irl_node *node);

/** One line of at most IRL_SUMMARY_LIMIT characters, shortened by leaving out subtrees. */
const char *irl_summary(struct irl_viewer *viewer, const struct irl_value *value,
                        struct irl_style style);
