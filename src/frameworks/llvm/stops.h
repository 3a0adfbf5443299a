// What LLVM's table has for telling a copy's version, and for stepping and stopping.
#pragma once

#include "irlens/dump.h"
#include "irlens/failure.h"
#include "irlens/hooks.h"

const char *irl_llvm_version(const struct irl_module *module);
const char *irl_llvm_assertions(const struct irl_module *module);

/** The symbol of the printer for a class that irl_llvm_printed_as() gives. */
const char *irl_llvm_printer_of(const char *class_name);

bool irl_llvm_read_error(struct irl_session *session, struct irl_frame *frame,
                         struct irl_failure *into);

extern const struct irl_skips irl_llvm_skips;
extern const struct irl_exception_filter irl_llvm_filters[];
extern const struct irl_failure_reader irl_llvm_failures;
extern const struct irl_dumper irl_llvm_dumper;
