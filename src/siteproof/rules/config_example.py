"""The part of a new config file that shows how rules are configured."""

RULE_TABLES = """
# Switch a rule off, or change its severity or thresholds. `siteproof rules ID` shows them.
[rules]
# open-graph-missing = "off"
# title-length = { severity = "info", longest = 70 }

# Findings that stay visible, and stop counting.
# [[accept]]
# rule = "noindex-on-200"
# url = "/drafts/*"
# reason = "Drafts stay out of search results."
# expires = "2030-01-31"

# A rule of your own: a selector, an xpath or a text that must be present, or absent.
# [[check]]
# id = "price-missing"
# url = "/products/*"
# selector = ".price"
# expect = "present"

# A column of your own, which `siteproof pages` shows.
# [[extract]]
# name = "sku"
# selector = "[data-sku]"
# attribute = "data-sku"

# Your own name or page type for a template, chosen by its id, a url pattern or an example.
# [[template]]
# url = "/recipes/*"
# name = "recipes"
# page_type = "article"
"""
