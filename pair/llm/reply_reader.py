"""Putting a reply together from its pieces, without its reasoning and within a size."""

from collections.abc import Callable
from dataclasses import replace

from pair.llm.calls import CallPiece, Json, Reply, assemble
from pair.llm.errors import EmptyReplyError, ModelError
from pair.llm.prompt import estimate_tokens
from pair.llm.reasoning import ReasoningFilter
from pair.llm.request import Ending, Piece, Request
from pair.llm.usage import Tokens
from pair.privacy.plain import plain

REPLY_CHARS = 64_000


class ReplyReader:
    def __init__(self, request: Request, on_text: Callable[[str], None] | None) -> None:
        self._request, self._on_text = request, on_text
        self._shown = ReasoningFilter()
        self._left = REPLY_CHARS
        self._calls: list[CallPiece] = []
        self._ending: Ending | None = None
        self._tokens: Tokens | None = None
        self._echo: Json = {}
        self._has_reasoning = False

    @property
    def is_full(self) -> bool:
        return self._left < 0

    def feed(self, piece: Piece) -> None:
        self._pass_on(self._shown.feed(plain(piece.text[: self._left])))
        self._left -= len(piece.text) + sum(len(each.id + each.name + each.arguments) for each in piece.calls)
        self._calls += piece.calls
        self._ending = "truncated" if self.is_full else self._ending or piece.ending
        self._tokens = piece.tokens or self._tokens
        self._echo = piece.echo or self._echo
        self._has_reasoning |= piece.has_reasoning

    def tokens(self) -> Tokens:
        """The server's count, or else an estimate."""
        tokens = self._tokens or Tokens(self._request.tokens(), 0, is_estimate=True)
        return replace(tokens, output=max(tokens.output, self._visible_tokens())) if tokens.is_estimate else tokens

    def shows_reasoning(self, limit: int) -> bool:
        """Whether the model reasoned. A reply cut off before it has `limit` characters spent its tokens unseen."""
        is_cut_short = self._ending == "truncated" and REPLY_CHARS - self._left < limit
        return self._has_reasoning or self._shown.saw_reasoning or is_cut_short

    def can_start_again(self) -> bool:
        """Whether the reply ran out of tokens before the user saw any of it."""
        return self._ending == "truncated" and not self.is_full and not (self._on_text and self._shown.text)

    def finish(self, server: str) -> Reply:
        """The reply, or a ModelError if it has neither text nor calls that can be used."""
        self._pass_on(self._shown.finish())
        text, ending = self._shown.text, self._ending
        # Half a reply that nobody has seen yet is as good as a truncated one.
        if ending in (None, "broken") and (self._on_text or not text):
            raise ModelError(f"The reply from {server} broke off before its end.")
        if ending == "void":
            raise ModelError(f"{server} withdrew its reply, which did not fit the format asked for.")
        if ending == "declined" and (self._on_text or not text):
            raise ModelError("The model refused to answer, or the server's content filter stopped it.")
        calls = assemble(self._calls) if self._request.tools and ending != "declined" else ()
        if text or calls:
            return Reply(text, ending != "complete", calls, self._echo, self._request)
        if ending == "truncated":
            raise ModelError("The model's reply was empty: it spent all its tokens on reasoning.")
        raise EmptyReplyError("The model's reply was empty.")

    def _visible_tokens(self) -> int:
        return estimate_tokens(self._shown.text + "".join(call.arguments for call in self._calls))

    def _pass_on(self, text: str) -> None:
        if text and self._on_text:
            self._on_text(text)
