"""Whose a submission is. A doubt must never replace somebody else's entry."""

import pytest
from attrs import evolve
from sphinx_cli.league.naming import Claim, find_owners

from sphinx_cli import limits
from sphinx_cli.records.league_entrants import Version


def claim(path, platform_id="", digest=None, explicit=False):
    found_in, _, source = path.rpartition("/")
    name = source.removesuffix(".zip").removesuffix(".py")
    return Claim(
        name=name,
        platform_id=platform_id,
        found_in=found_in,
        source=source,
        digest=digest or path,
        explicit=explicit,
    )


@pytest.fixture
def add():
    members = []

    def add_claims(*claims, by_name=False):
        owners = find_owners(claims, members, by_name)
        for submitted, (member, _note) in zip(claims, owners, strict=True):
            if member:
                members.extend([] if member.versions else [member])
                member.versions.append(Version(number=len(member.versions) + 1, digest=submitted.digest))
        assert len({member.folder.casefold() for member in members}) == len(members)
        return [member.name if member else None for member, _note in owners]

    return add_claims


def test_namesakes_on_a_platform_keep_their_names_in_any_order(add):
    jan, other, third = (claim("Novák Jan", number) for number in "123")
    assert add(jan, other) == ["Novák Jan (1)", "Novák Jan (2)"]
    assert add(third, other, jan) == ["Novák Jan (3)", "Novák Jan (2)", "Novák Jan (1)"]
    assert add(claim("mail/Novák Jan.zip")) == [None]
    assert add(claim("Novák Jan (2)", explicit=True)) == ["Novák Jan (2)"]


def test_a_late_namesake_does_not_rename_or_replace_the_first(add):
    assert add(claim("Ada", "1")) == ["Ada"]
    assert add(claim("Ada", "2")) == ["Ada (2)"]
    assert add(claim("Ada", "2"), claim("Ada", "1")) == ["Ada (2)", "Ada"]


def test_a_student_is_recognised_after_a_change_of_name_number_or_channel(add):
    assert add(claim("Ada Byron", "1"), claim("Bob", "2"), claim("x/cy")) == ["Ada Byron", "Bob", "cy"]
    assert add(claim("Ada Lovelace", "1"), claim("mail/bob.zip")) == ["Ada Byron", "Bob"]
    assert add(claim("Bob", "72"), claim("cy", "73"), by_name=True) == ["Bob", "cy"]
    assert add(claim("Bob", "72")) == ["Bob"]
    assert add(claim("Dora", "1")) == ["Dora"]


def test_namesakes_without_numbers_are_told_apart_by_where_they_lie(add):
    assert add(claim("monday/ada")) == ["ada"]
    assert add(claim("friday/ada"), claim("monday/ada", digest="new")) == ["ada (friday)", "ada"]
    assert add(claim("friday/ada", digest="newer")) == ["ada (friday)"]
    assert add(claim("elsewhere/ada")) == [None]
    assert add(claim("x/bob"), claim("x/bob.zip"), claim("x/Bob")) == ["bob", "bob (zip)", "Bob (2)"]
    assert add(claim("y/Bob"), claim("y/bob.zip"), claim("y/bob")) == ["Bob (2)", "bob (zip)", "bob"]
    assert add(claim("cy/bot.zip"), claim("di/bot.zip")) == ["cy", "di"]
    assert add(claim("di/bot.zip", digest="new")) == ["di"]


def test_an_archive_beside_its_unpacked_folder_is_one_submission(add):
    assert add(claim("x/ada", digest="same"), claim("x/ada.zip", digest="same")) == ["ada", "ada"]


def test_odd_names_stay_text_and_stay_apart(add):
    long = claim("x" * 100, "1")
    names = add(
        long, evolve(long, platform_id="2"), claim("\x1b[31m"), claim("a:b"), claim("a?b"), claim("..")
    )
    assert len(set(names)) == 6
    assert all(name.isprintable() and len(name) <= limits.NAME_CHARS for name in names)
