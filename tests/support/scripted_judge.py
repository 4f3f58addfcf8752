"""A scripted model for the gate and the plan, which tells what it is asked by the prompt's last words."""

import json

from pair.daemon.features import FEATURES
from pair.features.remarks.self_check import labelled_cases
from tests.support.model_server import ModelServer

WORTH_SAYING = labelled_cases(FEATURES.triggers.values(), worth_saying=True)
NOT_WORTH_SAYING = labelled_cases(FEATURES.triggers.values(), worth_saying=False)

_QUESTIONS = {
    "score": "Score this moment.",
    "sort": "Sort this moment.",
    "word": "Word the remark.",
    "steps": "Propose the steps.",
    "check": "Which steps are finished?",
}


def adding(text, **more):
    """A reply that adds `text` to a remark, and cites Pair's own words for it."""

    def reply(prompt):
        own_words = prompt.partition("Pair's words\n")[2].partition("\n")[0]
        return {"cites": [{"id": "e1", "quote": own_words}], "text": text, **more}

    return reply


class ScriptedJudge(ModelServer):
    """Each keyword is the reply to one question: a value, or a function of the prompt's text.

    In the self-check it is right about all but the first `misses` of the seven moments worth saying.
    """

    def __init__(self, misses=0, **replies):
        super().__init__(respond=self._respond)
        self.replies = {"score": {"score": 7}, "steps": {"steps": []}, "check": {"done": []}, **replies}
        self.asked = {question: [] for question in (*_QUESTIONS, "self-check", "other")}
        self._self_check = {case.evidence: 9 if index >= misses else 0 for index, case in enumerate(WORTH_SAYING)}
        self._self_check |= {case.evidence: 2 for case in NOT_WORTH_SAYING}

    def _respond(self, body):
        return self.reply_to("\n".join(message["content"] for message in body["messages"]))

    def reply_to(self, text):
        for evidence, score in self._self_check.items():
            if evidence in text:
                self.asked["self-check"].append(text)
                return json.dumps({"score": score})
        question = next((name for name, words in _QUESTIONS.items() if words in text), "other")
        self.asked[question].append(text)
        reply = self.replies.get(question, 500)
        return reply(text) if callable(reply) else reply
