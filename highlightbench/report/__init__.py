"""The report: judged runs become exhibits and findings, and those become a page, figures and tables."""

from .contents import Report, build_report
from .lines import diagnosis_in_words
from .page import write_page

__all__ = ["Report", "build_report", "diagnosis_in_words", "write_page"]
