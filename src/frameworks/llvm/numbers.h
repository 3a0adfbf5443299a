// LLVM's integers and floats of any width, from raw memory or raw bytes. None of it needs debug
// info. What returns text returns the trouble, or NULL.
#pragma once

#include "irlens/value.h"

// ---- Integers ----

struct irl_apint {
    unsigned width;       // in bits
    const uint8_t *bytes; // least significant first; bits past `width` are ignored
};

/** Reads the llvm::APInt at @p address. The bytes live in the stop's arena. */
const char *irl_apint_read(struct irl_stop *stop, uint64_t address, struct irl_apint *ret);
void irl_apint_decimal(struct irl_buf *into, struct irl_apint number, bool is_signed);
/** "0x1F": capitals, and no leading zeros. */
void irl_apint_hex(struct irl_buf *into, struct irl_apint number);

// ---- Floats ----

enum irl_float_specials {
    IRL_FLOAT_IEEE,
    IRL_FLOAT_NAN_ALL_ONES, // and no infinity
    IRL_FLOAT_NAN_MINUS_ZERO,
    IRL_FLOAT_FINITE,
};

struct irl_float_format {
    const char *name; // "f32", "bf16", "f8E4M3FN"
    unsigned width, precision;
    int min_exponent, max_exponent;
    enum irl_float_specials specials;
};

struct irl_apfloat {
    const struct irl_float_format *format;
    __uint128_t bits; // as bitcastToAPInt() gives them
};

/** NULL if there is no such format. */
const struct irl_float_format *irl_float_format_named(const char *name);
/** From the (width + 7) / 8 bytes that dense elements keep. */
struct irl_apfloat irl_apfloat_from_bytes(const struct irl_float_format *format, const void *bytes);
/** Reads the IEEEFloat at @p address. An APFloat has it at byte 8 in LLVM 19, and then at 0. */
const char *irl_apfloat_read(struct irl_stop *stop, uint64_t address, struct irl_apfloat *ret);
/** Reads the APFloat at @p address, of either layout. @param expected Its format, or NULL. */
const char *irl_apfloat_read_padded(struct irl_stop *stop, uint64_t address,
                                    const struct irl_float_format *expected,
                                    struct irl_apfloat *ret);
/** The nearest long double. */
long double irl_apfloat_real(struct irl_apfloat number);
/** As APFloat::toString() by default: "1.5", "1.0E+10", "+Inf". */
void irl_apfloat_text(struct irl_buf *into, struct irl_apfloat number);
/** Adds "1.500000e+00" if that reads back as the same number; otherwise adds nothing. */
bool irl_apfloat_short_text(struct irl_buf *into, struct irl_apfloat number);
/** A text that reads back as the same number: "1.500000e+00", "0.333333343", "0x7FC00000". True if
 * that was in hex. */
bool irl_apfloat_exact_text(struct irl_buf *into, struct irl_apfloat number);
