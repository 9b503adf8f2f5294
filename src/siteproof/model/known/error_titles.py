"""Tells a title that reports a missing page from one that only mentions the subject."""

import re

_MISSING = re.compile(
    r"""
    404 | not[ ]found | nothing[ ](was[ ])?found | (can[ ]?not|can't|could[ ]not|couldn't)[ ](be[ ]found|find)
    | (does[ ]not|doesn't)[ ]exist | no[ ]longer[ ]exists | no[ ]such
    | nicht[ ]gefunden | existiert[ ]nicht | introuvable | non[ ]trouvée? | n'existe[ ]pas
    | n(o|ão)[ ]encontrad[ao] | n(o|ão)[ ]existe | no[ ]se[ ](ha[ ]encontrado|encontró|encuentra) | non[ ]trovat[ao]
    | niet[ ]gevonden | nie[ ]znalezion[ao] | nie[ ]została[ ]znaleziona | nie[ ]istnieje | nenalezena
    | hittades[ ]inte | ikke[ ]f[ui]n[nd]et | ei[ ]löy(dy|tynyt) | bulunamadı | tidak[ ]ditemukan | không[ ]tìm[ ]thấy
    | не[ ]найден[ао]? | не[ ]существует | не[ ]знайден[ао] | غير[ ]موجودة? | नहीं[ ]मिला
    | 見つかりません(でした)? | 存在しません | 未找到 | 找不到 | 不存在 | 찾을[ ]수[ ]없(습니다|음)
    """,
    re.VERBOSE,
)
_THING = re.compile(
    r"""
    \b( page | product | article | post | item | content | seite | página | pagina | stron[ay] | stránka | sidan | siden
    | sivua | sayfa | halaman | trang | страниц[аы] | товар | сторінк[ау] | الصفحة | صفحة )\b
    | पृष्ठ | पेज | ページ | 页面 | 頁面 | 网页 | 網頁 | 페이지
    """,
    re.VERBOSE,
)
_FILLER = re.compile(
    r"""
    \b( error | http | oops | whoops | sorry | we | the | this | that | requested | was | is | file | url | resource
    | you | you're | are | were | looking | for | fehler | die | diese | wurde | erreur | cette | est | la | a | esta
    | erro | errore | fout | błąd | chyba | hata | ошибка | такой | ничего | запрашиваемая | помилка | خطأ )\b
    | エラー | お探しの | 指定された | [がは를] | 错误 | 錯誤 | 抱歉 | 您访问的 | 该 | [\W_]
    """,
    re.VERBOSE,
)
_EXPLAINS = re.compile(r"\b(how|what|why|fix(es|ing)?|explained|meaning|causes|examples|wie|comment|cómo|как|что)\b")
_SEPARATOR = re.compile(r"\s[-/~]\s|[|:–—·•»«｜]")


def reports_missing_page(title: str, *, is_long: bool) -> bool:
    """Whether a whole part of the title, the site's name aside, says no more than that the page is missing.

    "404 Not Found" also heads reference pages about that status, so a long page must name what is missing.
    """
    title = title.lower().replace("’", "'")
    if not _MISSING.search(title) or _EXPLAINS.search(title):
        return False
    for part in _SEPARATOR.split(title):
        rest, reports = _MISSING.subn(" ", part)
        rest, things = _THING.subn(" ", rest)
        if reports and (things or not is_long) and not _FILLER.sub("", rest):
            return True
    return False
