// Living with Python's interpreter lock and signals while C++ waits.
#pragma once

#include <unistd.h>

#include <csignal>

#include <pybind11/pybind11.h>

namespace passgym::python {

// Like pybind11's gil_scoped_release, but safe in a daemon thread at exit.
class GilReleased {
 public:
  GilReleased() : thread_(PyEval_SaveThread()) {}
  GilReleased(const GilReleased&) = delete;
  GilReleased& operator=(const GilReleased&) = delete;
  ~GilReleased() {
    try {
      PyEval_RestoreThread(thread_);
    } catch (...) {
      // Python is exiting and unwinds this thread, which would abort in a destructor.
      while (true) pause();
    }
  }

 private:
  PyThreadState* thread_;
};

// Python handles signals only there.
inline bool IsMainThread() { return gettid() == getpid(); }

// For use while none of our locks is held.
inline void RunSignalHandlers() {
  if (!IsMainThread()) return;
  const pybind11::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) throw pybind11::error_already_set();
}

// Raises KeyboardInterrupt on Ctrl-C. Users' own handlers wait until the call has returned, since
// they may well use the environment, to save a checkpoint for one.
inline void RaiseOnCtrlC() {
  if (!IsMainThread()) return;
  const pybind11::gil_scoped_acquire gil;
  if (PyOS_InterruptOccurred() == 0) return;
  const pybind11::module_ signals = pybind11::module_::import("_signal");
  if (signals.attr("getsignal")(SIGINT).is(signals.attr("default_int_handler"))) {
    PyErr_SetNone(PyExc_KeyboardInterrupt);
    throw pybind11::error_already_set();
  }
  PyErr_SetInterrupt();
}

}  // namespace passgym::python
