"""The `[challenge]` table, and the names on the leaderboard."""

import json

import pytest

from scenewords.grading.challenge.settings import DEFAULT_SETTINGS, parse_settings
from scenewords.teaching.challenge.nicknames import generate_nickname, read_nickname
from scenewords.utils.errors import ScenewordsError


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ({"second": 3}, "Did you mean 'seconds'"),
        ({"seconds": 0}, "above 0"),
        ({"seconds": float("nan")}, "above 0"),
        ({"megabytes": True}, "positive integer"),
        ({"train_per_class": 2.5}, "positive integer"),
        ({"data": ""}, "directory"),
        ({"data": "photographs"}, "needs 'tiers'"),
        ({"tiers": []}, "pairs"),
        ({"tiers": [0.5, 0.7]}, "pairs"),
        ({"tiers": [[55, 10], [70, 20]]}, "at most 1"),
        ({"tiers": [[0.5, 1], [0.7, 0.5]]}, "higher fraction"),
        ({"tiers": [[0.5, 0.5], [0.5, 1]]}, "higher accuracy"),
        ({"tiers": [[0.5, 0.5]]}, "fraction 1"),
    ],
)
def test_invalid_setting_is_named(table, expected):
    with pytest.raises(ScenewordsError, match=expected):
        parse_settings(table)


@pytest.mark.parametrize(
    ("accuracy", "expected"), [(0, 0), (0.499, 0), (0.5, 0.25), (0.7 + 0.1, 1), (1, 1)]
)
def test_accuracy_earns_highest_tier_reached(accuracy, expected):
    settings = parse_settings({"tiers": [[0.8, 1], [0.5, 0.25]]})
    assert settings.get_fraction(accuracy) == expected


@pytest.mark.parametrize("data", DEFAULT_SETTINGS)
def test_default_settings_survive_release(data):
    settings = parse_settings({"data": data})
    assert parse_settings(json.loads(settings.to_json())) == settings


def test_release_omits_private_directory():
    assert b"secret" not in parse_settings({"data": "secret/set", "tiers": [[0.5, 1]]}).to_json()


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("NICKNAME = 'old'\nNICKNAME = 'Zoë'", "Zoë"),
        ("NICKNAME = 'a\\nb\\x1b\\u202e\\ud800'", "a b"),
        (f"NICKNAME = '{'x' * 99}'", "x" * 30),
        ("NICKNAME = 7", ""),
        ("NICKNAME = 'unclosed", ""),
    ],
)
def test_nickname_is_short_printable_literal(source, expected):
    assert read_nickname(source.encode()) == expected


def test_generated_nickname_depends_on_key_and_authors_only():
    nickname = generate_nickname(["ada", "bob"], "key")
    assert nickname == generate_nickname(["bob", "ada"], "key")
    assert nickname != generate_nickname(["ada", "bob"], "other key")
    assert nickname != generate_nickname(["ada"], "key")
