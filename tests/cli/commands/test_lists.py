import os

from siteproof.cli.output import screen
from tests.support.listed_site import CONFIG, routes


def test_the_lists_from_the_command_line(cli, serve, local, tmp_path, monkeypatch):
    site = serve(routes())
    cli("audit", site.url(), "--render", "off")
    deep = cli("pages", "--where", "depth > 2 and indexable", "--columns", "url,depth")
    assert deep.out.split()[:4] == ["URL", "DEPTH", site.url("/blog/c"), "3"]
    assert cli("links", "--to", "/gone", "-o", "gone.csv").out == "Wrote 3 links to gone.csv.\n"
    assert len((tmp_path / "gone.csv").read_text().splitlines()) == 4
    assert [one["url"] for one in cli("assets", "--where", "broken", "--json").data["assets"]] == [
        site.url("/lost.png")
    ]
    first = cli("links", "--from", "/", "--sort", "text", "--limit", "1", "--columns", "text", "--json").data
    assert (first["links"], first["total"]) == ([{"text": "Elsewhere"}], 8)
    assert "not_indexable_because" in cli("pages", "--columns", "help").out
    typo = cli("issues", "--sort", "sevrity", "-o", "never.csv")
    assert (typo.code, "Did you mean severity?" in typo.err, (tmp_path / "never.csv").exists()) == (2, True, False)

    (tmp_path / "siteproof.toml").write_text(CONFIG)  # The audit is older than the segment.
    blog = cli("segments", "--json").data["segments"][0]
    assert (blog["name"], blog["pages"]) == ("Blog", 3)
    assert len(cli("causes", "--segment", "blog", "--json").data["causes"]) == blog["causes"]
    assert cli("report", "--segment", "blog", "--json").data["summary"]["score"] == blog["score"]
    assert [point["segment"] for point in cli("audits", "--segment", "blog", "--json").data["trend"]] == [blog]

    piped = {command: cli(command).out for command in ("issues", "causes", "links")}
    monkeypatch.setattr(screen, "terminal_size", lambda stream: os.terminal_size((120, 16)))
    for command, whole in piped.items():
        shown = cli(command).out
        assert len(shown.splitlines()) < min(len(whole.splitlines()), 30)
        assert "For all, add --limit" in shown
        assert "For all" not in whole + cli(command, "--limit", "1000").out
