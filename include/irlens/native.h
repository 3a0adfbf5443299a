// The native engine: irlens runs a program that it has launched by itself, with ptrace. It reads
// the program's lines and stacks through a target, so it lies above the other engines.
#pragma once

#include "irlens/engine.h"

/** Whether @p config is for this engine. If not, it is for irl_engine_create(). */
bool irl_native_is_chosen(const struct irl_engine_config *config);
/** Leaves the program stopped. @p config must last as long as the engine. */
struct irl_error *irl_native_create(struct irl_loop *loop, const struct irl_engine_config *config,
                                    struct irl_engine **ret);
