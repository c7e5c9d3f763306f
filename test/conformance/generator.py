"""Lists and writes TOSA's conformance tests, with the generator of `tosa-tools`.

Its command line can only write all tests at once, which takes gigabytes. So this drives its
classes, and writes one test at a time.
"""

import json
from dataclasses import dataclass
from pathlib import Path

from tosa_tools.conformance import model_files, tosa_cts_versions
from tosa_tools.generator import tosa_test_gen, tosa_utils, tosa_verif_build_tests

#: The generator's options for each family of tests. TOSA's own selection uses the same ones.
FAMILIES = {
    "plain": [],
    "oversize": ["--oversize", "--no-special-tests", "--fp-values-range=-max,max"],
    "level-8k": ["--level-8k-sizes", "--no-special-tests", "--tensor-dim-range=3,10"],
}


@dataclass(frozen=True)
class Test:
    generator: tosa_test_gen.TosaTestGen
    arguments: object
    family: str

    @property
    def name(self):
        return self.arguments.name()

    @property
    def op(self):
        return self.arguments.opName

    @property
    def error(self):
        """The kind of ERROR_IF that the test breaks, or None if it is a positive test."""
        return self.arguments.errorName

    @property
    def element(self):
        return tosa_utils.dtypeStr(self.arguments.dtypeList[0])

    @property
    def is_special(self):
        """Whether it has extreme values such as NaN, or zero points that are arguments."""
        return tosa_utils.isSpecialTest(self.arguments.argsDict["td_type"])

    def write(self, root):
        """Writes the test under `root`, and returns its folder and its description."""
        self.generator.basePath = root
        if not self.generator.serializeTest(self.arguments):
            raise RuntimeError("the generator cannot write this test")
        folder = Path(root, self.op, self.name)
        return folder, json.loads((folder / "desc.json").read_bytes())


def list_tests(ops, family, kind, seed):
    """All tests of a family. `kind` is "positive" or "negative"."""
    options = tosa_verif_build_tests.parseArgs([f"--seed={seed}", *FAMILIES[family]])
    options.generate_lib_path = model_files.find_tosa_file(
        model_files.TosaFileType.GENERATE_LIBRARY, None, False
    )
    version = tosa_cts_versions.get_matching_schema_version("1.1", None).version
    generator = tosa_test_gen.TosaTestGen(options, version)
    return [
        Test(generator, arguments, family)
        for op in ops
        for arguments in generator.genOpTestList(op, None, None, None, testType=kind)
    ]
