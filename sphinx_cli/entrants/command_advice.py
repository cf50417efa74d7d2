"""Advice on the commands of a `bot.toml`: what to write for a language, and what only a shell would do."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from typing import Final

from sphinx_cli.files.bot_file import BOT_FILE
from sphinx_cli.text import printable, shorten

_SHELLS: Final = ("sh", "bash", "dash", "zsh", "cmd", "powershell", "pwsh")
_OPERATOR: Final = re.compile(r"&&|\|\||[|;<]|[12]?>>?(?:&[12])?")
_EXPANSION: Final = re.compile(r"\*|\$[({A-Za-z]|`|^~/|&&|;$")
_FILES_IN_EXAMPLE: Final = 6

# By the name of a project's file, or else by the extension of its sources: a `build` and a `run`.
# {all} stands for the sources, {main} for the likeliest one to start, and {stem} for that without extension.
_CPP: Final = ("c++ -O2 -o bot {all}", "./bot")
_GRADLE: Final = ("gradle --offline jar", "java -jar build/libs/bot.jar")
_PROJECTS: Final = {
    "pom.xml": ("mvn -o -q package", "java -jar target/bot.jar"),
    "build.gradle": _GRADLE,
    "build.gradle.kts": _GRADLE,
    "cargo.toml": ("cargo build --release --offline --bin bot", "target/release/bot"),
    "go.mod": ("go build -o bot .", "./bot"),
    "cmakelists.txt": ("sh -c 'cmake -B build && cmake --build build'", "build/bot"),
    "makefile": ("make", "./bot"),
}
_LANGUAGES: Final = {
    ".c": ("cc -O2 -o bot {all} -lm", "./bot"),
    ".cpp": _CPP,
    ".cc": _CPP,
    ".cxx": _CPP,
    ".rs": ("rustc -O -o bot {main}", "./bot"),
    ".go": ("go build -o bot {all}", "./bot"),
    ".java": ("javac -d . {all}", "java -cp . {stem}"),
    ".kt": ("kotlinc {all} -include-runtime -d bot.jar", "java -jar bot.jar"),
    ".cs": ("dotnet build -c Release -o out", "dotnet out/bot.dll"),
    ".hs": ("ghc -O -o bot {main}", "./bot"),
    ".ts": ("npx tsc", "node {stem}.js"),
    ".py": ("", "python3 {main}"),
    ".js": ("", "node {main}"),
    ".mjs": ("", "node {main}"),
    ".cjs": ("", "node {main}"),
    ".sh": ("", "sh {main}"),
    ".rb": ("", "ruby {main}"),
    ".pl": ("", "perl {main}"),
    ".lua": ("", "lua {main}"),
    ".php": ("", "php {main}"),
    ".jl": ("", "julia {main}"),
    ".r": ("", "Rscript {main}"),
    ".jar": ("", "java -jar {main}"),
    ".class": ("", "java -cp . {stem}"),
}


def shell_advice(key: str, words: Sequence[str]) -> str:
    """Return what to tell the author if the command `key` seems to be written for a shell, or else ""."""
    if not words or (PurePosixPath(words[0]).stem.lower() in _SHELLS and len(words) <= 3):
        return ""
    signs = (_OPERATOR.fullmatch(word) or _EXPANSION.search(word) for word in words)
    if not (sign := next(filter(None, signs), None)):
        return ""
    line = json.dumps(shorten(" ".join(words), 200), ensure_ascii=False)
    return printable(
        f'No shell runs this command, so "{sign[0]}" means nothing special in it. '
        f'To have a shell run it, write: {key} = ["sh", "-c", {line}]'
    )


def joins_commands(words: Sequence[str]) -> bool:
    """Return whether a word such as `&&` stands alone, so that the command cannot do what was meant."""
    return any(word in ("&&", "||", "|") for word in words)


def bot_file_advice(paths: Iterable[str]) -> str:
    """Return the sentence that asks for a `bot.toml`, with an example that fits the files at `paths`."""
    files = sorted(map(PurePosixPath, paths), key=lambda file: (len(file.parts), file))
    suffixes = Counter(file.suffix.lower() for file in files if file.suffix.lower() in _LANGUAGES)
    suffix = suffixes.most_common(1)[0][0] if suffixes else ""
    build, run = _LANGUAGES.get(suffix, ("", "./bot"))
    if build or not suffix:
        names = {file.name.lower() for file in files}
        build, run = next((_PROJECTS[name] for name in _PROJECTS if name in names), (build, run))
    sources = [file for file in files if file.suffix.lower() == suffix] or [PurePosixPath("bot")]
    main = next((file for file in sources if file.stem.lower() in ("bot", "main")), sources[0])
    listed = " ".join(map(str, sources[:_FILES_IN_EXAMPLE])) + " ..." * (len(sources) > _FILES_IN_EXAMPLE)
    lines = (
        f'{key} = "{command.format(all=listed, main=main, stem=main.stem)}"'
        for key, command in (("build", build), ("run", run))
        if command
    )
    return printable(f"Add a file {BOT_FILE} that says how to start the bot, such as: {' and '.join(lines)}")
