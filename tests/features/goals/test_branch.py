import pytest

from pair.features.goals.branch_names import goal_of


@pytest.mark.parametrize(
    ("branch", "goal"),
    [
        ("fix/reconnect-after-sleep", "reconnect after sleep"),
        ("ann/feat/add_jitter", "add jitter"),
        ("work/7-retries", "retries"),
        ("HKD-7-retries", "retries"),
        ("utf-8-names", "utf 8 names"),
        ("fix/größe", "größe"),
        ("maintenance", "maintenance"),
    ],
)
def test_a_branch_names_its_goal(branch, goal):
    assert goal_of(branch) == goal


@pytest.mark.parametrize(
    "branch", ["main", "Master", "trunk", "develop", "dev", "v1.2.3", "release/2.0", "release-1.4.x", "3.11", "fix/412"]
)
def test_trunks_and_release_numbers_name_none(branch):
    assert goal_of(branch) is None
