"""
How does a risk change with one feature?
========================================

A classifier is drawn as the probability of one class, with the outcomes at 0 and 1.
"""

import matplotlib.pyplot as plt
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression

from fitplot import plot_regression

cancer = load_breast_cancer()
X, y = cancer.data[:, :1], cancer.target_names[cancer.target]
model = LogisticRegression(C=float("inf")).fit(X, y)

fig, ax = plt.subplots(figsize=(5, 3.8), layout="constrained")
ax.set_xlabel("Mean radius of the nuclei")
plot_regression(ax, model, X, y, pos_label="malignant", band="confidence")
plt.show()
