from auditor.schemes.common.freedom import FREEDOM
from benchmarks.schemes import fit_freedom


def test_the_weights_are_those_that_the_fit_gives():
    assert fit_freedom.freedom().tolist() == FREEDOM.tolist()
