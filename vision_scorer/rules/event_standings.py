"""Import these from `standings`."""

from vision_scorer.rules.standings import CRITERIA as EVENT_CRITERIA
from vision_scorer.rules.standings import DEFAULT_EVENT_ORDER, RestPay, ranking_order, rest_text

__all__ = ["DEFAULT_EVENT_ORDER", "EVENT_CRITERIA", "RestPay", "ranking_order", "rest_text"]
