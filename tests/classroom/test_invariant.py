"""Over generated downloads: each file ends with its own student or with nobody, and no two people become one."""

import os
import random
import unicodedata

import pytest
from classes import PACKINGS, download, roster

import pyport

NAMES = [
    *("example", "Example", "ex ample", "ex-ample", "o'example", "ex.ample", "example 2", "例子", "Пример"),
    *(unicodedata.normalize(form, "exémple") for form in ("NFC", "NFD")),
    *(os.fsdecode(name.encode(code)) for name, code in (("例甲", "gbk"), ("例乙", "gbk"), ("exè", "latin-1"))),
]
FILES = ["ex1.py", "work.ipynb", "2026_ex1.py", "hw_1_2_final.py", "a - b.py", "report.pdf", "pyvenv.cfg"]


def file_names(system, chance, name, number, attachments):
    """How one student's files are named in the download."""
    files, late = chance.sample(FILES, chance.randint(1, 2)), "LATE_" * (chance.random() < 0.2)
    dotted, joint = "." * (chance.random() < 0.2) + name, chance.random() < 0.5
    patterns = {
        "canvas": f"{name.lower().replace(' ', '')}_{late}{number}_{{attachment}}_{{file}}",
        "canvas groups": f"owls_{number % 100}_{late}{number}_{{attachment}}_{{file}}",
        "canvas anonymous": f"{late}anon_x{number}_{{attachment}}_{{file}}",
        "moodle": f"{dotted}_{number}_assignsubmission_file{'/' if joint else '_'}{{file}}",
        "blackboard": f"Week_2_u{number}_attempt_2026-10-01-09-00-00_{{file}}",
        "brightspace": f"{number}-80551 - {dotted} - Mar 9, 2026 905 AM{'/' if joint else ' - '}{{file}}",
        "gradescope": f"submission_{number}/{{file}}",
        "folder": f"{name}/{{file}}",
        "by hand": f"{chance.choice(['hw', 'ml'])}_1_{20231000 + number % 28}_{name}.py",
    }
    return sorted({patterns[system].format(attachment=next(attachments), file=file) for file in files})


@pytest.mark.parametrize(
    "system",
    [
        *("canvas", "canvas groups", "canvas anonymous", "moodle", "blackboard", "brightspace", "gradescope"),
        *("folder", "by hand"),
    ],
)
def test_every_file_has_one_owner(tmp_path, system):
    stopped = 0
    for seed in range(100):
        chance, attachments = random.Random(f"{system} {seed}"), iter(range(50_001, 60_000))
        size = chance.randint(2, 7)
        names = chance.sample(NAMES, size) if system in ("folder", "by hand") else chance.choices(NAMES, k=size)
        # Each file says whose it is and which, so the check needs to know nothing of names.
        files, expected = {}, []
        for name, number in zip(names, chance.sample(range(1001, 1099), size), strict=True):
            own = file_names(system, chance, name, number, attachments)
            texts = [f"def part{k}(): return {number}" for k in range(len(own))]
            files |= dict(zip(own, texts, strict=True))
            expected.append(texts)
        unowned = chance.sample(["README.txt", "grades.csv", ".hidden.py"], chance.randint(0, 2))
        source = download(tmp_path / str(seed), files | dict.fromkeys(unowned, ""), chance.choice(list(PACKINGS)))
        try:
            students, strays = roster(source)
        except pyport.PyportError as error:
            assert "two ways" in str(error), (seed, list(files))  # noqa: PT017
            stopped += 1
            students, strays = roster(source, {"by hand": "folder"}.get(system, system.replace(" ", "-")))
        assert sorted(sorted(own.values()) for _, _, own in students) == sorted(expected), (seed, list(files))
        assert sorted(stray.rpartition("/")[2] for stray in strays) == sorted(unowned), seed
        assert len({(name, id_) for name, id_, _ in students}) == size, seed
    assert system == "by hand" or stopped <= (5 if system.startswith("canvas") else 0)
