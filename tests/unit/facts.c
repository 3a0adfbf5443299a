// Settling the facts of a layout. The object here points to itself from one of its words.
#include "irlens/facts.h"

#include "fake.h"

enum { WORD = 8 };

static bool points_to_itself(const struct irl_probe *probe, uint64_t offset)
{
    uint64_t word;
    return irl_read_word(probe->stop, probe->witness + offset, &word) && word == probe->witness;
}

static const struct irl_fact self = {"ir::Node", "self owner", .bits = 64,
                                     .candidates = {0, 2 * WORD, WORD}, .check = points_to_itself};

static struct irl_finding settle(struct fake *fake, const struct irl_fact *fact, uint64_t copy)
{
    struct irl_probe probe = {&fake->viewer, fake->stop, fact, FAKE_PAGE};
    return irl_fact_settle(irl_findings_of(fake->viewer.views, "Test", copy), &probe, NULL);
}

Test(facts, a_witness_must_confirm_exactly_one_candidate, .timeout = 10)
{
    static const struct {
        uint64_t words[3];
        enum irl_fact_source source;
        uint64_t value;
    } rows[] = {
        {{0, FAKE_PAGE, 0}, IRL_FACT_CHECKED, WORD},
        {{0, 0, 0}, IRL_FACT_UNSETTLED},
        {{FAKE_PAGE, 0, FAKE_PAGE}, IRL_FACT_UNSETTLED},
    };
    AUTO_FAKE *fake = fake_create();
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        fake_store(fake, rows[i].words, 3);
        struct irl_finding finding = settle(fake, &self, i);
        cr_expect_eq(finding.source, rows[i].source, "row %zu", i);
        cr_expect_eq(finding.value, rows[i].value, "row %zu", i);
    }
}

Test(facts, a_failure_is_tried_again_and_an_answer_is_kept_for_its_copy, .timeout = 10)
{
    AUTO_FAKE *fake = fake_create();
    cr_assert_eq(settle(fake, &self, 0).source, IRL_FACT_UNSETTLED);
    fake_store(fake, (uint64_t[]){0, FAKE_PAGE, 0}, 3);
    cr_assert_eq(settle(fake, &self, 0).value, WORD);
    fake_store(fake, (uint64_t[]){0, 0, FAKE_PAGE}, 3);
    cr_expect_eq(settle(fake, &self, 0).value, WORD);
    cr_expect_eq(settle(fake, &self, 1).value, 2 * WORD);
}

static bool derive_zero(const struct irl_probe *probe, uint64_t *ret)
{
    (void)probe;
    *ret = 0;
    return true;
}

Test(facts, code_is_believed_before_a_witness, .timeout = 10)
{
    struct irl_fact fact = self;
    fact.derive = derive_zero;
    AUTO_FAKE *fake = fake_create();
    fake_store(fake, (uint64_t[]){0, FAKE_PAGE, 0}, 3);
    struct irl_finding finding = settle(fake, &fact, 0);
    cr_expect_eq(finding.source, IRL_FACT_DERIVED);
    cr_expect_eq(finding.value, 0);
}

Test(facts, nothing_is_read_by_a_fact_that_is_not_settled, .timeout = 10)
{
    AUTO_FAKE *fake = fake_create();
    struct irl_finding finding = settle(fake, &self, 0);
    uint64_t value;
    cr_expect_not(irl_finding_read(fake->stop, &finding, FAKE_PAGE, &value));
    cr_expect_str_eq(irl_unknown_layout(fake->stop, &self),
                     "<unknown layout: the offset of ir::Node::self>");
}

Test(facts, a_bit_field_may_span_bytes_and_words, .timeout = 10)
{
    static const struct {
        unsigned first_bit, bits;
        uint64_t want;
    } rows[] = {{0, 1, 1}, {4, 8, 0x32}, {0, 64, 0xfedcba9876543321}, {4, 64, 0x5fedcba987654332}};
    AUTO_FAKE *fake = fake_create();
    fake_store(fake, (uint64_t[]){0xfedcba9876543321, 0xf5}, 2);
    uint64_t got = 0;
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        cr_assert(irl_read_bits(fake->stop, FAKE_PAGE, rows[i].first_bit, rows[i].bits, &got));
        cr_expect_eq(got, rows[i].want, "row %zu: %" PRIx64, i, got);
    }
    cr_expect_not(irl_read_bits(fake->stop, FAKE_PAGE + IRL_PAGE_SIZE - 1, 4, 8, &got));
}
