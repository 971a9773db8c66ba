"""Parts the questions into batches whose memory is bounded."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from ..backend import Group

# Attention's cost grows with the number of questions that share a prefix, so that number is bounded.
_MAX_QUESTIONS_A_PREFIX = 32
# In characters. A question is shorter, and a table as text is often ten times as long.
_LONG_TEXT = 1000
# A batch's images wait in main memory, preprocessed, at up to 90 MB each for SmolVLM. When that runs out
# the process is killed, with no error to shrink the batch on.
_MOST_IMAGES, _MOST_IMAGES_ON_CPU = 96, 12


def make_batches(groups: Sequence[Group], size: int, on_cpu: bool) -> list[list[Group]]:
    """Batches of at most `size` questions, and fewer if one is long, as rows are padded to the longest."""
    most_images = _MOST_IMAGES_ON_CPU if on_cpu else _MOST_IMAGES
    batches: list[list[Group]] = []
    count = longest = 0
    for group in groups:
        for part in _sharing_a_prefix(group.prompts, min(size, _MAX_QUESTIONS_A_PREFIX)):
            own_longest = max(_LONG_TEXT, *map(len, part.values()))
            count, longest = count + len(part), max(longest, own_longest)
            has_no_room = group.load_image and batches and len(batches[-1]) >= most_images
            if not batches or has_no_room or count * longest > size * _LONG_TEXT:
                batches.append([])
                count, longest = len(part), own_longest
            batches[-1].append(Group(part, group.load_image))
    return batches


def _sharing_a_prefix(prompts: Mapping[str, str], most: int) -> Iterator[dict[str, str]]:
    """An image's questions, parted only when they are too many or have long texts of their own.

    What follows a prefix costs memory by its length squared, so a long text must be in a prefix itself.
    """
    by_long_start: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for id, text in prompts.items():
        by_long_start[text[:_LONG_TEXT] if len(text) > _LONG_TEXT else ""].append((id, text))
    for alike in by_long_start.values():
        shared = len(os.path.commonprefix([text for _, text in alike]))  # noqa: RUF071
        short = [(id, text) for id, text in alike if len(text) - shared <= _LONG_TEXT]
        yield from (dict(short[first : first + most]) for first in range(0, len(short), most))
        yield from ({id: text} for id, text in alike if len(text) - shared > _LONG_TEXT)
