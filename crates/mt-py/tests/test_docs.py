import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


@pytest.mark.filterwarnings("ignore::fdrkit.FdrWarning")
@pytest.mark.parametrize("page", ["docs/python.md", "crates/mt-py/README.md"])
def test_the_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples" / "data", tmp_path / "examples" / "data")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)), names)
    assert names["result"].rejected().sum() > 0
