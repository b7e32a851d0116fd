"""
How do my models do on test rows?
=================================

A dict of models shares one set of points. Rows that they were not fitted on are hollow.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeRegressor

from fitplot import plot_regression

rng = np.random.default_rng(2)
X = rng.uniform(0, 6, (70, 1))
y = np.sin(X[:, 0]) + 0.7 * X[:, 0] + rng.normal(0, 0.2, 70)
X, X_test, y, y_test = train_test_split(X, y, random_state=0)

models = {
    "Gaussian process": GaussianProcessRegressor(alpha=0.04).fit(X, y),
    "Tree": DecisionTreeRegressor(max_depth=3).fit(X, y),
    "Line": LinearRegression().fit(X, y),
}

fig, ax = plt.subplots(figsize=(5, 3.8), layout="constrained")
ax.set(xlabel="Time (h)", ylabel="Height (cm)")
plot_regression(ax, models, X, y, test=(X_test, y_test))
plt.show()
