"""Parts a prompt into the question, its remarks on conventions, and the keys that it asks for."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from ...errors import InputError

MAX_QUESTION_CHARACTERS = 4000

_TEMPLATE = re.compile(r"\{[^{}]*\}")
_KEY = re.compile(r"""[{,]\s*["'“]?(\w[\w -]{0,40})["'”]?\s*:\s*([^,}]*)""")
_LEAD_IN = re.compile(
    r"(?:\b(?:please|reply|respond|answer|return|output|use|format|it|the|like|this|with|as|in|only|json)\b[\s:,`]*)+\Z",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[.?!])(?= +[A-Z])|(?=\n)")
_LABEL_COLUMNS = re.compile(
    r"\bfirst (\d) columns (?:hold|are|contain) (?:the )?(?:row )?labels\b", re.IGNORECASE
)
_ITSELF = re.compile(
    r"^(?:search the whole table, and )?include that cell itself|(?<=[.?] )include that cell itself",
    re.IGNORECASE | re.MULTILINE,
)
# Sentences that define a term or say how to write the answer. Their words are no evidence of the operation.
_REMARKS = (
    r"^(?:an?|the) (?:\w+ ){1,2}(?:is|means|counts as) (?:an?|any) .*\b(?:background|fill|shading)\b",
    r"^(?:an? )?(?:bold|highlight|underline|colou?red text) (?:is|means) any\b",
    r"^an? \w+ (?:\w+ ){1,3}if\b",
    r"^the difference (?:is|means)\b",
    r"^(?:an?|the) (?:header )?arrows? .*\b(?:shows?|says?|tells?|indicates?|means?)\b.*\bbetter\b",
    r"\bjoin(?:ed|ing)?\b.*(?:/|\bslash|\blevels?\b)|\blevels?\b.*(?:/|\bslash|\bjoin)",
    r"^(?:use|give|put|write|answer|return|say) (?:null|an empty list|\[\])",
    r"^(?:ignore|drop|omit|leave out) .*±|^(?:give|list) .*\b(?:even if|duplicates|repeats)\b",
    r"^compare the \w+ as (?:printed|written|shown)\b",
    r"^any (?:text|type)\b.* counts as\b|\brules are not underlines\b",
    r"^the caption says\b|^a row that is named may be\b",
    r"^the data cells have \w+ different\b|^there may be one\b|^compare cells only within a column",
    _LABEL_COLUMNS.pattern,
    _ITSELF.pattern,
)
_REMARK = re.compile("|".join(_REMARKS), re.IGNORECASE)


@dataclass(frozen=True)
class Prompt:
    question: str
    # Each key that it asks for, with the placeholder that it shows.
    keys: Mapping[str, str] = field(default_factory=dict)
    # How many columns hold row labels, if the prompt says so.
    label_columns: int | None = None
    includes_anchor: bool = False


def parse_prompt(text: str) -> Prompt:
    if len(text) > MAX_QUESTION_CHARACTERS:
        raise InputError(f"a question may have at most {MAX_QUESTION_CHARACTERS:,} characters")
    keys: dict[str, str] = {}
    if templates := [match for match in _TEMPLATE.finditer(text) if _KEY.search(match[0])]:
        template = templates[-1]
        keys = {key.strip(): shown.casefold() for key, shown in _KEY.findall(template[0])}
        text = _LEAD_IN.sub("", text[: template.start()]) + text[template.end() :]
    stated = _LABEL_COLUMNS.search(text)
    first, *others = _SENTENCE_END.split(text.strip())
    kept = (sentence for sentence in others if "?" in sentence or not _REMARK.search(sentence.strip()))
    return Prompt(first + "".join(kept), keys, int(stated[1]) if stated else None, bool(_ITSELF.search(text)))
