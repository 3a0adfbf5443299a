// The layouts of affine expressions, maps and sets. These are mostly numbers that nothing in memory
// vouches for, but MLIR reads each through an accessor that is out of line.
#include "memory.h"

#include "irlens/emulator.h"

enum { REACH = 56 };

static const char *const accessors[IRL_MLIR_FIELD_COUNT] = {
    [EXPR_CONTEXT] = "_ZNK4mlir10AffineExpr10getContextEv",
    [EXPR_KIND] = "_ZNK4mlir10AffineExpr7getKindEv",
    [EXPR_KINDS] = "_ZNK4mlir10AffineExpr20isSymbolicOrConstantEv",
    [EXPR_POSITION] = "_ZNK4mlir13AffineDimExpr11getPositionEv",
    [EXPR_CONSTANT] = "_ZNK4mlir18AffineConstantExpr8getValueEv",
    [EXPR_LEFT] = "_ZNK4mlir18AffineBinaryOpExpr6getLHSEv",
    [EXPR_RIGHT] = "_ZNK4mlir18AffineBinaryOpExpr6getRHSEv",
    [MAP_CONTEXT] = "_ZNK4mlir9AffineMap10getContextEv",
    [MAP_SIZE] = "_ZNK4mlir9AffineMap10getResultsEv",
    [MAP_RESULTS] = "_ZNK4mlir9AffineMap13getNumResultsEv",
    [MAP_DIMS] = "_ZNK4mlir9AffineMap10getNumDimsEv",
    [MAP_SYMBOLS] = "_ZNK4mlir9AffineMap13getNumSymbolsEv",
    [SET_CONSTRAINTS] = "_ZNK4mlir10IntegerSet14getConstraintsEv",
    [SET_EQUALITIES] = "_ZNK4mlir10IntegerSet10getEqFlagsEv",
    [SET_DIMS] = "_ZNK4mlir10IntegerSet10getNumDimsEv",
    [SET_SYMBOLS] = "_ZNK4mlir10IntegerSet13getNumSymbolsEv",
};

struct access {
    struct irl_emulated_call call;
    uint64_t storage, lowest; // the offset of the first byte of it that was read
};

static void note_read(struct irl_emulated_call *call, uint64_t address, size_t size)
{
    (void)size;
    struct access *access = IRL_CONTAINER(call, struct access, call);
    access->lowest = IRL_MIN(access->lowest, address - access->storage);
}

static bool call_accessor(struct irl_mlir *mlir, struct irl_emulator *emulator,
                          enum irl_mlir_field field, struct access *access)
{
    access->lowest = UINT64_MAX;
    access->call = (struct irl_emulated_call){irl_mlir_function(mlir, accessors[field]),
                                              {irl_emulator_place_word(emulator, access->storage)},
                                              .on_read = note_read};
    return !irl_emulator_call(emulator, &access->call);
}

static enum irl_mlir_field field_of(const struct irl_probe *probe)
{
    return IRL_CONTAINER(probe->fact, struct irl_mlir_fact, fact)->field;
}

static bool derive_offset(const struct irl_probe *probe, uint64_t *ret)
{
    IRL_AUTO_EMULATOR *emulator = irl_emulator_create(probe->stop);
    struct access access = {.storage = probe->witness};
    if (!call_accessor(irl_mlir_of(probe->viewer), emulator, field_of(probe), &access))
        return false;
    // A map's results follow it.
    *ret = field_of(probe) == MAP_SIZE ? access.call.results[0] - access.storage : access.lowest;
    return *ret <= REACH;
}

// The fact is the number of a dimension, which comes after the five operators and the constant, and
// before the symbol. Of those three leaves it is the one that is not "symbolic or constant".
static bool derive_kinds(const struct irl_probe *probe, uint64_t *ret)
{
    struct irl_mlir *mlir = irl_mlir_of(probe->viewer);
    IRL_AUTO_EMULATOR *emulator = irl_emulator_create(probe->stop);
    struct access access = {.storage = probe->witness};
    for (uint32_t kind = AFFINE_CONSTANT; kind <= AFFINE_SYMBOL; kind++) {
        irl_emulator_write(emulator, access.storage + irl_mlir_offset(mlir, EXPR_KIND), &kind,
                           sizeof kind);
        if (!call_accessor(mlir, emulator, EXPR_KINDS, &access) ||
            (uint8_t)access.call.results[0] != (kind != AFFINE_DIM))
            return false;
    }
    *ret = AFFINE_DIM;
    return true;
}

// Then all that is left is what the readers check: contexts that agree, and positions in range.
static bool lacks_accessor(struct irl_mlir *mlir, uint64_t storage,
                           const struct irl_mlir_fact *fact)
{
    (void)storage;
    return !irl_mlir_function(mlir, accessors[fact->field]);
}

// An accessor reads the same place in any memory, so garbage is as good a witness as any.
static bool is_readable(struct irl_mlir *mlir, uint64_t storage)
{
    return irl_is_readable(mlir->stop, storage) && irl_is_readable(mlir->stop, storage + REACH);
}

#define ACCESSED(field, class, member, width, usual)                                               \
    {field,                                                                                        \
     {"mlir::detail::" class "Storage", member, .bits = width, .derive = derive_offset},           \
     usual,                                                                                        \
     .is_moot = lacks_accessor}

static const struct irl_mlir_fact expr_facts[] = {
    ACCESSED(EXPR_CONTEXT, "AffineExpr", "context", 64, 0),
    ACCESSED(EXPR_KIND, "AffineExpr", "kind", 32, 8),
    {EXPR_KINDS,
     {"mlir::AffineExprKind", .topic = "the numbering", .derive = derive_kinds},
     AFFINE_DIM,
     .is_moot = lacks_accessor},
    ACCESSED(EXPR_POSITION, "AffineDimExpr", "position", 32, 12),
    ACCESSED(EXPR_CONSTANT, "AffineConstantExpr", "constant", 64, 16),
    ACCESSED(EXPR_LEFT, "AffineBinaryOpExpr", "lhs", 64, 16),
    ACCESSED(EXPR_RIGHT, "AffineBinaryOpExpr", "rhs", 64, 24),
};

static const struct irl_mlir_fact map_facts[] = {
    ACCESSED(MAP_CONTEXT, "AffineMap", "context", 64, 16),
    ACCESSED(MAP_SIZE, "AffineMap", NULL, 0, 24),
    ACCESSED(MAP_RESULTS, "AffineMap", "numResults", 32, 8),
    ACCESSED(MAP_DIMS, "AffineMap", "numDims", 32, 0),
    ACCESSED(MAP_SYMBOLS, "AffineMap", "numSymbols", 32, 4),
};

static const struct irl_mlir_fact set_facts[] = {
    ACCESSED(SET_CONSTRAINTS, "IntegerSet", "constraints", 64, 8),
    ACCESSED(SET_EQUALITIES, "IntegerSet", "eqFlags", 64, 24),
    ACCESSED(SET_DIMS, "IntegerSet", "dimCount", 32, 0),
    ACCESSED(SET_SYMBOLS, "IntegerSet", "symbolCount", 32, 4),
};

const struct irl_mlir_facts irl_mlir_expr_facts = {"affine expression", is_readable, expr_facts,
                                                   IRL_COUNT(expr_facts)};
const struct irl_mlir_facts irl_mlir_map_facts = {"affine map", is_readable, map_facts,
                                                  IRL_COUNT(map_facts)};
const struct irl_mlir_facts irl_mlir_set_facts = {"integer set", is_readable, set_facts,
                                                  IRL_COUNT(set_facts)};
