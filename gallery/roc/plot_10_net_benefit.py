"""
Is the model worth acting on?
=============================

A decision curve weighs the true positives against the false ones, at each risk that
would make someone treat. A model helps where it lies above both treating all and
treating none. The axes follow the outcome, which here strikes one patient in twenty.
"""

import matplotlib.pyplot as plt
import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from fitplot import plot_net_benefit

rng = np.random.default_rng(0)
X = rng.normal(size=(12_000, 2))  # age and a new marker
y = rng.random(len(X)) < expit(X @ [0.6, 1.0] - 3.5)
train, test = slice(4000), slice(4000, None)

risks = {}
for name, used in {"Age": [0], "Age and marker": [0, 1]}.items():
    model = LogisticRegression().fit(X[train, used], y[train])
    risks[name] = model.predict_proba(X[test, used])[:, 1]

fig, ax = plt.subplots(figsize=(4.5, 4.5), layout="constrained")
plot_net_benefit(ax, y_true=y[test], y_score=risks, band=True)
plt.show()
