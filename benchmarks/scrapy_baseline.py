"""The speed baseline: a tuned Scrapy crawl that saves five fields and the links, and runs no rules.

Usage: python benchmarks/scrapy_baseline.py http://127.0.0.1:PORT/ OUT.jsonl
"""

import sys
from collections.abc import Iterator
from urllib.parse import urldefrag, urljoin

import scrapy
from scrapy.crawler import CrawlerProcess
from scrapy.http import HtmlResponse, Response

START, OUT = sys.argv[1:3]
seen = {START}


class Baseline(scrapy.Spider):
    name = "baseline"
    start_urls = (START,)

    def parse(self, response: Response) -> Iterator[object]:
        if not isinstance(response, HtmlResponse):
            return
        links = [urldefrag(urljoin(response.url, href))[0] for href in response.xpath("//a/@href").getall()]
        yield {
            "url": response.url,
            "status": response.status,
            "title": response.xpath("//title/text()").get(),
            "h1": response.xpath("//h1//text()").getall(),
            "description": response.xpath('//meta[@name="description"]/@content').get(),
            "canonical": response.xpath('//link[@rel="canonical"]/@href').get(),
            "words": len(response.xpath("string(//body)").get("").split()),
            "links": links,
        }
        for link in links:
            if link.startswith(START) and link not in seen:
                seen.add(link)
                yield scrapy.Request(link, dont_filter=True)


process = CrawlerProcess(
    {
        "LOG_LEVEL": "ERROR",
        "CONCURRENT_REQUESTS": 32,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 32,
        "DOWNLOAD_DELAY": 0,
        "COOKIES_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
        "HTTPERROR_ALLOW_ALL": True,
        "FEEDS": {OUT: {"format": "jsonlines", "overwrite": True}},
    }
)
process.crawl(Baseline)
process.start()
