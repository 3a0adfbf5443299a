// The text of types and attributes, by their forms or from the program's own printer.
#include "text.h"

// ---- Templates ----

static void put_dim(struct irl_mlir_text *text, uint64_t address)
{
    int64_t size = (int64_t)irl_mlir_word(text->mlir, address);
    if (size == INT64_MIN)
        irl_mlir_put(text, "?");
    else
        IRL_MLIR_PUTF(text, "%" PRId64, size);
}

static void put_list(struct irl_mlir_text *text, enum irl_mlir_shape shape, uint64_t address,
                     bool terse)
{
    struct irl_mlir_span span = irl_mlir_span_at(text->mlir, address);
    if (!irl_mlir_check_span(text, span, IRL_MLIR_WORD))
        return;
    for (uint64_t i = 0; irl_mlir_item(text, i, span.count); i++) {
        uint64_t item = span.start + i * IRL_MLIR_WORD;
        if (shape == SHAPE_DIMS)
            put_dim(text, item);
        else
            irl_mlir_put_attribute(text, irl_mlir_word(text->mlir, item), terse);
    }
}

static void put_member(struct irl_mlir_text *text, struct irl_mlir_object object, size_t index,
                       bool terse)
{
    struct irl_mlir *mlir = text->mlir;
    const struct irl_mlir_member *member = &object.kind->form->members[index];
    uint64_t address = irl_mlir_member(object, index), word = irl_mlir_word(mlir, address);
    switch (member->shape) {
    case SHAPE_TYPE:
        return irl_mlir_put_type(text, word);
    case SHAPE_ATTRIBUTE:
        return irl_mlir_put_attribute(text, word, terse);
    case SHAPE_ATTRIBUTES:
    case SHAPE_DIMS:
        return put_list(text, member->shape, address, terse);
    case SHAPE_DIM:
        return put_dim(text, address);
    case SHAPE_STRING:
        return irl_mlir_put_string(text, irl_mlir_span_at(mlir, address));
    case SHAPE_MAP:
        return irl_mlir_put_affine_map(text, word);
    case SHAPE_SET:
        return irl_mlir_put_integer_set(text, word);
    default:
        return;
    }
}

static bool is_present(struct irl_mlir *mlir, struct irl_mlir_object object, size_t index)
{
    bool is_type = object.kind->form->members[index].shape == SHAPE_TYPE;
    return irl_mlir_word(mlir, irl_mlir_member(object, index)) &&
           !(is_type && irl_mlir_is(irl_mlir_inner(mlir, object, index, true), "none"));
}

void irl_mlir_put_template(struct irl_mlir_text *text, struct irl_mlir_object object,
                           const char *template)
{
    for (const char *c = template; *c; c++) {
        if (*c == '{' && !is_present(text->mlir, object, strpbrk(c, "$~")[1] - '0'))
            c = strchr(c, '}');
        else if (*c == '$' || *c == '~')
            put_member(text, object, c[1] - '0', *c == '~');
        else if (!strchr("{}", *c))
            irl_buf_putc(&text->buf, *c);
        c += strchr("$~", *c) != NULL;
    }
}

// ---- Objects ----

// A name or a number takes no more room than the ellipsis that would stand for it.
static bool is_leaf(struct irl_mlir_object object)
{
    const struct irl_mlir_form *form = object.kind->form;
    return form && (!form->members[0].name || irl_mlir_is(object, "integer"));
}

bool irl_mlir_put_printed(struct irl_mlir_text *text, struct irl_mlir_object object)
{
    if (object.storage == text->on_trial)
        return false;
    const char *printed = irl_mlir_printed(text->mlir, &text->printer, object);
    // A printer that fails is replaced, and would forget the numbers that it has given.
    if (printed && strstr(printed, "distinct["))
        printed = irl_mlir_printed(text->mlir, &text->numbering, object);
    if (!printed)
        return false;
    // In a line that has to be cut, the name stays whole.
    size_t length = strlen(printed), name = strcspn(printed, "<") + 1;
    bool fits = name >= length || (length - name) / IRL_MLIR_BYTES_PER_ITEM <= text->list_limit;
    irl_buf_add(&text->buf, printed,
                fits ? length
                     : irl_utf8_whole(printed, name + text->list_limit * IRL_MLIR_BYTES_PER_ITEM));
    irl_mlir_put(text, fits ? "" : IRL_ELLIPSIS ">");
    return true;
}

static void put_by_form(struct irl_mlir_text *text, struct irl_mlir_object object, bool terse)
{
    const struct irl_mlir_form *form = object.kind->form;
    if (form && form->print)
        form->print(text, object, terse);
    else if (form && form->template)
        irl_mlir_put_template(text, object, form->template);
    else if (!irl_mlir_put_printed(text, object))
        text->mlir->tables->put_described(text, object);
}

static void write_by_form(struct irl_mlir_text *text, uint64_t storage, const void *kind)
{
    text->on_trial = storage;
    put_by_form(text, (struct irl_mlir_object){storage, kind}, false);
}

const char *irl_mlir_text_by_form(struct irl_mlir *mlir, struct irl_mlir_object object)
{
    return irl_mlir_document(mlir, write_by_form, object.storage, object.kind);
}

static void put_object(struct irl_mlir_text *text, uint64_t storage, bool is_type, bool terse)
{
    struct irl_mlir_object object = irl_mlir_object_at(text->mlir, storage, is_type);
    if (!storage)
        return irl_mlir_put(text, is_type ? "<<NULL TYPE>>" : "<<NULL ATTRIBUTE>>");
    if (!object.kind)
        return irl_mlir_put(text, irl_mlir_no_object(text->mlir, storage, is_type));
    int depth = text->depth;
    if (!(is_type && is_leaf(object)) && !irl_mlir_enter(text, storage))
        return;
    put_by_form(text, object, terse);
    text->depth = depth;
}

void irl_mlir_put_type(struct irl_mlir_text *text, uint64_t storage)
{
    put_object(text, storage, true, false);
}

void irl_mlir_put_attribute(struct irl_mlir_text *text, uint64_t storage, bool terse)
{
    put_object(text, storage, false, terse);
}

void irl_mlir_put_types(struct irl_mlir_text *text, struct irl_mlir_span types)
{
    if (irl_mlir_check_span(text, types, IRL_MLIR_WORD))
        for (uint64_t i = 0; irl_mlir_item(text, i, types.count); i++)
            irl_mlir_put_type(text, irl_mlir_word(text->mlir, types.start + i * IRL_MLIR_WORD));
}

void irl_mlir_put_entries(struct irl_mlir_text *text, const irl_mlir_entries *entries)
{
    for (size_t i = 0; irl_mlir_item(text, i, entries->count); i++) {
        const struct irl_mlir_entry *entry = &entries->at[i];
        irl_mlir_put_keyword(text, entry->name);
        if (irl_equal(entry->text, "unit") ||
            irl_mlir_is(irl_mlir_object_at(text->mlir, entry->attribute, false), "unit"))
            continue;
        irl_mlir_put(text, " = ");
        if (entry->text)
            irl_mlir_put(text, entry->text);
        else
            irl_mlir_put_attribute(text, entry->attribute, false);
    }
}
