// The pieces that views emit, shared by the two ways of laying them out.
#pragma once

#include "internal.h"

struct irl_piece {
    struct irl_piece *next;
    enum {
        IRL_PIECE_TEXT,
        IRL_PIECE_BREAK,  // `text` stands for it in one line
        IRL_PIECE_INDENT, // by `index`
        IRL_PIECE_STRING, // `string`, which can be cut anywhere
        IRL_PIECE_VALUE,  // not yet expanded
        IRL_PIECE_REST,   // the elements of `node` from `index` on
    } kind;
    const char *text;
    const struct irl_string *string;
    struct irl_value value;
    struct irl_node *node;
    int64_t index;
    struct irl_list_style style;
    struct irl_piece *previous_element; // of a rest
    const struct irl_piece *parent;     // in a summary: the piece that it came from
    uint64_t identity;                  // of its text, once it is expanded
    bool expanded;
};

struct irl_printer {
    struct irl_viewer *viewer;
    struct irl_arena arena;      // of pieces and their texts
    const struct irl_node *root; // that the whole text is of
    struct irl_arena names_arena;
    struct irl_table names;
    bool in_order;     // pieces are expanded as they are read, and not breadth first
    uint64_t digested; // bytes of the program that digests in the text stand for

    // The expansion in progress.
    const struct irl_style *style;
    struct irl_piece *first, **link, *spare;
    const struct irl_node *element; // that a form has printed, or NULL
    int precedence;
    unsigned parts; // of templates
};

struct irl_piece *irl_emit(struct irl_printer *printer, struct irl_piece piece);
uint64_t irl_list_length(struct irl_printer *printer, struct irl_node *node,
                         const struct irl_list_style *style);
/** The pieces that a value or a rest stands for, as a list. */
struct irl_piece *irl_expand(struct irl_printer *printer, const struct irl_piece *piece);
/** Adds a string piece, with at most @p room characters in all. */
void irl_add_string(struct irl_buf *into, const struct irl_piece *piece, size_t room);
void irl_printer_deinit(struct irl_printer *printer);
