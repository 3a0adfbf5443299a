#include "escape.h"

void irl_llvm_escape(struct irl_buf *into, const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (bytes[i] == '\\')
            irl_buf_puts(into, "\\\\");
        else if (bytes[i] >= ' ' && bytes[i] <= '~' && bytes[i] != '"')
            irl_buf_putc(into, bytes[i]);
        else
            irl_buf_printf(into, "\\%02X", (unsigned char)bytes[i]);
}
