// Releases the GIL around native calls, in a way that is safe when Python
// exits.
//
// Python does not wait for daemon threads when it exits. A thread that is still
// in native code would see LLVM's and the drivers' static objects being
// destroyed. A thread that asks for the GIL is ended by `pthread_exit`, which
// unwinds its stack and aborts the process at the first `noexcept` frame.

#ifndef POOL_PYTHON_GIL_H
#define POOL_PYTHON_GIL_H

#include <Python.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <pthread.h>
#include <thread>
#include <unistd.h>

namespace gil {

/// The number of calls that are running without the GIL. It is incremented only
/// while the GIL is held, so it cannot rise once Python has shut down.
inline std::atomic<int64_t> callsInFlight = 0;

/// Runs `call`, which uses Python's C API and throws nothing. If Python tries
/// to end the thread during the call, the thread sleeps until the process is
/// gone instead. From version 3.14 on, Python does the same by itself.
template <typename Call>
auto callPython(Call call) try {
  return call();
} catch (...) {
  while (true)
    pause();
}

/// Runs `call`, which throws nothing, without the GIL.
template <typename Call>
auto callWithout(const Call &call) {
  ++callsInFlight;
  PyThreadState *state = PyEval_SaveThread();
  auto result = call();
  --callsInFlight;
  callPython([&] { PyEval_RestoreThread(state); });
  return result;
}

/// Makes the process wait for calls of `callWithout`, after Python has shut
/// down and before static objects are destroyed.
inline void waitForCallsAtExit() {
  // This polls, since a fork could leave the lock of a condition variable held.
  auto wait = [] {
    while (callsInFlight > 0)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  };
  // `Py_AtExit` fails once 32 functions are registered.
  if (Py_AtExit(wait) != 0)
    std::atexit(wait);
  // A forked child has none of the threads that made the calls.
  pthread_atfork(nullptr, nullptr, [] { callsInFlight = 0; });
}

} // namespace gil

#endif // POOL_PYTHON_GIL_H
