"""Measures what an audit costs, beside a tuned Scrapy crawl."""
