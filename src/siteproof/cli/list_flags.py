"""The flags that the lists share."""

from typing import Annotated

import typer

Where = Annotated[
    str | None,
    typer.Option(
        "--where", metavar="EXPR", help="Only rows that meet this SQL condition, as in 'depth > 2 and indexable'."
    ),
]
Columns = Annotated[
    list[str] | None,
    typer.Option("--columns", metavar="A,B", help="Show these columns. `--columns help` lists them all."),
]
Sort = Annotated[str | None, typer.Option("--sort", metavar="COLUMN", help="Sort by this column. Nulls come last.")]
Descending = Annotated[bool, typer.Option("--descending", help="Reverse the order.")]
Limit = Annotated[
    int | None,
    typer.Option("--limit", metavar="N", min=0, help="Show at most N rows. By default a terminal gets one screenful."),
]
SearchText = Annotated[
    str | None,
    typer.Option("--search", metavar="TEXT", help="Only rows with this text in a URL, a title or a link's text."),
]
SegmentOption = Annotated[
    str | None,
    typer.Option("--segment", metavar="NAME", help="Only this segment: your own, a template, a type or a language."),
]
ExportFiles = Annotated[
    list[str] | None,
    typer.Option("-o", "--output", metavar="FILE", help="Write this view, whole, as .csv, .xlsx or .json. Repeatable."),
]
