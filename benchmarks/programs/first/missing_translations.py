"""List untranslated keys. Like diff, the status is 1 when there is something to list."""

import sys
from concurrent.futures import ProcessPoolExecutor

CATALOGUES = {
    "en": {"open": "Open", "save": "Save", "quit": "Quit"},
    "fr": {"open": "Ouvrir", "save": "Enregistrer", "quit": "Quitter"},
    "nl": {"open": "Openen"},
    "sv": {"open": "Öppna", "quit": "Avsluta"},
}


class Incomplete(Exception):
    pass


def verify(language):
    missing = CATALOGUES["en"].keys() - CATALOGUES[language].keys()
    if missing:
        raise Incomplete(", ".join(missing))


def main():
    with ProcessPoolExecutor(2) as executor:
        futures = {language: executor.submit(verify, language) for language in CATALOGUES}
    problems = {language: f.exception() for language, f in futures.items() if f.exception()}
    for language, problem in problems.items():
        print(f"{language}.po: error: missing {problem}", file=sys.stderr)
    print(f"{len(problems)} of {len(futures)} catalogues incomplete")
    return bool(problems)


if __name__ == "__main__":
    sys.exit(int(main()))
