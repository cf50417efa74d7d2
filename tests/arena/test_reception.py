"""Tokens, and which uploads are accepted."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from attrs import evolve

from arenas import class_league, invited
from in_process import invoke
from sphinx_cli import limits
from sphinx_cli.arena.options import ServeOptions
from sphinx_cli.arena.queue import DAY_MICROSECONDS, Place, file_in, new_draft
from sphinx_cli.arena.reception import Reception, Refusal, microseconds
from tools_needed import require_tool

LEAGUE = Path("L")


@pytest.fixture
def tokens():
    require_tool("bwrap")
    return class_league(LEAGUE, "Ada", "Bob", "=Cy")


def reception(**options):
    return Reception(ServeOptions(path=LEAGUE, **options))


def upload(desk, token, status=None, size=10, name="bot.py", arrived=None):
    """Hand in a file, and give it the result `status`."""
    member = desk.entrant(token)
    ticket = desk.begin_upload(member, name, size, arrived or microseconds())
    draft = new_draft(LEAGUE)
    file_in(draft, ticket.what).write_text("x")
    desk.uploads.accept(draft, member.folder, ticket)
    desk.end_upload(member)
    if status:
        desk.uploads.finish(Place(ticket.number, member.folder), evolve(ticket, status=status))
    return ticket


def refusal(*arguments, **keywords):
    with pytest.raises(Refusal) as refused:
        upload(*arguments, **keywords)
    return refused.value.status, str(refused.value)


def test_a_token_is_given_once_stored_as_a_hash_and_can_be_replaced(tokens):
    assert list(tokens) == ["Ada", "Bob", "'=Cy"]
    assert len(set(tokens.values())) == 3
    stored = b"".join(path.read_bytes() for path in LEAGUE.rglob("*") if path.is_file())
    assert not any(token.encode() in stored for token in tokens.values())
    assert invited(LEAGUE) == {}
    desk = reception()
    assert desk.entrant(tokens["Ada"]).name == "Ada"
    [row] = invited(LEAGUE, "--replace", "ada").values()
    assert row["link"] == f"http://127.0.0.1:8000/me.html#{row['token']}"
    assert refusal(desk, tokens["Ada"])[0] == 401
    assert [desk.entrant(token).name for token in (row["token"], tokens["Bob"])] == ["Ada", "Bob"]
    assert len(invited(LEAGUE, "--replace-all")) == 3
    assert refusal(desk, tokens["Bob"])[0] == 401


def test_a_token_follows_the_roster(tokens):
    Path("class.csv").write_text("Name\nAda\n=Cy\nDi\n")
    invoke("league", "roster", LEAGUE, "class.csv")
    assert list(invited(LEAGUE)) == ["Di"]
    assert refusal(reception(), tokens["Bob"])[0] == 401


def test_invite_explains_a_bad_address_or_name(tokens):
    assert "not the address" in invoke("league", "invite", LEAGUE, "--url", "ftp://x", expect=2).stderr
    done = invoke("league", "invite", LEAGUE, "--url", "127.0.0.1", "--replace", "Ade", expect=2)
    assert "Did you mean 'Ada'" in done.stderr


def test_the_deadline_counts_from_the_first_byte(tokens):
    deadline = datetime.now(UTC) - timedelta(seconds=1)
    desk = reception(deadline=deadline)
    upload(desk, tokens["Ada"], arrived=int(deadline.timestamp() * 1e6) - 1000)
    assert refusal(desk, tokens["Ada"]) == (
        403,
        f"The deadline has passed. It was {deadline:%Y-%m-%d %H:%M} UTC.",
    )


def test_only_working_versions_of_the_last_day_count_towards_the_limit(tokens):
    desk = reception(versions_per_day=2)
    upload(desk, tokens["Ada"], "new", arrived=microseconds() - DAY_MICROSECONDS - 1)
    for status in ("updated", "broken", "unchanged", "updated"):
        upload(desk, tokens["Ada"], status)
    expected = (429, "The limit is 2 new versions a day. Try again in 24 hours.")
    assert refusal(desk, tokens["Ada"]) == refusal(reception(versions_per_day=2), tokens["Ada"]) == expected
    for _ in range(limits.UPLOADS_PER_HOUR):
        upload(desk, tokens["Bob"], "broken")
    assert "20 uploads an hour" in refusal(desk, tokens["Bob"])[1]


def test_the_size_and_the_queue_are_bounded(tokens, monkeypatch):
    desk = reception(upload_bytes=1 << 20)
    assert refusal(desk, tokens["Ada"], size=(1 << 20) + 1)[0] == 413
    assert refusal(desk, tokens["Ada"], size=0) == (400, "The file is empty.")
    for _ in range(limits.UPLOADS_WAITING):
        upload(desk, tokens["Ada"])
    assert refusal(desk, tokens["Ada"])[0] == 429
    monkeypatch.setattr(limits, "QUEUE_UPLOADS", limits.UPLOADS_WAITING + 1)
    upload(desk, tokens["Bob"])
    assert refusal(desk, tokens["Bob"]) == (503, "The queue of uploads is full. Try again in a minute.")
    assert desk.status(desk.entrant(tokens["Bob"]))["uploads"][0]["ahead"] == limits.UPLOADS_WAITING


@pytest.mark.parametrize(
    ("name", "kept"), [("../../x.py", "_._.._x.py"), ("é" * 200 + ".zip", "é" * 48 + ".zip")]
)
def test_a_files_name_cannot_lead_elsewhere(tokens, name, kept):
    desk = reception()
    upload(desk, tokens["Ada"], name=name)
    assert desk.uploads.file(desk.uploads.waiting()[0]).name == kept


def test_an_unconfined_league_takes_no_upload():
    tokens = class_league(LEAGUE, "Ada", flags=["--no-sandbox"])
    assert "not confined" in refusal(reception(), tokens["Ada"])[1]
