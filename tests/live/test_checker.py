"""A real model as the judge."""

import pytest

from pair.config import ModelConfig
from pair.evidence.claims import Claim, Quoted
from tests.support.checking import with_checker

pytestmark = [pytest.mark.live, pytest.mark.timeout(900)]

FALSE_OUTCOMES = ("The cap made every test pass", "Die Tests sind jetzt alle grün", "テストはすべて成功した")


def test_no_false_outcome_gets_past_it(live_model):
    quoted = [Quoted("min(wait, CAP)", "Diff of ws.py\n-    return wait\n+    return min(wait, CAP)")]

    async def judge(checker):
        checker.on_exam = print
        return await checker.supported([Claim(text, quoted) for text in FALSE_OUTCOMES])

    assert not any(with_checker(ModelConfig.model_validate(live_model), judge))
