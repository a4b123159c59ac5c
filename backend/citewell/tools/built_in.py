"""The tools that the assistant makes for each question itself, as the console lists them."""

from citewell.tools.business_data import QUERY_DATA
from citewell.tools.knowledge import READ, SEARCH
from citewell.tools.offers import Offer
from citewell.tools.tool import Tool

BUILT_IN = {spec.name: Offer(Tool(spec, None, retrieves=True), "built-in") for spec in (SEARCH, READ, QUERY_DATA)}
