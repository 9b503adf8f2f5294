"""The structure of markup: what the crawl stores of it, and how the model of a site reads that."""
