#!/usr/bin/env bash
# After utils/test.sh has set things up:
#   utils/sanitize.sh             all tests, under AddressSanitizer and UndefinedBehaviorSanitizer
#   utils/sanitize.sh COMMAND...  that instead, such as: utils/fuzz.sh mutate
#   utils/sanitize.sh threads     the runtimes, under ThreadSanitizer
set -euo pipefail
source "$(dirname "$0")/environment.sh"

[[ -n ${LLVM_PREFIX:-} ]] || install_system_packages "libclang-rt-$llvm_version-dev"

# The sanitizer would take all that an uninstrumented oneTBB hands between threads for races.
build_tbb() {
  local folder=$1 apt=(apt-get -qq -o "Dir::Etc::SourceList=$1/sources.list"
    -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$1/lists" -o APT::Sandbox::User=root)
  install_system_packages dpkg-dev
  rm -rf "$folder" && mkdir -p "$folder/lists"
  # shellcheck disable=SC2016
  apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Origin: Debian' |
    sort -u >"$folder/sources.list"
  (cd "$folder" && "${apt[@]}" update && "${apt[@]}" source onetbb)
  cmake -S "$folder"/onetbb-*/ -B "$folder/build" -G Ninja -DCMAKE_CXX_COMPILER=clang++ \
    -DCMAKE_C_COMPILER=clang -DCMAKE_INSTALL_PREFIX="$folder" -DCMAKE_POLICY_VERSION_MINIMUM=3.5 \
    -DTBB_SANITIZE=thread -DTBB_TEST=OFF -DTBB_STRICT=OFF -DTBBMALLOC_BUILD=OFF \
    -DTBB_ENABLE_IPO=OFF -DCMAKE_SHARED_LINKER_FLAGS=-Wl,--undefined-version\ -fuse-ld=lld
  ninja -C "$folder/build" install
}

if [[ ${1:-} == threads ]]; then
  build=$PWD/build-sanitize-threads
  [[ -f $build/tbb/lib/libtbb.so ]] || build_tbb "$build/tbb"
  cmake --preset sanitize-threads -DMLIR_DIR="$llvm_prefix/lib/cmake/mlir" \
    -DTBB_DIR="$build/tbb/lib/cmake/TBB"
  ninja -C "$build" pool-threads-test
  pool-compile examples/stem.mlir --target spirv -o "$build/stem"
  export LD_LIBRARY_PATH=$build/tbb/lib TSAN_OPTIONS=ignore_noninstrumented_modules=1
  exec "$build/bin/pool-threads-test" "$build/stem"
fi

[[ -f build-sanitize/build.ninja ]] ||
  cmake --preset sanitize -DMLIR_DIR="$llvm_prefix/lib/cmake/mlir"
ninja -C build-sanitize

# MLIR's own code would not undo the poisoning that its inline code does. Python frees too little
# for a check of leaks. The C++ library must be there when the runtime looks for its `throw`.
export ASAN_OPTIONS=allow_user_poisoning=0:detect_leaks=0:allocator_may_return_null=1
export UBSAN_OPTIONS=print_stacktrace=1
LD_PRELOAD="$(clang -print-file-name="libclang_rt.asan-$(uname -m).so") libstdc++.so.6"
export LD_PRELOAD PYTHONPATH=$PWD/build-sanitize/python
(($# == 0)) || exec "$@"
lit --succinct --verbose --no-progress-bar build-sanitize/test
pytest --numprocesses=auto test/python
.peers/bin/python -m pytest test/oracle
utils/fuzz.sh programs --count 200 --target passes
