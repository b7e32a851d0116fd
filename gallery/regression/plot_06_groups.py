"""
How do I draw a curve for each group?
=====================================

``by`` draws the model once for each level of a column, over that level's own rows.
"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, SplineTransformer

from fitplot import plot_regression

rng = np.random.default_rng(0)
level = rng.integers(3, size=240)
age = rng.uniform(18 + 4 * level, 68)
education = pd.Categorical.from_codes(level, ["School", "College", "Doctorate"])
X = pd.DataFrame({"Age": age, "Education": education})
wage = 45 + 22 * level - 0.03 * (age - 50) ** 2 + rng.normal(0, 7, 240)
y = pd.Series(wage, name="Wage, thousands")

columns = make_column_transformer(
    (SplineTransformer(n_knots=3), ["Age"]), (OneHotEncoder(), ["Education"])
)
model = make_pipeline(columns, LinearRegression()).fit(X, y)

fig, ax = plt.subplots(figsize=(5.5, 3.8), layout="constrained")
plot_regression(ax, model, X, y, by="Education", band="confidence")
plt.show()

# %%
# The category can also lie on the axis. Each level gets an estimate and its interval,
# with age held, and the rows are adjusted to that age.

fig, ax = plt.subplots(figsize=(5, 3.8), layout="constrained")
plot_regression(ax, model, X, y, features="Education", band="confidence")
plt.show()
