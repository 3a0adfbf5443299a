// What the table of C++ has for stepping and stopping, and the reading of an exception.
#pragma once

#include "irlens/failure.h"
#include "irlens/hooks.h"

extern const struct irl_skips irl_cxx_skips;
extern const struct irl_exception_filter irl_cxx_filters[];
extern const struct irl_failure_reader irl_cxx_failures;

void irl_cxx_read_exception(struct irl_stop *stop, const char *class_name, uint64_t object,
                            struct irl_thrown *into);
/** Asks each framework about the class of the exception @p object, and then about its bases. */
struct irl_thrown irl_read_thrown(struct irl_session *session, uint64_t object, uint64_t type_info);
/** The C string that the word at @p address points to, as the text of an error; or NULL. */
const char *irl_error_text_through(struct irl_stop *stop, uint64_t address);
