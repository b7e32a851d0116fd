"""
Does a marker work equally well in every subgroup?
==================================================

Low HDL cholesterol goes with faster progression of diabetes, so the rule is
``score <= threshold``. ``by`` draws each age group, ``compare=True`` tests them as
independent samples, and the mark is the cut-off that finds 80% of the cases.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_diabetes

from fitplot import plot_roc

X, progression = load_diabetes(return_X_y=True, scaled=False)
age, hdl = X[:, 0], X[:, 6]

fig, ax = plt.subplots(figsize=(4.5, 4.5), layout="constrained")
display = plot_roc(
    ax,
    y_true=progression > 140,
    y_score=hdl,
    direction="low",
    by=np.where(age < 50, "Under 50", "50 and over"),
    compare=True,
    mark={"sensitivity": 0.8},
)
plt.show()

# %%
# ``table()`` has every number, each mark's accuracies included.

for row in display.table():
    interval = "" if row["low"] is None else f"({row['low']:.2f} to {row['high']:.2f})"
    print(f"{row['curve']:12} {row['statistic']:12} {row['estimate']:6.3g} {interval}")
