// TVM's part in the report of a failure: which nodes are suspects, and a script that runs one pass.
#include "irlens/script_frames.h"
#include "stops.h"
#include "tvm.h"

static bool is_one_of(struct irl_viewer *viewer, uint64_t object, const char *const *kinds)
{
    for (; *kinds; kinds++)
        if (irl_tvm_is_instance(viewer, object, *kinds))
            return true;
    return false;
}

// A frame that works on a node holds its variables and constants too.
static enum irl_suspicion judge(struct irl_viewer *viewer, const struct irl_pass *pass,
                                uint64_t address)
{
    (void)pass;
    if (!irl_tvm_holds_object(viewer, address))
        return IRL_NO_OBJECT;
    if (is_one_of(viewer, address,
                  IRL_PATTERNS("Var", "IntImm", "FloatImm", "StringImm", "GlobalVar", "Op",
                               "BaseFunc", "IRModule", "Buffer")))
        return IRL_BYSTANDER;
    if (is_one_of(viewer, address, IRL_PATTERNS("Stmt", "Expr", "BaseExpr", "Binding")))
        return IRL_SUSPECT;
    return IRL_NO_OBJECT;
}

static const char script[] =
    "\"\"\"Runs one pass on the module that it was given when it failed.\"\"\"\n"
    "import importlib\n"
    "import pathlib\n"
    "\n"
    "import tvm\n"
    "\n"
    "prefix, _, name = \"%s\".rpartition(\".\")\n"
    "path = pathlib.Path(__file__).with_name(\"%s\")\n"
    "load = tvm.ir.load_json if path.suffix == \".json\" else tvm.script.from_source\n"
    "module = load(path.read_text())\n"
    "for package in (prefix, \"tirx\", \"s_tir\", \"tir\", \"relax\", \"relay\"):\n"
    "    try:\n"
    "        make = getattr(importlib.import_module(f\"tvm.{package}.transform\"), name)\n"
    "    except (ImportError, AttributeError):\n"
    "        continue\n"
    "    make()(module)\n"
    "    break\n"
    "else:\n"
    "    raise SystemExit(f\"TVM has no pass called {name}: import it here, and run it on "
    "`module`\")";

// The program itself, if it is one for such scripts.
static const char *interpreter_for(struct irl_session *session, const char *path)
{
    const char *program = irl_session_launch(session)->engine.program;
    IRL_EACH_FRAMEWORK(framework, irl_session_frameworks(session)) {
        const struct irl_interpreter *interpreter = framework->interpreter;
        if (interpreter && irl_ends_with(path, interpreter->script_suffix) &&
            !irl_matches(interpreter->program, irl_basename(program)))
            return interpreter->command;
    }
    return program;
}

static void rerun(struct irl_session *session, const struct irl_pass *pass, struct irl_rerun *into)
{
    struct irl_arena *arena = irl_hook_viewer(session)->arena;
    for (const char *c = pass->name->shown; *c; c++)
        if (!irl_is_word_char(*c) && *c != '.') {
            into->caveat = "the name of the pass is not that of a function of TVM's";
            return;
        }
    into->script = irl_arena_format(arena, script, pass->name->shown, irl_basename(into->input));
    IRL_PUSH(arena, &into->command, interpreter_for(session, into->script_path));
    IRL_PUSH(arena, &into->command, into->script_path);
    into->caveat = "it makes the pass with no arguments, in a PassContext with no options";
}

const struct irl_failure_reader irl_tvm_failures = {
    .ir = &irl_tvm_ir, .judge = judge, .function_name = irl_tvm_name_at_work, .rerun = rerun};
