"""The sites that can be edited, and that know their own pages."""

from benchmarks.real_sites.application import Application

APPLICATIONS: list[type[Application]] = []
