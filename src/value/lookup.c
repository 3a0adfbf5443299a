// Looking a name up from a frame: its blocks, then its classes, then its namespaces.
#include "scopes.h"

enum { NESTING_LIMIT = 64 };

// The best so far among a function's declarations. Of those that are in scope at a place, the one
// that is declared last is the innermost, so the blocks themselves need not be known: compilers
// leave many out.
struct block_search {
    const struct irl_search *search;
    struct irl_meaning meaning;
    int line;
    irl_namespaces used;      // by the blocks' using-directives
    const irl_usings *usings; // that the source shows
};

static bool is_in_frames_file(const struct irl_frame *frame, Dwarf_Die *die)
{
    const char *file = irl_die_file(frame->module, die, DW_AT_decl_file);
    return file && frame->source.file &&
           irl_equal(irl_basename(file), irl_basename(frame->source.file));
}

static struct irl_namespace *frames_namespace(struct irl_frame *frame)
{
    return irl_namespace_around(irl_global_namespace(irl_frame_unit(frame)), frame->module,
                                &frame->function);
}

static bool is_in_scope(struct irl_frame *frame, Dwarf_Die *die)
{
    if (!is_in_frames_file(frame, die))
        return true;
    return !irl_is_declared_later(frame, frame->module, die) &&
           !irl_block_ends_before(frame->module, die, frame->source.line);
}

static bool is_static(Dwarf_Die *variable)
{
    Dwarf_Op *ops;
    size_t count = irl_die_expression(variable, DW_AT_location, &ops);
    if (!count)
        return false;
    return ops[0].atom == DW_OP_addr || ops[0].atom == DW_OP_addrx ||
           ops[0].atom == DW_OP_GNU_addr_index || ops[count - 1].atom == DW_OP_form_tls_address ||
           ops[count - 1].atom == DW_OP_GNU_push_tls_address;
}

// The line from which an import holds, or -1 if it does not here. DWARF's own line is no guide.
static int import_line(const struct block_search *blocks, Dwarf_Die *import)
{
    Dwarf_Die target;
    const char *name = NULL;
    if (irl_die_follow(import, DW_AT_import, &target))
        name = irl_declared_name(blocks->search->frame->module, &target);
    bool is_directive = dwarf_tag(import) == DW_TAG_imported_module;
    int line = 0;
    IRL_EACH(each, blocks->usings) {
        if (each->kind != (is_directive ? IRL_USING_DIRECTIVE : IRL_USING_DECLARATION) ||
            !irl_equal(each->name, name))
            continue;
        if (each->is_in_scope)
            return each->line;
        line = -1;
    }
    return line;
}

// @p placed has the line of @p die: an enumerator has none of its own.
static void consider(struct block_search *blocks, Dwarf_Die *die, Dwarf_Die *placed)
{
    const struct irl_search *search = blocks->search;
    struct irl_module *module = search->frame->module;
    if (!irl_equal(irl_declared_name(module, die), search->bare))
        return;
    bool is_using = dwarf_tag(die) == DW_TAG_imported_declaration && !dwarf_diename(die);
    int line =
        is_using ? import_line(blocks, die) : (int)irl_die_number(placed, DW_AT_decl_line, 0);
    if (line < blocks->line || (!is_using && !is_in_scope(search->frame, placed)))
        return;
    struct irl_meaning meaning = {0};
    if (line == blocks->line && blocks->meaning.kind == IRL_MEANS_FUNCTIONS)
        meaning = blocks->meaning;
    irl_search_add(search, module, *die, &meaning);
    if (!meaning.kind)
        return;
    bool is_automatic = dwarf_tag(die) == DW_TAG_variable && !is_static(die) &&
                        !dwarf_hasattr(die, DW_AT_declaration) &&
                        !dwarf_hasattr(die, DW_AT_const_value);
    if (is_automatic)
        meaning = irl_uncaptured_meaning(search, die);
    blocks->meaning = meaning;
    blocks->line = line;
}

// They are kept, since libdw gets past an inlined call only by reading all that is inside it.
irl_dies *irl_declarations_in(struct irl_modules *modules, Dwarf_Die *scope)
{
    uint64_t key = irl_lookup_key(scope->addr, "children");
    irl_dies *found = irl_table_get(&modules->lookups, key);
    if (found)
        return found;
    found = IRL_NEW(&modules->arena, irl_dies);
    IRL_DIE_EACH(child, scope) {
        int tag = dwarf_tag(&child);
        if (tag != DW_TAG_inlined_subroutine && tag != DW_TAG_subprogram &&
            tag != DW_TAG_call_site && tag != DW_TAG_GNU_call_site && tag != DW_TAG_member)
            IRL_PUSH(&modules->arena, found, child);
    }
    irl_table_put(&modules->lookups, key, found);
    return found;
}

// @p around: the block is of a function around the frame's, so its variables are not the frame's.
static void search_block(struct block_search *blocks, Dwarf_Die *block, bool around, int depth)
{
    const struct irl_search *search = blocks->search;
    struct irl_frame *frame = search->frame;
    const irl_dies *children = irl_declarations_in(search->stop->modules, block);
    IRL_EACH(each, children) {
        Dwarf_Die child = *each;
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_template_type_parameter || tag == DW_TAG_template_value_parameter)
            continue;
        if (tag == DW_TAG_lexical_block) {
            bool has_code = irl_die_has_code(&child);
            if ((around || !has_code) && depth < NESTING_LIMIT)
                search_block(blocks, &child, around, depth + 1);
        } else if (tag == DW_TAG_imported_module) {
            struct irl_namespace *used = irl_namespace_named_by(
                irl_global_namespace(irl_frame_unit(frame)), frame->module, child);
            if (used && import_line(blocks, &child) >= 0)
                IRL_PUSH(&search->stop->arena, &blocks->used, used);
        } else if (tag == DW_TAG_formal_parameter) {
            if (around && !blocks->meaning.kind && search->wanted != IRL_WANT_SCOPE &&
                irl_equal(dwarf_diename(&child), search->name))
                blocks->meaning.kind = IRL_MEANS_UNREACHABLE;
        } else if (tag != DW_TAG_variable || around || dwarf_hasattr(&child, DW_AT_declaration)) {
            consider(blocks, &child, &child);
        }
        if (tag == DW_TAG_enumeration_type && !irl_die_flag(&child, DW_AT_enum_class))
            IRL_DIE_EACH(enumerator, &child)
                consider(blocks, &enumerator, &child);
    }
}

static bool is_visible(struct irl_frame *frame, const struct irl_declaration *variable)
{
    Dwarf_Die die = variable->die;
    if (variable->is_argument)
        return true;
    if (is_static(&die))
        return is_in_scope(frame, &die);
    return !irl_is_declared_later(frame, frame->module, &die) &&
           irl_frame_variable(frame, variable).place.trouble != irl_not_initialised;
}

// They come with the arguments first, and then from the outermost block inwards.
static void search_variables(struct block_search *blocks)
{
    struct irl_frame *frame = blocks->search->frame;
    bool follows_automatic = false; // whose block is known, so that its line does not matter
    IRL_EACH(each, &irl_frame_declarations(frame)->all) {
        Dwarf_Die die = each->die;
        if (!irl_equal(dwarf_diename(&die), blocks->search->name))
            continue;
        int line = each->is_argument ? 0 : (int)irl_die_number(&die, DW_AT_decl_line, 0);
        bool is_inner = line >= blocks->line || (follows_automatic && !is_static(&die));
        if ((blocks->meaning.kind && (each->is_argument || !is_inner)) || !is_visible(frame, each))
            continue;
        blocks->meaning = (struct irl_meaning){IRL_MEANS_LOCAL, each};
        blocks->line = line;
        follows_automatic = !is_static(&die);
    }
}

// A local typedef that the debug info lacks.
static struct irl_meaning omitted_alias(const struct irl_search *search,
                                        const struct irl_using *alias)
{
    struct irl_type *type = irl_type_predefined(search->stop->modules, alias->path);
    if (type)
        return (struct irl_meaning){IRL_MEANS_TYPE, .type = type};
    return irl_unknown_meaning(irl_arena_format(
        &search->stop->arena,
        "`%s` is the type of line %d, which the compiler left out of the debug info", alias->name,
        alias->line));
}

static struct irl_meaning meaning_of_using(const struct block_search *blocks,
                                           const struct irl_using *using)
{
    const struct irl_search *search = blocks->search;
    struct irl_frame *frame = search->frame;
    struct irl_meaning meaning = {0};
    if (using->kind == IRL_USING_ENUM)
        return irl_search_used_enum(search, using->path);
    if (!irl_equal(using->name, search->bare))
        return meaning;
    if (using->kind == IRL_USING_ALIAS &&
        !(blocks->meaning.kind == IRL_MEANS_TYPE && blocks->line >= using->line))
        return omitted_alias(search, using);
    // A qualifier is not looked for below, so this cannot lead back to itself.
    if (search->wanted == IRL_WANT_SCOPE)
        return meaning;
    if (using->kind == IRL_USING_DECLARATION && strstr(using->path, "::"))
        return irl_lookup(search->stop, frame, using->path, search->wanted);
    if (using->kind != IRL_USING_EXTERN ||
        (blocks->meaning.kind == IRL_MEANS_STATIC && blocks->line == using->line))
        return meaning;
    struct irl_search anywhere = *search; // its definition may be further down
    anywhere.frame = NULL;
    irl_search_namespace(&anywhere, frames_namespace(frame), &meaning);
    if (meaning.kind)
        return meaning;
    return irl_unknown_meaning(IRL_JOIN(&search->stop->arena, "`", using->name,
                                        "` is an extern variable that no debug info describes"));
}

static void search_source_usings(struct block_search *blocks)
{
    IRL_EACH(each, blocks->usings) {
        if (!each->is_in_scope || each->line < blocks->line)
            continue;
        struct irl_meaning meaning = meaning_of_using(blocks, each);
        if (meaning.kind == IRL_MEANS_FUNCTIONS)
            IRL_EACH(function, &blocks->meaning.functions)
                IRL_PUSH(&blocks->search->stop->arena, &meaning.functions, *function);
        if (meaning.kind) {
            blocks->meaning = meaning;
            blocks->line = each->line;
        }
    }
}

// A lambda and a local class are inside the text of another function.
static const irl_usings *usings_at(struct irl_frame *frame)
{
    static const irl_usings none;
    Dwarf_Die function = frame->function, scope = function;
    for (int i = 0; i < NESTING_LIMIT && irl_die_parent(frame->module, &scope, &scope); i++)
        if (dwarf_tag(&scope) == DW_TAG_subprogram)
            function = scope;
    if (!is_in_frames_file(frame, &function))
        return &none;
    return irl_function_usings(frame->module, &function, frame->source.line);
}

static void search_own_function(struct block_search *blocks)
{
    const struct irl_search *search = blocks->search;
    size_t count;
    Dwarf_Die *scopes = irl_frame_scopes(search->frame, &count), origin;
    for (size_t i = 0; i < count; i++) {
        search_block(blocks, &scopes[i], false, 0);
        // The abstract function has the types and the imports.
        if (irl_die_follow(&scopes[i], DW_AT_abstract_origin, &origin))
            search_block(blocks, &origin, false, 0);
    }
    bool wants_values = search->wanted != IRL_WANT_SCOPE;
    struct irl_value closure;
    if (wants_values)
        search_variables(blocks);
    if (!irl_frame_closure(search->frame, &closure))
        search_source_usings(blocks);
    else if (wants_values && !blocks->meaning.kind && irl_type_field(closure.type, search->name))
        blocks->meaning.kind = IRL_MEANS_CAPTURE;
}

static bool has_body(struct irl_type *class, const char *body)
{
    if (!class->module || class->kind != IRL_TYPE_STRUCT)
        return false;
    const struct irl_definition *definition = irl_definition_of(class->module, &class->die);
    return definition && definition->body == body;
}

// The class in which a friend is defined. Only a parameter tells which instance of a template it
// is.
static struct irl_type *class_of_friend(const struct irl_search *search, Dwarf_Die *function,
                                        const struct irl_definition *definition)
{
    struct irl_frame *frame = search->frame;
    const char *body, *name = irl_class_around(&search->stop->arena, definition, &body);
    IRL_DIE_EACH(child, function) {
        if (dwarf_tag(&child) != DW_TAG_formal_parameter)
            continue;
        struct irl_type *type = irl_type_strip(irl_type_of_die(frame->module, &child));
        type = irl_type_real(type->target ? type->target : type);
        if (has_body(type, body))
            return type;
    }
    struct irl_search by_name = irl_search_for(search->stop, frame, name, IRL_WANT_SCOPE);
    struct irl_meaning meaning = irl_search_qualified(&by_name, frames_namespace(frame));
    bool is_it = meaning.kind == IRL_MEANS_TYPE && has_body(irl_type_real(meaning.type), body);
    return is_it ? irl_type_real(meaning.type) : NULL;
}

// The way from the frame's function out to its namespace.
struct outward_search {
    struct block_search blocks;
    irl_definitions passed;
    struct irl_meaning inherited; // from a base that C++ may not look in
    bool past_classes;
};

static void search_class_scope(struct outward_search *outward, struct irl_type *class)
{
    struct block_search *blocks = &outward->blocks;
    bool in_doubt = false;
    if (!outward->past_classes && !irl_type_is_closure(class))
        blocks->meaning = irl_search_own_class(blocks->search, class, &in_doubt);
    if (in_doubt && !outward->inherited.kind) {
        outward->inherited = blocks->meaning;
        blocks->meaning = (struct irl_meaning){0};
    }
    if (!blocks->meaning.kind)
        blocks->meaning = irl_search_class_parameters(blocks->search, class, &outward->passed);
}

static void search_enclosing_scopes(struct outward_search *outward)
{
    struct block_search *blocks = &outward->blocks;
    const struct irl_search *search = blocks->search;
    struct irl_module *module = search->frame->module;
    Dwarf_Die scope = search->frame->function;
    for (int i = 0; i < NESTING_LIMIT && !blocks->meaning.kind; i++) {
        if (dwarf_tag(&scope) == DW_TAG_namespace)
            break;
        struct irl_type *type = irl_type_from_die(module, &scope);
        if (i && type->kind == IRL_TYPE_FUNCTION) {
            search_block(blocks, &scope, true, 0);
            search_source_usings(blocks);
        }
        if (type->kind == IRL_TYPE_STRUCT)
            search_class_scope(outward, irl_type_real(type));
        else if (!blocks->meaning.kind)
            blocks->meaning = irl_search_function_parameters(search, &scope);
        const struct irl_definition *definition = irl_definition_of(module, &scope);
        if (definition)
            IRL_PUSH(&search->stop->arena, &outward->passed, definition);
        struct irl_type *class = NULL;
        if (definition && definition->is_friend)
            class = class_of_friend(search, &scope, definition);
        if (class && class->module == module)
            scope = class->die;
        else if (!irl_die_parent(module, &scope, &scope))
            break;
    }
}

struct irl_meaning irl_search_unqualified(const struct irl_search *search, bool past_classes)
{
    struct irl_frame *frame = search->frame;
    if (!frame || !frame->has_debug || !irl_frame_unit(frame))
        return (struct irl_meaning){0};
    struct outward_search outward = {{search, .usings = usings_at(frame)},
                                     .past_classes = past_classes};
    search_own_function(&outward.blocks);
    search_enclosing_scopes(&outward);
    struct irl_meaning meaning = outward.blocks.meaning;
    if (!meaning.kind)
        meaning = irl_search_outwards(search, frames_namespace(frame), outward.blocks.used);
    if (!outward.inherited.kind)
        return meaning;
    bool are_same_type = meaning.kind == IRL_MEANS_TYPE && outward.inherited.kind == meaning.kind &&
                         irl_type_same(meaning.type, outward.inherited.type);
    if (!meaning.kind || are_same_type)
        return outward.inherited;
    const char *outer = search->name;
    if (meaning.found.module)
        outer = irl_die_name(meaning.found.module, &meaning.found.die);
    return irl_unknown_meaning(irl_arena_format(
        &search->stop->arena,
        "debug info does not tell whether `%s` is `this->%s` or `::%s` here: write one of those",
        search->name, search->name, outer));
}

const char *irl_last_component(const char *name)
{
    const char *last = name;
    for (int depth = 0; *name; name++) {
        depth += (*name == '<' || *name == '(') - (*name == '>' || *name == ')');
        if (!depth && irl_starts_with(name, "::"))
            last = name + 2;
    }
    return last;
}

static struct irl_meaning lookup(struct irl_stop *stop, struct irl_frame *frame, const char *name,
                                 enum irl_wanted wanted, int depth)
{
    const char *last = irl_last_component(name);
    struct irl_search search = irl_search_for(stop, frame, last, wanted);
    if (!*last || depth > NESTING_LIMIT || stop->target->foreign)
        return (struct irl_meaning){0};
    if (last == name)
        return irl_search_unqualified(&search, false);
    struct irl_meaning scope = {0};
    const char *qualifier = irl_arena_strndup(&stop->arena, name, last - name - strlen("::"));
    if (*qualifier)
        scope = lookup(stop, frame, qualifier, IRL_WANT_SCOPE, depth + 1);
    else if (irl_frame_unit(frame))
        scope = (struct irl_meaning){IRL_MEANS_NAMESPACE,
                                     .space = irl_global_namespace(irl_frame_unit(frame))};
    if (scope.kind == IRL_MEANS_NAMESPACE)
        return irl_search_qualified(&search, scope.space);
    if (scope.kind == IRL_MEANS_TYPE)
        return irl_lookup_member(stop, scope.type, last, wanted);
    return scope.kind == IRL_MEANS_UNKNOWN ? scope : (struct irl_meaning){0};
}

struct irl_meaning irl_lookup(struct irl_stop *stop, struct irl_frame *frame, const char *name,
                              enum irl_wanted wanted)
{
    return lookup(stop, frame, name, wanted, 0);
}

bool irl_find_anywhere(struct irl_stop *stop, struct irl_frame *frame, enum irl_name_kind kind,
                       const char *name, struct irl_found *ret)
{
    bool in_scope = frame && frame->has_debug && !irl_starts_with(name, "::");
    // One search finds whether the name exists at all, and its nearest definition.
    struct irl_name_query query = {.kind = kind,
                                   .name = name,
                                   .any_scope = !irl_starts_with(name, "::"),
                                   .near = irl_frame_unit(frame)};
    if (!irl_modules_find(stop->modules, &query, ret))
        return false;
    if (!in_scope)
        return true;
    // One in a scope around the frame's function is better, the innermost first.
    query.any_scope = false;
    query.indexed_only = true;
    for (Dwarf_Die scope = frame->function; irl_die_parent(frame->module, &scope, &scope);) {
        query.name =
            irl_arena_format(&stop->arena, "%s::%s", irl_die_name(frame->module, &scope), name);
        if (irl_modules_find(stop->modules, &query, ret))
            break;
    }
    return true;
}
