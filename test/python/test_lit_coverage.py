"""Each pass and each pipeline has a lit file that is named after it, and that runs it."""

import re

from pool_opt import ROOT, pool_opt


def test_every_pass_has_a_file_of_its_own():
    flags = re.findall(
        r"^ +--(pool-[\w-]+|[\w-]+-to-pool) ", pool_opt("", "--help-hidden").stdout, re.M
    )
    assert {"linalg-to-pool", "pool-bufferize", "pool-lower-to-cpu"} <= set(flags)

    def is_run_by(flag, file):
        commands = re.findall(r"RUN: .*", file.read_text())
        return any(re.search(rf"[ (,-]{flag}(?![\w-])", command) for command in commands)

    files = {flag: (ROOT / "test").rglob(f"{flag}.mlir") for flag in flags}
    assert [flag for flag in flags if not any(is_run_by(flag, x) for x in files[flag])] == []
