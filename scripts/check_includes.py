"""Fails on an include that reaches up, closes a circle, or names a private header.

usage: check_includes.py [ROOT]

A folder is one whose CMakeLists.txt calls pt_folder, with the subfolders that do not. It may
include the folders that it USES there, and whatever those use. A module is NAME.c with NAME.h.
"""

import os
import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

Graph = dict[Path, set[Path]]

TOP_FOLDERS = ("base", "kernels", "core", "proto", "daemon", "client")
SOURCES = (".c", ".h", ".cpp")
# Other folders see only this header of the folder that holds it.
PUBLIC_HEADERS = {Path("client/lib"): Path("client/lib/pareto.h")}


def read_folders(root: Path) -> Graph:
    """What each folder says that it uses."""
    uses = {}
    for path in sorted(
        path for top in TOP_FOLDERS for path in root.glob(f"{top}/**/CMakeLists.txt")
    ):
        folder = path.parent.relative_to(root)
        if call := re.search(r"^pt_folder\(([^)]*)\)", path.read_text(), re.MULTILINE):
            listed = re.search(r"\bUSES\b(.*?)(\bLINK\b|$)", call[1], re.DOTALL)
            uses[folder] = set(map(Path, listed[1].split() if listed else ()))
    return uses


def read_includes(root: Path, file: Path) -> Iterator[tuple[int, Path]]:
    """The line and the path of each include that is a file of the tree, however it is spelled."""
    for number, line in enumerate((root / file).read_text().splitlines(), 1):
        if found := re.match(r'\s*#\s*include\s*["<](.*?)[">]', line):
            for path in (file.parent / found[1], Path(found[1])):
                if not path.is_absolute() and (root / path).is_file():
                    yield number, Path(os.path.normpath(path))
                    break


def circles(graph: Graph) -> Iterator[str]:
    graph = {node: set(edges) for node, edges in graph.items()}
    while True:
        try:
            TopologicalSorter({node: sorted(edges) for node, edges in graph.items()}).prepare()
            return
        except CycleError as error:
            circle = error.args[1][::-1]
            yield " -> ".join(map(str, circle))
            graph[circle[0]].remove(circle[1])


def below(uses: Graph, folder: Path) -> set[Path]:
    found = {folder}
    while more := {used for each in found for used in uses.get(each, ())} - found:
        found |= more
    return found


def faults(root: Path) -> Iterator[str]:
    uses = read_folders(root)
    if not uses:
        yield f"no CMakeLists.txt below {root} calls pt_folder"
    yield from (f"a circle of folders: {circle}" for circle in circles(uses))

    def folder_of(file: Path) -> Path | None:
        return next((parent for parent in file.parents if parent in uses), None)

    modules: Graph = {}
    for folder in uses:
        allowed = below(uses, folder)
        for file in sorted(path.relative_to(root) for path in (root / folder).glob("**/*")):
            if file.suffix not in SOURCES or folder_of(file) != folder:
                continue
            for line, header in read_includes(root, file):
                other = folder_of(header)
                if other is None or other not in allowed:
                    yield f"{file}:{line}: {header} is not in or below {folder}"
                elif other != folder and PUBLIC_HEADERS.get(other, header) != header:
                    yield f"{file}:{line}: {header} is private; use {PUBLIC_HEADERS[other]}"
                elif header.with_suffix("") != file.with_suffix(""):
                    modules.setdefault(file.with_suffix(""), set()).add(header.with_suffix(""))
    yield from (f"a circle of modules: {circle}" for circle in circles(modules))


if __name__ == "__main__":
    found = list(faults(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1]))
    sys.exit("\n".join(found) or None)
