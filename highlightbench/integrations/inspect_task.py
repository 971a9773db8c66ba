"""The task that Inspect finds by our entry point: `inspect eval highlightbench/highlightbench`."""

import base64
from functools import cache

from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import ChatMessageUser, ContentImage, ContentText, GenerateConfig
from inspect_ai.scorer import CORRECT, INCORRECT, Metric, SampleScore, Score, Scorer, Target, metric, scorer
from inspect_ai.solver import TaskState, generate

from ..scoring import Reply, judge, read_reply, score
from ..scoring.references import FIELDS


@task
def highlightbench(config: str = "synthetic", split: str = "test") -> Task:
    """`config` is one of the benchmark's, or a folder with your own questions."""
    # Inspect imports every entry point whenever it starts, whatever the task.
    from ..run.questions import load_questions
    from .exports import portable_rows, token_cap

    questions = load_questions(str(config), split)
    data_url = cache(lambda png: f"data:image/png;base64,{base64.b64encode(png).decode()}")
    samples = [
        Sample(
            [
                ChatMessageUser(
                    content=[ContentImage(image=data_url(row["image"])), ContentText(text=row["question"])]
                )
            ],
            target=row["answer"],
            id=row["id"],
            metadata={field: row.get(field) for field in FIELDS},
        )
        for row in portable_rows(questions)
    ]
    return Task(
        MemoryDataset(samples, name=f"{config}/{split}"),
        solver=generate(),
        scorer=exact_match(),
        config=GenerateConfig(temperature=0, max_tokens=token_cap(questions)),
        version=1,
        metadata={"fingerprint": questions.fingerprint},
    )


# With several epochs each output counts, where Inspect would first merge those of one question.
@metric(scores="unreduced")
def scores() -> Metric:
    def compute(samples: list[SampleScore]) -> dict[str, float]:
        if not samples:
            return {}
        replies = [Reply(sample.score.answer or "", **sample.score.metadata or {}) for sample in samples]
        return score(replies, [sample.sample_metadata for sample in samples])

    return compute


@scorer(metrics=[scores()])
def exact_match() -> Scorer:
    async def judge_sample(state: TaskState, target: Target) -> Score:
        reply = read_reply(state.output)
        verdict = judge(reply, target.text)  # A failed request raises, and Inspect records an error.
        return Score(
            value=CORRECT if verdict.correct else INCORRECT,
            answer=reply.text,
            explanation=verdict.reason,
            metadata={"finish_reason": reply.finish_reason},
        )

    return judge_sample
