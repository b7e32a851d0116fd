"""
How do I make the whole evaluation figure?
==========================================

Four calls compare two models in discrimination, precision, calibration and clinical
use, at the width of two columns. The patients are simulated.
"""

import matplotlib.pyplot as plt
import numpy as np
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

from fitplot import plot_calibration, plot_net_benefit, plot_precision_recall, plot_roc

rng = np.random.default_rng(0)
X = rng.normal(size=(5000, 5))
log_odds = X @ [1.1, 0.7, 0.4, 0, 0] + 0.8 * X[:, 3] ** 2 - 2.4
y = rng.random(len(X)) < expit(log_odds)
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.5, random_state=0)
forest = RandomForestClassifier(min_samples_leaf=10, random_state=0)
models = {
    "Logistic": LogisticRegression().fit(X_train, y_train),
    "Forest": forest.fit(X_train, y_train),
}

with plt.style.context("fitplot.paper"):
    fig, ((a, b), (c, d)) = plt.subplots(2, 2, figsize=(7, 7))
    displays = [
        plot_roc(a, models, X_test, y_test),
        plot_precision_recall(b, models, X_test, y_test),
        plot_calibration(c, models, X_test, y_test),
        plot_net_benefit(d, models, X_test, y_test, band=True),
    ]
    titles = "Discrimination", "Precision and recall", "Calibration", "Decision curve"
    for ax, letter, title in zip((a, b, c, d), "abcd", titles, strict=True):
        ax.set_title(rf"$\mathbf{{{letter}}}$  {title}", loc="left")
    fig.savefig("evaluation.pdf")
plt.show()

# %%
# The paper's table comes from the same four displays, so no number is copied off the
# picture. ``pandas.DataFrame(rows)`` would take the rows as they are.

rows = [row for display in displays for row in display.table()]
labels = {
    ("auc", None): "AUC",
    ("average_precision", None): "Average precision",
    ("slope", None): "Calibration slope",
    ("intercept", None): "Calibration intercept",
    ("brier", None): "Brier score",
    ("net_benefit", 0.2): "Net benefit at 20%",
}
print(f"{'Estimate (95% CI)':24}", *(f"{name:26}" for name in models))
for key, label in labels.items():
    found = [row for row in rows if (row["statistic"], row["threshold"]) == key]
    cells = ["{estimate:.3f} ({low:.3f} to {high:.3f})".format(**row) for row in found]
    print(f"{label:24}", *(f"{cell:26}" for cell in cells))
