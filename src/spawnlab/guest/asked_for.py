"""Says which tests a `--test` means. The probe chooses by it, and the host looks for one that meant none."""


def is_within(test: str, part: str) -> bool:
    # pytest's names begin at its root folder, which may be above the one that the part was given in.
    if any("/" + part.rstrip("/") + end in "/" + test + "::" for end in ("::", "[", ".", "/")):
        return True
    path, _, inside = part.partition("::")
    if "::" in test or test.endswith(".py") or not (path.endswith(".py") or "/" in path):
        return False
    if test.startswith("__main__.") and path.endswith(".py"):  # the command is that file
        return (test + ".").startswith(".".join(filter(None, ["__main__", *inside.split("::")])) + ".")
    # unittest names a test by its module, which lacks the folders above where its discovery began.
    folders = (path[:-3] if path.endswith(".py") else path).strip("/").split("/")
    names = (".".join(filter(None, folders[start:] + inside.split("::"))) for start in range(len(folders)))
    return any((test + ".").startswith(name + ".") for name in names)
