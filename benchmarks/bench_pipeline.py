"""Does a downstream model gain from knowing which cells were filled?"""

import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from mdmissing import AutoImputer

from .everyday import read


def indicators() -> pd.DataFrame:
    X = read("modeldata/credit_data", 5000)
    y, folds = X.pop("Status"), StratifiedKFold(5, shuffle=True, random_state=0)
    encode = make_column_transformer(
        (StandardScaler(), make_column_selector(dtype_include="number")),
        remainder=OneHotEncoder(handle_unknown="ignore"),
    )
    areas = {}
    for flag in (False, True):
        imputer = AutoImputer(snap=False, add_indicator=flag)
        model = make_pipeline(imputer, encode, LogisticRegression(max_iter=1000))
        areas[str(flag)] = cross_val_score(model, X, y, cv=folds, scoring="roc_auc").mean()
    return pd.DataFrame({"area under the ROC curve": areas}).rename_axis("add_indicator")


BENCHMARKS = {"pipeline-indicators": indicators}
