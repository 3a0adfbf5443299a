// The x86-64 code with which a program records the calls of a function by itself.
#include "displace.h"

enum { SLOT_BITS = 13 };
_Static_assert(IRL_RECORD_SLOTS == 1 << SLOT_BITS && sizeof(struct irl_call_record) == 1 << 6,
               "the code below shifts by these");

static const uint32_t multiplier = 0x9e3779b1;

#define ADD_BYTES(code, ...)                                                                       \
    irl_buf_add(code, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

size_t irl_x86_record_slot(uint64_t sp)
{
    return (uint32_t)sp * multiplier >> (32 - SLOT_BITS);
}

// At a function's first instruction, r10, r11 and the flags hold nothing.
void irl_x86_add_recording(struct irl_buf *code, uint64_t table)
{
    ADD_BYTES(code, 0x44, 0x69, 0xd4); // imul r10d, esp, multiplier
    irl_buf_add(code, &multiplier, sizeof multiplier);
    ADD_BYTES(code, 0x41, 0xc1, 0xea, 32 - SLOT_BITS); // shr r10d
    ADD_BYTES(code, 0x41, 0xc1, 0xe2, 6);              // shl r10d
    ADD_BYTES(code, 0x49, 0xbb);                       // mov r11, table
    irl_buf_add(code, &table, sizeof table);
    ADD_BYTES(code, 0x4d, 0x01, 0xd3);       // add r11, r10
    ADD_BYTES(code, 0x4c, 0x8b, 0x14, 0x24); // mov r10, [rsp]
    // Each is `mov [r11 + offset], REGISTER` and `add r10, REGISTER`.
    ADD_BYTES(code, 0x49, 0x89, 0x63, 0, 0x49, 0x01, 0xe2);  // rsp
    ADD_BYTES(code, 0x49, 0x89, 0x7b, 8, 0x49, 0x01, 0xfa);  // rdi
    ADD_BYTES(code, 0x49, 0x89, 0x73, 16, 0x49, 0x01, 0xf2); // rsi
    ADD_BYTES(code, 0x49, 0x89, 0x53, 24, 0x49, 0x01, 0xd2); // rdx
    ADD_BYTES(code, 0x49, 0x89, 0x4b, 32, 0x49, 0x01, 0xca); // rcx
    ADD_BYTES(code, 0x4d, 0x89, 0x43, 40, 0x4d, 0x01, 0xc2); // r8
    ADD_BYTES(code, 0x4d, 0x89, 0x4b, 48, 0x4d, 0x01, 0xca); // r9
    ADD_BYTES(code, 0x4d, 0x89, 0x53, 56);                   // mov [r11 + 56], r10
}

void irl_x86_add_jump(struct irl_buf *code, uint64_t target)
{
    ADD_BYTES(code, 0xff, 0x25, 0, 0, 0, 0); // jmp through the word that follows
    irl_buf_add(code, &target, sizeof target);
}
