"""What a URL's parameters do to its page, learnt by comparing pages. The crawl and the analysis both use it."""
