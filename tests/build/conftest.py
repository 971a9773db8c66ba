import pytest

import highlightbench as hb


@pytest.fixture(scope="session")
def stored():
    """Each shipped split's rows without their images."""
    splits = [("synthetic", "test"), ("synthetic", "validation"), ("counterfactual", "test")]
    return {key: hb.load_dataset(*key).remove_columns("image").to_list() for key in splits}
