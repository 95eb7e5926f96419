"""Choose, among a hand-in's definitions, the one that is judged for each of the exercise's functions."""

import re
from dataclasses import dataclass, field

from pyport.exercise.model import Absence, Exercise, Function
from pyport.handin.conventions import FLAT, OWN, Convention, conventions
from pyport.handin.definition import Contents, Definition
from pyport.handin.recognition import Candidates, candidates, plain
from pyport.judge import failures
from pyport.judge.examination import Examination, examine, uniform
from pyport.judge.search import Search
from pyport.result import Finding, Place
from pyport.sandbox.runner import Runner

_MOST_RIVALS = 3
_NOT_CODE = re.compile(r"\"\"\".*?\"\"\"|'''.*?'''|[#%][^\n]*", re.DOTALL)


@dataclass
class Chooser:
    exercise: Exercise
    contents: Contents
    runner: Runner
    draw: bool
    examinations: list[Examination] = field(default_factory=list)

    def examine_all(self) -> list[Examination]:
        for function in self.exercise.functions:
            free = [d for d in self.contents.definitions if all(d is not e.definition for e in self.examinations)]
            found = candidates(function, free, list(self.exercise.functions))
            if function.scored:
                self.examinations.append(self._choose(function, found))
                self._reconsider(self.examinations[-1])
            elif found.named:
                self.examinations.append(self._examine(function, found.named[0][0]))
        return self.examinations

    def _examine(self, function: Function, definition: Definition, only: Convention | None = None) -> Examination:
        search = Search(self.exercise, function, definition, self.contents, self.runner, only)
        earlier = next((e for e in self.examinations if e.recognised), None)
        return examine(search, _carried_over(earlier, function) if earlier else None, self.draw)

    def _choose(self, function: Function, found: Candidates) -> Examination:
        best = self._best_of(function, found.named[0]) if found.named else None
        # A loose name, such as cost_history, may belong to something else, and the function have another.
        if best is None or (not best.recognised and best.findings[0].code == "unknown-interface"):
            others = [group[0] for group in found.named[1:4]] + found.unnamed
            examined = (self._examine(function, definition) for definition in others)
            best = next((each for each in examined if each.recognised), best)
        if best is None or best.definition is None:
            return self._absent(function)
        names = {plain(function.name), plain(best.definition.name)}
        rivals = [
            d for d in found.rivals if d is not best.definition and (plain(d.name) in names or d in found.named[0])
        ]
        if rivals and all(finding.code != "rival-definitions" for finding in best.findings):
            listed = "; ".join(f"{rival.name} in {rival.place}" for rival in rivals[:5])
            message = f"{best.definition.name} in {best.definition.place} was judged. Also defined: {listed}."
            best.findings.append(Finding("rival-definitions", message, best.definition.place, note=True))
        return best

    def _best_of(self, function: Function, group: list[Definition]) -> Examination:
        """Of definitions with equal claims, the best counts, unless another is plainly wrong."""
        distinct = {"\n".join(definition.excerpt.lines): definition for definition in reversed(group)}.values()
        examined = [self._examine(function, d) for d in [d for d in group if d in distinct][:_MOST_RIVALS]]
        best = min(examined, key=lambda e: (not e.recognised, e.unchecked, e.blank, e.wrong, -e.statuses.count("pass")))
        for other in examined if "pass" in best.statuses and not best.wrong else ():
            assert best.definition
            assert other.definition
            if other.wrong and (other.recognised or plain(other.definition.name) == plain(function.name)):
                message = (
                    f"{best.definition.name} in {best.definition.place} is right, but {other.definition.name} in "
                    f"{other.definition.place} is not, and nothing shows which is meant. Check one file at a time."
                )
                doubt = Finding("rival-definitions", message, other.definition.place)
                return uniform(function, "unchecked", doubt, best.definition)
        return best

    def _reconsider(self, caller: Examination) -> None:
        """A helper that is right only for another table than its failing caller hands it is not right."""
        if not (caller.attempt and any(finding.code.endswith("-differs") for finding in caller.findings)):
            return
        for position, helper in enumerate(self.examinations):
            if helper.attempt and helper.definition and caller.calls(helper):
                theirs, own = _carried_over(caller, helper.function), helper.attempt.convention
                if theirs and own[0].layout not in (OWN, FLAT, theirs[0].layout):
                    self.examinations[position] = self._examine(helper.function, helper.definition, theirs)

    def _absent(self, function: Function) -> Examination:
        """No definition fits. That is the author's omission only if the job is not done in some other form."""
        for (file, cell), text in self.contents.texts.items():
            if imported := re.search(r"(?m)^[ \t]*(from|import) +pyport\b", text):
                place = Place(file, cell, text.count("\n", 0, imported.end()) + 1)
                return uniform(function, "unchecked", failures.imports_reference(place))
        name, signs = function.name, function.knowledge.signs
        code = _NOT_CODE.sub("", self.contents.text)
        named = re.search(rf"(?i)\b{'_?'.join(plain(name))}\b", code)
        if named and self.contents.left_beside:
            message = f"{name} is not defined in this file. If it is in another, check the folder that holds both."
            return uniform(function, "unchecked", Finding("missing-file", message))
        method = re.search(rf"(?im)^[ \t]+def +{'_?'.join(plain(name))}\b", code)
        if self.contents.problems or method or (signs and re.search(signs, code)):
            message = f"No function like {name} was found, but the work may be there as a class or a script."
            return uniform(function, "unchecked", Finding("unknown-interface", message))
        kind = "unfinished" if function.absence is Absence.UNFINISHED else "function-missing"
        return uniform(function, "missing", Finding(kind, f"There is no function like {name}."))


def _carried_over(examination: Examination, function: Function) -> Convention | None:
    """Authors tend to hold an argument of one name in one way."""
    if examination.attempt is None or not function.knowledge.layouts:
        return None
    forms = dict(zip(examination.function.parameters, examination.attempt.convention, strict=False))
    usual = conventions(function).usual[0]
    return tuple(forms.get(name, form) for name, form in zip(function.parameters, usual, strict=False))
