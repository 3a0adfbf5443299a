// The parsers of what editors, engines, users and compilers write.
#include "../../src/engine/gdb/mi.h"
#include "../../src/target/internal.h"
#include "fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

enum { OPERATION_LIMIT = 64, VIEWED_LOCALS = 40 };

static struct subject own_ir = {"own_ir_gcc", "own_ir.cc", "all"};

// What is read must frame again as one message of valid UTF-8.
static void reframe(const cJSON *message)
{
    struct irl_dap_reader reader = {0};
    IRL_AUTO_JSON *again = NULL;
    irl_dap_frame(&reader.input, message, true);
    REQUIRE(is_valid_utf8(reader.input.data));
    REQUIRE(irl_succeeded(irl_dap_read(&reader, &again)) && again);
    irl_buf_deinit(&reader.input);
}

void fuzz_framing(const uint8_t *data, size_t size)
{
    struct irl_dap_reader reader = {0};
    for (size_t at = 0, piece = 1 + size % 23; at < size; at += piece) {
        irl_buf_add(&reader.input, data + at, IRL_MIN(piece, size - at));
        for (bool more = true; more;) {
            IRL_AUTO_JSON *message = NULL;
            more = !irl_succeeded(irl_dap_read(&reader, &message)) || message;
            if (message)
                reframe(message);
        }
    }
    irl_buf_deinit(&reader.input);
}

void fuzz_mi(const uint8_t *data, size_t size)
{
    IRL_AUTO_ARENA arena = {0};
    IRL_AUTO_FREE char *line = strndup((const char *)data, size);
    struct irl_mi_record record;
    if (irl_mi_parse(&arena, line, &record))
        IRL_MI_EACH(item, &record.results)
            irl_mi_number(item, "number");
    const char *quoted = irl_arena_format(&arena, "~%s", irl_mi_quote(&arena, line));
    REQUIRE(!strpbrk(quoted, "\r\n") && irl_mi_parse(&arena, quoted, &record));
    REQUIRE(strcmp(record.results.text, line) == 0);
}

void fuzz_expression(const uint8_t *data, size_t size)
{
    static struct subject tvm = {"tvm_current_gcc", "tvm_locals.cc", "locals"};
    struct look look;
    look_begin(&look, &tvm);
    IRL_AUTO_FREE char *text = strndup((const char *)data, size);
    look_at_expression(&look, text);
    look_end(&look);
}

// Each operation is three bytes: its code and two small operands, of which libdw would keep both.
void fuzz_location(const uint8_t *data, size_t size)
{
    struct look look;
    look_begin(&look, &own_ir);
    Dwarf_Op ops[OPERATION_LIMIT];
    size_t count = IRL_MIN(size / 3, OPERATION_LIMIT);
    for (size_t i = 0; i < count; i++, data += 3)
        ops[i] =
            (Dwarf_Op){data[0], (uint64_t)(int8_t)data[1] << (data[2] & 0x80 ? data[2] % 64 : 0),
                       data[2], 3 * i};
    struct irl_location_context context = {.stop = look.viewer.stop,
                                           .thread = look.frame->thread,
                                           .module = look.frame->module,
                                           .activation = look.frame->activation};
    struct irl_row row = look.locals.at[size % look.locals.count];
    row.value = (struct irl_value){row.value.type, irl_locate_ops(&context, ops, count)};
    look_at(&look, &row, 1);
    look_end(&look);
}

void fuzz_view_file(const uint8_t *data, size_t size)
{
    struct look look;
    look_begin(&look, &own_ir);
    int file = memfd_create("views", MFD_CLOEXEC);
    REQUIRE(irl_write_all(file, data, size));
    irl_strings problems = {0};
    const char *path = irl_arena_format(look.viewer.arena, "/proc/self/fd/%d", file);
    if (irl_views_add_file(own_ir.learnt, path, &problems))
        for (size_t i = 0; i < IRL_MIN(look.locals.count, VIEWED_LOCALS); i++)
            look_at(&look, &look.locals.at[i], 1);
    close(file);
    look_end(&look);
    irl_views_drop_files(own_ir.learnt);
}
