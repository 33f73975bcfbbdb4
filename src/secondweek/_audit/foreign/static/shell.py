"""Enough of the shell to see which commands a line runs, and on what."""

import shlex

_SEPARATORS = {"&&", "||", ";", "|", "&", "(", ")", ";;"}
_LEADS = {"if", "then", "else", "elif", "do", "!", "sudo", "exec", "time", "{"}


def words(text: str) -> list[str]:
    lexer = shlex.shlex(text, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        return list(lexer)
    except ValueError:  # a quotation that goes on to the next line
        return text.split()


def commands(text: str) -> list[list[str]]:
    found: list[list[str]] = [[]]
    for word in words(text):
        if word in _SEPARATORS:
            found.append([])
        elif found[-1] or word not in _LEADS:
            found[-1].append(word)
    return [command for command in found if command]


def redirected(command: list[str]) -> tuple[list[str], str | None]:
    """The command without its redirections, and the file that takes its output."""
    for number, word in enumerate(command[:-1]):
        if word in (">", ">>", "&>"):
            return command[:number], command[number + 1]
    return command, None


def operands(command: list[str]) -> list[str]:
    return [word for word in redirected(command)[0][1:] if not word.startswith("-")]
