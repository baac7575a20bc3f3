// Python with the sanitizers' runtime linked in, so that it can load a sanitized extension.
// LD_PRELOAD would do that too, but would reach every compiler that the tests start.
#include <Python.h>

// Python keeps memory at its exit by design.
// NOLINTNEXTLINE(clang-diagnostic-reserved-identifier)
extern "C" [[gnu::visibility("default")]] const char* __asan_default_options() {
  return "detect_leaks=0";
}

int main(int argc, char** argv) { return Py_BytesMain(argc, argv); }
