from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm


@pytest.fixture(scope="session")
def bottomly_path():
    return Path(__file__).parents[3] / "examples" / "data" / "bottomly.csv"


@pytest.fixture
def bottomly(bottomly_path):
    return pd.read_csv(bottomly_path)


@pytest.fixture
def study():
    """P-values, a covariate, and the truth: signal only where the covariate is high."""
    random = np.random.default_rng(0)
    x = random.uniform(size=3000)
    signal = random.uniform(size=3000) < np.where(x > 0.75, 0.6, 0.0)
    return norm.sf(random.normal(size=3000) + 2.3 * signal), x, signal
