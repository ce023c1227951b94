from fastapi import APIRouter

from api.problems import problems
from stabcore.measures.outside import Scores, Selections, score_selections

router = APIRouter(prefix="/measures", tags=["measures"], responses=problems(400, 415, 422))


@router.post("")
def measure_selections(selections: Selections) -> Scores:
    """Score the feature sets or rankings of any tool. Nothing is stored."""
    return score_selections(selections)
