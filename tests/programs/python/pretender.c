/* Gives a program the symbols of a CPython of version VERSION, and nothing behind them. */
#ifndef VERSION
#define VERSION 0
#endif

const unsigned long Py_Version = VERSION;
char _PyRuntime[4096] = "not a table"; // NOLINT(bugprone-reserved-identifier): Python's own
char PyCode_Type, PyEval_EvalCode;
