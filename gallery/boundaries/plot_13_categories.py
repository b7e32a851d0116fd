"""
Can an axis be a category, or a date?
=====================================

Name it in ``features``. A category gets a strip for each level, with its rows spread
out inside.
"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

from fitplot import plot_boundary

rng = np.random.default_rng(0)
soil = rng.integers(0, 3, 240)
X = pd.DataFrame(
    {
        "Soil": pd.Categorical.from_codes(soil, ["sand", "loam", "clay"]),
        "Water (mm a week)": rng.uniform(5, 45, 240),
    }
)
need = np.array([33, 17, 24])[soil] + rng.normal(0, 3, 240)
y = np.where(X["Water (mm a week)"] > need, "thrives", "wilts")
columns = make_column_transformer((OneHotEncoder(), ["Soil"]), remainder="passthrough")
model = make_pipeline(columns, LogisticRegression(C=10)).fit(X, y)

fig, ax = plt.subplots(figsize=(5, 3.8), layout="constrained")
plot_boundary(ax, model, X, y, features=["Soil", "Water (mm a week)"])
plt.show()

# %%
# Dates need no option. The model gets them in the dtype that it was fitted on.


def with_season(X):
    angle = 2 * np.pi * X["Date"].dt.day_of_year / 365
    return np.column_stack([np.cos(angle), np.sin(angle), X["Temperature (°C)"]])


days = rng.integers(0, 730, 240)
usual = 11 - 8 * np.cos(2 * np.pi * (days - 20) / 365)
X = pd.DataFrame(
    {
        "Date": pd.Timestamp("2023-01-01") + pd.to_timedelta(days, "D"),
        "Temperature (°C)": usual + rng.normal(0, 4, 240),
    }
)
y = np.where(X["Temperature (°C)"] > usual + rng.normal(0, 1, 240), "mild", "chilly")
model = make_pipeline(FunctionTransformer(with_season), LogisticRegression()).fit(X, y)

fig, ax = plt.subplots(figsize=(5, 3.8), layout="constrained")
plot_boundary(ax, model, X, y)
plt.show()
