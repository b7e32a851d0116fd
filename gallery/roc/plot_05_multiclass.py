"""
How do I draw a ROC curve for several classes?
==============================================

With the same call. Each class is drawn against the rest, with their macro average.
``average="weighted"`` and ``"micro"`` give the other averages, and ``pos_label``
picks out one class.
"""

import matplotlib.pyplot as plt
from sklearn.datasets import load_wine
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB

from fitplot import plot_roc

X, y = load_wine(return_X_y=True)
X = X[:, [1, 4]]  # malic acid and magnesium
X_train, X_test, y_train, y_test = train_test_split(
    X, y, test_size=0.6, stratify=y, random_state=0
)
model = GaussianNB().fit(X_train, y_train)

fig, ax = plt.subplots(figsize=(4.5, 4.5), layout="constrained")
cultivars = ["Cultivar 1", "Cultivar 2", "Cultivar 3"]
plot_roc(ax, model, X_test, y_test, class_names=cultivars)
plt.show()
