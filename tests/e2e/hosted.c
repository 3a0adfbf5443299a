#include "hosted.h"

static const char system_python[] = "/usr/bin/python3";

const char *any_python(void)
{
    const char *python = getenv("IRLENS_TEST_PYTHON");
    return python ? python : system_python;
}

const char *python_with_tvm(void)
{
    setenv("PYTHONPATH", tvm_wheel_path(), 1);
    return system_python;
}

struct dap *open_core_of_script(const char *script, const char **printed)
{
    const char *dir = temp_dir();
    shell(dir,
          "PYTHONUTF8=1 '%s' -nx -batch -ex 'set breakpoint pending on' -ex 'break getppid' "
          "-ex 'run %s >printed' -ex 'gcore core' '%s'",
          gdb_path(), source_path(script), any_python());
    *printed = read_file(FORMAT("%s/printed", dir));
    struct dap *dap = dap_open();
    dap_attach(dap, NULL, NULL, "{'coreFile': '%s/core'}", dir);
    dap_configured(dap);
    dap_stopped(dap);
    return dap;
}

const cJSON *break_in(struct dap *dap, const char *function)
{
    return json_at(
        dap_ask(dap, "setFunctionBreakpoints", "{'breakpoints': [{'name': '%s'}]}", function),
        "breakpoints.0");
}

const char *python_backtrace(struct dap *dap)
{
    const char *text = "";
    IRL_JSON_EACH(frame, dap_frames(dap))
        if (irl_ends_with(json_string_at(frame, "source.path"), ".py"))
            text = FORMAT("%s%s%s:%d", text, *text ? " < " : "", json_string_at(frame, "name"),
                          json_int_at(frame, "line"));
    return text;
}
