"""The entrants' tokens. Only their hashes are stored; 256 random bits need no salt and no slow hash."""

import secrets
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

import orjson

from sphinx_cli.arena.queue import arena_folder
from sphinx_cli.disk import replace_file
from sphinx_cli.errors import InputError
from sphinx_cli.league.editing import editing
from sphinx_cli.league.uploads import invitee_for, invitees
from sphinx_cli.names import find_name


def tokens_path(league: Path) -> Path:
    """Return the file that holds the hashes."""
    return arena_folder(league) / "tokens.json"


def token_hash(token: str) -> str:
    """Return what is stored of a token."""
    return sha256(token.encode(errors="replace")).hexdigest()


def read_tokens(league: Path) -> dict[str, str]:
    """Return the key of each token's entrant, by the token's hash."""
    try:
        return {digest: str(key) for digest, key in orjson.loads(tokens_path(league).read_bytes()).items()}
    except FileNotFoundError:
        return {}
    except (ValueError, AttributeError):
        raise InputError(
            f"{tokens_path(league)} is damaged. Restore it, or delete it and invite everybody again."
        ) from None


def invite(path: Path, replace: Sequence[str] = (), replace_all: bool = False) -> dict[str, str]:
    """Give a token to each entrant that has none, and a new one to those to replace. Return them by name."""
    with editing(path) as league:
        if not (members := invitees(league)):
            raise InputError(
                f"{path} has nobody to invite. Give it a class list, or a file with one name a line: "
                "`sphinx league roster DIR FILE`."
            )
        names = [member.name for member in members]
        replaced = set(names) if replace_all else {find_name(name, names, "--replace") for name in replace}
        stored, invited = {}, set()
        for digest, key in read_tokens(path).items():
            # A student who is off the roster today keeps the token, and may be back tomorrow.
            member = invitee_for(league, key)
            if not (replace_all or (member and member.name in replaced)):
                stored[digest] = key
                invited.add(member and member.name)
        tokens = {member.name: secrets.token_hex(32) for member in members if member.name not in invited}
        stored |= {
            token_hash(tokens[member.name]): member.folder for member in members if member.name in tokens
        }
        arena_folder(path).mkdir(mode=0o700, exist_ok=True)
        replace_file(tokens_path(path), orjson.dumps(stored, option=orjson.OPT_INDENT_2))
    return tokens
