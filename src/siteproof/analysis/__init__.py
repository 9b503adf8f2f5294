"""From stored facts to the graph, coverage, findings, causes and score."""
