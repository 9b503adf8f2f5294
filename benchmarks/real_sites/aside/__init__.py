"""Applications that are set aside. No method is tuned on them, so their figures show what to expect of other sites.

On Debian 12 they need: apt install --no-install-recommends dokuwiki redmine redmine-sqlite puma python3.11-doc
"""

from benchmarks.real_sites.application import Application
from benchmarks.real_sites.aside.dokuwiki import DokuWiki
from benchmarks.real_sites.aside.redmine import Redmine

ASIDE: list[type[Application]] = [DokuWiki, Redmine]
