"""
How sure is the fit?
====================

A confidence band shows where the mean lies, and a prediction band where a new row
will. For least squares both are exact.
"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.svm import SVR

from fitplot import plot_regression

rng = np.random.default_rng(3)
dose = rng.uniform(0, 10, 50)
X = pd.DataFrame({"Fertiliser (g/m²)": dose})
y = pd.Series(2 + dose - 0.07 * dose**2 + rng.normal(0, 0.4, 50), name="Yield (t/ha)")
model = make_pipeline(PolynomialFeatures(2), LinearRegression()).fit(X, y)

fig, ax = plt.subplots(figsize=(5, 3.8), layout="constrained")
plot_regression(ax, model, X, y, band="prediction")
plot_regression(ax, model, X, y, band="confidence")
plt.show()

# %%
# Any other model is refitted: on bootstrap samples for the confidence band, and on
# ten folds for the prediction band. The legend says so.

model = SVR(C=10).fit(X, y)

fig, ax = plt.subplots(figsize=(5, 3.8), layout="constrained")
plot_regression(ax, model, X, y, band="prediction")
plot_regression(ax, model, X, y, band="confidence")
plt.show()

# %%
# Where the noise plainly grows, or shrinks, both bands follow it.

age = rng.uniform(1, 20, 200)
X = pd.DataFrame({"Age (years)": age})
y = pd.Series(1.5 * age * rng.lognormal(0, 0.2, 200), name="Trunk diameter (cm)")
model = LinearRegression().fit(X, y)

fig, ax = plt.subplots(figsize=(5, 3.8), layout="constrained")
plot_regression(ax, model, X, y, band="prediction")
plot_regression(ax, model, X, y, band="confidence")
plt.show()
