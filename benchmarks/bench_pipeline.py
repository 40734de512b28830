"""Does a downstream model gain from better fills, or from knowing which cells were filled?"""

from itertools import product

import pandas as pd
from sklearn.compose import ColumnTransformer, make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import get_scorer
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from mdmissing import AutoImputer, ampute

from .everyday import read

OUTCOMES = {
    "modeldata/credit_data": "Status",
    "modeldata/mlc_churn": "churn",
    "AER/HMDA": "deny",
    "AER/SwissLabor": "participation",
    "mosaicData/SaratogaHouses": "price",
    "AER/CPS1985": "wage",
}


def encoder() -> ColumnTransformer:
    return make_column_transformer(
        (StandardScaler(), make_column_selector(dtype_include="number")),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )


def typical(table: pd.DataFrame) -> dict[str, object]:
    return table.mode().iloc[0].to_dict() | table.median(numeric_only=True).to_dict()


def fills() -> pd.DataFrame:
    lines = []
    for name, outcome in OUTCOMES.items():
        X = read(name, 1500).drop(columns="rownames", errors="ignore").dropna()
        y, gappy = (
            X.pop(outcome),
            ampute(X.astype(dict.fromkeys(X.select_dtypes("number"), float)), 0.15),
        )
        is_number = y.dtype.kind in "if"
        linear = Ridge() if is_number else LogisticRegression(max_iter=1000)
        boosting = HistGradientBoostingRegressor if is_number else HistGradientBoostingClassifier
        models = {"linear": linear, "boosted": boosting(max_depth=3, max_iter=60)}
        score = get_scorer("r2" if is_number else "roc_auc")
        for train, test in KFold(3, shuffle=True, random_state=0).split(X):
            tables = {"median": gappy.fillna(typical(gappy.iloc[train]))}
            tables["AutoImputer"] = AutoImputer(snap=False).fit(gappy.iloc[train]).transform(gappy)
            for (way, table), kind in product((tables | {"no gaps": X}).items(), models):
                model = make_pipeline(encoder(), models[kind]).fit(table.iloc[train], y.iloc[train])
                lines.append((name, kind, way, score(model, table.iloc[test], y.iloc[test])))
    scores = pd.DataFrame(lines, columns=["table", "model", "way", "score"])
    return scores.pivot_table("score", ["table", "model"], "way", sort=False)


def indicators() -> pd.DataFrame:
    X = read("modeldata/credit_data", 5000)
    y, folds = X.pop("Status"), StratifiedKFold(5, shuffle=True, random_state=0)
    areas = {}
    for flag in (False, True):
        imputer = AutoImputer(snap=False, add_indicator=flag)
        model = make_pipeline(imputer, encoder(), LogisticRegression(max_iter=1000))
        areas[str(flag)] = cross_val_score(model, X, y, cv=folds, scoring="roc_auc").mean()
    return pd.DataFrame({"area under the ROC curve": areas}).rename_axis("add_indicator")


BENCHMARKS = {"pipeline-fills": fills, "pipeline-indicators": indicators}
