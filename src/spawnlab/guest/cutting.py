"""Shortens text. Each cut is marked, so that the host can find and mask a secret that it has split."""


def cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[:longest] + "..."
