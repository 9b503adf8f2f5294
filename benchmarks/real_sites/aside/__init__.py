"""Applications that are set aside. No method is tuned on them, so their figures show what to expect of other sites."""

from benchmarks.real_sites.application import Application
from benchmarks.real_sites.aside.dokuwiki import DokuWiki
from benchmarks.real_sites.aside.redmine import Redmine

ASIDE: list[type[Application]] = [DokuWiki, Redmine]
