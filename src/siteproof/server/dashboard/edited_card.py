"""What the Enter key does without scripts, on a page of several cards."""

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from siteproof.server.dashboard.forms import Sent
from siteproof.server.dashboard.pages import go_to, router
from siteproof.server.dashboard.public import own_path


@router.post("/save-edited-card")
def save_edited_card(request: Request, sent: Sent) -> Response:
    """Have the browser send the form on to the one card that was edited. If that is not clear, save nothing."""
    if len(edited := list(request.state.drafts)) == 1:
        return RedirectResponse(own_path(edited[0]), 307)
    return go_to(own_path(sent.text("page")))
