// Asking the program's own accessors and printers, which the emulator interprets.
#include "text.h"

enum { SCRATCH_SIZE = 512 }; // several times the size of a stream, an AsmState or its flags

static char no_text;

// ---- Functions ----

uint64_t irl_mlir_accessor(struct irl_mlir *mlir, const char *name)
{
    IRL_AUTO_BUF symbol = {0};
    irl_buf_puts(&symbol, "_ZNK");
    for (const char *part = name; *part; part += strspn(part, ":")) {
        int length = (int)strcspn(part, ":");
        irl_buf_printf(&symbol, "%d%.*s", length, length, part);
        part += length;
    }
    irl_buf_puts(&symbol, "Ev");
    return irl_mlir_function(mlir, symbol.data);
}

static bool call_on(struct irl_emulator *emulator, uint64_t accessor, uint64_t storage,
                    struct irl_mlir_span *ret)
{
    struct irl_emulated_call call = {accessor, {irl_emulator_place_word(emulator, storage)}};
    bool returned = !irl_emulator_call(emulator, &call);
    *ret = (struct irl_mlir_span){call.results[0], call.results[1]};
    return returned;
}

bool irl_mlir_ask(struct irl_mlir *mlir, uint64_t accessor, uint64_t storage,
                  struct irl_mlir_span *ret)
{
    uint64_t key = irl_hash(accessor, &storage, sizeof storage);
    const struct irl_mlir_span *known = irl_table_get(&mlir->answers, key);
    *ret = known ? *known : (struct irl_mlir_span){0};
    if (known || !accessor)
        return known;
    IRL_AUTO_EMULATOR *emulator = irl_emulator_create(mlir->stop);
    if (!call_on(emulator, accessor, storage, ret))
        return false;
    irl_table_put(&mlir->answers, key, irl_arena_copy(mlir->arena, ret, sizeof *ret));
    return true;
}

// ---- Printing. A zeroed raw_ostream has no buffer, and hands each piece to a virtual function.
// ----

struct printing {
    struct irl_emulated_call call;
    struct irl_mlir_printer *printer;
    struct irl_buf text;
    bool failed;
};

static uint64_t on_virtual_call(struct irl_emulated_call *call, unsigned slot,
                                const uint64_t arguments[static IRL_CPU_ARGUMENTS])
{
    struct printing *printing = IRL_CONTAINER(call, struct printing, call);
    struct irl_mlir_printer *printer = printing->printer;
    uint64_t bytes = arguments[1], count = arguments[2];
    if (!printer->write_slot) // the first write is irlens's own
        printer->write_slot = slot;
    if (slot != printer->write_slot)
        return 0;
    printing->failed |= count > IRL_DOCUMENT_LIMIT - printing->text.length;
    if (printing->failed)
        return 0;
    IRL_AUTO_FREE char *piece = irl_alloc(count + 1);
    printing->failed = !irl_emulator_read(printer->emulator, bytes, piece, count);
    irl_buf_add(&printing->text, piece, count);
    return 0;
}

static const char *make_stream(struct irl_mlir *mlir, struct irl_mlir_printer *printer)
{
    struct irl_emulator *emulator = printer->emulator;
    uint64_t slots[IRL_EMULATOR_CALLBACKS];
    for (unsigned i = 0; i < IRL_COUNT(slots); i++)
        slots[i] = irl_emulator_callback(i);
    uint64_t vtable = irl_emulator_allocate(emulator, sizeof slots);
    printer->stream = irl_emulator_allocate(emulator, SCRATCH_SIZE);
    irl_emulator_write(emulator, vtable, slots, sizeof slots);
    irl_emulator_write(emulator, printer->stream, &vtable, sizeof vtable);
    struct printing trial = {{irl_mlir_function(mlir, "_ZN4llvm11raw_ostream5writeEPKcm"),
                              {printer->stream, irl_emulator_place_word(emulator, '!'), 1},
                              .on_callback = on_virtual_call},
                             printer};
    const char *failure = irl_emulator_call(emulator, &trial.call);
    if (!failure && !irl_equal(trial.text.data, "!"))
        failure = "its streams are not laid out as irlens expects";
    irl_buf_deinit(&trial.text);
    return failure;
}

// The end of its symbol spells out a DenseMap, whose template parameters vary.
static uint64_t state_constructor(struct irl_mlir *mlir, uint64_t neighbour)
{
    static const char pattern[] = "_ZN4mlir8AsmStateC2EPNS_11MLIRContextE*";
    struct irl_module *module = irl_modules_at(mlir->stop->modules, neighbour);
    uint64_t key = irl_hash(neighbour, pattern, sizeof pattern);
    uint64_t *address = irl_table_get(&mlir->functions, key);
    if (address || !module)
        return address ? *address : 0;
    address = IRL_NEW(&mlir->viewer->views->arena, uint64_t);
    irl_table_put(&mlir->functions, key, address);
    size_t cursor = 0;
    for (const struct irl_symbol *symbol;
         !*address && (symbol = irl_module_next_symbol(module, pattern, &cursor));)
        if (!strchr(symbol->name, '.'))
            *address = symbol->address + module->bias;
    return *address;
}

// The state numbers the distinct attributes of one text. Gives 0 if it cannot be made.
static uint64_t make_state(struct irl_mlir *mlir, struct irl_mlir_printer *printer,
                           uint64_t storage, bool is_type)
{
    struct irl_emulator *emulator = printer->emulator;
    struct irl_mlir_span context;
    uint64_t get_context =
        irl_mlir_accessor(mlir, is_type ? "mlir::Type::getContext" : "mlir::Attribute::getContext");
    if (!call_on(emulator, get_context, storage, &context))
        return 0;
    uint64_t flags = irl_emulator_allocate(emulator, SCRATCH_SIZE);
    uint64_t state = irl_emulator_allocate(emulator, SCRATCH_SIZE);
    struct irl_emulated_call calls[] = {
        {irl_mlir_function(mlir, "_ZN4mlir15OpPrintingFlagsC2Ev"), {flags}},
        {state_constructor(mlir, get_context), {state, context.start, flags}}};
    if (irl_emulator_call(emulator, &calls[0]) || irl_emulator_call(emulator, &calls[1]))
        return 0;
    return state;
}

static uint64_t print_function(struct irl_mlir *mlir, const struct irl_mlir_printer *printer,
                               bool is_type)
{
    static const char *const symbols[2][2] = {
        {"_ZNK4mlir9Attribute5printERN4llvm11raw_ostreamEb",
         "_ZNK4mlir9Attribute5printERN4llvm11raw_ostreamERNS_8AsmStateEb"},
        {"_ZNK4mlir4Type5printERN4llvm11raw_ostreamE",
         "_ZNK4mlir4Type5printERN4llvm11raw_ostreamERNS_8AsmStateE"}};
    return irl_mlir_function(mlir, symbols[is_type][printer->state != 0]);
}

void irl_mlir_printer_deinit(struct irl_mlir_printer *printer)
{
    irl_emulator_destroy(printer->emulator);
    *printer = (struct irl_mlir_printer){0};
}

const char *irl_mlir_print_in(struct irl_mlir *mlir, struct irl_mlir_printer *printer,
                              uint64_t storage, bool is_type, const char **ret)
{
    if (!printer->emulator)
        printer->emulator = irl_emulator_create(mlir->stop);
    if (!printer->stream) {
        const char *failure = make_stream(mlir, printer);
        if (failure)
            return failure;
        printer->state = make_state(mlir, printer, storage, is_type);
    }
    if (printer->state && !print_function(mlir, printer, is_type))
        printer->state = 0;
    struct printing printing = {
        {print_function(mlir, printer, is_type),
         {irl_emulator_place_word(printer->emulator, storage), printer->stream, printer->state},
         .on_callback = on_virtual_call},
        printer};
    const char *failure = irl_emulator_call(printer->emulator, &printing.call);
    IRL_AUTO_BUF valid = {0};
    irl_buf_add_valid(&valid, irl_buf_text(&printing.text), printing.text.length);
    *ret = irl_arena_strdup(mlir->arena, irl_buf_text(&valid));
    irl_buf_deinit(&printing.text);
    if (!failure && printing.failed)
        failure = "what it writes cannot be read";
    // A dialect with no printer leaves only the brackets that MLIR puts around its text.
    if (!failure && (!**ret || irl_equal(strpbrk(*ret, "<.["), "<>")) && strchr("!#", **ret))
        failure = "it prints nothing";
    return failure;
}

const char *irl_mlir_written_by(struct irl_mlir *mlir, uint64_t method, uint64_t object)
{
    IRL_CLEANUP(irl_mlir_printer_deinit)
    struct irl_mlir_printer printer = {irl_emulator_create(mlir->stop)};
    if (make_stream(mlir, &printer))
        return NULL;
    struct printing printing = {{method, {object, printer.stream}, .on_callback = on_virtual_call},
                                &printer};
    bool failed = irl_emulator_call(printer.emulator, &printing.call) || printing.failed;
    IRL_AUTO_BUF valid = {0};
    irl_buf_add_valid(&valid, irl_buf_text(&printing.text), printing.text.length);
    irl_buf_deinit(&printing.text);
    return failed ? NULL : irl_arena_strdup(mlir->arena, irl_buf_text(&valid));
}

const char *irl_mlir_printed(struct irl_mlir *mlir, struct irl_mlir_printer *shared,
                             struct irl_mlir_object object)
{
    const char *text = irl_table_get(&mlir->answers, object.storage);
    if (text)
        return text == &no_text ? NULL : text;
    IRL_CLEANUP(irl_mlir_printer_deinit) struct irl_mlir_printer own = {0};
    struct irl_mlir_printer *printer = shared ? shared : &own;
    if (irl_mlir_print_in(mlir, printer, object.storage, object.kind->is_type, &text)) {
        irl_mlir_printer_deinit(printer); // its state may be half changed
        text = NULL;
    }
    if (!irl_interrupted() && !(text && strstr(text, "distinct[")))
        irl_table_put(&mlir->answers, object.storage, text ? (char *)text : &no_text);
    return text;
}

const char *irl_mlir_why_not_printed(struct irl_mlir *mlir, struct irl_mlir_object object)
{
    IRL_CLEANUP(irl_mlir_printer_deinit)
    struct irl_mlir_printer printer = {0};
    const char *text;
    return irl_mlir_print_in(mlir, &printer, object.storage, object.kind->is_type, &text);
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
