"""
Which model holds up on new rows?
=================================

A dict of models draws their borders over one set of points. ``test=`` adds the rows
that were held out, as hollow markers.
"""

import matplotlib.pyplot as plt
from sklearn.datasets import make_moons
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from fitplot import plot_boundary

X, y = make_moons(160, noise=0.22, random_state=3)
X, X_test, y, y_test = train_test_split(X, y, test_size=0.3, random_state=0)
models = {
    "SVM": SVC(C=5).fit(X, y),
    "Logistic regression": LogisticRegression().fit(X, y),
    "Tree": DecisionTreeClassifier(max_depth=2, random_state=0).fit(X, y),
}

fig, ax = plt.subplots(figsize=(5, 4), layout="constrained")
plot_boundary(ax, models, X, y, test=(X_test, y_test))
ax.set(xlabel="$x_1$", ylabel="$x_2$")
plt.show()
