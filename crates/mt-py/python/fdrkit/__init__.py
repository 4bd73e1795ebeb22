"""Multiple hypothesis testing: FDR control with side information, pi0 and adjusted p-values.

Every function takes lists, NumPy arrays, and pandas or polars columns. A missing p-value is not
tested and gets a missing answer. If the p-values are a pandas Series, answers carry its index.
Bad input raises ValueError, and what limits trust in a result is an FdrWarning.
"""

from ._adapt import AdaptResult, Session, adapt, adapt_z
from ._classical import Diagnosis, adjust, diagnose, isotonic, lfdr
from ._native import VERSION, View
from ._pi0 import BumResult, Estimate, Pi0Result, bum, pi0
from ._results import FdrWarning
from ._structured import BonusResult, StarResult, bonus, star

__version__ = VERSION
__all__ = [
    "AdaptResult",
    "BonusResult",
    "BumResult",
    "Diagnosis",
    "Estimate",
    "FdrWarning",
    "Pi0Result",
    "Session",
    "StarResult",
    "View",
    "adapt",
    "adapt_z",
    "adjust",
    "bonus",
    "bum",
    "diagnose",
    "isotonic",
    "lfdr",
    "pi0",
    "star",
]
