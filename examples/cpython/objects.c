// Evaluates Python expressions in Debian's libpython, and prints what Python says of each.
#include <Python.h>

// A dict's table is described only in a private header. A debug build of Python needs none of this.
#define Py_BUILD_CORE
#undef _PyGC_FINALIZED
#include <internal/pycore_dict.h>

int main(int argc, char **argv)
{
    Py_Initialize();
    PyObject *globals = PyDict_New();
    PyObject *results = PyList_New(0);
    for (int i = 1; i < argc; i++) {
        PyObject *result = PyRun_String(argv[i], Py_eval_input, globals, globals);
        if (!result) {
            PyErr_Print();
            return 1;
        }
        PyList_Append(results, result);
        puts(PyUnicode_AsUTF8(PyObject_Repr(result)));
    }
    return fflush(stdout); // STOP evaluated
}
