"""
What if the other features move with the plotted ones?
======================================================

A slice holds the other features still, though a large tumour is large in most of its
measurements. With ``at="trend"`` they follow their linear trend on the plotted ones,
and the picture reproduces far more of the model's predictions.
"""

import matplotlib.pyplot as plt
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fitplot import plot_boundary

cancer = load_breast_cancer(as_frame=True)
X, y = cancer.data, cancer.target_names[cancer.target]
model = make_pipeline(StandardScaler(), LogisticRegression()).fit(X, y)

fig, axes = plt.subplots(1, 2, figsize=(8.5, 3.8), sharey=True, layout="constrained")
for ax, at in zip(axes, [None, "trend"], strict=True):
    plot_boundary(ax, model, X, y, features=["worst radius", "worst smoothness"], at=at)
    ax.label_outer()
plt.show()
