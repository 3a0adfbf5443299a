// The part of `irl_tracing` that deals with instructions, and needs no process.
#pragma once

#include "irlens/tracing.h"

bool irl_x86_decode(const uint8_t *code, size_t size, uint64_t address, struct irl_decoded *ret);
const struct irl_emulated *irl_x86_prepare_emulation(struct irl_arena *arena,
                                                     const struct irl_decoded *instruction);
bool irl_x86_emulate(const struct irl_emulated *instruction, struct irl_registers *registers,
                     struct irl_memory *memory);
void irl_x86_displace(const struct irl_decoded *instruction, uint64_t scratch,
                      struct irl_registers *registers, struct irl_displaced *ret);
enum irl_outcome irl_x86_return_from(const struct irl_decoded *instruction,
                                     const struct irl_displaced *displaced,
                                     struct irl_registers *registers, struct irl_memory *memory);

enum { IRL_X86_JUMP_SIZE = 14 };
void irl_x86_add_recording(struct irl_buf *code, uint64_t table);
size_t irl_x86_record_slot(uint64_t sp);
void irl_x86_add_jump(struct irl_buf *code, uint64_t target);
