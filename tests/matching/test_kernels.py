import os
import platform
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.matching import reference

seeded = settings(max_examples=15, deadline=None, derandomize=True, database=None)
generators = st.integers(0, 2**32).map(np.random.default_rng)
shapes = st.tuples(st.integers(14, 36), st.integers(14, 50))
shifts = st.integers(-40, 40)

PROCESSORS = {"generic": {"NUMBA_CPU_NAME": "generic"}}
if platform.machine() == "x86_64":
    PROCESSORS["avx2"] = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma"}


@seeded
@given(generators, shapes, shapes, shifts, shifts)
def test_elastic_matching_agrees_with_numpy(rng, probe_shape, reference_shape, down, right):
    reference.check_match(rng, probe_shape, reference_shape, down, right)


@seeded
@given(generators, st.integers(2, 200), st.integers(0, 40))
def test_projection_and_search_agree_with_numpy(rng, selected, samples):
    reference.check_search(rng, selected, samples)


@pytest.mark.slow
@pytest.mark.parametrize("processor", PROCESSORS)
def test_the_kernels_agree_with_numpy_without_avx512(processor, tmp_path):
    environment = os.environ | PROCESSORS[processor] | {"NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, reference.__file__], env=environment, check=True)


@pytest.mark.slow
def test_a_kernel_never_runs_the_old_code_of_what_it_imports(tmp_path):
    header = "from knuckleid.recognition.kernels import kernel\n"
    (package := tmp_path / "sums").mkdir()
    (package / "outer.py").write_text(
        f"{header}from sums.inner import HUNDREDS, inner\n"
        "@kernel\ndef outer():\n    return HUNDREDS + inner()\n"
    )
    words = [sys.executable, "-B", "-c", "from sums.outer import outer; print(outer())"]
    for hundreds, ones in [(100, 1), (100, 2), (300, 2)]:
        source = f"{header}HUNDREDS = {hundreds}\n@kernel\ndef inner():\n    return {ones}\n"
        (package / "inner.py").write_text(source)
        assert int(subprocess.check_output(words, cwd=tmp_path)) == hundreds + ones
    assert list(package.rglob("*.nbi"))
