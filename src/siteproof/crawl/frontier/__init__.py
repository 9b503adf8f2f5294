"""Which page is next: the queue, its depths, the variants that wait, and the traps that are kept out."""
