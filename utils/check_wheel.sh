#!/usr/bin/env bash
# Tries the package as its users get it: the wheel in a minimal Debian 13 without LLVM, and then the
# last commit from its git URL. It needs administrator rights and builds twice, so CI leaves it out.
set -euo pipefail
source "$(dirname "$0")/environment.sh"

checkout=$PWD
utils/build_wheel.sh
wheel=$(echo build/wheel/*-cp312-abi3-manylinux*.whl)
(($(stat -c %s "$wheel") < 60 << 20)) || { echo "$wheel has 60 MiB or more" >&2; exit 1; }

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
root=$scratch/root
install_system_packages debian-archive-keyring debootstrap
debootstrap --variant=minbase --include=ca-certificates,gcc,libc6-dev,python3-venv trixie "$root" >/dev/null
for file in /etc/hosts /etc/resolv.conf /etc/ssl/certs/ca-certificates.crt; do
  cp --remove-destination "$file" "$root$file"
done
cp "$wheel" examples/{stem.mlir,run_stem.c} "$root"
sed -n '/^```python/,/^```$/{/^```/!p}' README.md >"$root/example.py"
chroot "$root" env --unset=POOL_CACHE_DIR HOME=/root PATH=/venv/bin:/usr/bin bash -euxc '
  python3 -m venv venv
  pip install --quiet ./*.whl
  python example.py
  ls ~/.cache/mlir-pool/*/*.kernel
  pool-opt stem.mlir --pool-lower-to-cpu | grep -c llvm.func
  pool-compile stem.mlir --target cpu -o stem
  gcc -Istem run_stem.c stem/stem.o -o stem/run
  stem/run
  pool-run stem.mlir --check'
if nm --dynamic --defined-only --demangle "$root"/venv/lib/*/site-packages/mlir_pool/*.so |
  grep -E 'llvm::|mlir::|LLVM'; then
  echo "The wheel exports those symbols." >&2
  exit 1
fi

# The GPU benchmark and the random tests take the package and its tools from the wheel too.
.cache/wheel-tools/bin/python -m venv "$scratch/from-wheel"
"$scratch/from-wheel/bin/pip" install --quiet "$wheel"
"$scratch/from-wheel/bin/python" benchmarks/pack_gpu.py "$scratch/gpu" --only vgg --random 5
POOL_FUZZ_PYTHON=$scratch/from-wheel/bin/python utils/fuzz.sh programs --count 10

cd "$scratch"
/usr/bin/python3 -m venv from-git
from-git/bin/pip install --quiet "git+file://$checkout"
# No library may come from the checkout.
LD_DEBUG=files from-git/bin/python "$root/example.py" 2>loaded.txt || { tail loaded.txt; exit 1; }
if grep -F -e "$checkout" -e libLLVM loaded.txt; then exit 1; fi
from-git/bin/pool-run "$root/stem.mlir" --check
echo "Both ways of installing work."
