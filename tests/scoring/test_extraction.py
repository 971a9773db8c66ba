"""Which part of a reply is its answer. The replies are model-written."""

import pytest

import highlightbench as hb
from highlightbench.scoring import Reply

FIVE, SIX = '{"count": 5}', '{"count": 6}'
ELM = '{"row": "Elm"}'
BEST = '{"row": "Elm", "value": "7.5"}'
MARKS = [
    ("<think>", "</think>"),
    ("<Thinking>", "</Thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("<seed:think>", "</seed:think>"),
    ('<think signature="a1">', "</think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|channel>thought\n", "<channel|>"),
    ("<unused94>thought\n", "<unused95>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("<reason>", "</reason>"),
    ("<thought_process>", "</thought_process>"),
    ("<|open|>think<|sep|>", "<|close|>think<|sep|>"),
    ("<|content_thinking|>", "<|end_message|>"),
    (" to=self<|message|>", "<|eom|><|start|>assistant to=user"),
    ("\n[Start thinking]", "[End thinking]"),
    ("analysisSo", "assistantfinal"),
    ("Here are my reasoning steps:\n", "[BEGIN FINAL RESPONSE]"),
]


@pytest.mark.parametrize(("opening", "closing"), MARKS)
def test_a_thought_is_never_the_answer(opening, closing):
    replies = {
        f"{opening} perhaps {FIVE}. Let me look again.": "truncated",
        f"{opening} perhaps {FIVE} {closing}": "empty",
        f"{opening} perhaps {FIVE} {closing} Six.": "no_json",
        f'{opening} I write {{"count": and then {closing}{FIVE}': "correct",
    }
    assert {reply: hb.judge(reply, FIVE).reason for reply in replies} == replies


@pytest.mark.parametrize(
    ("reply", "gold", "reason"),
    [
        # Thoughts
        (f"{FIVE} hm [/THINK] Six.", FIVE, "no_json"),
        (f"<answer>{FIVE}</answer><reasoning>not {SIX}</reasoning>", FIVE, "correct"),
        (f"<think>{SIX}</reasoning>{FIVE}", FIVE, "truncated"),
        (f"No `<think>` is needed. {FIVE}<|end|>", FIVE, "correct"),
        (f"analysis: five are bold. {FIVE}", FIVE, "correct"),
        ('{"count": 5, "why": "<think> is not needed"}', FIVE, "correct"),
        ('{"count": 5, "why": "no <think> is needed"}', FIVE, "correct"),
        (f"Thinking...\n{FIVE}?\n...done thinking.\nSix.", FIVE, "no_json"),
        (f"Here is my thought process: five are bold.\n{FIVE}", FIVE, "correct"),
        (f"Here's my thought process: {FIVE}? Here's my response: six.", FIVE, "no_json"),
        # The last attempt
        (f'{FIVE} No: {{"count: 6}}', FIVE, "no_json"),
        (f'{FIVE} No: {{count": 6}}', FIVE, "no_json"),
        (f"{FIVE} No: {{count = 6", FIVE, "truncated"),
        (rf"{FIVE} So \text{{count = 5}}, of {{rows = 9}}", FIVE, "correct"),
        (f'{FIVE} No: {{"count": 6', FIVE, "truncated"),
        (f'{FIVE} No: {{"count": 56', FIVE, "truncated"),
        (f'{FIVE} No: {{"answer": {SIX}', FIVE, "truncated"),
        (f'{FIVE} No: {{"count": 5 or 6}}', FIVE, "no_json"),
        (f'{FIVE} No: {{"count": six}}', FIVE, "no_json"),
        (f'{FIVE} No: {{"count": "5" or "6"}}', FIVE, "no_json"),
        (f'{FIVE} No: {{"why": "the "last" one", "count": 6}}', FIVE, "no_json"),
        (f'{FIVE} No: ```json\n{{"count": 6\n```', FIVE, "truncated"),
        ('{"why": "a", "count": 5} No: {"why": "I missed one, so', FIVE, "truncated"),
        (f'{BEST} or better {{"row": "Oak", "value": <number>}}', BEST, "no_json"),
        ('{"rows": ["A", "B"]} No: {"rows": ["A"], "wh', '{"rows": ["A", "B"]}', "truncated"),
        (f'{{"count": 6, no wait\n{FIVE}', FIVE, "correct"),
        (f'I must write {{"count": a number, so: {FIVE}', FIVE, "correct"),
        ('{"count": 6 "was": {"count": 5}}', FIVE, "wrong"),
        (f'{FIVE} No: {{"count" = 6}}', FIVE, "no_json"),
        # A repeat
        (f'{FIVE}\n{{"count": 5', FIVE, "correct"),
        (f"{FIVE}\n```json\n{{\n", FIVE, "correct"),
        (f"{BEST} {{'value': 7.50, 'row': 'E", BEST, "correct"),
        ('{"rows": ["A", "B"]} {"rows": ["A", "', '{"rows": ["A", "B"]}', "correct"),
        ('{"present": true} {"present": tr', '{"present": true}', "correct"),
        ('{"present": true} {"present": fa', '{"present": true}', "truncated"),
        # Other objects and echoes
        (f'{ELM} from {{"Elm": 7.5, "Oak": 3}} and {{"Ash": ', ELM, "correct"),
        (rf"{ELM} \textbf{{Row:}} Elm, x_{{i: j}}, ${{}}^\dagger$", ELM, "correct"),
        (f'{BEST} as in {{"row": <label>, "value": <number>}}', BEST, "correct"),
        ('{"rows": ["A"]} like {"rows": [<label>, ...]} or {"rows": ["..."]}', '{"rows": ["A"]}', "correct"),
        ('{"up": null} as {"up": "<number or null>"} asks', '{"up": null}', "correct"),
        (f'{FIVE} as in {{"count": <number of bold cells>}}', FIVE, "correct"),
        ('{"present": true} as in {"present": true/false}', '{"present": true}', "correct"),
        ('{"row": "<label>"}', ELM, "no_json"),
        ('{"rows": ["A", ...]}', '{"rows": ["A"]}', "no_json"),
        (f'{FIVE} as in {{"count": int}}', FIVE, "correct"),
        # Wrappers
        (f'{{"result": {{"final": [{FIVE}]}}}}', FIVE, "correct"),
        (f'{{"value": {BEST}}}', BEST, "correct"),
        (f'{{"first": {FIVE}, "second": {SIX}}}', FIVE, "wrong_keys"),
        (f'{{"result": {FIVE}', FIVE, "truncated"),
        (f"[{FIVE}", FIVE, "truncated"),
        (f'{{"result": {FIVE}, and so on', FIVE, "correct"),
        # Hedging
        (f"[{SIX}, {FIVE}]", FIVE, "wrong"),
        (f"[{FIVE}\n{SIX}]", FIVE, "wrong"),
        (f'{{"answers": [{SIX}, {FIVE}]}}', FIVE, "wrong"),
        (f"{SIX} or {FIVE}", FIVE, "wrong"),
        (f"{SIX}, {FIVE}", FIVE, "wrong"),
        (f"```json\n{SIX}\n```\nor maybe\n```json\n{FIVE}\n```", FIVE, "wrong"),
        (f"{SIX}, or rather {FIVE}", FIVE, "correct"),
        (f'[{FIVE}, {{"count": "5.0"}}]', FIVE, "correct"),
        ('{"count": 6, "Count": 5}', FIVE, "wrong"),
        ('{"count": 5, "count": 5, "why": "a", "why": "b"}', FIVE, "correct"),
        ('{"rows": "A", "rows": "B"}', '{"rows": ["A", "B"]}', "wrong"),
        ('{"best": {"row": "Oak", "row": "Elm"}}', '{"best": {"row": "Elm"}}', "wrong"),
        # A missing comma
        ('{"row": "Elm" "value": 7.5}', BEST, "correct"),
        ('{\n "value": 7.5\n "row": "Elm"\n}', BEST, "correct"),
        ("{'value': 7.5 'row': 'Elm'}", BEST, "correct"),
        ("{value: 7.5% row: Elm}", BEST, "correct"),
        ("{row: Elm\nvalue: 7.5}", BEST, "correct"),
        ('{"value": 7.5; "row": "Elm"}', BEST, "correct"),
        ('{"rows": ["A"] "count": 5}', '{"rows": ["A"], "count": 5}', "correct"),
        ("{'rows': ['A' 'B']}", '{"rows": ["A", "B"]}', "correct"),
        ('{"row": "Elm" "value": 7.', BEST, "truncated"),
        ('{"count": 5 "count": 6}', FIVE, "wrong"),
        ('{"count": 5 correction: 6}', FIVE, "no_json"),
        ('{"count": 5 or "count": 6}', FIVE, "no_json"),
        ('{"rows": [Elm "B"]}', '{"rows": ["Elm", "B"]}', "no_json"),
        ('{"values": [1 240]}', '{"values": ["1", "240"]}', "wrong"),
        (f'{{"count": 6\nActually: {FIVE}', FIVE, "correct"),
        # Spellings
        ('{"rows": <|begin_of_box|>["A"，"B"]<|end_of_box|>}', '{"rows": ["A", "B"]}', "correct"),
        (r'"{\n  \"count\": 5\n}"', FIVE, "correct"),
        (r'{"value": \-7\.5}', '{"value": "-7.5"}', "correct"),
        ('{"value": "<u>7.5</u>"}', '{"value": "7.5"}', "correct"),
        ('{"row": "Elm’s"}', """{"row": "Elm's"}""", "correct"),
        (r'{"rows": ["Elm$^{*}$", "Oak$^\dagger$"]}', '{"rows": ["Elm*", "Oak†"]}', "correct"),
        ('{"row": "Elm$^*$"}', ELM, "wrong"),
        ('{\n  // counted twice\n  "count": 5, # sure\n /* done */ }', FIVE, "correct"),
        ('{"count": 5 // sure }', FIVE, "correct"),
        ('{"row": "http://a # b"}', '{"row": "http://a # b"}', "correct"),
        ('{"rows": [Elm [4], <Oak [2, 3]>]}', '{"rows": ["Elm [4]", "Oak"]}', "correct"),
        ('{"rows": [(a) Elm, <(b) Oak>]}', '{"rows": ["(a) Elm", "(b) Oak"]}', "correct"),
        ("{row: Elm, value: 7.5}", BEST, "correct"),
        ('{"rows": [Ours (large), ViT-B/16]}', '{"rows": ["ViT-B/16", "Ours (large)"]}', "correct"),
        ('{‘row’: ‘Elm’, “value": “7.5”}', BEST, "correct"),
        (r"\[ \boxed{\left\{ \text{\"row\"}: \text{Elm},\ \text{value}: 7.5 \right\}} \]", BEST, "correct"),
        (r"$\{``row" "''" r': \text{"Elm"}\}$', ELM, "correct"),
        (r'"{\"row\": \"Elm\"}"', ELM, "correct"),
        (r'{"best\_rows": \["Elm\_2"\]}', '{"best_rows": ["Elm_2"]}', "correct"),
        ('{"why": "one\ntwo", "count": 5}', FIVE, "correct"),
        ('{"why": they are bold, "count": **5**}', FIVE, "correct"),
        ('{"row": <Elm>, "value": "<7.5>"}', BEST, "correct"),
        ('{"values": [<1>, <2.5>]}', '{"values": ["1", "2.5"]}', "correct"),
        ('{"up": <null>, "down": –, "left": N/A}', '{"up": null, "down": null, "left": null}', "correct"),
        ('{"present": Yes}', '{"present": true}', "correct"),
        ('{"values": [7.5%, −3, 2.0 ± 0.1]}', '{"values": ["7.5", "-3", "2"]}', "correct"),
        (r'{"value": 7.5\%}', '{"value": "7.5"}', "correct"),
        ('{"value": 12,345,678.5, "row": "Elm"}', '{"value": "12345678.5"}', "correct"),
        ('{"value": 7,5}', '{"value": "7"}', "no_json"),
        ('{"values": [3,100]}', '{"values": ["3", "100"]}', "correct"),
        (r'{"value": "$\mathbf{7.5}_{\pm 0.1}$"}', '{"value": "7.5"}', "correct"),
        (r'{"value": "\textbf{1{,}240}"}', '{"value": "1240"}', "correct"),
        (r'{"row": "$\beta$-VAE"}', '{"row": "β-VAE"}', "correct"),
        ('{"value": 7³}', '{"value": "73"}', "wrong"),
        ('{"value": "7³"}', '{"value": "7"}', "wrong"),
        ('{"value": "7.5₂"}', '{"value": "7.52"}', "wrong"),
        ('{"row": "224^{2}"}', '{"row": "224²"}', "correct"),
        ('{"row": "Net-3²"}', '{"row": "Net-32"}', "wrong"),
        ('{"column": "R2"}', '{"column": "R²"}', "correct"),
    ],
)
def test_the_answer_is_the_last_attempt(reply, gold, reason):
    assert hb.judge(reply, gold).reason == reason


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (f"{FIVE} because the first and the", "correct"),
        (f'<think>{SIX}</think>\n```json\n{FIVE}\n```\n{FIVE}\n{{"co', "correct"),
        (f"**Answer:** {SIX} because the", "wrong"),
        (f"It could be {FIVE}, but the", "truncated"),
        (f"{FIVE}? Let me count the", "truncated"),
        (f"{SIX} or was it {FIVE}? The", "truncated"),
        (f'{FIVE} No: {{"count": 6', "truncated"),
        ("5", "truncated"),
        ("", "truncated"),
    ],
)
def test_a_reply_cut_off_at_the_cap_must_open_with_its_answer(reply, reason):
    verdict = hb.judge(Reply(reply, "length"), FIVE)
    assert (verdict.reason, verdict.lenient) == (reason, reason == "correct")


@pytest.mark.parametrize(
    ("reply", "gold", "lenient"),
    [
        ("Two rows have some.\nAnswer: 5", FIVE, True),
        ("**Final answer:**\n\n**5**", FIVE, True),
        ("The answer is 5. They are in the first row.", FIVE, True),
        ('The answer is: "Elm".', ELM, True),
        (r"So the answer is $\boxed{\text{Elm}}$.", ELM, True),
        ("<answer> yes </answer>", '{"present": true}', True),
        ("<|begin_of_box|>[2, 1]<|end_of_box|>", '{"values": ["1", "2"]}', True),
        ('From {"Elm": 1, "Oak": 4}: \\boxed{5}', FIVE, True),
        ("The answer is 5, because two rows have some.", FIVE, True),
        ("Answer：5<|im_end|>", FIVE, True),
        ("Answer: 6\nNo. Answer: 5", FIVE, True),
        ("Answer: 5\nNo. Answer: 6", FIVE, False),
        ("The answer is 5 or 6", FIVE, False),
        ("The answer is not 5", FIVE, False),
        (r"\boxed{6} or \boxed{5}", FIVE, False),
        ("<think>Answer: 5</think>Unsure.", FIVE, False),
        ("Answer:", '{"value": null}', False),
        ("Answer: Elm", BEST, False),
    ],
)
def test_a_marked_value_is_a_lenient_match(reply, gold, lenient):
    verdict = hb.judge(reply, gold)
    assert (verdict.correct, verdict.lenient) == (False, lenient)
