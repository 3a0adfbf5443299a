// Which code is Python's own, a package's or a binding library's, and not the user's.
#include "stops.h"

#include <glob.h>
#include <unistd.h>

// pip leaves a NAME.dist-info beside each package, also where --target has put it. A script that
// merely lies beside those is the user's.
static bool is_in_installed_package(const char *path)
{
    for (const char *end = strchr(path + 1, '/'); end && strchr(end + 1, '/');
         end = strchr(end + 1, '/')) {
        int length = (int)(strchr(end + 1, '/') - path);
        IRL_AUTO_FREE char *mark = irl_format("%.*s/__init__.py", length, path);
        if (access(mark, F_OK) != 0)
            continue;
        IRL_AUTO_FREE char *records = irl_format("%.*s/*.dist-info", (int)(end - path), path);
        glob_t found;
        bool is_installed = glob(records, GLOB_NOSORT, NULL, &found) == 0;
        globfree(&found);
        return is_installed;
    }
    return false;
}

// Code that came from no file, the standard library, and installed packages.
static bool owns_script(const char *path)
{
    return *path == '<' || irl_matches("*/lib/python3*", path) ||
           irl_matches("*/lib64/python3*", path) || (*path && is_in_installed_package(path));
}

const struct irl_skips irl_python_skips = {
    .dispatch = IRL_PATTERNS("pybind11::*", "nanobind::*", "__Pyx*", "__pyx_pw_*", "__pyx_tp_*"),
    .gateways = IRL_PATTERNS("_ZN8nanobind6detailL*nb_func_vectorcall*", "ffi_call"),
    .libraries = IRL_PATTERNS("*/libpython*", "*/bin/python*", "*/lib-dynload/*", "*/libffi.so*"),
    .sources = IRL_PATTERNS("*/include/python3*", "*/include/pybind11/*", "*/include/nanobind/*"),
    .scripts = IRL_PATTERNS("<frozen *"),
    .owns_script = owns_script,
};
