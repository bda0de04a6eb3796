import pytest


@pytest.fixture(scope="module", autouse=True)
def small_forest():
    """The gate's trees are most of what a toy `moe` costs to fit, save and load."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("locators.moe.gate._TREES", 5)
        yield
