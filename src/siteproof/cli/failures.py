"""Every failure becomes a sentence and a next action."""

import errno
import re
import sys

import typer

from siteproof.cli.screen import Screen
from siteproof.model.errors import InputError, SiteproofError, did_you_mean
from siteproof.model.secrets import mask_secrets
from siteproof.model.text import shorten

EXIT_PARTIAL = 5
EXIT_INTERRUPTED = 130


class InterruptError(SiteproofError):
    """Ctrl-C came when there was nothing to report."""

    exit_code = EXIT_INTERRUPTED


def is_expected(exception: BaseException) -> bool:
    return isinstance(exception, SiteproofError | typer.TyperException | KeyboardInterrupt)


def explain(exception: BaseException) -> SiteproofError:
    if isinstance(exception, SiteproofError):
        return exception
    if isinstance(exception, KeyboardInterrupt):
        return InterruptError("interrupted", "Interrupted before there was a result.", "Run the command again.", True)
    if isinstance(exception, typer.TyperException):
        return _usage_error(exception)
    if isinstance(exception, OSError) and exception.errno == errno.ENOSPC:
        return SiteproofError("disk_full", "The disk is full.", "Free some space, and run the command again.", True)
    what = shorten(mask_secrets(f"{type(exception).__name__}: {exception}"), 300)
    return SiteproofError(
        "internal_error",
        f"siteproof failed unexpectedly ({what}).",
        "Run it again with the variable SITEPROOF_DEBUG=1, and report the traceback as a bug.",
    )


def show(error: SiteproofError, *, as_json: bool) -> None:
    if as_json:
        from siteproof.report.json import write_failure

        write_failure(sys.stdout, error)
        return
    screen = Screen(sys.stderr)
    screen.warnings(error.warnings)
    screen.labelled("Error:", error.message, "red")
    screen.paragraph(error.next_action)


def _usage_error(exception: typer.TyperException) -> InputError:
    # Typer keeps its subclasses private, so their fields are looked up by name.
    context = getattr(exception, "ctx", None)
    next_action = f"Run `{context.command_path if context else 'siteproof'} --help` to see what it takes."
    if context and hasattr(exception, "possibilities"):
        flag = getattr(exception, "option_name", "")
        known = [name for one in context.command.get_params(context) for name in (*one.opts, *one.secondary_opts)]
        # Without the dashes, which would make every flag look near.
        names = [name.removeprefix("--") for name in known if name.startswith("--")]
        nearest = did_you_mean(flag.lstrip("-").lower(), names, "").replace("mean ", "mean --")
        if context.parent is None:
            next_action = "A command's flags go after it, as in `siteproof demo --json`."
        return InputError("invalid_usage", f"`{context.command_path}` has no flag {flag}.", nearest or next_action)
    message = mask_secrets(exception.format_message())
    if address := re.match(r"No such command '([\w-]+[.:][^']+)'", message):
        next_action = f"To audit it, run `siteproof audit {address[1]}`."
    return InputError("invalid_usage", message if message.endswith((".", "?")) else f"{message}.", next_action)
