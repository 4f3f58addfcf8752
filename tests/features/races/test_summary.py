import pytest

from pair.features.races.prompts import sum_up
from tests.support.checking import with_checker
from tests.support.model_server import ModelServer
from tests.support.verdicts import doubting


@pytest.mark.parametrize(
    ("summary", "is_kept"),
    [
        ("parse_header liefert für leere Eingaben None.", True),
        ("Baut in parse_header eine Prüfung ein.", False),
        ("parse_footer gives None.", False),
    ],
)
def test_a_summary_is_dropped_that_prescribes_or_invents_in_any_language(summary, is_kept):
    with ModelServer({"short": summary}) as server:
        server.judge = doubting("Baut")
        kept = with_checker(server.model_config(), lambda checker: sum_up(checker, "parse_header('') gives None"))
    assert kept == (summary if is_kept else "")
