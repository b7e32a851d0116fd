"""
How uncertain is my ROC curve?
==============================

A pointwise confidence band bounds the true positive rate at one false positive rate
that you chose beforehand. A simultaneous band holds the whole curve, so you may read it
anywhere after looking. Here the score is one measurement, with no model at all.
"""

import matplotlib.pyplot as plt
from sklearn.datasets import load_breast_cancer

from fitplot import plot_roc

X, y = load_breast_cancer(return_X_y=True)
malignant, texture = y == 0, X[:, 21]  # the column "worst texture"

fig, axes = plt.subplots(1, 2, figsize=(7.5, 4), layout="constrained")
for ax, kind in zip(axes, ["pointwise", "simultaneous"], strict=True):
    display = plot_roc(ax, y_true=malignant, y_score=texture, band=kind, name="Texture")
    ax.set_title(kind.capitalize())
plt.show()

# %%
# The sensitivity at a specificity of 80%, with its confidence interval:

_, lower, upper = display.curve.band("pointwise", fpr=[0.2])
print(f"{lower[0]:.2f} to {upper[0]:.2f}")
