from tests.rules.cases.kinds import Sites
from tests.support.plain_sites import Shop, Wiki

CASES = [
    Sites("facet-indexable", [Shop().routes()], [Shop(listed=("facet",)).routes()]),
    Sites("utility-page-indexable", [Wiki().routes()], [Wiki(noindex=("tool",)).routes()]),
]
