"""Each case in functions/cases.json: the verdict of `compare` on one function."""

import json
from pathlib import Path

import pytest

from pyport.cli import main

FOLDER = Path(__file__).parent / "functions"


@pytest.mark.parametrize("case", json.loads((FOLDER / "cases.json").read_bytes()), ids=lambda case: case["folder"])
def test_verdict(case, monkeypatch, capsys):
    monkeypatch.chdir(FOLDER / case["folder"])
    main([*case["args"], "--json"])
    result = json.loads(capsys.readouterr().out)
    codes = {finding["code"] for finding in result["findings"]}
    assert result["verdict"] in case["verdict"], result["findings"]
    assert not codes & {"internal-error", *case.get("not_codes", ())}
