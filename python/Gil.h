// Calls without the GIL, from threads that Python may abandon.
//
// Python does not wait for daemon threads when it exits. One that is still in
// native code would see LLVM's and the drivers' static objects being destroyed.
// One that asks for the GIL is ended by `pthread_exit`, which unwinds its stack
// and aborts the process at the first `noexcept` frame.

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

/// Rises only under the GIL, and so no more once Python has shut down.
inline std::atomic<int64_t> callsInFlight = 0;

/// Runs `call`, which uses Python's C API and throws nothing. If Python ends
/// the thread in there, it sleeps until the process is gone, as it does by
/// itself from Python 3.14 on.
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
  // A lock could be left held by a fork, so this polls.
  auto wait = [] {
    while (callsInFlight > 0)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  };
  // Python has room for only 32 such functions.
  if (Py_AtExit(wait) != 0)
    std::atexit(wait);
  // A forked child has none of the threads that made the calls.
  pthread_atfork(nullptr, nullptr, [] { callsInFlight = 0; });
}

} // namespace gil

#endif // POOL_PYTHON_GIL_H
