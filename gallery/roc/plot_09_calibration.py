"""
Can I trust the predicted risks?
================================

A model is calibrated if its curve follows the diagonal. This forest is too cautious:
its low risks are too high and its high risks too low, so its slope is above 1.
``bins=10`` adds the deciles of risk, and the foot shows the risks of each outcome.
"""

import matplotlib.pyplot as plt
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split

from fitplot import plot_calibration

X, y = make_classification(3000, n_informative=6, flip_y=0.05, random_state=1)
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.6, random_state=0)
model = RandomForestClassifier(random_state=0).fit(X_train, y_train)

fig, ax = plt.subplots(figsize=(4.5, 4.5), layout="constrained")
display = plot_calibration(ax, model, X_test, y_test, bins=10, name="Random forest")
print(display.curve)
plt.show()
