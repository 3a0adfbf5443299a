// An extension for python_steps.py: C++ that Python calls, and that calls Python.
#include <Python.h>

static long twice(long number)
{
    return 2 * number; // STOP twice
}

static PyObject *apply(PyObject *, PyObject *callback)
{
    long number = twice(4);                                          // STOP apply
    PyObject *result = PyObject_CallFunction(callback, "l", number); // STOP call back
    return result;                                                   // STOP applied
} // STOP end of apply

extern "C" long by_ctypes(long number)
{
    return twice(number); // STOP by ctypes
}

#ifdef MANY_FUNCTIONS
template <int N> long filler()
{
    if constexpr (N > 0)
        return filler<N - 1>() + 1;
    return 0;
}
template long filler<400>();
#endif

static PyMethodDef methods[] = {{"apply", apply, METH_O, nullptr}, {}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "python_native", nullptr, -1, methods};

PyMODINIT_FUNC PyInit_python_native()
{
    return PyModule_Create(&module);
}
