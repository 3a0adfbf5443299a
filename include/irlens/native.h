// The native engine: irlens runs a program that it has launched by itself, with ptrace. It reads
// the program's lines and stacks through a target, so it lies above the other engines.
#pragma once

#include "irlens/engine.h"

/** Whether @p config is for this engine. If not, it is for irl_engine_create(). */
bool irl_native_is_chosen(const struct irl_engine_config *config);
/** Leaves the program stopped. @p config must last as long as the engine. */
struct irl_error *irl_native_create(struct irl_loop *loop, const struct irl_engine_config *config,
                                    struct irl_engine **ret);

/**
 * At the hit of a site on a function's first instruction: until its next stop, the program records
 * that function's calls by itself, and the site does not stop it. Resume it next.
 * False if that cannot be done, as under any other engine.
 */
bool irl_native_record(struct irl_engine *engine);

enum irl_record_state { IRL_RECORD_NONE, IRL_RECORD_FOUND, IRL_RECORD_OVERWRITTEN };

/** At that next stop: the arguments of the call whose frame has this CFA, if it was recorded. */
enum irl_record_state irl_native_recorded(struct irl_engine *engine, uint64_t cfa,
                                          uint64_t arguments[static 6]);
