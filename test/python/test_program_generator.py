"""The generator of whole programs notices a wrong result, and makes it small."""

import re
from dataclasses import replace

import numpy as np
import pytest

from whole_programs.shrink import shrink
from whole_programs.trials import WrongResult, compare, draw_trial


def fails_with_a_planted_fault(trial):
    """As if the compiler took the minimum in place of the maximum, in one kind of op."""
    source = trial.program.source.replace("pooling_nwc_max ", "pooling_nwc_min ")
    if source == trial.program.source:
        return False
    try:
        replace(trial, program=replace(trial.program, source=source)).check()
    except WrongResult:
        return True
    return False


def count_ops(trial):
    return len(re.findall(r"(?:linalg|pool|scf|tosa)\.(?!yield|shape)\w+", trial.program.source))


def test_a_planted_fault_is_found_and_shrunk():
    trials = (draw_trial(seed, "jit") for seed in range(300))
    large = next(x for x in trials if count_ops(x) >= 8 and fails_with_a_planted_fault(x))
    small = shrink(large, "jit", fails_with_a_planted_fault, seconds=np.inf)
    print(large.program.source, small.program.source)
    assert fails_with_a_planted_fault(small)
    assert count_ops(small) <= 2
    assert max(buffer.size for buffer in small.program.buffers) <= 8
    small.check()


def test_a_changed_tensor_argument_is_a_wrong_result():
    programs = (draw_trial(seed, "jit").program for seed in range(20))
    program = next(x for x in programs if x.results)
    results = [result.expected for result in program.results]
    compare(program, results, program.buffers)
    with pytest.raises(WrongResult, match="buffer 0 after the call"):
        compare(program, results, [program.buffers[0] + 1, *program.buffers[1:]])
