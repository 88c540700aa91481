"""`tensortypes check`."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from tensortypes.cli.discovery import discover
from tensortypes.cli.document import SKIPPED
from tensortypes.cli.failure import Failure, complain
from tensortypes.cli.formats import FORMATS, counted
from tensortypes.cli.scheduling import results


def check(paths: Sequence[Path], output: str, jobs: int | None) -> int:
    found = discover(paths, (".py", ".ipynb"))
    for problem in found.problems:
        complain(problem)
    checked, errors, files_with_errors, broken_cells, skipped = 0, 0, 0, 0, 0
    unchecked = len(found.problems)
    screen = None
    with ExitStack() as stack:
        if output == "text" and sys.stdout.isatty():
            from tensortypes.cli.terminal import Screen

            screen = Screen()
            stack.enter_context(screen.progress(len(found.files)))
        for result in stack.enter_context(closing(results(found.files, jobs))):
            if screen:
                screen.advance()
            if isinstance(result, Failure):
                complain(result)
                unchecked += 1
                continue
            for finding in result:
                if screen:
                    screen.print_finding(finding)
                else:
                    print(FORMATS[output](finding), flush=True)
            count = sum(finding.severity == "error" for finding in result)
            errors += count
            files_with_errors += count > 0
            broken = [finding.place.cell for finding in result if finding.code == "syntax"]
            if any(finding.code == SKIPPED for finding in result):
                skipped += 1
            elif None in broken:
                unchecked += 1
            else:
                checked += 1
                broken_cells += len(broken)
    status = 2 if unchecked or broken_cells else 1 if errors else 0
    if output != "json":
        summary = _summary(checked, errors, files_with_errors, unchecked, skipped)
        if screen:
            screen.console.print(summary, style="bold red" if status else "bold green")
        else:
            print(summary)
    return status


def _summary(
    checked: int, errors: int, files_with_errors: int, unchecked: int, skipped: int
) -> str:
    sources = counted(checked, "source file")
    if skipped:
        sources += f"; {counted(skipped, 'notebook')} skipped"
    if not errors and not unchecked:
        return f"Success: no issues found in {sources}"
    found = f"{counted(errors, 'error')} in {counted(files_with_errors, 'file')}"
    left = f"; {counted(unchecked, 'path')} could not be checked" if unchecked else ""
    return f"Found {found if errors else 'no errors'} (checked {sources}{left})"
