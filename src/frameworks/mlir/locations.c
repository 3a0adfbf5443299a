// Locations: their text, and the places that they name.
#include "text.h"

enum { VISIT_LIMIT = 4096 };

// The members of the forms below.
enum { FILE_NAME, START_LINE, START_COLUMN, END_LINE, END_COLUMN, RANGE_MEMBERS };
enum { NAMED_NAME, NAMED_CHILD };
enum { CALLEE, CALLER };

struct range {
    uint64_t file; // a StringAttr
    unsigned line, column, end_line, end_column;
};

static unsigned number_at(struct irl_mlir *mlir, uint64_t address)
{
    return irl_mlir_number(mlir, address, sizeof(uint32_t));
}

// In a range, bits beside the file count the numbers that follow the storage: the column, the end
// column and the end line.
static struct range unpack_range(struct irl_mlir *mlir, struct irl_mlir_object location)
{
    uint64_t file = irl_mlir_word(mlir, irl_mlir_member(location, FILE_NAME));
    uint64_t line_at = irl_mlir_member(location, START_LINE), more_at = line_at + IRL_MLIR_WORD;
    unsigned more = file >> 1 & 3;
    struct range range = {irl_mlir_untagged(file), number_at(mlir, line_at),
                          more ? number_at(mlir, more_at) : 0};
    range.end_column = more > 1 ? number_at(mlir, more_at + sizeof(uint32_t)) : range.column;
    range.end_line = more > 2 ? number_at(mlir, more_at + 2 * sizeof(uint32_t)) : range.line;
    return range;
}

static struct range read_range(struct irl_mlir *mlir, struct irl_mlir_object location)
{
    if (irl_mlir_is(location, "file_line_loc")) {
        unsigned line = number_at(mlir, irl_mlir_member(location, START_LINE));
        unsigned column = number_at(mlir, irl_mlir_member(location, START_COLUMN));
        return (struct range){irl_mlir_word(mlir, irl_mlir_member(location, FILE_NAME)), line,
                              column, line, column};
    }
    struct irl_mlir_span parts[RANGE_MEMBERS];
    for (size_t i = 0; i < IRL_COUNT(parts); i++)
        if (!irl_mlir_asked(mlir, location, i, &parts[i]))
            return unpack_range(mlir, location);
    return (struct range){parts[FILE_NAME].start, parts[START_LINE].start,
                          parts[START_COLUMN].start, parts[END_LINE].start,
                          parts[END_COLUMN].start};
}

static bool is_range(struct irl_mlir_object location)
{
    return irl_mlir_is(location, "file_line_loc") || irl_mlir_is(location, "file_line_range");
}

static void put_range(struct irl_mlir_text *text, struct range range)
{
    irl_mlir_put_attribute(text, range.file, false);
    IRL_MLIR_PUTF(text, ":%u:%u", range.line, range.column);
    if (range.end_line != range.line)
        IRL_MLIR_PUTF(text, " to %u:%u", range.end_line, range.end_column);
    else if (range.end_column != range.column)
        IRL_MLIR_PUTF(text, " to :%u", range.end_column);
}

static void put_inside(struct irl_mlir_text *text, struct irl_mlir_object location);

static void put_nested(struct irl_mlir_text *text, const char *before, uint64_t address,
                       const char *after)
{
    uint64_t storage = irl_mlir_word(text->mlir, address);
    irl_mlir_put(text, before);
    if (irl_mlir_enter(text, storage)) {
        put_inside(text, irl_mlir_object_at(text->mlir, storage, false));
        text->depth--;
    }
    irl_mlir_put(text, after);
}

static void put_fused(struct irl_mlir_text *text, struct irl_mlir_object location)
{
    struct irl_mlir_span parts = irl_mlir_span_at(text->mlir, irl_mlir_member(location, 0));
    irl_mlir_put_template(text, location, "fused{<$1>}[");
    if (irl_mlir_check_span(text, parts, IRL_MLIR_WORD))
        for (uint64_t i = 0; irl_mlir_item(text, i, parts.count); i++)
            put_nested(text, "", parts.start + i * IRL_MLIR_WORD, "");
    irl_mlir_put(text, "]");
}

// One that has no form. A builtin one that the program prints comes inside `loc()`.
static void put_foreign(struct irl_mlir_text *text, struct irl_mlir_object location)
{
    const char *printed = location.kind ? irl_mlir_printed(text->mlir, NULL, location) : NULL;
    if (printed && irl_matches("loc(*)", printed))
        irl_buf_add(&text->buf, printed + strlen("loc("), strlen(printed) - strlen("loc()"));
    else
        irl_mlir_put_attribute(text, location.storage, false);
}

static void put_inside(struct irl_mlir_text *text, struct irl_mlir_object location)
{
    struct irl_mlir *mlir = text->mlir;
    if (is_range(location)) {
        int depth_limit = text->depth_limit;
        text->depth_limit = IRL_MIN(depth_limit + 1, IRL_MLIR_DEPTH_LIMIT); // for the file's name
        put_range(text, read_range(mlir, location));
        text->depth_limit = depth_limit;
    } else if (irl_mlir_is(location, "name_loc")) {
        irl_mlir_put_template(text, location, "$0");
        if (!irl_mlir_is(irl_mlir_inner(mlir, location, NAMED_CHILD, false), "unknown_loc"))
            put_nested(text, "(", irl_mlir_member(location, NAMED_CHILD), ")");
    } else if (irl_mlir_is(location, "call_site_loc")) {
        put_nested(text, "callsite(", irl_mlir_member(location, CALLEE), "");
        put_nested(text, " at ", irl_mlir_member(location, CALLER), ")");
    } else if (irl_mlir_is(location, "fused_loc")) {
        put_fused(text, location);
    } else if (irl_mlir_is(location, "opaque_loc")) {
        put_nested(text, "", irl_mlir_member(location, 0), "");
    } else if (irl_mlir_is(location, "unknown_loc")) {
        irl_mlir_put(text, "unknown");
    } else {
        put_foreign(text, location);
    }
}

static void print_location(struct irl_mlir_text *text, struct irl_mlir_object location, bool terse)
{
    (void)terse;
    irl_mlir_put(text, "loc(");
    put_inside(text, location);
    irl_mlir_put(text, ")");
}

const struct irl_mlir_form irl_mlir_locations[] = {
    {"builtin.unknown_loc", "mlir::UnknownLoc", .print = print_location, .is_location = true},
    {"builtin.file_line_loc",
     "mlir::FileLineColLoc",
     NULL,
     {{"filename", SHAPE_OWN, 8}, {"line", SHAPE_OWN_U32, 16}, {"column", SHAPE_OWN_U32, 20}},
     print_location,
     .is_location = true},
    {"builtin.file_line_range",
     "mlir::FileLineColRange",
     NULL,
     {{"filename", SHAPE_ASKED, 8},
      {"startLine", SHAPE_ASKED, 16},
      {"startColumn", SHAPE_ASKED},
      {"endLine", SHAPE_ASKED},
      {"endColumn", SHAPE_ASKED}},
     print_location,
     .is_location = true},
    {"builtin.name_loc",
     "mlir::NameLoc",
     NULL,
     {{"name", SHAPE_ATTRIBUTE, 8}, {"childLoc", SHAPE_ATTRIBUTE, 16}},
     print_location,
     .is_location = true},
    {"builtin.call_site_loc",
     "mlir::CallSiteLoc",
     NULL,
     {{"callee", SHAPE_ATTRIBUTE, 8}, {"caller", SHAPE_ATTRIBUTE, 16}},
     print_location,
     .is_location = true},
    {"builtin.fused_loc",
     "mlir::FusedLoc",
     NULL,
     {{"locations", SHAPE_ATTRIBUTES, 8}, {"metadata", SHAPE_ATTRIBUTE, 24}},
     print_location,
     .is_location = true},
    {"builtin.opaque_loc",
     "mlir::OpaqueLoc",
     NULL,
     {{"fallbackLocation", SHAPE_ATTRIBUTE, 24}},
     print_location,
     .is_location = true},
    {NULL},
};

bool irl_mlir_place_of(struct irl_mlir *mlir, struct irl_mlir_object location,
                       struct irl_mlir_place *ret)
{
    if (!is_range(location))
        return false;
    struct range range = read_range(mlir, location);
    *ret = (struct irl_mlir_place){irl_mlir_string(mlir, range.file), range.line, range.column};
    return ret->file;
}

// The last comes first, so that they are taken in order.
static void push_inner(struct irl_mlir *mlir, struct irl_mlir_object location, irl_addresses *stack)
{
    if (irl_mlir_is(location, "fused_loc")) {
        struct irl_mlir_span parts = irl_mlir_span_at(mlir, irl_mlir_member(location, 0));
        for (uint64_t i = IRL_MIN(parts.count, VISIT_LIMIT); i-- > 0;)
            IRL_PUSH(NULL, stack, irl_mlir_word(mlir, parts.start + i * IRL_MLIR_WORD));
        return;
    }
    const struct irl_mlir_form *form = location.kind->form;
    for (size_t i = irl_mlir_member_count(form); i-- > 0;)
        if (form->members[i].shape == SHAPE_ATTRIBUTE)
            IRL_PUSH(NULL, stack, irl_mlir_word(mlir, irl_mlir_member(location, i)));
}

irl_mlir_places irl_mlir_location_places(struct irl_viewer *viewer, uint64_t storage)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    irl_mlir_places places = {0};
    irl_addresses stack = {0};
    IRL_PUSH(NULL, &stack, storage);
    for (size_t visits = 0; stack.count && visits < VISIT_LIMIT; visits++) {
        struct irl_mlir_object location = irl_mlir_object_at(mlir, stack.at[--stack.count], false);
        struct irl_mlir_place place;
        if (irl_mlir_place_of(mlir, location, &place))
            IRL_PUSH(mlir->arena, &places, place);
        else if (irl_mlir_is_location(location))
            push_inner(mlir, location, &stack);
    }
    free(stack.at);
    return places;
}
