"""The languages that siteproof can recognise, with their names."""

from functools import lru_cache

# Each row has a code, the English name, and the names that a language switcher gives it.
_LANGUAGES = """
    af Afrikaans; am Amharic አማርኛ; ar Arabic العربية عربي; az Azerbaijani Azərbaycan Azərbaycanca
    be Belarusian Беларуская; bg Bulgarian Български; bn Bengali বাংলা; bs Bosnian Bosanski; ca Catalan Català
    cs Czech Čeština Česky; cy Welsh Cymraeg; da Danish Dansk; de German Deutsch; el Greek Ελληνικά; en English
    eo Esperanto; es Spanish Español Espanol Castellano; et Estonian Eesti; eu Basque Euskara; fa Persian فارسی
    fi Finnish Suomi Suomeksi; fr French Français Francais; ga Irish Gaeilge; gl Galician Galego; gu Gujarati ગુજરાતી
    he Hebrew עברית; hi Hindi हिन्दी हिंदी; hr Croatian Hrvatski; hu Hungarian Magyar; hy Armenian Հայերեն
    id Indonesian Indonesia; is Icelandic Íslenska; it Italian Italiano; ja Japanese 日本語; ka Georgian ქართული
    kk Kazakh Қазақша; km Khmer ខ្មែរ; kn Kannada ಕನ್ನಡ; ko Korean 한국어; lo Lao ລາວ; lt Lithuanian Lietuvių
    lv Latvian Latviešu; mk Macedonian Македонски; ml Malayalam മലയാളം; mn Mongolian Монгол; mr Marathi मराठी
    ms Malay Melayu; my Burmese မြန်မာ; ne Nepali नेपाली; nl Dutch Nederlands; no Norwegian Norsk; pa Punjabi ਪੰਜਾਬੀ
    pl Polish Polski; pt Portuguese Português Portugues; ro Romanian Română; ru Russian Русский; si Sinhala සිංහල
    sk Slovak Slovenčina Slovensky; sl Slovenian Slovenščina; sq Albanian Shqip; sr Serbian Српски Srpski
    sv Swedish Svenska; sw Swahili Kiswahili; ta Tamil தமிழ்; te Telugu తెలుగు; th Thai ไทย ภาษาไทย
    tl Filipino Tagalog; tr Turkish Türkçe; uk Ukrainian Українська; ur Urdu اردو; uz Uzbek Oʻzbekcha
    vi Vietnamese Việt; zh Chinese 中文 简体中文 繁體中文 正體中文
"""
_ROWS = [row.split() for row in _LANGUAGES.replace("\n", ";").split(";") if row.strip()]

ENGLISH_NAMES = {row[0]: row[1] for row in _ROWS}
"""The name of each language, by its code."""

CODES_BY_NAME = {name.lower(): row[0] for row in _ROWS for name in row[1:]}
"""The code of each language, by its English name and its own names, in lower case."""

# Sites use these codes interchangeably: a written form and its language, or a withdrawn code and its successor.
_SAME_LANGUAGE = {"nb": "no", "nn": "no", "cmn": "zh", "fil": "tl", "iw": "he", "in": "id", "ji": "yi", "sh": "sr"}
# Detection cannot be trusted to tell the languages of one group apart.
_CLOSE_GROUPS = ("da no sv", "bs hr sl sr", "bg mk sr", "cs sk", "id ms", "es gl", "gl pt", "ca es", "af nl", "az tr")
_CLOSE = {(one, other) for group in (*_CLOSE_GROUPS, "hi mr ne") for one in group.split() for other in group.split()}
_SERBO_CROATIAN = ("bs", "hr", "sr")


@lru_cache(maxsize=256)
def primary_language(tag: str) -> str:
    """Return the language of a tag without its script and region, such as "pt" for "pt-BR"."""
    code = tag.lower().replace("_", "-").partition("-")[0]
    return _SAME_LANGUAGE.get(code, code)


def are_close(one: str, other: str) -> bool:
    """Whether two languages are the same, or so alike that detection confuses them."""
    return one == other or (one, other) in _CLOSE


def detected_name(code: str) -> str:
    """Return the name of a detected language, without choosing among those that detection cannot tell apart."""
    return "Bosnian, Croatian or Serbian" if code in _SERBO_CROATIAN else ENGLISH_NAMES[code]


def are_different(one: str, other: str) -> bool:
    """Whether two tags name different languages, or one language in two regions."""
    if not (one and other):
        return False
    return primary_language(one) != primary_language(other) or (one != other and "-" in one and "-" in other)
