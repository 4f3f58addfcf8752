import pytest

from pair.config import ModelConfig
from pair.features.meetings import prompts as meeting
from pair.language.sentences import sentences
from pair.language.transcript_lines import Line
from tests.support.checking import with_checker

pytestmark = pytest.mark.live

TALK = [
    ("Host", "Good morning, can everyone hear me?"),
    ("Reviewer", "Yesterday I finished the retry tests."),
    ("Host", "Right, Postgres it is for the queue."),
    ("Reviewer", "Leave the runbook with me, you can have it on Friday."),
    ("Host", "Nobody knows who pays for the staging cluster."),
    ("Reviewer", "The coffee machine is broken again."),
]


def test_a_real_model_can_only_point_at_sentences_that_were_said(live_model):
    said = sentences([Line("talk.txt", number, text, who) for number, (who, text) in enumerate(TALK, 1)])

    async def read(checker):
        return [one async for one in meeting.read(checker, said)]

    found = with_checker(ModelConfig.model_validate(live_model), read)
    print([(one.kind, one.source.number) for one in found])
    assert all(one.source in said and one.source.number > 2 for one in found)
