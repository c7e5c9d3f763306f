#!/usr/bin/env bash
# Builds the wheel that stands alone into build/wheel. It takes any Python from 3.12 on.
set -euo pipefail
source "$(dirname "$0")/environment.sh"

utils/build.sh
# Python's stable ABI needs a newer Python than Debian 12 has.
tools=$PWD/.cache/wheel-tools
python utils/install_peers.py "$tools" --only "python 3.12.*" pip
"$tools/bin/python" -m pip install --quiet --root-user-action=ignore auditwheel==6.8.2 patchelf==0.19.3.0

# The wheel holds code of these packages, so it carries their notices.
rm -rf build/wheel
mkdir -p build/wheel/notices
for package in "llvm-$llvm_version-dev" libtbb12 libspirv-cross-c-shared0 libzstd1 libvulkan-dev \
  nlohmann-json3-dev; do
  cp "/usr/share/doc/$package/copyright" "build/wheel/notices/$package.txt"
done
cp .venv/lib/python3*/site-packages/nanobind-*.dist-info/licenses/LICENSE build/wheel/notices/nanobind.txt

with_huge_pages "$tools/bin/python" -m pip wheel --quiet --no-deps --wheel-dir build/wheel/plain . \
  -C build-dir=build/standalone -C "cmake.define.POOL_NOTICES=$PWD/build/wheel/notices"
PATH=$tools/bin:$PATH auditwheel repair --wheel-dir build/wheel build/wheel/plain/*.whl
rm -rf build/wheel/{plain,notices}
du -h build/wheel/*.whl
