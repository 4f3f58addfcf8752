"""The key of the job that writes an answer."""


def job_key(answer: int) -> str:
    """A handler replies to a tool's `world.ask` with `turn.resume(job_key(event.answer), reply)`."""
    return f"answer:{answer}"
