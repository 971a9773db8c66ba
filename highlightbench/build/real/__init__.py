"""The `real` config: tables from papers' LaTeX, typeset by TeX, with gold read from source and PDF."""
