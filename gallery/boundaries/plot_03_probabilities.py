"""
How sure is the model, and where?
=================================

``shade=True`` deepens each colour with the probability of the predicted class, and
``levels`` draws lines of equal probability, here that of class 1.
"""

import matplotlib.pyplot as plt
from sklearn.datasets import make_moons
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer

from fitplot import plot_boundary

X, y = make_moons(200, noise=0.3, random_state=1)
splines = SplineTransformer(4, extrapolation="linear")
model = make_pipeline(splines, LogisticRegression(C=30)).fit(X, y)

fig, ax = plt.subplots(figsize=(5.4, 3.8), layout="constrained")
plot_boundary(ax, model, X, y, shade=True, levels=[0.1, 0.9])
ax.set(xlabel="$x_1$", ylabel="$x_2$")
plt.show()

# %%
# The border is where ``predict`` changes, so it moves with a fixed or tuned threshold.

fig, axes = plt.subplots(1, 2, figsize=(7.5, 3.4), sharey=True, layout="constrained")
for ax, threshold in zip(axes, [0.5, 0.9], strict=True):
    rule = FixedThresholdClassifier(model, threshold=threshold).fit(X, y)
    plot_boundary(ax, rule, X, y, legend=ax is axes[0])
    ax.set(title=f"Threshold {threshold}", xlabel="$x_1$", ylabel="$x_2$")
    ax.label_outer()
plt.show()
