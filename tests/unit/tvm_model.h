// A model of TVM's objects and table of types, built in this process. Any one class of it can be
// given a member more than the releases have, and any one numbering can be shifted.
#pragma once

#include "irlens/base.h"

enum tvm_family { TVM_CLASSIC, TVM_EARLY_FFI, TVM_FFI }; // up to 0.20, 0.21, and later

struct tvm_move {
    const char *subject; // a class or a numbering; NULL for no move
    unsigned position;   // the new member comes before this one
    uint64_t content;    // and is a word that holds this
};

struct tvm_sample {
    uint64_t object;
    const char *text; // a pattern for its row
};

struct tvm_model {
    struct irl_arena arena;
    enum tvm_family family;
    struct tvm_move move;
    IRL_VEC(struct tvm_move) possible; // every move that there is, but for its content
    IRL_VEC(struct tvm_sample) samples;
};

/** Builds the model for `family` and `move`. Only the latest model can be looked at. */
void tvm_model_build(struct tvm_model *built);
