// Instructions as the history of each object sees them. They are in functions, and those in
// modules.
#include "passes.h"
#include "streams.h"

enum { FAST_MATH_MASK = 0x7f };

/** An instruction whose constructor has yet to run, so that its memory tells nothing. */
struct newborn {
    unsigned serial; // of the stop
    uint64_t address;
    const char *kind;
};

static struct newborn *newborn_of(struct irl_viewer *viewer)
{
    static const struct irl_state_type type = {sizeof(struct newborn)};
    return irl_views_state(viewer->views, &type);
}

void irl_ll_note_newborn(struct irl_viewer *viewer, uint64_t address, uint64_t type,
                         unsigned opcode)
{
    struct irl_ll ll = irl_ll_reader_for(viewer, type, irl_ll_is_type);
    const char *name = ll.study->opcodes[opcode % IRL_LL_ID_LIMIT];
    *newborn_of(viewer) = (struct newborn){viewer->stop->serial, address,
                                           name ? irl_ll_mnemonic(viewer->arena, name) : NULL};
}

static bool is_newborn(struct irl_viewer *viewer, uint64_t object)
{
    const struct newborn *newborn = newborn_of(viewer);
    return newborn->serial == viewer->stop->serial && newborn->address == object;
}

const char *irl_ll_object_kind(struct irl_viewer *viewer, uint64_t object)
{
    if (is_newborn(viewer, object))
        return newborn_of(viewer)->kind;
    struct irl_ll ll = irl_ll_reader_for(viewer, object, irl_ll_is_value);
    const char *kind = irl_ll_kind(&ll, object);
    if (irl_equal(kind, "Instruction"))
        return irl_ll_mnemonic(viewer->arena, irl_ll_opcode(&ll, object));
    if (kind)
        return irl_equal(kind, "Function") ? "Function" : NULL;
    ll = irl_ll_reader_for(viewer, object, irl_ll_is_module);
    return irl_ll_is_module(&ll, object) ? "Module" : NULL;
}

uint64_t irl_ll_object_parent(struct irl_viewer *viewer, uint64_t object)
{
    const struct irl_ll_unit *unit = irl_ll_unit(viewer, object, false);
    if (unit->kind == LL_SCC_UNIT && !irl_ll_object_kind(viewer, object)) {
        irl_addresses functions = irl_ll_unit_functions(viewer, unit);
        object = functions.count ? functions.at[0] : 0;
    }
    struct irl_ll ll = irl_ll_reader_for(viewer, object, irl_ll_is_value);
    uint64_t parent = irl_ll_parent(&ll, object);
    return irl_ll_is(&ll, object, "Instruction") ? irl_ll_parent(&ll, parent) : parent;
}

// ---- Places ----

// The address of the llvm::DebugLoc in @p instruction; 0 if it has no location.
static uint64_t debug_loc_of(struct irl_ll *ll, uint64_t instruction)
{
    enum { WORD = 8, REACH = 80 };
    irl_ll_attachment_list attachments = {0};
    irl_ll_attachments(ll, instruction, true, &attachments);
    IRL_EACH(each, &attachments)
        for (uint64_t at = instruction; each->sort == LL_LOCATION && at < instruction + REACH;
             at += WORD)
            if (irl_ll_word(ll, at) == each->address)
                return at;
    return 0;
}

// Takes `:12` off the end of @p text. @return the number, or -1.
static int take_number(char *text)
{
    char *colon = strrchr(text, ':');
    if (!colon || !colon[1] || colon[1 + strspn(colon + 1, "0123456789")])
        return -1;
    *colon = '\0';
    return (int)strtol(colon + 1, NULL, 10);
}

// LLVM prints `a.h:3:5 @[ b.c:9:2 @[ b.c:20 ] ]`: a place, and then the calls that were inlined.
irl_lines irl_ll_object_places(struct irl_viewer *viewer, uint64_t object)
{
    static const char opening[] = " @[ ", closing[] = " ]";
    irl_lines places = {0};
    struct irl_ll ll = irl_ll_reader_for(viewer, object, irl_ll_is_value);
    if (is_newborn(viewer, object) || !irl_ll_is(&ll, object, "Instruction"))
        return places;
    uint64_t location = debug_loc_of(&ll, object);
    uint64_t printer =
        irl_ll_function(ll.stop, ll.copy->module, "_ZNK4llvm8DebugLoc5printERNS_11raw_ostreamE");
    const char *text;
    if (!location || irl_interpret_stream(ll.stop, printer, location, &text))
        return places;
    while (text) {
        const char *next = strstr(text, opening);
        char *file =
            irl_arena_strndup(viewer->arena, text, next ? (size_t)(next - text) : strlen(text));
        while (irl_ends_with(file, closing))
            file[strlen(file) - strlen(closing)] = '\0';
        int last = take_number(file), first = take_number(file);
        struct irl_line place = {file, last};
        if (first >= 0)
            place = (struct irl_line){file, first, last};
        if (place.line > 0) // 0 stands for code that several lines have become
            IRL_PUSH(viewer->arena, &places, place);
        text = next ? next + strlen(opening) : NULL;
    }
    return places;
}

// ---- The state of each instruction ----

static uint64_t hash_word(uint64_t hash, uint64_t word)
{
    return irl_hash(hash, &word, sizeof word);
}

// Types and constants are uniqued, so their addresses stand for them.
static uint64_t hash_members(struct irl_ll *ll, uint64_t instruction, const char *opcode)
{
    static const struct {
        const char *opcodes;
        enum irl_ll_member member;
    } members[] = {{"Alloca", LL_ALLOCATED},
                   {"GetElementPtr", LL_SOURCE},
                   {"Call Invoke CallBr", LL_CALLED_TYPE},
                   {"ShuffleVector", LL_MASK}};
    uint64_t common[] = {irl_ll_get(ll, instruction, LL_TYPE),
                         irl_ll_get(ll, instruction, LL_FLAGS),
                         irl_ll_get(ll, instruction, LL_DATA)};
    uint64_t hash = irl_hash(0, common, sizeof common);
    struct irl_ll trying = *ll; // the walk is whole even if such a member is not settled
    for (size_t i = 0; i < IRL_COUNT(members); i++)
        if (irl_among(opcode, members[i].opcodes))
            hash = hash_word(hash, irl_ll_get(&trying, instruction, members[i].member));
    if (!ll->study->fast_math_apart || !irl_ll_has_fast_math(opcode))
        return hash;
    struct irl_ll_place place = ll->study->fast_math[irl_ll_number_of(ll->study->opcodes, opcode)];
    uint16_t flags = 0;
    if (place.known)
        irl_read(ll->stop, instruction + place.bit / 8, &flags, sizeof flags);
    return hash_word(hash, flags >> place.bit % 8 & FAST_MATH_MASK);
}

static uint64_t hash_operands(struct irl_ll *ll, uint64_t instruction, const char *opcode)
{
    uint64_t hash = 0, count = irl_ll_operand_count(ll, instruction);
    uint64_t use = count ? irl_ll_use(ll, instruction, 0) : 0;
    for (uint64_t i = 0; i < count; i++, use += sizeof(struct irl_ll_use))
        hash = hash_word(hash, irl_ll_word(ll, use + offsetof(struct irl_ll_use, value)));
    // A phi's blocks follow the room for its operands. So may the numbers of a switch's cases.
    struct irl_ll trying = *ll;
    uint64_t others = irl_equal(opcode, "PHI") ? count : 0;
    if (irl_equal(opcode, "Switch") && count > 2 &&
        irl_ll_is(&trying, irl_ll_operand(&trying, instruction, 2), "BasicBlock"))
        others = count - 2;
    uint64_t at = others ? irl_ll_after_uses(&trying, instruction) : 0;
    for (uint64_t i = 0; i < others; i++)
        hash = hash_word(hash, irl_ll_word(ll, at + i * sizeof(uint64_t)));
    return hash;
}

/** The attributes and metadata of a function, which are taken an instruction at a time. */
struct attached {
    irl_ll_attachment_list all;
    size_t next;
    uint32_t position;
};

static struct attached attached_to(const struct irl_ll *ll, uint64_t function)
{
    struct irl_ll trying = *ll;
    struct attached attached = {0};
    if (irl_ll_attachments(&trying, function, true, &attached.all)) {
        attached.all.count = 0;
        irl_ll_attachments(&trying, function, false, &attached.all);
    }
    return attached;
}

// As for a pass's verdict, another location is no change.
static uint64_t hash_next_attached(uint64_t hash, struct attached *attached)
{
    attached->position++;
    for (; attached->next < attached->all.count; attached->next++) {
        const struct irl_ll_attachment *each = &attached->all.at[attached->next];
        if (each->position > attached->position)
            break;
        if (each->position == attached->position && each->sort != LL_LOCATION)
            hash = hash_word(hash, each->address);
    }
    return hash;
}

static bool walk_function(struct irl_viewer *viewer, uint64_t function, irl_object_visitor *visit,
                          void *arg)
{
    struct irl_ll ll = irl_ll_reader_for(viewer, function, irl_ll_is_value);
    irl_addresses blocks = {0}, instructions = {0};
    if (!irl_ll_is(&ll, function, "Function") || irl_ll_list(&ll, function, LL_BLOCKS, &blocks))
        return false;
    visit(arg, function, "Function", (struct irl_object_state){0});
    struct attached attached = attached_to(&ll, function);
    IRL_EACH(block, &blocks) {
        instructions.count = 0;
        if (irl_ll_list(&ll, *block, LL_INSTRUCTIONS, &instructions))
            return false;
        IRL_EACH(each, &instructions) {
            const char *opcode = irl_ll_opcode(&ll, *each);
            uint64_t shape = hash_next_attached(hash_members(&ll, *each, opcode), &attached);
            visit(arg, *each, irl_ll_mnemonic(viewer->arena, opcode),
                  (struct irl_object_state){shape, hash_operands(&ll, *each, opcode)});
        }
    }
    return !ll.unsettled;
}

bool irl_ll_walk_objects(struct irl_viewer *viewer, uint64_t root, irl_object_visitor *visit,
                         void *arg)
{
    const char *kind = irl_ll_object_kind(viewer, root);
    if (irl_equal(kind, "Function"))
        return walk_function(viewer, root, visit, arg);
    struct irl_ll_unit module = {LL_MODULE_UNIT, root};
    const struct irl_ll_unit *unit = kind ? &module : irl_ll_unit(viewer, root, false);
    if (kind)
        visit(arg, root, kind, (struct irl_object_state){0});
    else if (unit->kind != LL_SCC_UNIT)
        return false;
    irl_addresses functions = irl_ll_unit_functions(viewer, unit);
    bool is_whole = true;
    IRL_EACH(function, &functions)
        is_whole &= walk_function(viewer, *function, visit, arg);
    return is_whole;
}
