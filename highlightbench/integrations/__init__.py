"""HighlightBench in other people's tools: training loops, the Hub, and other harnesses."""
