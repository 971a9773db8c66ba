"""The report: judged runs become exhibits and findings, and those become a page, figures and tables."""

from .contents import Report, build_report
from .page import write_page

__all__ = ["Report", "build_report", "write_page"]
