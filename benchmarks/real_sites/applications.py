"""The sites that can be edited, and that know their own pages."""

from benchmarks.real_sites.application import Application
from benchmarks.real_sites.machina import Machina
from benchmarks.real_sites.mediawiki import MediaWiki
from benchmarks.real_sites.nextjs import NextJs
from benchmarks.real_sites.oscar import Oscar

APPLICATIONS: list[type[Application]] = [Oscar, NextJs, Machina, MediaWiki]
