"""
How do I put dates on the axis?
===============================

The model is asked with dates of the dtype that it was fitted on. Limits can be dates
too, and here they extend the fit into a forecast.
"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from fitplot import plot_regression


def trend_and_season(X):
    years = (X["Week"] - pd.Timestamp("2021-01-01")) / pd.Timedelta(days=365.25)
    return np.column_stack(
        [years, np.sin(2 * np.pi * years), np.cos(2 * np.pi * years)]
    )


X = pd.DataFrame({"Week": pd.date_range("2021-01-01", "2023-12-31", freq="W")})
noise = np.random.default_rng(0).normal(0, 8, len(X))
y = pd.Series(120 + trend_and_season(X) @ [14, 8, -25] + noise, name="Bicycles sold")
steps = FunctionTransformer(trend_and_season), LinearRegression()
model = make_pipeline(*steps).fit(X, y)

fig, ax = plt.subplots(figsize=(6, 3.6), layout="constrained")
plot_regression(ax, model, X, y, band="prediction", xlim=(None, "2025-01-01"))
plt.show()
