// Finding a form, and printing by its template.
#include "text.h"

static const struct irl_mlir_form *const type_tables[] = {irl_mlir_builtin_types,
                                                          irl_mlir_dialect_types, NULL};
static const struct irl_mlir_form *const attribute_tables[] = {
    irl_mlir_builtin_attributes, irl_mlir_locations, irl_mlir_dialect_attributes, NULL};

static const struct irl_mlir_form *find(const struct irl_mlir_form *const *tables, const char *name,
                                        const char *class_name)
{
    for (; *tables; tables++)
        for (const struct irl_mlir_form *form = *tables; form->name; form++)
            if (irl_equal(form->name, name) || irl_equal(form->class_name, class_name))
                return form;
    return NULL;
}

const struct irl_mlir_form *irl_mlir_form_named(const char *name, bool is_type)
{
    return find(is_type ? type_tables : attribute_tables, name, NULL);
}

const struct irl_mlir_form *irl_mlir_form_of_class(const char *class_name)
{
    const struct irl_mlir_form *form = find(type_tables, NULL, class_name);
    return form ? form : find(attribute_tables, NULL, class_name);
}

size_t irl_mlir_member_count(const struct irl_mlir_form *form)
{
    size_t count = 0;
    while (form && count < IRL_MLIR_MEMBER_LIMIT && form->members[count].name)
        count++;
    return count;
}

// It is the last thing between the brackets: `#arith.overflow<nsw, nuw>`, `#gpu<dim x>`.
const char *irl_mlir_case_of(struct irl_mlir *mlir, struct irl_mlir_object attribute)
{
    const struct irl_mlir_form *form = attribute.kind ? attribute.kind->form : NULL;
    if (!form || form->members[0].shape != SHAPE_ENUM)
        return NULL;
    const char *text = irl_mlir_printed(mlir, NULL, attribute);
    if (!text || !irl_matches("#*<*>", text))
        return NULL;
    const char *start = text + strcspn(text, ".<");
    start += *start == '.' ? strcspn(start, "<") : strcspn(start, " >");
    return start[1] ? irl_arena_strndup(mlir->arena, start + 1, strlen(start) - 2) : NULL;
}

bool irl_mlir_is_default(struct irl_mlir *mlir, struct irl_mlir_object attribute)
{
    return irl_among(irl_mlir_case_of(mlir, attribute), "none ccc");
}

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
