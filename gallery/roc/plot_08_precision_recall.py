"""
How many of the alarms are true?
================================

When positives are rare, a good ROC curve can hide many false alarms. A
precision-recall curve shows them. The mark is the threshold that finds most positives
while four alarms in five are true.
"""

import matplotlib.pyplot as plt
from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import train_test_split

from fitplot import plot_precision_recall

X, y = make_classification(10_000, n_informative=5, weights=[0.96], random_state=3)
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.5, random_state=0)
model = HistGradientBoostingClassifier(max_iter=40).fit(X_train, y_train)

fig, ax = plt.subplots(figsize=(4.5, 4.5), layout="constrained")
display = plot_precision_recall(
    ax, model, X_test, y_test, mark={"precision": 0.8}, name="Boosting"
)
print(display.curve)
plt.show()
