AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include $(DEPS_CFLAGS)
AM_CFLAGS = -std=gnu11 -pthread -Wall -Wextra -Wno-missing-field-initializers $(CHECK_CFLAGS)
ARFLAGS = cr
LDADD = libirlens.a $(DEPS_LIBS)

bin_PROGRAMS = irlens
irlens_SOURCES = \
	src/cli/cli.h \
	src/cli/colour.c \
	src/cli/doctor.c \
	src/cli/help.c \
	src/cli/main.c \
	src/cli/show.c \
	src/cli/tree.c \
	src/cli/under_gdb.c

# Every layer but the command line, for the program and its tests alike.
noinst_LIBRARIES = libirlens.a
libirlens_a_SOURCES = \
	include/irlens/arch.h \
	include/irlens/base.h \
	include/irlens/debuginfo.h \
	include/irlens/engine.h \
	include/irlens/expr.h \
	include/irlens/mlir.h \
	include/irlens/outer.h \
	include/irlens/protocol.h \
	include/irlens/python.h \
	include/irlens/server.h \
	include/irlens/session.h \
	include/irlens/target.h \
	include/irlens/value.h \
	include/irlens/views.h \
	protocol/framing.c \
	protocol/json.c \
	src/arch/x86_64.c \
	src/base/error.c \
	src/base/loop.c \
	src/base/memory.c \
	src/base/system.c \
	src/base/table.c \
	src/base/text.c \
	src/debuginfo/die.c \
	src/debuginfo/homes.c \
	src/debuginfo/imports.c \
	src/debuginfo/index.c \
	src/debuginfo/internal.h \
	src/debuginfo/layout.c \
	src/debuginfo/lines.c \
	src/debuginfo/listed.c \
	src/debuginfo/module.c \
	src/debuginfo/outline.c \
	src/debuginfo/search.c \
	src/debuginfo/sections.c \
	src/debuginfo/skim.c \
	src/debuginfo/skim.h \
	src/debuginfo/spelling.c \
	src/debuginfo/stand_in.c \
	src/debuginfo/stand_in.h \
	src/debuginfo/symbols.c \
	src/debuginfo/type.c \
	src/debuginfo/type_name.c \
	src/debuginfo/units.c \
	src/engine/attach.c \
	src/engine/core/core.c \
	src/engine/debugger.c \
	src/engine/engine.c \
	src/engine/gdb/exchange.c \
	src/engine/gdb/follow.c \
	src/engine/gdb/gdb.c \
	src/engine/gdb/gdb.h \
	src/engine/gdb/machine.c \
	src/engine/gdb/mi.c \
	src/engine/gdb/mi.h \
	src/engine/gdb/values.c \
	src/engine/internal.h \
	src/engine/keeper.c \
	src/engine/keeper_main.c \
	src/engine/lldb/exchange.c \
	src/engine/lldb/lldb.c \
	src/engine/lldb/lldb.h \
	src/engine/lldb/machine.c \
	src/engine/lldb/sites.c \
	src/engine/lldb/values.c \
	src/engine/outer/outer.c \
	src/engine/process.c \
	src/expr/evaluate.c \
	src/expr/internal.h \
	src/expr/operators.c \
	src/expr/parse.c \
	src/server/breakpoints.c \
	src/server/documents.c \
	src/server/evaluate.c \
	src/server/events.c \
	src/server/frame_style.c \
	src/server/frame_style.h \
	src/server/ids.c \
	src/server/inbox.c \
	src/server/launch_keys.c \
	src/server/lifecycle.c \
	src/server/listen.c \
	src/server/memory.c \
	src/server/progress.c \
	src/server/server.c \
	src/server/server.h \
	src/server/stack.c \
	src/server/variables.c \
	src/session/breakpoints.c \
	src/session/calls.h \
	src/session/children.c \
	src/session/control.c \
	src/session/disassembly.c \
	src/session/dump.c \
	src/session/evaluate.c \
	src/session/exceptions.c \
	src/session/hooked_calls.c \
	src/session/hooks.c \
	src/session/hooks.h \
	src/session/internal.h \
	src/session/program.c \
	src/session/services.c \
	src/session/session.c \
	src/session/sources.c \
	src/session/step.c \
	src/session/triggers.c \
	src/session/view_files.c \
	src/target/call_sites.c \
	src/target/internal.h \
	src/target/loader.c \
	src/target/location.c \
	src/target/memory.c \
	src/target/operand.c \
	src/target/operand.h \
	src/target/python/calls.c \
	src/target/python/code.c \
	src/target/python/layout.h \
	src/target/stack.c \
	src/target/target.c \
	src/target/unwind.c \
	src/target/variables.c \
	src/value/dynamic.c \
	src/value/format.c \
	src/value/lookup.c \
	src/value/returned.c \
	src/value/value.c \
	src/views/accessors.c \
	src/views/builtins.c \
	src/views/builtins.h \
	src/views/document.c \
	src/views/engine_values.c \
	src/views/find.c \
	src/views/graph.c \
	src/views/host.c \
	src/views/identity.c \
	src/views/llvm/float_text.c \
	src/views/llvm/floats.c \
	src/views/llvm/floats.h \
	src/views/llvm/integers.c \
	src/views/llvm/natural.h \
	src/views/llvm/numbers.h \
	src/views/node.c \
	src/views/node.h \
	src/views/plain.c \
	src/views/printer.c \
	src/views/printer.h \
	src/views/rows.c \
	src/views/rules/apply.c \
	src/views/rules/choose.c \
	src/views/rules/fields.c \
	src/views/rules/items.c \
	src/views/rules/json.c \
	src/views/rules/load.c \
	src/views/rules/reader.h \
	src/views/rules/rule.c \
	src/views/rules/rules.h \
	src/views/rules/scope.c \
	src/views/rules/subclass.c \
	src/views/rules/templates.c \
	src/views/rules/text.c \
	src/views/scopes.c \
	src/views/std/classes.c \
	src/views/std/ends.c \
	src/views/std/function.c \
	src/views/std/iterators.c \
	src/views/std/keys.c \
	src/views/std/linked.c \
	src/views/std/methods.c \
	src/views/std/owners.c \
	src/views/std/position.h \
	src/views/std/sequences.c \
	src/views/std/std.h \
	src/views/std/string.c \
	src/views/std/types.c \
	src/views/std/wrappers.c \
	src/views/summary.c \
	src/views/tvm/arguments.c \
	src/views/tvm/arguments.h \
	src/views/tvm/containers.c \
	src/views/tvm/ffi.h \
	src/views/tvm/fields.c \
	src/views/tvm/mutator.c \
	src/views/tvm/object.c \
	src/views/tvm/runtime.c \
	src/views/tvm/scalars.c \
	src/views/tvm/shape.c \
	src/views/tvm/table.c \
	src/views/tvm/tensor.c \
	src/views/tvm/tvm.h

# The built-in rules become C strings.
RULES = src/views/rules/std.json src/views/rules/tvm.json
BUILT_SOURCES = $(RULES:=.inc)
MOSTLYCLEANFILES = $(BUILT_SOURCES)
src/views/rules/load.$(OBJEXT): $(BUILT_SOURCES)
%.json.inc: %.json
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' $< >$@

# The tarball gets every tracked file, listed here or not.
EXTRA_DIST =

include packaging/local.am
include tests/local.am
