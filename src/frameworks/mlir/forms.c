// Finding the form of a type or an attribute.
#include "text.h"

static const struct irl_mlir_form *find(const struct irl_mlir_form *const *tables, const char *name,
                                        const char *class_name)
{
    for (; *tables; tables++)
        for (const struct irl_mlir_form *form = *tables; form->name; form++)
            if (irl_equal(form->name, name) || irl_equal(form->class_name, class_name))
                return form;
    return NULL;
}

const struct irl_mlir_form *irl_mlir_form_named(struct irl_mlir *mlir, const char *name,
                                                bool is_type)
{
    return find(is_type ? mlir->tables->type_forms : mlir->tables->attribute_forms, name, NULL);
}

const struct irl_mlir_form *irl_mlir_form_of_class(struct irl_mlir *mlir, const char *class_name)
{
    const struct irl_mlir_form *form = find(mlir->tables->type_forms, NULL, class_name);
    return form ? form : find(mlir->tables->attribute_forms, NULL, class_name);
}

size_t irl_mlir_member_count(const struct irl_mlir_form *form)
{
    size_t count = 0;
    while (form && count < IRL_MLIR_MEMBER_LIMIT && form->members[count].name)
        count++;
    return count;
}

bool irl_mlir_is_location(struct irl_mlir_object object)
{
    return object.kind && object.kind->form && object.kind->form->is_location;
}
