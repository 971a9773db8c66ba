"""The reference pipeline: pixels to docgraph, question to plan, plan to answer."""
