#!/usr/bin/env bash
# Installs the last commit as a wheel and from its git URL, each in a new virtual environment,
# and runs the README's Python example there. It builds twice, so CI leaves it out.
set -euo pipefail
source "$(dirname "$0")/environment.sh"

checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
git clone --quiet "$checkout" source
sed -n '/^```python/,/^```$/{/^```/!p}' source/README.md >example.py
cp source/examples/stem.mlir .
for name in from-wheel from-git; do
  /usr/bin/python3 -m venv $name
done
from-wheel/bin/pip wheel --quiet --no-deps --wheel-dir wheels ./source
from-wheel/bin/pip install --quiet wheels/*.whl
from-git/bin/pip install --quiet "git+file://$scratch/source"
rm -rf source

for name in from-wheel from-git; do
  # No library may come from the checkout.
  LD_DEBUG=files $name/bin/python example.py 2>loaded.txt || { tail loaded.txt; exit 1; }
  if grep -F "$checkout" loaded.txt; then exit 1; fi
  $name/bin/pool-run stem.mlir --check
done
du -h wheels/*.whl
