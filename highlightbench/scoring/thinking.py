"""Takes a model's thoughts out of its reply, whichever marks it puts round them."""

import re

# Each opening mark, with what closes it. `_TAG` adds the other tags of the first two's kind.
THOUGHT_MARKS = {
    "<think>": "</think>",
    "<seed:think>": "</seed:think>",
    "[THINK]": "[/THINK]",  # Magistral
    "[think]": "[/think]",
    "<|think|>": "<|end|>",  # Solar
    "◁think▷": "◁/think▷",  # Kimi
    "<|channel>thought": "<channel|>",  # Gemma 4
    "<unused94>": "<unused95>",  # MedGemma
    "<|START_THINKING|>": "<|END_THINKING|>",  # Command A
    "<|begin_of_thought|>": "<|end_of_thought|>",  # OpenThoughts, Sky-T1
    "<|inner_prefix|>": "<|inner_suffix|>",  # Apertus
    "<|channel|>analysis": "<|end|>",  # gpt-oss
    "<|open|>think<|sep|>": "<|close|>think<|sep|>",  # Kimi K3
    "<|content_thinking|>": "<|end_message|>",  # Inkling
    "[unused16]": "[unused17]",  # openPangu
}
# These are marks only at the very start.
_FIRST_WORDS = {
    "Here are my reasoning steps:": "[BEGIN FINAL RESPONSE]",  # Apriel
    "to=self": "to=user",  # Muse
    "[Start thinking]": "[End thinking]",  # as llama.cpp's command prints a thought
}
# gpt-oss, decoded without its special tokens, runs the names of its channels into the text.
_BARE_CHANNEL = r"analysis(?=[^\s:,.])"
# Any model may open with Granite's words, so they are a thought only where Granite's closing words follow.
_GRANITE = r"Here(?:'s| is) my thought process:(?s:.*?)Here(?:'s| is) my response:"
_FIRST_WORD = re.compile(rf"\s*+(?:({'|'.join([_BARE_CHANNEL, *map(re.escape, _FIRST_WORDS)])})|{_GRANITE})")
# Models also end other parts of their turn with these, so they do not show that a thought came before.
_ENDS_OF_PARTS = {"<|end|>", "<|end_message|>"}
# The last is how Ollama's command ends a thought.
_CLOSERS = {*THOUGHT_MARKS.values(), "[BEGIN FINAL RESPONSE]", "<|channel|>final", "...done thinking."}
_CLOSERS -= _ENDS_OF_PARTS
_CHANNEL_HEADER = re.compile(r"(?: ?<\|constrain\|>\w*+)?<\|message\|>")
_TAG = (
    r"(?i:(?:think(?:ing)?|thoughts?|reason(?:ing)?)(?:_\w{1,60}+)?"
    r"|analysis|scratchpad|[a-z]{2,12}+[:_]think(?:ing)?)"
)
_MARK = re.compile(
    "|".join([rf"<(/?{_TAG})(?: [^<>]*+)?>", *map(re.escape, [*THOUGHT_MARKS, *sorted(_CLOSERS)])])
)
_INSIDE_A_VALUE = re.compile(r'": ?"[^"\n]*+\Z')
_LONGEST_VALUE = 100
_QUOTES = ('""', "''", "``")


def without_thinking(text: str) -> str | None:
    """What the model said outside its thoughts, or None if a thought never closes."""
    said: list[str] = []
    position = 0
    if "<|message|>" in text:
        text = _CHANNEL_HEADER.sub(" ", text.replace("<|channel|>final", "<|end|><|channel|>final"))
    if first := _FIRST_WORD.match(text):
        closer = _FIRST_WORDS.get(first[1], "assistantfinal") if first[1] else ""
        if (end := text.find(closer, first.end())) < 0:
            return None
        position = end + len(closer)
    kept_from = position
    while mark := _MARK.search(text, position):
        start, position = mark.span()
        tag = mark[1]
        if start and text[start - 1] + text[position : position + 1] in _QUOTES:
            continue  # The model speaks of the mark.
        if tag[0] == "/" if tag else mark[0] in _CLOSERS:
            said.clear()  # The chat template opened this thought, before the reply began.
        elif start and _INSIDE_A_VALUE.search(text, max(kept_from, start - _LONGEST_VALUE), start):
            continue  # It is text in the answer.
        else:
            closer = f"</{tag}>" if tag else THOUGHT_MARKS[mark[0]]
            if (end := text.find(closer, position)) < 0:
                return None
            said.append(text[kept_from:start])
            position = end + len(closer)
        kept_from = position
    return "\n".join([*said, text[kept_from:]]) if said else text[kept_from:]


def open_thought(prompt: str) -> str:
    """The opening mark with which a rendered prompt ends, or "" if it leaves no thought open."""
    end = prompt.rstrip().removesuffix("<|message|>")[-100:]
    marks = [mark[0] for mark in _MARK.finditer(end)][-1:] + list(_FIRST_WORDS)
    return next((mark for mark in marks if end.endswith(mark) and without_thinking(mark) is None), "")


def has_thinking(text: str) -> bool:
    return without_thinking(text) != text
