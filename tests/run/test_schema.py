import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import highlightbench as hb
from highlightbench.errors import InputError
from highlightbench.loading import CONFIGS
from highlightbench.run.schema import answer_schema

NUMBER, TEXT = {"type": "number"}, {"type": "string"}
KINDS = {
    "<integer>": {"type": "integer"},
    "<number>": NUMBER,
    "<label>": TEXT,
    "<colour of the cell>": TEXT,
    "<true or false>": {"type": "boolean"},
    "<number or null>": {"anyOf": [NUMBER, {"type": "null"}]},
    "[<number>, ...]": {"type": "array", "items": NUMBER},
    "[<label>, ...]": {"type": "array", "items": TEXT},
}


@settings(derandomize=True, max_examples=60)
@given(
    st.dictionaries(st.text("ab _é{}", min_size=1), st.sampled_from(list(KINDS)), min_size=1),
    st.sampled_from(["\nReply with JSON only: ", " Answer as "]),
    st.sampled_from(["", "\nBe brief.", ' Not like {"count": 3}.']),
)
def test_the_schema_has_the_keys_and_kinds_that_the_question_shows(fields, lead, after):
    shape = ", ".join(f'"{key}": {placeholder}' for key, placeholder in fields.items())
    schema = answer_schema(f'Is {{"x": <label>}} bold?{lead}{{{shape}}}{after}')
    assert schema["properties"] == {key: KINDS[placeholder] for key, placeholder in fields.items()}
    assert schema["required"] == list(fields) and schema["additionalProperties"] is False


@pytest.mark.parametrize(
    "prompt",
    ["How many?", 'Is {"x": <label>} bold? Reply with JSON only: {"a": {"b": <number>}}', '{"a": <x>, ' * 50],
)
def test_a_question_with_no_shape_is_an_error(prompt):
    with pytest.raises(InputError, match="shows the shape of its reply"):
        answer_schema(prompt)


def fits(value, schema):
    """Gold answers quote their numbers, and the scorer takes a bare number for them."""
    match schema:
        case {"anyOf": choices}:
            return any(fits(value, choice) for choice in choices)
        case {"type": "array", "items": items}:
            return isinstance(value, list) and all(fits(item, items) for item in value)
        case {"type": "number"} if isinstance(value, str):
            return hb.judge(f'{{"a": {float(value)}}}', json.dumps({"a": value})).correct
    kinds = {"string": [str], "integer": [int], "number": [int, float], "boolean": [bool]}
    return type(value) in kinds.get(schema["type"], [type(None)])


@pytest.mark.parametrize("config", [config for config in CONFIGS if config != "real"])
def test_every_gold_answer_can_be_written_under_its_schema(config):
    rows = hb.load_dataset(config, split="test").select_columns(["question", "answer"]).to_list()
    for row in rows:
        schema, gold = answer_schema(row["question"])["properties"], json.loads(row["answer"])
        assert schema.keys() == gold.keys() and all(fits(gold[key], schema[key]) for key in gold), row
