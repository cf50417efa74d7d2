"""The league's secret, the public commitment to it, and the seeds that follow from it."""

import secrets
from hashlib import sha256


def new_secret() -> str:
    """Return 256 random bits as hexadecimal text."""
    return secrets.token_hex(32)


def commitment_to(secret: str) -> str:
    """Return the SHA-256 of the secret's text, which can be published without giving the secret away."""
    return sha256(secret.encode()).hexdigest()


def run_seed(secret: str, run_number: int) -> str:
    """Return the seed of a run. Deals restart at 1 in each run, so no two runs may share a seed."""
    return sha256(f"{secret}:{run_number}".encode()).hexdigest()
