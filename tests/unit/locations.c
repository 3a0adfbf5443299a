#include "../../src/target/internal.h"
#include "fake.h"

Test(locations, are_computed, .timeout = 120)
{
    static const struct {
        Dwarf_Op ops[8];
        const char *want;
    } rows[] = {
        {{{DW_OP_constu, FAKE_PAGE}}, "42"},
        {{{DW_OP_constu, FAKE_PAGE + 8}, {DW_OP_deref}}, "42"},
        {{{DW_OP_lit3},
          {DW_OP_lit10},
          {DW_OP_minus},
          {DW_OP_lit2},
          {DW_OP_div},
          {DW_OP_stack_value}},
         "-3"},
        {{{DW_OP_lit1}, {DW_OP_lit2}, {DW_OP_lit3}, {DW_OP_rot}, {DW_OP_stack_value}}, "2"},
        {{{DW_OP_consts, -16}, {DW_OP_lit2}, {DW_OP_shra}, {DW_OP_abs}, {DW_OP_stack_value}}, "4"},
        {{{DW_OP_lit5},
          {DW_OP_lit1, .offset = 1},
          {DW_OP_bra, 1, .offset = 2},
          {DW_OP_lit9, .offset = 5},
          {DW_OP_stack_value, .offset = 6}},
         "5"},
        {{{DW_OP_lit1},
          {DW_OP_stack_value},
          {DW_OP_piece, 1},
          {DW_OP_constu, FAKE_PAGE},
          {DW_OP_piece, 7}},
         "10753"},
        {{{DW_OP_lit1}, {DW_OP_stack_value}, {DW_OP_piece, 4}, {DW_OP_piece, 4}},
         irl_optimized_out},
        {{{DW_OP_reg3}}, irl_optimized_out},
        {{{DW_OP_lit8}, {DW_OP_deref}}, "<invalid: cannot read 0x8>"},
        {{{DW_OP_plus}}, irl_unsupported_location},
        {{{DW_OP_lit1}, {DW_OP_lit0}, {DW_OP_div}}, irl_unsupported_location},
        {{{DW_OP_skip, -3}}, irl_unsupported_location},
    };
    AUTO_FAKE *fake = fake_create();
    fake_store(fake, (uint64_t[]){42, FAKE_PAGE}, 2);
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        size_t count = 0;
        while (rows[i].ops[count].atom)
            count++;
        struct irl_place place =
            irl_locate_ops(&(struct irl_location_context){.stop = fake->stop}, rows[i].ops, count);
        const char *got = fake_summary(fake, (struct irl_value){fake_type(fake, IRL_I64), place});
        cr_expect_str_eq(got, rows[i].want, "row %zu gave %s", i, got);
    }
}
