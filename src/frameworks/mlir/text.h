// MLIR's own text for what is in memory.
#pragma once

#include "irlens/emulator.h"
#include "memory.h"

enum {
    IRL_MLIR_DEPTH_LIMIT = 200,
    IRL_MLIR_BYTES_PER_ITEM = 10, // of a string, where a line has room for so many items
};

/** The program's own printer, in an emulator. */
struct irl_mlir_printer {
    struct irl_emulator *emulator;

    // Private.
    uint64_t stream, state;
    unsigned write_slot;
};

struct irl_mlir_text {
    struct irl_mlir *mlir;
    struct irl_buf buf;
    size_t room;         // in bytes: printing gives up soon after
    int depth_limit;     // what is nested deeper is left out
    uint64_t list_limit; // and so are the items of a list after this many
    bool whole;          // it is a document
    bool own_row;

    int depth;
    uint64_t open[IRL_MLIR_DEPTH_LIMIT]; // the types and attributes that are being printed
    struct irl_mlir_printer printer;
    struct irl_mlir_printer numbering; // for what has distinct attributes and is known to print
    uint64_t on_trial;                 // an object whose text is to be compared with the printer's
    struct irl_table distinct;         // the number of each distinct attribute
};

typedef void irl_mlir_writer(struct irl_mlir_text *text, uint64_t address, const void *data);

/** Prints what @p write gives: all of it in a document, and otherwise what fits in a line. */
void irl_mlir_print(struct irl_printer *printer, irl_mlir_writer *write, uint64_t address,
                    const void *data);
/** The same as one line, in the stop's arena. */
const char *irl_mlir_line(struct irl_mlir *mlir, irl_mlir_writer *write, uint64_t address,
                          const void *data);
/** All of it, in the stop's arena. */
const char *irl_mlir_document(struct irl_mlir *mlir, irl_mlir_writer *write, uint64_t address,
                              const void *data);

static inline void irl_mlir_put(struct irl_mlir_text *text, const char *words)
{
    irl_buf_puts(&text->buf, words);
}

#define IRL_MLIR_PUTF(text, ...) irl_buf_printf(&(text)->buf, __VA_ARGS__)

bool irl_mlir_is_full(const struct irl_mlir_text *text);
/** Begins item @p index of a list of @p count, with a comma. False at its end, or if it is cut. */
bool irl_mlir_item(struct irl_mlir_text *text, uint64_t index, uint64_t count);
/** Goes one level deeper, unless that is left out. The caller lowers `depth` again. */
bool irl_mlir_enter(struct irl_mlir_text *text, uint64_t address);
/** Whether what was entered last is open further out too. */
bool irl_mlir_is_inside_itself(const struct irl_mlir_text *text);
/** Whether @p span can be read. If not, the text says so. */
bool irl_mlir_check_span(struct irl_mlir_text *text, struct irl_mlir_span span, uint64_t stride);

/** Between quotes, with MLIR's escapes. */
void irl_mlir_put_string(struct irl_mlir_text *text, struct irl_mlir_span bytes);
void irl_mlir_put_quoted(struct irl_mlir_text *text, const char *name);
/** Bare if it is an identifier, and otherwise quoted. */
void irl_mlir_put_keyword(struct irl_mlir_text *text, const char *name);

void irl_mlir_put_type(struct irl_mlir_text *text, uint64_t storage);
/** @param terse Leaves out the types i64 and f64, as MLIR does inside an array. */
void irl_mlir_put_attribute(struct irl_mlir_text *text, uint64_t storage, bool terse);
/** `name = value`, with commas between. */
void irl_mlir_put_entries(struct irl_mlir_text *text, const irl_mlir_entries *entries);
void irl_mlir_put_affine_expr(struct irl_mlir_text *text, uint64_t expr);
void irl_mlir_put_affine_map(struct irl_mlir_text *text, uint64_t map);
void irl_mlir_put_integer_set(struct irl_mlir_text *text, uint64_t set);
/** `%0`, `%1#2`, `%arg3` */
void irl_mlir_put_value(struct irl_mlir_text *text, uint64_t address);
void irl_mlir_put_label(struct irl_mlir_text *text, uint64_t block);
/** A label and the arguments after it. */
void irl_mlir_put_block_header(struct irl_mlir_text *text, uint64_t block);
/** The names of an op's results and ` = `, if it has any. */
void irl_mlir_put_results(struct irl_mlir_text *text, const struct irl_mlir_op *op);
void irl_mlir_put_operands(struct irl_mlir_text *text, const struct irl_mlir_op *op);
void irl_mlir_put_successors(struct irl_mlir_text *text, const struct irl_mlir_op *op);
void irl_mlir_put_result_types(struct irl_mlir_text *text, const struct irl_mlir_op *op);
// The generic form, in lines.
void irl_mlir_put_generic_op(struct irl_mlir_text *text, uint64_t op);
void irl_mlir_put_generic_block(struct irl_mlir_text *text, uint64_t block);
void irl_mlir_put_generic_region(struct irl_mlir_text *text, uint64_t region);

// ---- Forms: the types and attributes whose storage and text irlens knows ----

enum irl_mlir_shape {
    // Only the form's printer understands these.
    SHAPE_OWN,
    SHAPE_OWN_U32,
    SHAPE_OWN_PAIRS, // ArrayRef<NamedAttribute>
    SHAPE_OWN_DATA,  // an ArrayRef whose elements depend on the type
    SHAPE_ASKED,     // it is packed with others or computed, so its accessor is asked each time
    // These are shown as rows.
    SHAPE_TYPE,
    SHAPE_TYPES,
    SHAPE_ATTRIBUTE,
    SHAPE_ATTRIBUTES,
    SHAPE_DIMS, // ArrayRef<int64_t>
    SHAPE_DIM,
    SHAPE_U32,
    SHAPE_U32S,
    SHAPE_I64,
    SHAPE_BOOL,
    SHAPE_STRING,
    SHAPE_MAP,
    SHAPE_SET,
    SHAPE_ENUM,
};

struct irl_mlir_member {
    const char *name;
    enum irl_mlir_shape shape;
    // Where it has been. These are only candidates: see storage.c.
    uint16_t offset, other_offset;
    const char *accessor; // without `mlir::`; NULL if it is getName() of the form's class
};

typedef void irl_mlir_form_printer(struct irl_mlir_text *text, struct irl_mlir_object object,
                                   bool terse);

/**
 * In `template`, `$0` is a member, and `~0` the same but terse. What is between
 * braces is left out if its first member is null, zero or `none`. A form with neither a
 * template nor `print` has only rows, and its text is the program's own.
 */
struct irl_mlir_form {
    const char *name, *class_name, *template;
    struct irl_mlir_member members[IRL_MLIR_MEMBER_LIMIT];
    irl_mlir_form_printer *print; // in place of the template
    bool is_location;
};

// Where some of the builtin forms have their members.
enum {
    SHAPED_SHAPE,
    SHAPED_ELEMENT_TYPE,
    VECTOR_SCALABLE_DIMS,
    MEMREF_LAYOUT = VECTOR_SCALABLE_DIMS
};
enum { NUMBER_TYPE, NUMBER_VALUE };

// Each ends with a form that has no name.
extern const struct irl_mlir_form irl_mlir_builtin_types[], irl_mlir_builtin_attributes[],
    irl_mlir_locations[], irl_mlir_dialect_types[], irl_mlir_dialect_attributes[];

const struct irl_mlir_form *irl_mlir_form_named(struct irl_mlir *mlir, const char *name,
                                                bool is_type);
const struct irl_mlir_form *irl_mlir_form_of_class(struct irl_mlir *mlir, const char *class_name);
size_t irl_mlir_member_count(const struct irl_mlir_form *form);
void irl_mlir_put_template(struct irl_mlir_text *text, struct irl_mlir_object object,
                           const char *template);
/** An enum's case, or flags, from the text of the attribute that holds nothing else; or NULL. */
const char *irl_mlir_case_of(struct irl_mlir *mlir, struct irl_mlir_object attribute);
const char *irl_mlir_text_by_form(struct irl_mlir *mlir, struct irl_mlir_object object);
/** Puts the program's own text for @p object. False if there is none. */
bool irl_mlir_put_printed(struct irl_mlir_text *text, struct irl_mlir_object object);
/** An array of types, with commas between. */
void irl_mlir_put_types(struct irl_mlir_text *text, struct irl_mlir_span types);
void irl_mlir_put_described(struct irl_mlir_text *text, struct irl_mlir_object object);
/** Adds those members. */
void irl_mlir_add_storage_rows(struct irl_mlir *mlir, struct irl_mlir_object object,
                               irl_rows *into);
bool irl_mlir_is_location(struct irl_mlir_object object);
/** False unless the location itself is a file, line and column. */
bool irl_mlir_place_of(struct irl_mlir *mlir, struct irl_mlir_object location,
                       struct irl_mlir_place *ret);
/** Whether it holds flags or an enum that are as they would be unless someone asked. */
bool irl_mlir_is_default(struct irl_mlir *mlir, struct irl_mlir_object attribute);

irl_mlir_form_printer irl_mlir_print_opaque, irl_mlir_print_dense, irl_mlir_print_dense_array,
    irl_mlir_print_sparse, irl_mlir_print_integer, irl_mlir_print_float;

/** The types that a function or tuple type keeps: its inputs, and then its results. */
struct irl_mlir_span irl_mlir_inputs(struct irl_mlir *mlir, struct irl_mlir_object type);
struct irl_mlir_span irl_mlir_outputs(struct irl_mlir *mlir, struct irl_mlir_object type);
struct irl_mlir_span irl_mlir_struct_body(struct irl_mlir *mlir, struct irl_mlir_object type);

struct irl_mlir_scalar {
    unsigned width; // 0 if the type is no integer, index or float
    bool is_signed, is_unsigned;
    const struct irl_float_format *format;
};

struct irl_mlir_scalar irl_mlir_scalar_of(struct irl_mlir *mlir, struct irl_mlir_object type);
/** The number in an IntegerAttr or a FloatAttr. `type` is NULL if it has none that C can hold. */
struct irl_value irl_mlir_number_of(struct irl_mlir *mlir, struct irl_mlir_object attribute);
/** The elements of a dense attribute or array, or NULL. */
const struct irl_mlir_dense *irl_mlir_read_dense(struct irl_mlir *mlir,
                                                 struct irl_mlir_object dense, uint64_t *count);
struct irl_value irl_mlir_dense_element(struct irl_mlir *mlir,
                                        const struct irl_mlir_dense *elements, uint64_t index);

// ---- The program's own functions, in an emulator ----

/** The address of a const method with no parameters, such as "mlir::StringAttr::getValue". */
uint64_t irl_mlir_accessor(struct irl_mlir *mlir, const char *name);
/** The two words that @p accessor returns for the handle of @p storage. False if it fails. */
bool irl_mlir_ask(struct irl_mlir *mlir, uint64_t accessor, uint64_t storage,
                  struct irl_mlir_span *ret);
/** The same for a member of SHAPE_ASKED. */
bool irl_mlir_asked(struct irl_mlir *mlir, struct irl_mlir_object object, size_t index,
                    struct irl_mlir_span *ret);

/** Whether a word of some properties leads to memory that may change while the word does not. */
bool irl_mlir_points_to_data(struct irl_mlir *mlir, uint64_t word);
/** Adds what the op's own code makes of its properties. False if that cannot be had. */
bool irl_mlir_add_properties_by_code(struct irl_mlir *mlir, const struct irl_mlir_op *op,
                                     struct irl_arena *arena, irl_mlir_entries *into);

void irl_mlir_printer_deinit(struct irl_mlir_printer *printer);
/** What a method that takes only a stream writes to it; NULL if that cannot be worked out. */
const char *irl_mlir_written_by(struct irl_mlir *mlir, uint64_t method, uint64_t object);
/** Prints what is in the printer's copy of memory. @return why that failed, or NULL. */
const char *irl_mlir_print_in(struct irl_mlir *mlir, struct irl_mlir_printer *printer,
                              uint64_t storage, bool is_type, const char **ret);
/**
 * The text that the program's printer gives, or NULL.
 * @param shared Saves setting a printer up each time. It may be zeroed, or NULL.
 */
const char *irl_mlir_printed(struct irl_mlir *mlir, struct irl_mlir_printer *shared,
                             struct irl_mlir_object object);
/** Why irl_mlir_printed() gives NULL. */
const char *irl_mlir_why_not_printed(struct irl_mlir *mlir, struct irl_mlir_object object);
