import random

import pytest

from siteproof.extract.text.tokens import mask_tokens
from siteproof.model.facts.source import Source

SECRET = "9f8Kq2LmZx7Vb4Nc1Rt6Yw3Hd5Gs0Pj8"


@pytest.mark.parametrize(
    ("markup", "secret"),
    [
        ('<a href="/a?x=1&amp;access_token=%s">', "opensesame"),
        ("<a href=?sig=%s>", "abc"),
        ('<a href="/reset/%s">', SECRET),
        ('<a href="/go?to=https%3A%2F%2Fa.test%2F%3Ftoken%3D%s">', "opensesame"),
        ("<p>ftp://u:%s@h.test</p>", "pw"),
        ("<p>été https://ann:%s@host.test/é</p>", "pässwörd"),
        ('<input value="%s" type=hidden name="form[_token]">', "plainword"),
        ("<INPUT NAME=csrfmiddlewaretoken VALUE=%s>", "plainword"),
        ('<input type="password" value="%s">', "hunter22"),
        ("<meta name='csrf-token' content='%s'>", "/abcdefgh=="),
        ('<script nonce="%s">', "a1b2c3d4e5f6"),
        ('<script>var c = {"apiKey": "%s"}</script>', "a1b2c3d4e5f6"),
        ('<script>var c = {"password": "%s"}</script>', "hunter22"),
        ('<script>push("{\\"sessionId\\":\\"%s\\"}")</script>', "a1b2c3d4e5f6"),
        ("<script>t = `%s`</script>", "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl"),
        ('<a href="/a?token=%s">a</a> Your code is <b>%s</b>', "a1b2c3d4e5f6"),
    ],
)
def test_a_secret_gets_a_star_for_each_character(markup, secret):
    masked, _ = mask_tokens(markup.replace("%s", secret).encode())
    assert masked.decode() == markup.replace("%s", "*" * len(secret))


@pytest.mark.parametrize(
    "markup",
    [
        "",
        f'<meta name="google-site-verification" content="{SECRET}">',
        f'<script src="/static/{SECRET}.js" integrity="sha384-{SECRET}">',
        f'<img src="data:image/png;base64,{SECRET}/{SECRET}">',
        '<script>gtag("config", "G-4F7K2LM9QX"); var token = "placeholder-value"</script>',
        '<a href="/blog/2024/ten-ways-to-brew-tea?page=2&utm_source=newsletter" class="Button_primary__x8Kq2">',
        '<script>var labels = {"password": "Passwort"}; token = parts[12].trim()</script>',
        '<input name="q" value="green-tea"><p>Write to mailto:shop@example.com</p>',
    ],
)
def test_ordinary_markup_stays_as_it_is(markup):
    assert mask_tokens(markup.encode()) == (markup.encode(), [])


def test_masking_moves_nothing_and_its_tokens_undo_it():
    parts = ["?token=", SECRET, '"', "<", ">", " ", "\n", "é", "&", "/reset/", "value=", " name=csrf ", "=", "a1"]
    for seed in range(300):
        text = "".join(random.Random(seed).choices(parts, k=25))
        masked, tokens = mask_tokens(text.encode())
        assert all(new in (old, "*") for old, new in zip(text, masked.decode(), strict=True))
        assert Source(masked, tokens=tokens).html_with(lambda token: True) == text.encode()
