// Prints "EXPRESSION\tVALUE\tCONFIDENCE": what a library's own operator or accessor gives.
#pragma once

#include <cstdio>
#include <type_traits>

template <class T> static void tell(const char *text, T value, const char *confidence)
{
    if constexpr (std::is_same_v<T, bool>)
        std::printf("%s\t%s\t%s\n", text, value ? "true" : "false", confidence);
    else
        std::printf("%s\t%.21Lg\t%s\n", text, static_cast<long double>(value), confidence);
}

// irlens must answer a SURE one from memory. It may refuse the others, but give no other value.
#define SURE(...) tell(#__VA_ARGS__, __VA_ARGS__, "sure")
#define DOUBTFUL(...) tell(#__VA_ARGS__, __VA_ARGS__, "doubtful")
