"""Damages the manifests of random GPU bundles. Each must still run, or fail with a message."""

import json
import os
import random
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import mlir_pool as mp
from differential import as_tuple
from gpu_devices import LIBRARY, pool_compile, use_software_drivers
from isolation import as_comment, isolate, make_parser, run_all
from pool_vulkan import Array, Bundle, Device, VulkanError
from pooling_cases import random_case

VALUES = [0, 1, -1, 3, 64, 2**31, 2**62, -(2**63), 2**64, 0.5, "", "v0", "{}", None, True, [], {}]
#: The number of damaged manifests that are tried for each bundle.
VARIANTS = 20


def find_places(node):
    for key in range(len(node)) if isinstance(node, list) else list(node):
        yield node, key
        if isinstance(node[key], list | dict):
            yield from find_places(node[key])


def damage(draw, text):
    manifest = json.loads(text)
    places = list(find_places(manifest))
    (node, key), (other, other_key) = draw.choice(places), draw.choice(places)
    kind = draw.random()
    if kind < 0.25:
        del node[key]
    else:
        node[key] = draw.choice(VALUES) if kind < 0.8 else json.loads(json.dumps(other[other_key]))
    return json.dumps(manifest)


def run_variants(seed, case):
    draw, device = random.Random(seed), Device(LIBRARY, "llvmpipe")
    arguments = case.arguments(seed)
    results = as_tuple(mp.compile(case.source(), "reference").f(*arguments))
    with tempfile.TemporaryDirectory() as name:
        path = Path(name, "manifest.json")
        pool_compile(case.source(), name)
        text = path.read_text()
        function = json.loads(text)["functions"][0]
        values = [
            np.asarray(value, mp._arrays.DTYPES[parameter["element"]])
            for value, parameter in zip(arguments, function["arguments"], strict=True)
        ]
        lists = [
            [
                Array(p["element"], x.shape, x.ctypes.data)
                for x, p in zip(arrays, function[role], strict=True)
            ]
            for role, arrays in (("arguments", values), ("results", results))
        ]
        Bundle(device, path.parent).run("f", *lists)
        for _ in range(VARIANTS):
            path.write_text(damage(draw, text))
            try:
                Bundle(device, path.parent).run("f", *lists)
            except VulkanError as error:
                if not str(error):
                    raise


def run_trial(seed):
    case = random_case(seed, element="f32", op=["max_pool", "avg_pool", "max_unpool"][seed % 3])
    kind, description = isolate(partial(run_variants, seed, case))
    return kind, description and as_comment(description) + case.source()


if __name__ == "__main__":
    use_software_drivers()
    # Test the runtime as users run it: without the validation layers, which would stop a bad Vulkan
    # call before it reaches the driver.
    del os.environ["POOL_VULKAN_VALIDATE"]
    run_all(make_parser(__doc__).parse_args(), run_trial)
