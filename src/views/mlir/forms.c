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

struct enum_case {
    const char *name;
    int length;
    uint64_t number;
};

// Moves on to the next case. A zeroed one comes before the first.
static bool next_case(const char **cursor, bool flags, struct enum_case *one)
{
    uint64_t following = !one->name ? 0 : flags && one->number ? 2 * one->number : one->number + 1;
    const char *name = *cursor + strspn(*cursor, " ");
    size_t length = strcspn(name, " =");
    *one = (struct enum_case){
        name, (int)length, name[length] == '=' ? strtoull(name + length + 1, NULL, 10) : following};
    *cursor = name + strcspn(name, " ");
    return length;
}

static const char *cases_of(struct irl_mlir *mlir, const struct irl_mlir_member *member)
{
    return member->cases_in_19 && irl_mlir_is_before(mlir, 20) ? member->cases_in_19
                                                               : member->cases;
}

void irl_mlir_put_cases(struct irl_mlir_text *text, const struct irl_mlir_member *member,
                        uint64_t number)
{
    const char *cases = cases_of(text->mlir, member), *cursor = cases, *separator = "";
    bool flags = member->shape != SHAPE_ENUM;
    for (struct enum_case one = {0}; next_case(&cursor, flags, &one);)
        if (one.number == number)
            return irl_buf_add(&text->buf, one.name, one.length);
    cursor = cases;
    for (struct enum_case one = {0}; flags && next_case(&cursor, flags, &one);)
        if (one.number && (number & one.number) == one.number) {
            IRL_MLIR_PUTF(text, "%s%.*s", separator, one.length, one.name);
            separator = member->shape == SHAPE_FLAGS ? ", " : ",";
            number &= ~one.number;
        }
    if (number || !*separator)
        IRL_MLIR_PUTF(text, "%s%" PRIu64, separator, number);
}

bool irl_mlir_is_default(struct irl_mlir *mlir, struct irl_mlir_object attribute)
{
    const struct irl_mlir_form *form = attribute.kind ? attribute.kind->form : NULL;
    const char *cases = irl_mlir_member_count(form) == 1 ? form->members[0].cases : NULL;
    return (irl_starts_with(cases, "none ") || irl_starts_with(cases, "ccc ")) &&
           !irl_mlir_number(mlir, irl_mlir_member(attribute, 0), sizeof(uint32_t));
}

static void put_dim(struct irl_mlir_text *text, uint64_t address)
{
    int64_t size = (int64_t)irl_mlir_word(text->mlir, address);
    if (size == INT64_MIN)
        irl_mlir_put(text, "?");
    else
        IRL_MLIR_PUTF(text, "%" PRId64, size);
}

static void put_item(struct irl_mlir_text *text, enum irl_mlir_shape shape, uint64_t address,
                     bool terse)
{
    struct irl_mlir *mlir = text->mlir;
    if (shape == SHAPE_ATTRIBUTES)
        irl_mlir_put_attribute(text, irl_mlir_word(mlir, address), terse);
    else if (shape == SHAPE_DIMS)
        put_dim(text, address);
    else
        IRL_MLIR_PUTF(text, "%" PRIu64, irl_mlir_number(mlir, address, sizeof(uint32_t)));
}

static void put_list(struct irl_mlir_text *text, enum irl_mlir_shape shape, uint64_t address,
                     bool terse)
{
    struct irl_mlir_span span = irl_mlir_span_at(text->mlir, address);
    uint64_t stride = shape == SHAPE_U32S ? sizeof(uint32_t) : IRL_MLIR_WORD;
    if (irl_mlir_check_span(text, span, stride))
        for (uint64_t i = 0; irl_mlir_item(text, i, span.count); i++)
            put_item(text, shape, span.start + i * stride, terse);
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
    case SHAPE_TYPES:
        return irl_mlir_put_types(text, irl_mlir_span_at(mlir, address));
    case SHAPE_ATTRIBUTE:
        return irl_mlir_put_attribute(text, word, terse);
    case SHAPE_ATTRIBUTES:
    case SHAPE_DIMS:
    case SHAPE_U32S:
        return put_list(text, member->shape, address, terse);
    case SHAPE_DIM:
        return put_dim(text, address);
    case SHAPE_U32:
        return put_item(text, member->shape, address, terse);
    case SHAPE_I64:
        return IRL_MLIR_PUTF(text, "%" PRId64, (int64_t)word);
    case SHAPE_BOOL:
        return irl_mlir_put(text, irl_mlir_number(mlir, address, 1) ? "true" : "false");
    case SHAPE_STRING:
        return irl_mlir_put_string(text, irl_mlir_span_at(mlir, address));
    case SHAPE_MAP:
        return irl_mlir_put_affine_map(text, word);
    case SHAPE_SET:
        return irl_mlir_put_integer_set(text, word);
    case SHAPE_ENUM:
    case SHAPE_FLAGS:
    case SHAPE_TIGHT_FLAGS:
        return irl_mlir_put_cases(text, member, irl_mlir_number(mlir, address, sizeof(uint32_t)));
    case SHAPE_OWN:
        return;
    }
}

static bool is_present(struct irl_mlir *mlir, struct irl_mlir_object object, size_t index)
{
    uint64_t address = irl_mlir_member(object, index);
    switch (object.kind->form->members[index].shape) {
    case SHAPE_TYPE:
        return irl_mlir_word(mlir, address) &&
               !irl_mlir_is(irl_mlir_inner(mlir, object, index, true), "none");
    case SHAPE_TYPES:
    case SHAPE_ATTRIBUTES:
    case SHAPE_U32S:
        return irl_mlir_span_at(mlir, address).count;
    case SHAPE_U32:
        return irl_mlir_number(mlir, address, sizeof(uint32_t));
    case SHAPE_BOOL:
        return irl_mlir_number(mlir, address, 1);
    default:
        return irl_mlir_word(mlir, address);
    }
}

void irl_mlir_put_template(struct irl_mlir_text *text, struct irl_mlir_object object,
                           const char *template)
{
    for (const char *c = template; *c; c++) {
        if (*c == '{' && !is_present(text->mlir, object, strpbrk(c, "$~^")[1] - '0'))
            c = strchr(c, '}');
        else if (*c == '$' || *c == '~')
            put_member(text, object, c[1] - '0', *c == '~');
        else if (!strchr("{}^", *c))
            irl_buf_putc(&text->buf, *c);
        c += strchr("$~^", *c) != NULL;
    }
}
