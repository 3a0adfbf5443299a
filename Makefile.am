AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include $(DEPS_CFLAGS)
AM_CFLAGS = -std=gnu11 -pthread -Wall -Wextra -Wno-missing-field-initializers $(CHECK_CFLAGS)
LDADD = libirlens.a $(DEPS_LIBS)

bin_PROGRAMS = irlens
irlens_SOURCES = \
	src/cli/main.c

# Every layer but the command line, for the program and its tests alike.
noinst_LIBRARIES = libirlens.a
libirlens_a_SOURCES = \
	include/irlens/arch.h \
	include/irlens/base.h \
	include/irlens/debuginfo.h \
	include/irlens/engine.h \
	include/irlens/protocol.h \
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
	src/debuginfo/index.c \
	src/debuginfo/internal.h \
	src/debuginfo/layout.c \
	src/debuginfo/lines.c \
	src/debuginfo/module.c \
	src/debuginfo/outline.c \
	src/debuginfo/spelling.c \
	src/debuginfo/symbols.c \
	src/debuginfo/type.c \
	src/debuginfo/type_name.c \
	src/debuginfo/units.c \
	src/engine/attach.c \
	src/engine/core/core.c \
	src/engine/debugger.c \
	src/engine/engine.c \
	src/engine/gdb/exchange.c \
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
	src/engine/lldb/values.c

EXTRA_DIST = autogen.sh LICENSE README.md docs editors scripts

include tests/local.am
